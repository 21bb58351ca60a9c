"""The system's description: its nodes, and the parameters that each gets. `ros2 launch` and `sayso` both start this."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml
from pydantic import TypeAdapter, ValidationError

from sayso_core.errors import BadInput, unknown
from sayso_kinematics.resources import share_dir

NODE_ENVIRONMENT = {"PYTHONUNBUFFERED": "1", "OPENBLAS_NUM_THREADS": "1"}
"""The nodes' matrices are small: more BLAS threads only spin."""


@dataclass(frozen=True)
class NodeSpec:
    """One node. Its name is also its executable's, and `module` has its `main()`."""

    name: str
    module: str
    grace_s: float = 5.0
    """How long it may take to end after an interrupt."""
    parameters: Mapping[str, Any] = field(default_factory=dict)


NODES = {
    spec.name: spec
    for spec in (
        NodeSpec("simulator", "sayso_sim.node"),
        NodeSpec("world", "sayso_perception.world_node"),
        NodeSpec("action_executor", "action_executor.node"),
        NodeSpec("cognitive_planner", "llm_planner.node"),
        NodeSpec("voice", "sayso_voice.node"),
    )
}
SIMULATED = ("simulator", "world", "action_executor", "cognitive_planner", "voice")
"""What starts unless nodes are chosen."""


def describe(
    nodes: Iterable[str] = SIMULATED, settings: Mapping[str, Any] | None = None, params_file: Path | None = None
) -> list[NodeSpec]:
    """The chosen nodes with their parameters: config/sayso.yaml's, then those in `params_file`, then `settings`.

    A setting goes to every node that has a parameter of its name, and text is read as that parameter's type.
    "voice.speaker" goes to one node, and may be any parameter that it declares. None leaves a parameter as it is.
    """
    parameters = default_parameters()
    given = _read_parameters(params_file) if params_file else {}
    for node, values in given.items():
        prefix = "" if node == "**" else f"{node}."
        for name, value in values.items():
            _apply(parameters, prefix + name, value)
    for name, value in (settings or {}).items():
        if value is not None:
            _apply(parameters, name, value)
    return [replace(_spec(node), parameters=parameters[node]) for node in dict.fromkeys(nodes)]


def default_parameters() -> dict[str, dict[str, Any]]:
    """Each node's parameters as shipped."""
    return {name: {} for name in NODES} | _read_parameters(share_dir() / "config" / "sayso.yaml")


def _spec(name: str) -> NodeSpec:
    if name not in NODES:
        raise BadInput(unknown("node", name, NODES))
    return NODES[name]


def _apply(parameters: dict[str, dict[str, Any]], setting: str, value: Any) -> None:
    node, _, name = setting.rpartition(".")
    takers = [parameters[_spec(node).name]] if node else [each for each in parameters.values() if name in each]
    if not takers:
        raise BadInput(unknown("parameter", name, {known for each in parameters.values() for known in each}))
    for taker in takers:
        taker[name] = _like(taker.get(name, value), name, value)


def _like(default: Any, name: str, value: Any) -> Any:
    """`value` as the type of `default`, so that 30 serves for 30.0 and "false" for False."""
    if isinstance(value, Path):
        return str(value)
    try:
        return TypeAdapter(type(default)).validate_python(value)
    except ValidationError as error:
        raise BadInput(f"parameter {name}: {error.errors()[0]['msg'].lower()}, not {value!r}") from error


def _read_parameters(path: Path) -> dict[str, dict[str, Any]]:
    """A ROS parameter file, by node name without its namespace."""
    try:
        sections = yaml.safe_load(path.read_bytes())
        return {node.rpartition("/")[2]: dict(section["ros__parameters"]) for node, section in sections.items()}
    except (OSError, yaml.YAMLError) as error:
        raise BadInput(f"{path}: {error}") from error
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise BadInput(f"{path}: each node needs a `ros__parameters` mapping, as in config/sayso.yaml") from error
