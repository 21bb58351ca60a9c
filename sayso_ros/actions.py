"""Primitives as ROS actions: the type of each, its name, and its goal's fields."""

import importlib
from dataclasses import fields
from typing import Any

from geometry_msgs.msg import Point

from sayso_core.names import fold
from sayso_core.primitives.base import Primitive
from sayso_core.wire import adapter


def action_type(primitive: type[Primitive]) -> Any:
    """The action of the same name, in the primitive's interface package."""
    return getattr(importlib.import_module(f"{primitive.package}.action"), primitive.__name__)


def robot_namespace(robot: str) -> str:
    """A robot's name as ROS allows it: ASCII, and not starting with a digit."""
    plain = "".join(letter if letter.isascii() else f"u{ord(letter):x}" for letter in fold(robot))
    return f"robot_{plain}" if plain[0].isdigit() else plain


def action_name(robot: str, primitive: type[Primitive]) -> str:
    return f"{robot_namespace(robot)}/{primitive.action_name()}"


def to_goal(primitive: Primitive) -> Any:
    goal = action_type(type(primitive)).Goal()
    types = goal.get_fields_and_field_types()
    for field in fields(primitive):
        setattr(goal, field.name, _to_ros(types[field.name], getattr(primitive, field.name)))
    return goal


def from_goal(primitive: type[Primitive], goal: Any) -> Primitive:
    values = {field.name: _from_ros(getattr(goal, field.name)) for field in fields(primitive)}
    made: Primitive = adapter(primitive).validate_python(values)  # type: ignore[arg-type]
    return made


def _to_ros(ros_type: str, value: Any) -> Any:
    """The generated code aborts the process on an int or a NumPy scalar where it expects a float."""
    if ros_type.endswith((">", "]")):
        item_type = ros_type.removeprefix("sequence<").removesuffix(">").partition("[")[0]
        return [_to_ros(item_type, item) for item in value]
    if ros_type == "geometry_msgs/Point":
        return Point(**{axis: float(number) for axis, number in zip("xyz", value, strict=True)})
    return {"double": float, "float": float, "boolean": bool, "string": str}.get(ros_type, int)(value)


def _from_ros(value: Any) -> Any:
    if isinstance(value, Point):
        return value.x, value.y, value.z
    return value if isinstance(value, str | float | int) else [_from_ros(item) for item in value]
