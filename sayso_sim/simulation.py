"""A scene in MuJoCo, with a driver on each robot. It knows nothing of ROS.

A module in sayso_sim.robots, named after a kind of robot, provides `add(spec, robot, scene)`, which builds the robot,
and `connect(simulation, robot)`, which returns its Driver. The robot's bodies are named "<robot>/...".
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from types import ModuleType
from typing import Protocol

import mujoco
import numpy as np

from sayso_core.errors import BadInput
from sayso_core.footing import footing
from sayso_core.observation import Observation
from sayso_core.plugins import provider
from sayso_core.primitives.arm import Grasp, Grip, Release
from sayso_core.primitives.base import Primitive
from sayso_core.world import World
from sayso_drivers.host import Host
from sayso_sim.objects import add_object, body_name
from sayso_sim.truth import Truth

STEP_S = 0.002
AT_REST = 0.02
"""The speed, in m/s or rad/s, under which an object counts as still."""
MAX_SETTLING_S = 3.0
"""How long the physics goes on for restless objects once the robots have finished."""


class Process(Protocol):
    """Something beside the robots that acts in the simulation, such as a door or an injected fault."""

    @property
    def busy(self) -> bool:
        """Whether it needs time to pass even though no robot has work."""

    def build(self, spec: mujoco.MjSpec, scene: World) -> None:
        """Change the model before it is compiled. The objects and robots are already in it."""

    def tick(self, simulation: "Simulation") -> None:
        """Act once a control period, before the physics."""

    def distort(self, observation: Observation) -> Observation:
        """Change what is observed. The truth stays as it is."""


class Simulation:
    """The physics, the drivers on it, and the truth about both."""

    def __init__(self, scene: World, processes: Sequence[Process] = (), start_time: float = 0.0) -> None:
        self.scene, self.processes = scene, list(processes)
        self.tally: dict[str, float] = defaultdict(float)
        """What processes count for scoring, such as contacts between arms."""
        self.ended: list[Primitive] = []
        """The primitives that ended in the last step."""
        self.model = self._build().compile()
        self.data = mujoco.MjData(self.model)
        self.data.time = start_time
        mujoco.mj_forward(self.model, self.data)
        self.truth = Truth(scene, self.model, self.data)
        self.hosts = {name: Host(_module(robot.kind).connect(self, robot)) for name, robot in scene.robots.items()}
        mujoco.mj_forward(self.model, self.data)
        self._strides = {name: round(host.driver.period / STEP_S) for name, host in self.hosts.items()}
        self._stride = math.gcd(*self._strides.values())
        self._steps = 0
        self._loads: dict[str, list[str]] = {}
        self._last_work = start_time
        self._object_dofs = np.flatnonzero(np.isin(self.model.dof_bodyid, list(self.truth.bodies.values())))

    @property
    def time(self) -> float:
        return float(self.data.time)

    @property
    def period(self) -> float:
        """Seconds that one `step` lasts."""
        return self._stride * STEP_S

    @property
    def busy(self) -> bool:
        """Whether anything would change if time passed."""
        if any(host.busy for host in self.hosts.values()) or any(process.busy for process in self.processes):
            self._last_work = self.time
            return True
        restless = np.abs(self.data.qvel[self._object_dofs]).max(initial=0.0) > AT_REST
        return bool(restless) and self.time - self._last_work < MAX_SETTLING_S

    @property
    def joint_speed(self) -> float:
        """The fastest joint of any robot, in rad/s or m/s."""
        return float(np.abs(np.delete(self.data.qvel, self._object_dofs)).max(initial=0.0))

    def step(self) -> bool:
        """Tick the controllers that are due, then advance the physics. Says whether a primitive ended."""
        self.ended = []
        for name, host in self.hosts.items():
            if self._steps % self._strides[name] == 0:
                running = list(host.jobs)
                if host.tick():
                    self.ended += [job.primitive for job in running if job.ended]
        for process in self.processes:
            process.tick(self)
        mujoco.mj_step(self.model, self.data, self._stride)
        self._steps += self._stride
        return bool(self.ended)

    def body(self, thing: str) -> int:
        """The id of an object's body."""
        return int(self.model.body(body_name(thing)).id)

    def world(self) -> World:
        """The truth, for scoring and display."""
        return self.truth.read([host.driver.state() for host in self.hosts.values()])

    def observe(self, truth: World) -> Observation:
        """What the robots and an ideal tracker report of the truth, with any injected error."""
        gone = tuple(name for name in self.scene.objects if name not in truth.objects)
        seen = Observation(self.time, tuple(truth.robots.values()), tuple(truth.objects.values()), gone, truth.scene_id)
        for process in self.processes:
            seen = process.distort(seen)
        return seen

    def sense(self) -> Observation:
        """What the robots measure of themselves, with no tracker to help."""
        robots = [host.driver.state() for host in self.hosts.values()]
        placed = (replace(r, at=footing(self.world(), r)[0]) if r.kind == "quadruped" else r for r in robots)
        return Observation(self.time, tuple(placed), scene_id=self.scene.scene_id)

    def grip_changed(self) -> bool:
        """Whether a hand has taken or let go of something since this was last asked. That moment must be sensed."""
        changed = False
        for name, host in self.hosts.items():
            if any(isinstance(job.primitive, Grasp | Grip | Release) for job in host.jobs):
                loads = [arm.holding for arm in host.driver.state().arms.values()]
                changed |= loads != self._loads.get(name)
                self._loads[name] = loads
        return changed

    def _build(self) -> mujoco.MjSpec:
        spec = mujoco.MjSpec()
        spec.compiler.degree = False
        spec.option.timestep, spec.option.impratio = STEP_S, 10.0
        spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
        spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
        if all(robot.kind == "carrier" for robot in self.scene.robots.values()):
            spec.option.enableflags |= mujoco.mjtEnableBit.mjENBL_SLEEP  # Most of a home lies still most of the time.
        spec.visual.global_.offwidth, spec.visual.global_.offheight = 1280, 960
        spec.visual.headlight.ambient, spec.visual.headlight.diffuse = (0.4, 0.4, 0.4), (0.35, 0.35, 0.35)
        spec.visual.headlight.specular = (0.0, 0.0, 0.0)
        spec.visual.map.shadowclip = 4.0  # With a tighter box, a small scene's floor is striped by its own shadow.
        sun = {"pos": (0, 0, 5), "dir": (0.3, 0.2, -1), "diffuse": (0.4, 0.4, 0.4), "specular": (0.0, 0.0, 0.0)}
        spec.worldbody.add_light(type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL, **sun)
        spec.worldbody.add_geom(
            name="floor", type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1), rgba=(0.7, 0.66, 0.6, 1)
        )
        for thing in self.scene.objects.values():
            add_object(spec, thing, free=not (thing.fixed or thing.shape == "zone"))
        for robot in self.scene.robots.values():
            _module(robot.kind).add(spec, robot, self.scene)
        for process in self.processes:
            process.build(spec, self.scene)
        return spec


def _module(kind: str) -> ModuleType:
    module: ModuleType | None = provider("sayso.sim_robots", kind, f"sayso_sim.robots.{kind}")
    if module is None:
        raise BadInput(f"a {kind} can't be simulated: use hardware:=true, or add a sayso.sim_robots entry point")
    return module
