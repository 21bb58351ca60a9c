"""Puts a simulation together with the processes that its scene and its injected faults need."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import Field, ValidationError

from sayso_core.errors import BadInput
from sayso_core.wire import adapter
from sayso_core.world import World
from sayso_kinematics.document import first_mistake
from sayso_sim.faults.arms import Blocked, Moved, PositionError, Sag, Slip, Taken, Topple
from sayso_sim.faults.base import Fault
from sayso_sim.faults.quadruped import OffItsMark, Shove
from sayso_sim.mechanisms import Mechanisms
from sayso_sim.simulation import Process, Simulation
from sayso_sim.touches import Touches

AnyFault = Annotated[
    Slip | Moved | Taken | Topple | PositionError | Sag | Blocked | Shove | OffItsMark, Field(discriminator="kind")
]


def simulate(scene: World, faults: Sequence[Mapping[str, Any]] = (), start_time: float = 0.0) -> Simulation:
    """Each fault is {"kind": ..., and its settings}. Raises BadInput."""
    processes: list[Process] = [_read_fault(fault) for fault in faults]
    if any(robot.kind == "yam_pair" for robot in scene.robots.values()):
        processes.append(Touches())
    if Mechanisms.needed_in(scene):
        processes.append(Mechanisms(scene))
    return Simulation(scene, processes, start_time)


def _read_fault(description: Mapping[str, Any]) -> Fault:
    try:
        fault: Fault = adapter(AnyFault).validate_python(description)
    except ValidationError as error:
        raise BadInput(f"fault {first_mistake(error)}") from error
    return fault
