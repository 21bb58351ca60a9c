"""What all injected faults share."""

from typing import Any

import mujoco
from pydantic import BaseModel, ConfigDict

from sayso_core.errors import BadInput
from sayso_core.observation import Observation
from sayso_core.world import World
from sayso_sim.simulation import Simulation


class Fault(BaseModel):
    """A Process that waits for its moment, strikes, and may then go on acting."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)
    struck: bool = False

    @property
    def busy(self) -> bool:
        return False

    def build(self, spec: mujoco.MjSpec, scene: World) -> None:
        """Most faults add nothing to the model."""

    def distort(self, observation: Observation) -> Observation:
        return observation

    def tick(self, simulation: Simulation) -> None:
        if self.struck:
            self.linger(simulation)
        elif self.due(simulation):
            self.struck = True
            simulation.tally["faults"] += 1
            self.strike(simulation)

    def due(self, simulation: Simulation) -> bool:
        return True

    def strike(self, simulation: Simulation) -> None:
        """Called once."""

    def linger(self, simulation: Simulation) -> None:
        """Called each period after that."""


class ObjectFault(Fault):
    """A fault that befalls one loose object."""

    object: str

    def build(self, spec: mujoco.MjSpec, scene: World) -> None:
        for name in (self.object, getattr(self, "base", self.object)):
            if name not in scene.objects or scene.objects[name].fixed:
                raise BadInput(f"a fault names {name!r}, which is no loose object in the scene")

    def position(self, simulation: Simulation) -> Any:
        return simulation.data.xpos[simulation.truth.bodies[self.object]]

    def joint(self, simulation: Simulation) -> Any:
        return simulation.data.joint(simulation.model.body_jntadr[simulation.truth.bodies[self.object]])
