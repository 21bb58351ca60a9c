"""One level of ground, and how the quadruped's long body gets about on it. Metres and radians, in the world frame.

On open ground it may turn anywhere, so it counts as a disc. Everywhere else (a doorway, the foot of a stair) it
keeps one heading and counts as a rectangle. A route is a chain of such stretches.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise, zip_longest
from typing import NamedTuple, cast

import numpy as np
import shapely
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from sayso_kinematics import planar
from sayso_kinematics.paths import EVERYWHERE, FreeSpace, hull, length, swept
from sayso_kinematics.planar import Vec2
from sayso_kinematics.quadruped import Stance, quadruped_body

SLOT_M = 0.013
"""A slot between two surfaces that a foot doesn't notice."""
SHUFFLE_M = 0.3
"""How far it goes sideways or backwards, or edges out of a tight spot, without more ado."""
BRUSH_M = 0.01
"""How far its outline may seem to reach into things where it already stands: the outline is generous."""
ASTRIDE_M = 0.45
"""How far from sound footing a stop can leave it, astride an edge. The driver first crawls clear."""
SAME_HEADING = 0.03
TURNING_RUN_M = 0.3
"""It comes round to the direction of a long straight within this distance."""
MAX_SQUEEZES = 6
"""How many headings are tried for narrow passages."""


class _Stretch(NamedTuple):
    """Part of a route. With no space it is straight, and with no heading the robot faces the way it goes."""

    space: FreeSpace | None
    start: Vec2
    end: Vec2
    heading: float | None


class Level:
    """The surfaces of one height (None for the open ground), and the outlines of what stands in the way on them."""

    def __init__(self, surfaces: Sequence[Polygon] | None, obstacles: Sequence[Polygon]) -> None:
        self.body, self.obstacles = quadruped_body(), list(obstacles)
        self.support: BaseGeometry = EVERYWHERE if surfaces is None else _joined(surfaces)
        self.blocked: BaseGeometry = planar.union(self.obstacles)
        shapely.prepare([self.support, self.blocked])
        self._pieces = shapely.get_parts(self.support)
        self._aligned: dict[float, FreeSpace] = {}

    @cached_property
    def open_ground(self) -> FreeSpace:
        """Where it can stand at any heading."""
        body = self.body
        firm = self.support.buffer(-math.hypot(body.feet_length, body.feet_width) / 2 - BRUSH_M, quad_segs=3)
        return FreeSpace.for_disc(self.obstacles, body.turning_radius + body.path_error, firm)

    def piece_at(self, stance: Stance) -> BaseGeometry:
        """The unbroken piece of the level that is under a stance, or else the nearest."""
        if len(self._pieces) <= 1:
            return self.support
        return cast(BaseGeometry, self._pieces[shapely.distance(self._pieces, shapely.Point(stance[:2])).argmin()])

    def fits(self, *stances: Stance, margin: float = 0.0) -> bool:
        """Whether the feet are on the level, and the body clear by `margin`, over the hull of these stances."""
        body = self.body
        trunk = _covered(stances, body.length + 2 * margin, body.width + 2 * margin)
        if self.blocked.intersects(trunk):
            return False
        grace = 2 * min(margin, 0.0)
        return self.support is EVERYWHERE or self.support.covers(
            _covered(stances, body.feet_length + grace, body.feet_width + grace)
        )

    def links(self, start: Stance, goal: Stance) -> bool:
        """Whether it can walk from one stance to another. Cheaper than finding the route."""
        return self._chain(start, goal) is not None

    def route(self, start: Stance, goal: Stance) -> list[Stance] | None:
        """The stances to pass through after `start`, or None if there is no way."""
        chain = self._chain(start, goal)
        if chain is None:
            return None
        stances = [start]
        for stretch, following in zip_longest(chain, chain[1:]):
            points = stretch.space.path(stretch.start, stretch.end) if stretch.space else [stretch.start, stretch.end]
            if points is None:
                return None
            if stretch.heading is not None:
                stances += [Stance(x, y, stretch.heading) for x, y in points[1:]]
            else:
                last = following.heading if following and following.heading is not None else goal.heading
                stances += _facing_ahead(points, stances[-1].heading, last)
        return [after for before, after in pairwise([*stances, goal]) if before != after]

    def _chain(self, start: Stance, goal: Stance) -> list[_Stretch] | None:
        if self.piece_at(start) is not self.piece_at(goal) or not self.fits(goal):
            return None
        near = planar.distance(start, goal) <= SHUFFLE_M
        if near and self._glides(start, goal):
            return []
        return self._over_open_ground(start, goal) or self._squeezing(start, goal)

    def _glides(self, start: Stance, goal: Stance) -> bool:
        """Whether it can go straight there, turning evenly on the way."""
        turn = planar.wrap(goal.heading - start.heading)
        shares = np.linspace(0.0, 1.0, 2 + int(abs(turn) / 0.15))
        stances = [
            Stance(*planar.between(start[:2], goal[:2], share), start.heading + turn * share) for share in shares
        ]
        return all(self.fits(*pair, margin=-BRUSH_M) for pair in pairwise(stances))

    def _over_open_ground(self, start: Stance, goal: Stance) -> list[_Stretch] | None:
        """The usual way: a shuffle out to open ground, across it, and a shuffle in."""
        ground = self.open_ground
        out, into = ground.nearest(start), ground.nearest(goal)
        if out is None or into is None or ground.part_at(out) != ground.part_at(into):
            return None
        for stance, point in ((start, out), (goal, into)):
            if planar.distance(stance, point) > SHUFFLE_M or not self._glides(stance, Stance(*point, stance.heading)):
                return None
        return [
            _Stretch(None, start[:2], out, start.heading),
            _Stretch(ground, out, into, None),
            _Stretch(None, into, goal[:2], goal.heading),
        ]

    def _squeezing(self, start: Stance, goal: Stance) -> list[_Stretch] | None:
        """Breadth first over the patches of open ground, from one to the next at a fixed heading."""
        leaving, arriving = self._foothold(start, ASTRIDE_M), self._foothold(goal, self.body.align_distance)
        if leaving is None or arriving is None:
            return None
        space, last = self._at_heading(start.heading), self._at_heading(goal.heading)
        first = [_Stretch(None, start[:2], leaving, start.heading)]
        same_way = abs(planar.wrap(goal.heading - start.heading)) <= SAME_HEADING
        unturned = [*first, _Stretch(space, leaving, arriving, start.heading)]
        straight_on = same_way and space.part_at(leaving) == space.part_at(arriving)
        if straight_on and planar.distance(start, goal) <= 4 * SHUFFLE_M:
            return unturned
        entrances = dict(self._patches(last, arriving))
        chains = {
            patch: [*first, _Stretch(space, leaving, point, start.heading)]
            for patch, point in self._patches(space, leaving)
        }
        queue = list(chains)
        for patch in queue if entrances else ():
            chain, here = chains[patch], chains[patch][-1].end
            if patch in entrances:
                across = _Stretch(self.open_ground, here, entrances[patch], None)
                return [*chain, across, _Stretch(last, entrances[patch], arriving, goal.heading)]
            for other, passage in self._passages(patch, here):
                if other not in chains:
                    chains[other] = [*chain, _Stretch(self.open_ground, here, passage.start, None), passage]
                    queue.append(other)
        return unturned if straight_on else None

    def _foothold(self, stance: Stance, within: float) -> Vec2 | None:
        """The nearest point that has the full margin at this stance's heading."""
        point = self._at_heading(stance.heading).nearest(stance)
        return point if point and planar.distance(point, stance) <= within else None

    def _patches(self, space: FreeSpace, point: Vec2) -> Iterator[tuple[int, Vec2]]:
        """The patches of open ground that can be reached from a point at one heading, each with its nearest point."""
        part = space.part_at(point)
        for patch, area in enumerate(self.open_ground.parts if part is not None else ()):
            shared = FreeSpace(area.intersection(space.parts[part or 0])).nearest(point)
            if shared:
                yield patch, shared

    def _passages(self, patch: int, here: Vec2) -> Iterator[tuple[int, _Stretch]]:
        """The other patches that it can squeeze through to, going along the sides of things."""
        for heading in self._squeezes if len(self.open_ground.parts) > 1 else ():
            space = self._at_heading(heading)
            for other, beyond in self._patches(space, here):
                mouth = self.open_ground.nearest(beyond, patch)
                if other != patch and mouth and space.part_at(mouth) == space.part_at(beyond):
                    forwards = planar.to_local(mouth, heading, beyond)[0] >= 0
                    yield other, _Stretch(space, mouth, beyond, heading if forwards else heading + math.pi)

    @cached_property
    def _squeezes(self) -> list[float]:
        largest = sorted([*self.obstacles, *self._pieces], key=lambda outline: -outline.length)
        sides = (np.diff(shapely.get_coordinates(outline)[:2], axis=0)[0] for outline in largest)
        squares = dict.fromkeys(round(math.atan2(y, x) % (math.pi / 2), 2) % 1.57 for x, y in sides)
        return [heading + turn for heading in squares for turn in (0.0, math.pi / 2)][:MAX_SQUEEZES]

    def _at_heading(self, heading: float) -> FreeSpace:
        """Where it can stand while it faces this way, or the opposite way."""
        key, body = round(heading % math.pi, 2) % 3.14, self.body
        if key not in self._aligned:
            margin = 2 * (body.path_error - BRUSH_M)
            trunk = planar.rectangle((0, 0), (body.length + margin, body.width + margin), key)
            feet = planar.rectangle((0, 0), (body.feet_length, body.feet_width), key)
            rings = shapely.get_rings(self._pieces)
            rims = [shapely.LineString(side) for ring in rings for side in pairwise(ring.coords)]
            self._aligned[key] = FreeSpace(self.support - swept(rims, feet) - swept(self.obstacles, trunk))
        return self._aligned[key]


@lru_cache(maxsize=256)
def level_of(surfaces: tuple[Polygon, ...] | None, obstacles: tuple[Polygon, ...]) -> Level:
    """The same Level for the same outlines, so that what it has worked out is kept."""
    return Level(surfaces, obstacles)


def _joined(surfaces: Sequence[Polygon]) -> BaseGeometry:
    grown = [surface.buffer(SLOT_M / 2, join_style="mitre") for surface in surfaces]
    return planar.union(grown).buffer(-SLOT_M / 2, join_style="mitre").simplify(1e-4)


def _covered(stances: Sequence[Stance], along: float, across: float) -> BaseGeometry:
    corners = [(x * along / 2, y * across / 2) for x in (1, -1) for y in (1, -1)]
    return hull([planar.to_world(at, at.heading, xy) for at in stances for xy in corners])


def _facing_ahead(points: Sequence[Vec2], first: float, last: float) -> list[Stance]:
    """Stances along a path that face along its long straights, and turn evenly in between."""
    marks, keys, headings = [(0.0, points[0])], [0.0], [first]
    for start, end in pairwise(points):
        gone, run = marks[-1][0], planar.distance(start, end)
        for ahead in (TURNING_RUN_M, run - TURNING_RUN_M) if run > 2.5 * TURNING_RUN_M else ():
            marks.append((gone + ahead, planar.between(start, end, ahead / run)))
            keys.append(gone + ahead)
            headings.append(planar.bearing(start, end))
        marks.append((gone + run, end))
    turned = np.interp([gone for gone, _ in marks], [*keys, length(points) + 1e-9], np.unwrap([*headings, last]))
    stances = [Stance(x, y, planar.wrap(heading)) for (_, (x, y)), heading in zip(marks, turned, strict=True)]
    return [*stances[1:-1], Stance(*points[-1], last)]
