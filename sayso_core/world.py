"""What is where. Metres and radians in the world frame; z is up, and positions are centres.

A world never changes: `with_thing` and `with_robot` give a new one, so a plan is played on a copy for free.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from operator import attrgetter
from typing import Literal

import numpy as np
from shapely import Polygon

from sayso_core.errors import Infeasible, unknown
from sayso_core.index import Index, Mask
from sayso_core.mechanism import Mechanism
from sayso_core.names import fold
from sayso_kinematics import planar
from sayso_kinematics.planar import Vec2, Vec3

FLOOR = "floor"
NEVER = -1.0
"""The time of an observation that hasn't been made."""
SHELL_M = 0.006
"""Thickness of a container's base and sides."""
RESTING_GAP_M = 0.015
"""How far a thing's underside may be from a surface that it counts as resting on."""
HANDS_REACH_M = 0.75
"""A person's outstretched hands are within this distance of the body."""

Shape = Literal["box", "cylinder", "sphere", "dish", "bin", "table", "zone"]
"""A dish is a round open container and a bin a rectangular one; a table is a top on legs; a zone has no body."""
Position = str | Vec3
"""The name of an object, room or robot, or a point."""

base_of, bottom_of, top_of, is_fixed, is_person = map(attrgetter, ("at", "bottom", "top", "fixed", "is_person"))
"""Measures and tests for a world's index."""
_surface_of = attrgetter("surface")
_ROUNDING_M = 1e-9
_MOST_REINDEXED = 8


@dataclass(frozen=True)
class Thing:
    """An object. `size` is its full extent as it now lies: a toppled one has its sides swapped."""

    name: str
    kind: str
    position: Vec3
    size: Vec3
    yaw: float = 0.0
    shape: Shape = "box"
    color: str = ""
    mass: float = 0.05
    fixed: bool = False
    at: str = FLOOR
    """What it rests on or in (the floor, or the room), or the robot or person that holds it."""
    state: str = ""
    controls: str = ""
    mechanism: Mechanism | None = None
    aliases: tuple[str, ...] = ()
    toppled: bool = False
    presses: int = 0
    """How often a button has been pressed."""
    seen_at: float = NEVER
    """ROS time of its last observation. One that nothing tracks is only where the scene or a plan says."""

    let_go_unseen: bool = False
    """A hand has released it, and no camera has seen it since."""

    @property
    def is_observed(self) -> bool:
        """Whether where it is was seen, rather than assumed."""
        return self.seen_at != NEVER and not self.let_go_unseen

    @property
    def bottom(self) -> float:
        return self.position[2] - self.size[2] / 2

    @property
    def top(self) -> float:
        return self.position[2] + self.size[2] / 2

    @property
    def is_container(self) -> bool:
        return self.shape in ("dish", "bin")

    @property
    def is_round(self) -> bool:
        """Whether its outline from above is an ellipse."""
        return self.shape == "sphere" or (self.shape in ("cylinder", "dish") and not self.toppled)

    @property
    def is_person(self) -> bool:
        return fold(self.kind) == "person"

    @property
    def surface(self) -> float:
        """The height at which things rest on it, or in it."""
        return self.bottom + SHELL_M if self.is_container else self.top

    @cached_property
    def footprint(self) -> Polygon:
        return (planar.ellipse if self.is_round else planar.rectangle)(self.position, self.size, self.yaw)

    def covers(self, point: Vec2 | Vec3, margin: float = 0.0) -> bool:
        """Whether a point lies over or under it, at least `margin` inside its outline."""
        x, y = planar.to_local(self.position, self.yaw, point)
        half_x, half_y = self.size[0] / 2 - margin, self.size[1] / 2 - margin
        if min(half_x, half_y) <= 0:
            return False
        return (x / half_x) ** 2 + (y / half_y) ** 2 <= 1 if self.is_round else abs(x) <= half_x and abs(y) <= half_y


@dataclass(frozen=True)
class Arm:
    """One arm: its grasp point and tool yaw in the world frame, and its gripper from 0 (closed) to 1 (open)."""

    position: Vec3
    yaw: float = 0.0
    gripper: float = 1.0
    holding: str = ""
    joints: tuple[float, ...] = ()
    efforts: tuple[float, ...] = ()


@dataclass(frozen=True)
class Robot:
    """A robot. `position` is the point under its middle, on what it stands on."""

    name: str
    kind: str
    position: Vec3
    yaw: float = 0.0
    at: str = FLOOR
    """What it stands on or, for a carrier, the furniture, person or room that it last went to."""
    posture: str = ""
    """Empty in its ordinary stance; otherwise such as "reared" or "fallen"."""
    arms: Mapping[str, Arm] = field(default_factory=dict)
    """Empty until it has been observed or has moved: its arms are then taken to be parked."""
    joints: Mapping[str, float] = field(default_factory=dict)
    """Joints that aren't an arm's, such as legs or a lift."""
    trunk: tuple[float, ...] = ()
    """For display: the position and quaternion (w, x, y, z) of a trunk that pitches and rolls."""
    lacks: tuple[str, ...] = ()
    """Primitives of its kind that this one can't do."""
    looked: Mapping[str, float] = field(default_factory=dict)
    """When it last looked over each room or piece of furniture."""
    fault: str = ""
    aliases: tuple[str, ...] = ()
    seen_at: float = NEVER


@dataclass(frozen=True)
class Room:
    """A rectangle of floor, square to the world's axes."""

    name: str
    position: Vec2
    size: Vec2
    aliases: tuple[str, ...] = ()

    def covers(self, point: Vec2 | Vec3) -> bool:
        return all(abs(point[axis] - self.position[axis]) <= self.size[axis] / 2 for axis in (0, 1))


@dataclass(frozen=True)
class World:
    """Every robot, object and room, by name."""

    robots: Mapping[str, Robot] = field(default_factory=dict)
    objects: Mapping[str, Thing] = field(default_factory=dict)
    rooms: Mapping[str, Room] = field(default_factory=dict)
    scene_id: str = ""
    """Changes when another scene is loaded."""
    revision: int = 0
    seen_at: float = NEVER
    """ROS time of the newest observation of objects."""
    complete: bool = True
    """Whether every object is known. With cameras alone, one that isn't here may just not have been seen."""

    @cached_property
    def index(self) -> Index[Thing]:
        """Built when it is first needed, and handed on by `with_thing` and `with_robot`."""
        return Index(self.objects.values())

    def those(self, test: Callable[[Thing], bool]) -> list[Thing]:
        """The objects that pass a test. Its answers are kept, so it mustn't be a function made for the call."""
        return self.index.pick(self.index.where(test))

    def near(self, point: Sequence[float], distance: float = 0.0) -> Mask:
        """Every object within that distance of a point, seen from above, and perhaps some others."""
        apart = np.abs(self.index.column(centre_of, complex) - complex(point[0], point[1]))
        mask: Mask = apart <= self.index.column(radius_of) + (distance + _ROUNDING_M)
        return mask

    def on(self, name: str) -> Mask:
        """The objects directly on or in something, or held by it."""
        mask: Mask = self.index.column(base_of, object) == name
        return mask

    def around(self, point: Sequence[float], distance: float = 0.0) -> list[Thing]:
        """The objects that are `near` a point."""
        return self.index.pick(self.near(point, distance))

    def thing(self, name: str) -> Thing:
        """The object of that name, however it is capitalised or spaced."""
        return _named("object", name, self.objects)

    def robot(self, name: str) -> Robot:
        return _named("robot", name, self.robots)

    def find(self, name: str) -> Thing | Room | Robot:
        """Whatever has that name."""
        if found := self.objects.get(name) or self.robots.get(name) or self.rooms.get(name):
            return found
        everything: dict[str, Thing | Room | Robot] = {**self.rooms, **self.robots, **self.objects}
        return _named("object or place", name, everything)

    def place(self, name: str) -> Thing | Room | Robot | None:
        """The same, or None for the floor."""
        return None if fold(name) == FLOOR else self.find(name)

    def point(self, position: Position) -> Vec3:
        """The centre of what is named, or the point itself."""
        if not isinstance(position, str):
            return position
        found = self.find(position)
        return (*found.position, 0.0) if isinstance(found, Room) else found.position

    def resting_on(self, name: str) -> list[Thing]:
        """The objects directly on or in something, or held by it."""
        return self.index.pick(self.on(name))

    def supports(self, name: str) -> list[str]:
        """What an object is on, what that is on, and so on down to the floor, a room or a robot."""
        chain: dict[str, None] = {}
        while name in self.objects and self.objects[name].at not in chain:
            name = self.objects[name].at
            chain[name] = None
        return list(chain)

    def ground_at(self, point: Vec2 | Vec3) -> str:
        """The name of the ground at a point: its room, or the floor."""
        return next((room.name for room in self.rooms.values() if room.covers(point)), FLOOR)

    def surface_under(
        self, point: Vec2 | Vec3, below: float = float("inf"), ignore: Iterable[str] = ()
    ) -> tuple[str, float]:
        """The name and height of the highest surface over a point that is no higher than `below`."""
        skipped, heights = set(ignore), self.index.column(_surface_of)
        rows = np.flatnonzero(self.near(point) & (heights > 0.0) & (heights <= below))
        for thing in self.index.pick(rows[np.argsort(-heights[rows], kind="stable")]):
            if thing.shape != "zone" and thing.name not in skipped and thing.covers(point):
                return thing.name, thing.surface
        return self.ground_at(point), 0.0

    def support_of(self, thing: Thing) -> str:
        """What a thing rests on or in, judged from where it is. Everything within a container's rim is in it."""
        reach = min(thing.bottom + RESTING_GAP_M, thing.position[2])
        return self.surface_under(thing.position, reach, ignore=[thing.name])[0]

    def changed_since(self, before: World) -> list[Thing]:
        """The objects that are new, or differ from what they were."""
        return [t for name, t in self.objects.items() if (old := before.objects.get(name)) is not t and old != t]

    def with_thing(self, *things: Thing) -> World:
        """A copy in which these objects are added or replaced."""
        changed = {thing.name: thing for thing in things}
        return self._handing_on(replace(self, objects={**self.objects, **changed}), things) if things else self

    def with_robot(self, robot: Robot) -> World:
        return self._handing_on(replace(self, robots={**self.robots, robot.name: robot}), ())

    def moved(self, name: str, position: Vec3, at: str, yaw: float | None = None) -> World:
        """A copy in which an object is elsewhere, and has taken along whatever is on it."""
        old = self.objects[name]
        new = replace(old, position=position, at=at, yaw=old.yaw if yaw is None else yaw)
        world = self.with_thing(new)
        for rider in self.resting_on(name):
            x, y = planar.to_world(position, new.yaw, planar.to_local(old.position, old.yaw, rider.position))
            z = rider.position[2] + position[2] - old.position[2]
            world = world.moved(rider.name, (x, y, z), name, rider.yaw + new.yaw - old.yaw)
        return world

    def _handing_on(self, successor: World, changed: Sequence[Thing]) -> World:
        """Give a copy this world's index, unless so much differs that it is better built anew."""
        if "index" in vars(self) and len(changed) <= _MOST_REINDEXED:
            vars(successor)["index"] = reduce(Index.with_item, changed, self.index)
        return successor


def radius_of(thing: Thing) -> float:
    """Of a disc that holds all of it."""
    return math.hypot(*thing.size[:2]) / 2 + (HANDS_REACH_M if thing.is_person else 0.0)


def centre_of(thing: Thing) -> complex:
    """Seen from above."""
    return complex(thing.position[0], thing.position[1])


def _named[Named](what: str, name: str, known: Mapping[str, Named]) -> Named:
    if name in known:
        return known[name]
    for candidate, value in known.items():
        if fold(candidate) == fold(name):
            return value
    raise Infeasible(unknown(what, name, known))
