"""The sizes, shapes and colours that kinds of object bring with them."""

from dataclasses import dataclass
from functools import lru_cache

from sayso_core.names import fold
from sayso_core.world import Shape
from sayso_kinematics.planar import Vec3
from sayso_kinematics.resources import load_config

UNPAINTED: Vec3 = (0.72, 0.68, 0.6)
HEAVIEST_GUESS_KG = 5.0


@dataclass(frozen=True)
class Kind:
    size: Vec3
    shape: Shape = "box"
    mass: float = 0.05
    color: str = ""

    def mass_at(self, size: Vec3) -> float:
        """The mass of one of another size. It goes with the surface, as for something hollow."""
        return min(self.mass * _surface(size) / _surface(self.size), max(HEAVIEST_GUESS_KG, self.mass))


@dataclass(frozen=True)
class Catalogue:
    """config/kinds.yaml, which explains each part."""

    loose: Kind
    furniture: Kind
    kinds: dict[str, Kind]
    colors: dict[str, Vec3]
    fixture: Kind
    household: dict[str, Kind]
    furnishings: dict[str, Kind]
    for_carriers: dict[str, Kind]


def catalogue() -> Catalogue:
    return load_config("kinds", Catalogue)


@lru_cache(maxsize=1024)
def known_kind(phrase: str, *, fixed: bool) -> str:
    """The catalogue's name for a noun phrase, or an empty string.

    "Plastic bottle" and "bottle of water" are bottles, but a fixed "watering can" is no can: cans aren't fixed.
    """
    words = fold(phrase).partition("_of_")[0].split("_")
    endings = ("_".join(words[start:]) for start in range(len(words)))
    return next((key for key in endings if key in _kinds(fixed)), "")


def kind_of(phrase: str, *, fixed: bool) -> Kind:
    """The defaults for a noun phrase: those of its known kind, or else plain ones."""
    plain = catalogue().furniture if fixed else catalogue().loose
    return _kinds(fixed).get(known_kind(phrase, fixed=fixed), plain)


def rgb(color: str) -> Vec3:
    """How to draw a colour's name. "dark red" is drawn as red."""
    return catalogue().colors.get(fold(color).rpartition("_")[2], UNPAINTED)


def _surface(size: Vec3) -> float:
    x, y, z = size
    return 2 * (x * y + y * z + z * x)


@lru_cache
def _kinds(fixed: bool) -> dict[str, Kind]:
    known = catalogue()
    return known.kinds | (known.furnishings if fixed else known.household)
