"""Keeps count of what the arms touch, from the simulator's contacts."""

import mujoco

from sayso_core.observation import Observation
from sayso_core.world import World
from sayso_kinematics.yam.rig import SIDES
from sayso_sim.simulation import Simulation


class Touches:
    """A Process. Each period, it adds to `tally["arm_contacts"]` and `tally["touched:<object>"]`."""

    busy = False

    def __init__(self) -> None:
        self._arm_of: dict[int, str] = {}
        self._object_of: dict[int, str] = {}
        self._contacts = b""
        self._keys: set[str] = set()

    def build(self, spec: mujoco.MjSpec, scene: World) -> None:
        """It only watches."""

    def distort(self, observation: Observation) -> Observation:
        return observation

    def tick(self, simulation: Simulation) -> None:
        if not self._arm_of:
            self._index(simulation)
        pairs = simulation.data.contact.geom
        if (contacts := pairs.tobytes()) != self._contacts:
            self._contacts, self._keys = contacts, {key for pair in pairs.tolist() if (key := self._key(*pair))}
        for key in self._keys:
            simulation.tally[key] += 1

    def _key(self, first: int, second: int) -> str | None:
        arms = {self._arm_of[geom] for geom in (first, second) if geom in self._arm_of}
        if len(arms) == 2:
            return "arm_contacts"
        touched = self._object_of.get(first) or self._object_of.get(second)
        return f"touched:{touched}" if arms and touched else None

    def _index(self, simulation: Simulation) -> None:
        model, objects = simulation.model, {body: name for name, body in simulation.truth.bodies.items()}
        arms = [f"{robot}/{side}/" for robot in simulation.scene.robots for side in SIDES]
        for geom, body in enumerate(model.geom_bodyid.tolist()):
            if body in objects:
                self._object_of[geom] = objects[body]
            elif arm := next((arm for arm in arms if model.body(body).name.startswith(arm)), None):
                self._arm_of[geom] = arm
