"""What can go wrong for the quadruped."""

from typing import Annotated, Literal

import mujoco
from pydantic import Field
from shapely import Point

from sayso_core.errors import BadInput
from sayso_core.world import Robot, World
from sayso_kinematics import planar
from sayso_kinematics.planar import Vec2
from sayso_kinematics.quadruped import quadruped_body
from sayso_sim.faults.base import Fault, ObjectFault
from sayso_sim.simulation import Simulation

_PUSHED_M = 0.2
_LOOK_EVERY_S = 0.05


class Shove(Fault):
    """`after` seconds in, a level force (newtons, in the robot's own frame) acts on its trunk for `duration`."""

    kind: Literal["shove"]
    robot: str
    after: Annotated[float, Field(ge=0)]
    force: Vec2
    duration: Annotated[float, Field(gt=0)] = 0.2
    _start: float | None = None

    def build(self, spec: mujoco.MjSpec, scene: World) -> None:
        if self.robot not in scene.robots or scene.robots[self.robot].kind != "quadruped":
            raise BadInput(f"a fault names {self.robot!r}, which is no quadruped in the scene")

    def due(self, simulation: Simulation) -> bool:
        self._start = simulation.time if self._start is None else self._start
        return simulation.time - self._start >= self.after

    def strike(self, simulation: Simulation) -> None:
        self._start, yaw = simulation.time, simulation.hosts[self.robot].driver.state().yaw
        simulation.data.body(f"{self.robot}/trunk").xfrc_applied[:2] = planar.to_world((0, 0), yaw, self.force)

    def linger(self, simulation: Simulation) -> None:
        if simulation.time - (self._start or 0.0) >= self.duration:
            simulation.data.body(f"{self.robot}/trunk").xfrc_applied[:2] = 0.0


class OffItsMark(ObjectFault):
    """Once a robot has pushed a box and backed away, the box is shifted by `by`: along the push, and to the left."""

    kind: Literal["off_its_mark"]
    by: Vec2
    _origin: Vec2 | None = None
    _next_look: float = 0.0

    def due(self, simulation: Simulation) -> bool:
        x, y, _ = self.position(simulation).tolist()
        self._origin = self._origin or (x, y)
        if planar.distance(self._origin, (x, y)) < _PUSHED_M or simulation.time < self._next_look:
            return False
        self._next_look = simulation.time + _LOOK_EVERY_S
        outline = simulation.world().objects[self.object].footprint
        backed_away = quadruped_body().push_standoff - quadruped_body().push_error
        return outline.distance(Point(self._pusher(simulation).position[:2])) >= backed_away

    def strike(self, simulation: Simulation) -> None:
        self.joint(simulation).qpos[:2] += planar.to_world((0, 0), self._pusher(simulation).yaw, self.by)

    def _pusher(self, simulation: Simulation) -> Robot:
        box = self.position(simulation)
        return min(simulation.world().robots.values(), key=lambda robot: planar.distance(robot.position, box))
