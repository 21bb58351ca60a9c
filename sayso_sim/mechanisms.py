"""Buttons, lights, doors and lifts in the simulation. What a press means is in sayso_core.machinery.

A button answers only to the touch of a robot. A lift's car is a body on a vertical slide, so whatever stands in it is
carried by contact forces.
"""

import math
from contextlib import suppress
from dataclasses import dataclass

import mujoco
import numpy as np
from transforms3d.euler import euler2quat

from sayso_core import machinery
from sayso_core.errors import Infeasible
from sayso_core.kinds import rgb
from sayso_core.observation import Observation
from sayso_core.world import Thing, World
from sayso_kinematics import planar
from sayso_kinematics.resources import load_config
from sayso_sim.objects import body_name
from sayso_sim.simulation import Simulation

LOOK_EVERY_S = 0.02
DRIVE_INERTIA_KG = 1e6
"""So great that no load moves a lift between two updates."""
STILL = 1e-9
OUT_OF_SIGHT_M = -50.0
DARK, GLOWING = (0.25, 0.25, 0.25), (1.0, 0.9, 0.2)


@dataclass(frozen=True)
class MachinerySettings:
    """config/machinery.yaml explains each number."""

    release_time: float
    door_time: float
    ringing_time: float
    lift_speed: float
    lift_acceleration: float
    lift_pause: float


@dataclass(frozen=True)
class _Ride:
    """A lift's trip from one height of its slide to another, with a smooth start and stop."""

    departure: float
    start: float
    rise: float
    duration: float

    def at(self, time: float) -> tuple[float, float]:
        """The slide's position and speed."""
        phase = math.pi * min(max((time - self.departure) / self.duration, 0.0), 1.0)
        speed = self.rise * math.pi * math.sin(phase) / (2 * self.duration)
        return self.start + self.rise * (1 - math.cos(phase)) / 2, speed


class Mechanisms:
    """The Process that works all of a scene's machinery."""

    def __init__(self, scene: World) -> None:
        self._settings = load_config("machinery", MachinerySettings)
        self._scene = self._known = scene
        """`_known` is the scene with its machinery as it is now. Its loose things and robots are never updated."""
        things = scene.objects.values()
        self._doors = {door.name: float(door.state == machinery.OPEN) for door in self._each_door()}
        """How far open each door is, from 0 to 1."""
        self._rides = {lift.name: _Ride(0.0, 0.0, 0.0, 1.0) for lift in things if machinery.is_lift(lift)}
        self._riders = {
            lift: [thing for thing in things if thing.fixed and lift in scene.supports(thing.name)]
            for lift in self._rides
        }
        self._bound: dict[str, World] = {}
        """For each door and lift that has been asked to do something, `_known` once it has."""
        self._rung: dict[str, float] = {}
        self._touched: dict[str, float] = {}
        self._buttons: dict[int, str] = {}
        self._is_robot = np.zeros(0, dtype=bool)
        self._next_look = -math.inf
        self._swinging = False

    @staticmethod
    def needed_in(scene: World) -> bool:
        sorts = (machinery.is_button, machinery.is_door, machinery.is_lift)
        return any(is_sort(thing) for thing in scene.objects.values() for is_sort in sorts)

    @property
    def busy(self) -> bool:
        """A bell is answered, and a lift arrives, even if no robot waits for it."""
        answered = any(machinery.settings(self._known.objects[door]).answered for door in self._rung)
        return answered or self._swinging or any(lift in self._bound for lift in self._rides)

    def build(self, spec: mujoco.MjSpec, scene: World) -> None:
        for door in self._each_door():
            for geom in spec.body(body_name(door.name)).geoms:
                geom.contype, geom.conaffinity, geom.rgba = 0, 0, (0, 0, 0, 0)
            leaf = spec.worldbody.add_body(name=f"leaf:{door.name}", mocap=True, quat=euler2quat(0, 0, door.yaw))
            leaf.pos = (*door.position[:2], OUT_OF_SIGHT_M if self._doors[door.name] else door.position[2])
            size, rgba = np.array(door.size) / 2, (*rgb(door.color), 1.0)
            leaf.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=size, rgba=rgba)
        for lift, riders in self._riders.items():
            slide = {"type": mujoco.mjtJoint.mjJNT_SLIDE, "axis": (0, 0, 1), "armature": DRIVE_INERTIA_KG}
            spec.body(body_name(lift)).add_joint(name=f"slide:{lift}", **slide)
            for rider in riders:
                spec.body(body_name(rider.name)).mocap = True
            others = [body_name(name) for name, thing in scene.objects.items() if thing.fixed and name != lift]
            for other in ("world", *others, *(f"leaf:{door}" for door in self._doors)):
                spec.add_exclude(bodyname1=body_name(lift), bodyname2=other)

    def tick(self, simulation: Simulation) -> None:
        if not self._is_robot.size:
            self._connect(simulation)
        for lift in self._rides:
            self._drive(simulation, lift)
        if simulation.time < self._next_look:
            return
        self._next_look, before = simulation.time + LOOK_EVERY_S, self._known
        self._feel_buttons(simulation)
        self._swinging = False
        for door in self._doors:
            self._work_door(simulation, door)
        for lift in self._rides:
            self._work_lift(simulation, lift)
        if self._known is not before:
            self._show(simulation)

    def distort(self, observation: Observation) -> Observation:
        return observation

    def _each_door(self) -> list[Thing]:
        return [thing for thing in self._scene.objects.values() if machinery.is_door(thing) and thing.fixed]

    def _become(self, world: World) -> None:
        asked = [name for name in (*self._doors, *self._rides) if machinery.awaited(world, name)]
        self._known, self._bound = world, {name: machinery.arrived(world, name) for name in asked}

    def _connect(self, simulation: Simulation) -> None:
        model, scene = simulation.model, self._scene
        self._buttons = {simulation.body(t.name): t.name for t in scene.objects.values() if machinery.is_button(t)}
        prefixes = tuple(f"{robot}/" for robot in scene.robots)
        self._is_robot = np.array([model.body(body).name.startswith(prefixes) for body in range(model.nbody)])
        self._become(self._known)
        self._show(simulation)

    def _feel_buttons(self, simulation: Simulation) -> None:
        """One touch is one press, however the paw bounces."""
        pairs = simulation.model.geom_bodyid[simulation.data.contact.geom]
        touched = set(pairs[self._is_robot[pairs[:, ::-1]]].tolist())
        for name in (self._buttons[body] for body in sorted(touched & self._buttons.keys())):
            if simulation.time - self._touched.get(name, -math.inf) > self._settings.release_time:
                with suppress(Infeasible):
                    self._become(machinery.pressed(self._known, name))
            self._touched[name] = simulation.time

    def _work_door(self, simulation: Simulation, name: str) -> None:
        """A door counts as open only once it has slid all the way."""
        door = self._known.objects[name]
        opening = door.state == machinery.OPEN
        if name in self._bound:
            waited, given = simulation.time - self._rung.setdefault(name, simulation.time), machinery.settings(door)
            opening = given.answered and waited >= given.delay
            if self._doors[name] == 1.0:
                self._become(self._bound[name])
            elif not given.answered and waited > self._settings.ringing_time:
                self._become(machinery.silenced(self._known, name))
        else:
            self._rung.pop(name, None)
        if given_lift := machinery.settings(door).lift:
            opening = self._due_at(simulation, self._known.thing(given_lift), door)
        step = LOOK_EVERY_S / self._settings.door_time * (1 if opening else -1)
        if (share := min(max(self._doors[name] + step, 0.0), 1.0)) != self._doors[name]:
            self._doors[name], self._swinging = share, True
            _slide_leaf(simulation, door, share)

    def _due_at(self, simulation: Simulation, lift: Thing, door: Thing) -> bool:
        """Whether a lift has come to rest at a landing door, and is asked nowhere else."""
        ride = self._rides[lift.name]
        resting = simulation.time >= ride.departure + ride.duration or not ride.rise
        bound = self._bound.get(lift.name, self._known)
        there = math.isclose(bound.objects[lift.name].top, self._scene.objects[lift.name].top + ride.start + ride.rise)
        return resting and there and bound.objects[door.name].state == machinery.OPEN

    def _work_lift(self, simulation: Simulation, name: str) -> None:
        """Set off for the landing that is asked for, and report the arrival once the doors have had time to open."""
        if name not in self._bound:
            return
        ride, settings = self._rides[name], self._settings
        if ride.rise and simulation.time < ride.departure + ride.duration:
            return
        bound, start = self._bound[name], ride.start + ride.rise
        rise = bound.objects[name].top - self._scene.objects[name].top - start
        if abs(rise) > machinery.LEVEL_M:
            cruising = math.pi * abs(rise) / (2 * settings.lift_speed)
            duration = max(cruising, math.pi * math.sqrt(abs(rise) / (2 * settings.lift_acceleration)))
            self._rides[name] = _Ride(simulation.time + settings.lift_pause, start, rise, duration)
        elif simulation.time >= ride.departure + ride.duration + settings.door_time:
            self._become(bound)

    def _drive(self, simulation: Simulation, lift: str) -> None:
        model, data = simulation.model, simulation.data
        height, speed = self._rides[lift].at(simulation.time)
        slide = data.joint(f"slide:{lift}")
        slide.qpos[0], slide.qvel[0] = height, speed
        for rider in self._riders[lift] if abs(speed) > STILL else ():
            data.mocap_pos[model.body_mocapid[simulation.body(rider.name)], 2] = rider.position[2] + height

    def _show(self, simulation: Simulation) -> None:
        """Tell the truth of each state, and light what is lit."""
        model = simulation.model
        for name, thing in self._known.objects.items():
            if thing.state or thing.presses:
                simulation.truth.changes[name].update(state=thing.state, presses=thing.presses)
                shade = {"off": DARK, "on": GLOWING, machinery.LIT: GLOWING, machinery.WAITING: GLOWING}
                model.geom_rgba[model.geom_bodyid == simulation.body(name), :3] = shade.get(
                    thing.state, rgb(thing.color)
                )


def _slide_leaf(simulation: Simulation, door: Thing, share: float) -> None:
    """The leaf slides along itself, and is put away once the doorway is clear."""
    offset = (door.size[0] * share, 0.0) if door.size[0] > door.size[1] else (0.0, door.size[1] * share)
    height = OUT_OF_SIGHT_M if share == 1.0 else door.position[2]
    leaf = simulation.model.body(f"leaf:{door.name}").mocapid[0]
    simulation.data.mocap_pos[leaf] = (*planar.to_world(door.position, door.yaw, offset), height)
