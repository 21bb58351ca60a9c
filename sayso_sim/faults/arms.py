"""What can go wrong at the arms' table."""

import math
from dataclasses import replace
from typing import Any, Literal

import mujoco

from sayso_core.observation import Observation
from sayso_core.primitives.arm import Grasp, Release
from sayso_core.world import World
from sayso_kinematics.planar import Vec2
from sayso_kinematics.yam import hand
from sayso_sim.faults.base import Fault, ObjectFault
from sayso_sim.robots.yam_arm import ARM_BITS
from sayso_sim.simulation import Simulation

_REACHING_M = 0.09
"""A hand this near to an object is about to grasp it."""
_LIFTED_M, _DISTURBED_M = 0.05, 0.003
_SLIPPERY = 1e-4
_SAG_N_PER_M = 400.0
"""The arm's vertical stiffness in the middle of its reach."""
_FAR_BELOW = (0.0, 0.0, -10.0)
_OBSTACLE = "fault:obstacle"
_OBSTACLE_HALF_M = (0.06, 0.06, 0.01)
_OBSTACLE_GAP_M = 0.003


class _TableFault(ObjectFault):
    def nearest_hand(self, simulation: Simulation) -> tuple[float, str]:
        """The distance to the nearest grasp point, and that arm's name."""
        hands = ((simulation.data.body(f"{arm}/hand").xpos, arm) for arm in _arms(simulation))
        return min((math.dist(point, self.position(simulation)), arm) for point, arm in hands)


class Slip(_TableFault):
    """The finger pads lose their friction `delay` seconds after the object is lifted, until it has fallen."""

    kind: Literal["slip"]
    delay: float = 0.3
    _lifted_at: float = math.inf
    _friction: Any = None

    def due(self, simulation: Simulation) -> bool:
        if self.position(simulation)[2] > simulation.scene.objects[self.object].position[2] + _LIFTED_M:
            self._lifted_at = min(self._lifted_at, simulation.time)
        return simulation.time >= self._lifted_at + self.delay

    def strike(self, simulation: Simulation) -> None:
        model, arm = simulation.model, self.nearest_hand(simulation)[1]
        self._friction = model.geom_friction.copy()
        for finger in ("finger1", "finger2"):
            model.geom_friction[model.geom_bodyid == model.body(f"{arm}/{finger}").id] = _SLIPPERY

    def linger(self, simulation: Simulation) -> None:
        if self._friction is not None and self.nearest_hand(simulation)[0] > hand.PALM:
            simulation.model.geom_friction[:], self._friction = self._friction, None


class Moved(_TableFault):
    """Just as a hand reaches for the object, someone puts it down at `to`."""

    kind: Literal["moved"]
    to: Vec2

    def due(self, simulation: Simulation) -> bool:
        return self.nearest_hand(simulation)[0] < _REACHING_M

    def strike(self, simulation: Simulation) -> None:
        height = simulation.world().surface_under(self.to, ignore=[self.object])[1]
        self.joint(simulation).qpos[:3] = (*self.to, height + simulation.scene.objects[self.object].size[2] / 2)


class Taken(_TableFault):
    """Just as a hand reaches for the object, someone takes it away for good."""

    kind: Literal["taken"]

    def due(self, simulation: Simulation) -> bool:
        return self.nearest_hand(simulation)[0] < _REACHING_M

    def strike(self, simulation: Simulation) -> None:
        geoms = simulation.model.geom_bodyid == simulation.truth.bodies[self.object]
        simulation.model.geom_contype[geoms] = simulation.model.geom_conaffinity[geoms] = 0
        self.linger(simulation)

    def linger(self, simulation: Simulation) -> None:
        joint = self.joint(simulation)
        joint.qpos[:3], joint.qvel[:] = _FAR_BELOW, 0.0


class Topple(_TableFault):
    """`delay` seconds after a hand has left the object stacked on `base`, it is knocked at `velocity` (m/s)."""

    kind: Literal["topple"]
    base: str
    velocity: Vec2
    delay: float = 0.0
    _stacked_at: float = math.inf

    def due(self, simulation: Simulation) -> bool:
        x, y, z = simulation.data.xpos[simulation.body(self.base)]
        own, base = (simulation.scene.objects[name].size for name in (self.object, self.base))
        stacked = math.dist(self.position(simulation), (x, y, z + (own[2] + base[2]) / 2)) < base[0] / 2
        if stacked and self.nearest_hand(simulation)[0] > hand.PALM:
            self._stacked_at = min(self._stacked_at, simulation.time)
        return simulation.time >= self._stacked_at + self.delay

    def strike(self, simulation: Simulation) -> None:
        self.joint(simulation).qvel[:2] = self.velocity


class PositionError(_TableFault):
    """The object is seen `error` metres from where it is, until something disturbs it."""

    kind: Literal["position_error"]
    error: Vec2
    _over: bool = False

    def linger(self, simulation: Simulation) -> None:
        start = simulation.scene.objects[self.object].position
        self._over = self._over or math.dist(self.position(simulation), start) > _DISTURBED_M

    def distort(self, observation: Observation) -> Observation:
        if self._over or observation.objects is None:
            return observation
        dx, dy = self.error
        objects = [
            replace(thing, position=(thing.position[0] + dx, thing.position[1] + dy, thing.position[2]))
            if thing.name == self.object
            else thing
            for thing in observation.objects
        ]
        return replace(observation, objects=tuple(objects))


class Sag(Fault):
    """Every hand carries a weight that the motors don't know of, and that pulls it down by about `depth` metres."""

    kind: Literal["sag"]
    depth: float = 0.02

    def strike(self, simulation: Simulation) -> None:
        for arm in _arms(simulation):
            simulation.data.body(f"{arm}/hand").xfrc_applied[2] = -self.depth * _SAG_N_PER_M


class Blocked(Fault):
    """Something unseen gets under the fingertips during the first grasp, or the first release, and then leaves."""

    kind: Literal["blocked"]
    during: Literal["grasp", "release"] = "release"
    _job: Any = None
    _arm: str = ""

    def build(self, spec: mujoco.MjSpec, scene: World) -> None:
        body = spec.worldbody.add_body(name=_OBSTACLE, mocap=True, pos=_FAR_BELOW)
        body.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=_OBSTACLE_HALF_M, contype=0, conaffinity=sum(ARM_BITS))

    def due(self, simulation: Simulation) -> bool:
        for robot, host in simulation.hosts.items():
            for job in host.jobs:
                if isinstance(job.primitive, Grasp if self.during == "grasp" else Release):
                    self._job, self._arm = job, f"{robot}/{job.primitive.part}"
        return self._job is not None

    def strike(self, simulation: Simulation) -> None:
        depth = hand.TIP + _OBSTACLE_GAP_M + _OBSTACLE_HALF_M[2]
        self._put(simulation, simulation.data.body(f"{self._arm}/hand").xpos - (0, 0, depth))

    def linger(self, simulation: Simulation) -> None:
        if self._job and self._job.ended:
            self._job = None
            self._put(simulation, _FAR_BELOW)

    def _put(self, simulation: Simulation, position: Any) -> None:
        simulation.data.mocap_pos[simulation.model.body(_OBSTACLE).mocapid[0]] = position


def _arms(simulation: Simulation) -> list[str]:
    pairs = [name for name, robot in simulation.scene.robots.items() if robot.kind == "yam_pair"]
    return [f"{name}/{side}" for name in pairs for side in ("left", "right")]
