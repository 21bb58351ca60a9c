"""The system's description: its nodes, and the parameters that each gets. `ros2 launch` and `sayso` both start this."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import BaseModel, ConfigDict, DirectoryPath, TypeAdapter, ValidationError

from sayso_core.errors import BadInput, unknown
from sayso_kinematics.document import first_mistake, read_document
from sayso_kinematics.resources import config_folder, share_dir
from sayso_tools import ros_names
from sayso_tools.configuration import PARAMETERS_FILE, check_folder
from sayso_tools.network import Network

NODE_ENVIRONMENT = {"PYTHONUNBUFFERED": "1", "OPENBLAS_NUM_THREADS": "1"}
"""The nodes' matrices are small: more BLAS threads only spin."""


@dataclass(frozen=True)
class NodeSpec:
    """One node. Its name is also its executable's, and `module` has its `main()`."""

    name: str
    module: str
    parks: bool = False
    """It may be holding up a robot: it ends only when it has parked, and must never simply be killed."""
    essential: bool = True
    """Without it the system can't work. One that only watches may die without ending the rest."""
    niceness: int = 0
    """One that only watches gives way to those that move and stop the robots."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    environment: Mapping[str, str] = field(default_factory=dict)
    remappings: Sequence[tuple[str, ...]] = ()

    @property
    def prefix(self) -> list[str]:
        """Words before its command."""
        return ["nice", "-n", str(self.niceness)] if self.niceness else []


NODES = {
    spec.name: spec
    for spec in (
        NodeSpec("simulator", "sayso_sim.node"),
        NodeSpec("hardware", "sayso_drivers.hardware.node", parks=True),
        NodeSpec("tracker", "sayso_perception.tracker_node"),
        NodeSpec("perception", "sayso_perception.node"),
        NodeSpec("world", "sayso_perception.world_node"),
        NodeSpec("action_executor", "action_executor.node"),
        NodeSpec("cognitive_planner", "llm_planner.node"),
        NodeSpec("voice", "sayso_voice.node"),
        NodeSpec("recorder", "sayso_tools.records.node", essential=False, niceness=4),
        NodeSpec("console", "sayso_tools.console.node", essential=False, niceness=8),
        NodeSpec("link", "sayso_ros.link_node"),
        NodeSpec("display", "sayso_sim.display_node", essential=False, niceness=10),
    )
}
SIMULATED = ("simulator", "world", "action_executor", "cognitive_planner", "voice", "display", "recorder", "console")
ON_HARDWARE = ("hardware", "tracker", *SIMULATED[1:])
HARDWARE_SETTINGS = {"read_back": True}
"""What `hardware` changes in the defaults."""


class SystemSettings(BaseModel, use_attribute_docstrings=True):
    """The settings that are no node's parameter."""

    hardware: bool = False
    """Real robots in the simulator's place"""
    record: bool = True
    """Leave a run record"""
    console: bool = True
    """Serve the web console"""
    config: DirectoryPath | None = None
    """A folder whose files are laid over those of the same name in config/"""
    remap: str = ""
    """Remapping rules FROM:=TO for every node, with spaces between"""


def describe(
    nodes: Iterable[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    params_file: Path | None = None,
    network: Network = "loopback",
) -> list[NodeSpec]:
    """The chosen nodes, or all that are needed, with the parameters of config/sayso.yaml, `params_file` and `settings`.

    A setting goes to every node that has a parameter of its name, and text is read as that parameter's type.
    "voice.speaker" goes to one node, and may be any parameter that it declares. None leaves a parameter as it is.
    """
    given = {name: value for name, value in (settings or {}).items() if value is not None}
    system = _system_settings({name: given.pop(name) for name in SystemSettings.model_fields if name in given})
    chosen = list(nodes) if nodes is not None else list(ON_HARDWARE if system.hardware else SIMULATED)
    chosen = [node for node in chosen if {"recorder": system.record, "console": system.console}.get(node, True)]
    hardware = system.hardware or "hardware" in chosen
    if hardware and "simulator" in chosen:
        raise BadInput("the simulator and the hardware can't run in one system")

    parameters = default_parameters()
    if folder := system.config or config_folder():
        check_folder(folder)
        if (folder / PARAMETERS_FILE).exists():
            _apply_file(parameters, folder / PARAMETERS_FILE)
    for name, value in HARDWARE_SETTINGS.items() if hardware else ():
        _apply(parameters, name, value)
    if params_file:
        _apply_file(parameters, params_file)
    for name, value in given.items():
        _apply(parameters, name, value)
    if "world" in chosen and parameters["world"]["cameras"]:
        chosen.append("perception")
    if network == "system":
        chosen.append("link")

    environment = NODE_ENVIRONMENT | ({"SAYSO_CONFIG": str(system.config.absolute())} if system.config else {})
    remappings = [tuple(rule.split(":=", 1)) for rule in ros_names.remappings(system.remap)]
    return [
        replace(_spec(node), parameters=parameters[node], environment=environment, remappings=remappings)
        for node in dict.fromkeys(chosen)
    ]


def default_parameters() -> dict[str, dict[str, Any]]:
    """Each node's parameters as shipped."""
    shipped = yaml.load((share_dir() / "config" / PARAMETERS_FILE).read_bytes(), yaml.CSafeLoader)
    return {name: shipped.get(f"/**/{name}", {}).get("ros__parameters", {}) for name in NODES}


def _system_settings(given: dict[str, Any]) -> SystemSettings:
    try:
        return SystemSettings(**given)
    except ValidationError as error:
        raise BadInput(first_mistake(error)) from error


def _apply_file(parameters: dict[str, dict[str, Any]], path: Path) -> None:
    """A ROS parameter file. A node's namespace is ignored, and so is a parameter that is left empty."""
    document = read_document(path)
    try:
        sections = TypeAdapter(dict[str, dict[Literal["ros__parameters"], dict[str, Any] | None]])
        nodes = sections.validate_python(document.data)
    except ValidationError as error:
        cause = "each node needs a `ros__parameters` mapping, as in config/sayso.yaml"
        raise document.error(error.errors()[0]["loc"], cause) from error
    for node, section in nodes.items():
        for name, value in (section.get("ros__parameters") or {}).items():
            try:
                if value is not None:
                    _apply(parameters, f"{node.rpartition('/')[2]}.{name}".removeprefix("**."), value)
            except BadInput as error:
                raise document.error((node, "ros__parameters", name), str(error)) from error


def _spec(name: str) -> NodeSpec:
    if name not in NODES:
        raise BadInput(unknown("node", name, NODES))
    return NODES[name]


def _apply(parameters: dict[str, dict[str, Any]], setting: str, value: Any) -> None:
    node, _, name = setting.rpartition(".")
    takers = [parameters[_spec(node).name]] if node else [each for each in parameters.values() if name in each]
    if not takers:
        known = {known for each in (*parameters.values(), SystemSettings.model_fields) for known in each} - {name}
        raise BadInput(unknown("parameter", name, known))
    for taker in takers:
        taker[name] = _like(taker.get(name, False if name == "use_sim_time" else value), name, value)


def _like(default: Any, name: str, value: Any) -> Any:
    """`value` as the type of `default`, so that 30 serves for 30.0 and "false" for False."""
    if isinstance(value, Path):
        return str(value)
    try:
        return TypeAdapter(type(default), config=ConfigDict(allow_inf_nan=False)).validate_python(value)
    except ValidationError as error:
        raise BadInput(f"parameter {name}: {first_mistake(error)}") from error
