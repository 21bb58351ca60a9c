"""Places that the quadruped may want to be: on something, beside it, in front of a button, or behind a box."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import shapely
from shapely.geometry.base import BaseGeometry

from sayso_core.goals import ROBOT_BESIDE_M, STOREY_M, is_stood_on
from sayso_core.legged.crossings import faces
from sayso_core.legged.terrain import ROUNDING_M, Spot, Terrain, as_thing
from sayso_core.machinery import LEVEL_M
from sayso_core.names import spoken
from sayso_core.world import FLOOR, Room, Thing
from sayso_kinematics import planar
from sayso_kinematics.paths import EVERYWHERE, FreeSpace
from sayso_kinematics.planar import Vec2, Vec3, bearing
from sayso_kinematics.quadruped import Stance

WELL_INSIDE_M = 0.45
BESIDE_M = 0.55
"""From the middle of the body to the thing, where there is room."""
MAX_ABOVE_M = 0.45
"""A point to walk to may be given anywhere from the surface up to this height over it."""
HEADINGS = 8
MOUNT_M = 0.03
"""A button this near to a wall is mounted on it."""


@dataclass(frozen=True)
class Place:
    """Any of `stances`, or anywhere in `areas` (the best first), on a surface between `low` and `high`."""

    label: str
    low: float
    high: float
    stances: tuple[Stance, ...] = ()
    areas: tuple[BaseGeometry, ...] = ()
    facing: Vec2 | None = None
    button: Thing | None = None
    """What is pressed from here, if that is what the place is for."""

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2

    def suits(self, height: float) -> bool:
        return self.low <= height <= self.high

    @property
    def outline(self) -> BaseGeometry:
        return self.areas[-1] if self.areas else shapely.multipoints([stance[:2] for stance in self.stances])

    def arrival(self, terrain: Terrain, start: Spot) -> Stance | None:
        """The stance of this place that is best walked to from a spot, if there is one."""
        if not self.suits(start.height):
            return None
        level = terrain.level(start.height)
        return next((each for each in self._candidates(terrain, start) if level.links(start.stance, each)), None)

    def _candidates(self, terrain: Terrain, start: Spot) -> Iterator[Stance]:
        here = start.stance
        yield from sorted(self.stances, key=lambda stance: round(planar.distance(stance, here), 2))
        for area in self.areas:
            if shapely.intersects_xy(area, here.x, here.y):
                yield here
            space = FreeSpace(area.intersection(shapely.MultiPolygon(terrain.level(start.height).open_ground.parts)))
            points = (space.nearest(here, part) for part in range(len(space.parts)))
            for point in sorted(filter(None, points), key=lambda point: planar.distance(point, here)):
                yield Stance(*point, bearing(point, self.facing) if self.facing else bearing(here[:2], point))


def named(terrain: Terrain, name: str, *, on_top: bool = False) -> Place:
    """On a platform or the floor, in a room or zone, and beside anything else unless `on_top`."""
    world, label = terrain.world, spoken(name)
    if name == FLOOR and name not in world.objects:
        return Place(label, 0.0, LEVEL_M, areas=(EVERYWHERE,))
    found = world.find(name)
    if isinstance(found, Room):
        return _within(label, planar.rectangle(found.position, found.size), 0.0, STOREY_M)
    if not isinstance(found, Thing):
        return _beside(as_thing(found))
    if found.shape == "zone":
        return _within(label, found.footprint, found.bottom - LEVEL_M, found.top + LEVEL_M)
    if on_top or is_stood_on(found):
        return _within(label, found.footprint, found.top - LEVEL_M, found.top + LEVEL_M)
    return _beside(found)


def at_point(terrain: Terrain, point: Vec3, heading: float | None = None) -> Place:
    """Over a point, on the surface that its height suggests. With no heading given, any that fits will do."""
    under = [thing.top for thing in terrain.surfaces if thing.covers(point) and thing.top <= point[2] + LEVEL_M]
    height = max(under, default=0.0)
    headings = [heading] if heading is not None else _headings(terrain, point)
    stances = tuple(Stance(point[0], point[1], each) for each in headings)
    return Place(f"({point[0]:.2f}, {point[1]:.2f})", height - LEVEL_M, height + LEVEL_M, stances)


def before(terrain: Terrain, button: Thing) -> Place:
    """Where it rears to press a button."""
    body, height = terrain.body, button.position[2]
    stances = tuple(body.touch_stance(front, front.heading) for front in fronts(terrain, button))
    low, high = height - body.reach_high - ROUNDING_M, height - body.reach_low + ROUNDING_M
    return Place(spoken(button.name), low, high, stances, button=button)


def fronts(terrain: Terrain, button: Thing) -> list[Stance]:
    """The middle of the face that looks away from a button's wall, heading into it. With no wall, its broad faces."""
    walls = [t for t in terrain.solids if t.fixed and t.bottom < button.position[2] < t.top and t.name != button.name]

    def in_a_wall(point: Stance) -> bool:
        return any(wall.covers(point[:2]) for wall in walls)

    bare = [face for face in faces(button) if not in_a_wall(face.middle.moved(-MOUNT_M))]
    backed = [face for face in bare if in_a_wall(face.middle.moved(face.depth + MOUNT_M))]
    return [face.middle for face in backed or [face for face in faces(button) if face.width >= face.depth / 2]]


def behind(terrain: Terrain, thing: Thing) -> Place:
    """At any side of a thing, ready to push it."""
    stances = tuple(terrain.body.push_stance(thing.position, each.middle.heading, each.depth) for each in faces(thing))
    return Place(spoken(thing.name), thing.bottom - LEVEL_M, thing.bottom + LEVEL_M, stances)


def _headings(terrain: Terrain, point: Vec3) -> list[float]:
    """The way that it will be going, its present heading, and then square to the nearest thing."""
    here = terrain.here.stance
    going = [bearing(here[:2], point[:2])] if planar.distance(here, point) > WELL_INSIDE_M else []
    nearest = min(terrain.solids, key=lambda thing: thing.footprint.distance(shapely.Point(point)), default=None)
    square = nearest.yaw if nearest else 0.0
    return [*going, here.heading, *(square + math.tau * turn / HEADINGS for turn in range(HEADINGS))]


def _within(label: str, outline: BaseGeometry, low: float, high: float) -> Place:
    return Place(label, low, high, areas=(outline.buffer(-WELL_INSIDE_M), outline.buffer(-WELL_INSIDE_M / 8)))


def _beside(thing: Thing) -> Place:
    rings = tuple(thing.footprint.buffer(far, quad_segs=3) for far in (BESIDE_M, ROBOT_BESIDE_M - 0.06))
    return Place(spoken(thing.name), thing.bottom - STOREY_M, thing.top - LEVEL_M, (), rings, thing.position[:2])
