"""The sizes, shapes and colours that kinds of object bring with them."""

from dataclasses import dataclass

from sayso_core.names import fold
from sayso_core.world import Shape
from sayso_kinematics.planar import Vec3
from sayso_kinematics.resources import load_config

UNPAINTED: Vec3 = (0.72, 0.68, 0.6)


@dataclass(frozen=True)
class Kind:
    size: Vec3
    shape: Shape = "box"
    mass: float = 0.05
    color: str = ""


@dataclass(frozen=True)
class Catalogue:
    loose: Kind
    furniture: Kind
    kinds: dict[str, Kind]
    colors: dict[str, Vec3]


def catalogue() -> Catalogue:
    return load_config("kinds", Catalogue)


def kind_of(phrase: str, *, fixed: bool) -> Kind:
    """The defaults for a noun phrase: its own, else its last words', else plain ones."""
    known = catalogue()
    words = fold(phrase).split("_")
    endings = ("_".join(words[start:]) for start in range(len(words)))
    return next((known.kinds[key] for key in endings if key in known.kinds), known.furniture if fixed else known.loose)


def rgb(color: str) -> Vec3:
    """How to draw a colour's name. "dark red" is drawn as red."""
    return catalogue().colors.get(fold(color).rpartition("_")[2], UNPAINTED)
