"""What a scene file may say. Metres, kilograms and degrees."""

import unicodedata
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Discriminator, Field, Tag, model_validator

from sayso_core.mechanism import Mechanism
from sayso_core.world import Shape
from sayso_kinematics.document import UnknownKey

MAX_OBJECTS = 1000
MAX_ROBOTS = 16
MAX_ROOMS = 50


def _sayable(name: str) -> str:
    if not any(map(str.isalnum, name)) or any(unicodedata.category(letter).startswith("C") for letter in name):
        raise ValueError("a name needs a letter or digit, and no control characters")
    return name


Name = Annotated[str, Field(max_length=80), AfterValidator(_sayable)]
Coordinate = Annotated[float, Field(ge=-1000, le=1000)]
Length = Annotated[float, Field(ge=0.001, le=200)]
Where = Annotated[
    Annotated[Name, Tag("[name]")] | Annotated[list[Coordinate], Field(min_length=2, max_length=3), Tag("[point]")],
    Discriminator(lambda value: "[name]" if isinstance(value, str) else "[point]"),
]
Names = Annotated[
    tuple[Name, ...], Field(max_length=20), BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_strip_whitespace=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        """A key left empty counts as not given."""
        if data is None:
            return {}
        if not isinstance(data, dict):
            raise ValueError(f"expected keys and values, such as {{{next(iter(cls.model_fields))}: ...}}")
        for key in data:
            if key not in cls.model_fields:
                raise UnknownKey(str(key), list(cls.model_fields))
        return {key: value for key, value in data.items() if value is not None}


class RobotEntry(_Entry):
    kind: Name
    at: Where = [0.0, 0.0]
    yaw: float = 0.0
    aliases: Names = ()


class RoomEntry(_Entry):
    at: tuple[Coordinate, Coordinate] | None = None
    size: tuple[Length, Length] | None = None
    walls: bool | None = None
    """Whether it gets walls, with a doorway to each neighbour. By default it does unless it has an `at`."""
    aliases: Names = ()


class ObjectEntry(_Entry):
    kind: Name
    at: Where
    color: Name | None = None
    size: tuple[Length, Length, Length] | None = None
    shape: Shape | None = None
    yaw: float | None = None
    mass: Annotated[float, Field(ge=0.001, le=10_000)] | None = None
    fixed: bool = False
    state: Name | None = None
    controls: Name | None = None
    mechanism: Mechanism | None = None
    aliases: Names = ()


class SceneFile(_Entry):
    robots: Annotated[dict[Name, RobotEntry], Field(min_length=1, max_length=MAX_ROBOTS)]
    rooms: Annotated[dict[Name, RoomEntry], Field(max_length=MAX_ROOMS)] = {}
    objects: Annotated[dict[Name, ObjectEntry], Field(max_length=MAX_OBJECTS)] = {}
