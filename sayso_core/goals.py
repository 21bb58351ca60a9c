"""Grounded goals: how the world should be, in its own names. The solver achieves them; `holds` judges them.

Directions are those of the world's first robot as the scene placed it on a tabletop: left is its +y, far its +x.
"""

import math
from dataclasses import dataclass
from typing import Literal

from sayso_core.machinery import sort_of
from sayso_core.names import fold, listed, spoken
from sayso_core.regions import Region, region_holds, viewpoint_yaw
from sayso_core.searching import facing_yaw
from sayso_core.world import FLOOR, SHELL_M, Position, Room, Thing, World
from sayso_kinematics import planar
from sayso_kinematics.planar import Vec2, Vec3

AT_POINT_M = 0.03
NEXT_TO_GAP_M = 0.08
DISTANCE_TOLERANCE_M = 0.03
LINE_TOLERANCE_M = 0.02
DIRECTION_TOLERANCE = math.radians(30)
ROBOT_AT_POINT_M = 0.15
ROBOT_BESIDE_M = 0.9
STOREY_M = 2.0
"""What is further above or below a robot than this is on another floor."""
STOOD_ON = {"platform", "stair", "step", "landing", "floor", "lift", "elevator", "bridge", "stage", "ledge", "porch"}

Direction = Literal["left", "right", "far", "near"]
DIRECTIONS: dict[Direction, Vec2] = {"left": (0, 1), "right": (0, -1), "far": (1, 0), "near": (-1, 0)}
Orientation = Literal["horizontal", "vertical", "diagonal", "any"]
LINE_HEADINGS: dict[Orientation, tuple[float, ...]] = {
    "horizontal": (math.pi / 2,),
    "vertical": (0.0,),
    "diagonal": (math.pi / 4, -math.pi / 4),
    "any": (math.pi / 2, 0.0, math.pi / 4, -math.pi / 4),
}


@dataclass(frozen=True)
class Constraints:
    """What every plan for a command must respect, replans included."""

    avoid: frozenset[str] = frozenset()
    """Objects not to touch, and rooms or zones not to enter."""
    robot: str | None = None
    arm: Literal["left", "right"] | None = None


@dataclass(frozen=True)
class On:
    """An object is on or in another, in a room, on the floor, or with a person."""

    object: str
    target: str

    def holds(self, world: World) -> bool:
        thing = _put_down(world, self.object)
        if thing is None:
            return False
        if self.target in world.rooms:
            return world.rooms[self.target].covers(thing.position)
        target = world.objects.get(self.target)
        if target and target.shape == "zone":
            return target.covers(thing.position)
        if target and target.is_container:
            return is_borne_by(world, thing, target)
        return thing.at == self.target or (target is None and self.target == FLOOR and thing.at in world.rooms)

    def describe(self, world: World) -> str:
        target = world.objects.get(self.target)
        inside = self.target in world.rooms or bool(target and target.is_container and target.size[2] > 0.03)
        word = "with" if target and target.is_person else "in" if inside else "on"
        return f"{spoken(self.object)} is {word} {spoken(self.target)}"


@dataclass(frozen=True)
class Near:
    """An object is beside another: in a direction from it if given, and with `gap` metres between them if given."""

    object: str
    anchor: str
    direction: Direction | None = None
    gap: float | None = None

    def holds(self, world: World) -> bool:
        thing, anchor = _put_down(world, self.object), world.objects.get(self.anchor)
        if thing is None or anchor is None or self.anchor in world.supports(self.object):
            return False
        gap = thing.footprint.distance(anchor.footprint)
        widest = ROBOT_BESIDE_M / 2 if anchor.fixed else max(NEXT_TO_GAP_M, min(thing.size[:2]) / 2)
        if not (gap <= widest if self.gap is None else abs(gap - self.gap) <= DISTANCE_TOLERANCE_M):
            return False
        if self.direction is None:
            return True
        x, y = planar.to_local(anchor.position, facing_yaw(world, anchor), thing.position)
        wanted = DIRECTIONS[self.direction]
        return abs(planar.wrap(math.atan2(y, x) - math.atan2(wanted[1], wanted[0]))) <= DIRECTION_TOLERANCE

    def describe(self, world: World) -> str:
        words = {None: "next to", "left": "left of", "right": "right of", "far": "behind", "near": "in front of"}
        return f"{spoken(self.object)} is {words[self.direction]} {spoken(self.anchor)}"


@dataclass(frozen=True)
class AtPoint:
    """An object's centre is over a point. Its height follows from what is there."""

    object: str
    point: Vec3

    def holds(self, world: World) -> bool:
        thing = _put_down(world, self.object)
        return thing is not None and planar.distance(thing.position, self.point) <= AT_POINT_M

    def describe(self, world: World) -> str:
        return f"{spoken(self.object)} is at ({self.point[0]:.2f}, {self.point[1]:.2f})"


@dataclass(frozen=True)
class InRegion:
    """An object is in a corner, at a side or in the middle of the arms' table."""

    object: str
    region: Region

    def holds(self, world: World) -> bool:
        thing = _put_down(world, self.object)
        return thing is not None and region_holds(world, self.region, thing)

    def describe(self, world: World) -> str:
        return f"{spoken(self.object)} is at the {self.region}"


@dataclass(frozen=True)
class InLine:
    """Objects lie side by side on a straight line. Horizontal runs from left to right."""

    objects: tuple[str, ...]
    orientation: Orientation = "any"

    def holds(self, world: World) -> bool:
        things = [thing for name in self.objects if (thing := _put_down(world, name)) and thing.at not in self.objects]
        if len(things) < len(self.objects):
            return False
        for heading in LINE_HEADINGS[self.orientation]:
            offsets = [planar.to_local((0, 0), viewpoint_yaw(world) + heading, thing.position)[1] for thing in things]
            if max(offsets, default=0) - min(offsets, default=0) <= LINE_TOLERANCE_M:
                return True
        return False

    def describe(self, world: World) -> str:
        return f"{listed(map(spoken, self.objects))} are in a line"


@dataclass(frozen=True)
class Held:
    """A robot holds an object."""

    object: str

    def holds(self, world: World) -> bool:
        return self.object in world.objects and world.objects[self.object].at in world.robots

    def describe(self, world: World) -> str:
        return f"I am holding {spoken(self.object)}"


@dataclass(frozen=True)
class RobotAt:
    """A robot that can travel is on, in or beside something, or at a point."""

    target: Position
    robot: str | None = None
    on_top: bool = False
    """Whether it must stand on the target, as it always must on a platform."""

    def holds(self, world: World) -> bool:
        travellers = [robot for robot in world.robots.values() if robot.kind != "yam_pair"]
        for robot in (robot for robot in travellers if self.robot in (None, robot.name)):
            if not isinstance(self.target, str):
                there = planar.distance(robot.position, self.target) <= ROBOT_AT_POINT_M
            else:
                place = world.rooms.get(self.target) or world.objects.get(self.target)
                docks = robot.kind == "carrier" and isinstance(place, Thing) and place.fixed and place.shape != "zone"
                near = place is not None and not (docks or self.on_top) and _reached(place, robot.position)
                there = near or robot.at == self.target or (self.target == FLOOR and robot.at in world.rooms)
            if there:
                return True
        return False

    def describe(self, world: World) -> str:
        place = spoken(self.target) if isinstance(self.target, str) else f"({self.target[0]:.2f}, {self.target[1]:.2f})"
        thing = world.objects.get(str(self.target))
        upon = self.on_top or self.target == FLOOR or (thing is not None and is_stood_on(thing))
        inside = self.target in world.rooms or bool(thing and thing.mechanism and thing.mechanism.stops)
        return f"I am {'in' if inside else 'on' if upon else 'with' if place == 'you' else 'at'} {place}"


@dataclass(frozen=True)
class InState:
    """A light is on, a door is open, and so on."""

    object: str
    state: str

    def holds(self, world: World) -> bool:
        return self.object in world.objects and fold(world.objects[self.object].state) == fold(self.state)

    def describe(self, world: World) -> str:
        return f"{spoken(self.object)} is {self.state}"


@dataclass(frozen=True)
class Pressed:
    """A button has been pressed `count` times in all."""

    object: str
    count: int

    def holds(self, world: World) -> bool:
        return self.object in world.objects and world.objects[self.object].presses >= self.count

    def describe(self, world: World) -> str:
        return f"{spoken(self.object)} has been pressed"


Goal = On | Near | AtPoint | InRegion | InLine | Held | RobotAt | InState | Pressed


def subjects(goal: Goal) -> tuple[str, ...]:
    """The objects that a goal is about."""
    return () if isinstance(goal, RobotAt) else goal.objects if isinstance(goal, InLine) else (goal.object,)


def _put_down(world: World, name: str) -> Thing | None:
    """The object, unless it is missing or still with a robot."""
    thing = world.objects.get(name)
    return thing if thing and world.supports(name)[-1] not in world.robots else None


def is_borne_by(world: World, thing: Thing, bearer: Thing) -> bool:
    """Whether it is on or in the other, however indirectly. What lies on a container's rim isn't in it."""
    pile = [thing.name, *world.supports(thing.name)]
    above = pile[: pile.index(bearer.name)] if bearer.name in pile else []
    return bool(above) and not (bearer.is_container and any(is_on_a_rim(world, world.objects[name]) for name in above))


def is_on_a_rim(world: World, thing: Thing) -> bool:
    """Whether it is clear of the floor of the container that bears it, and too far over the wall to be inside."""
    container = world.objects.get(thing.at)
    if container is None or not container.is_container:
        return False
    margin = min(SHELL_M + min(thing.size[:2]) / 4, min(container.size[:2]) / 4)
    return thing.bottom > container.surface + SHELL_M / 2 and not container.covers(thing.position, margin)


def is_stood_on(thing: Thing) -> bool:
    """Whether to be "at" a thing is to be on it."""
    return sort_of(thing).removesuffix("s") in STOOD_ON


def _reached(place: Room | Thing, position: Vec3) -> bool:
    """Rooms and zones are entered and platforms are stood on; anything else is reached by standing beside it."""
    base = 0.0 if isinstance(place, Room) else place.bottom
    if abs(position[2] - base) > STOREY_M:
        return False
    if isinstance(place, Room) or place.shape == "zone":
        return place.covers(position)
    return not is_stood_on(place) and place.covers(position, -ROBOT_BESIDE_M) and place.top >= position[2]
