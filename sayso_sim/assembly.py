"""Puts a simulation together with the processes that its scene and its injected faults need."""

from collections.abc import Mapping, Sequence
from typing import Any

from sayso_core.world import World
from sayso_sim.faults import read_fault
from sayso_sim.mechanisms import Mechanisms
from sayso_sim.simulation import Process, Simulation
from sayso_sim.touches import Touches


def simulate(scene: World, faults: Sequence[Mapping[str, Any]] = (), start_time: float = 0.0) -> Simulation:
    """Each fault is {"kind": ..., and its settings}."""
    processes: list[Process] = [read_fault(fault) for fault in faults]
    if any(robot.kind == "yam_pair" for robot in scene.robots.values()):
        processes.append(Touches())
    if Mechanisms.needed_in(scene):
        processes.append(Mechanisms(scene))
    return Simulation(scene, processes, start_time)
