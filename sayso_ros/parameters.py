"""Declares a node's parameters from a dataclass, so that names, types, defaults and descriptions stand once."""

from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from sayso_core.errors import BadInput, unknown
from sayso_kinematics.document import first_mistake

BUILT_IN = ("use_sim_time", "start_type_description_service", "qos_overrides")


def descriptions(schema: type) -> dict[str, str]:
    """Each parameter's docstring, by name."""
    return _described(_adapter(schema))


def _described(adapter: TypeAdapter[Any]) -> dict[str, str]:
    return {name: each.get("description", "") for name, each in adapter.json_schema()["properties"].items()}


def _adapter(schema: Any) -> TypeAdapter[Any]:
    config = ConfigDict(use_attribute_docstrings=True, allow_inf_nan=False, coerce_numbers_to_str=True)
    return TypeAdapter(with_config(config)(schema))


def declare[Schema](node: Node, schema: type[Schema]) -> Schema:
    """Read the parameters. A misspelt or ill-typed one raises BadInput; 30 serves for 30.0."""
    adapter = _adapter(schema)
    described = _described(adapter)
    overrides = node.get_parameters_by_prefix("")
    given: dict[str, Any] = {name: each.value for name, each in overrides.items() if not name.startswith(BUILT_IN)}
    for name in given.keys() - described.keys():
        raise BadInput(unknown("parameter", name, described))
    try:
        values: Schema = adapter.validate_python(given)
    except ValidationError as error:
        raise BadInput(f"parameter {first_mistake(error)}") from error
    for name, value in adapter.dump_python(values, mode="json").items():
        if name in given:
            node.undeclare_parameter(name)
        descriptor = ParameterDescriptor(description=described[name], read_only=True, dynamic_typing=True)
        node.declare_parameter(name, value, descriptor, ignore_override=True)
    return values
