"""Where a thing might be pushed to: against another, into an area, under a button, or out of the way."""

import math
from collections.abc import Iterable, Iterator

import shapely

from sayso_core import machinery
from sayso_core.legged.crossings import Face, faces
from sayso_core.legged.places import fronts
from sayso_core.legged.pushing import squared, why_not_rest
from sayso_core.legged.terrain import Terrain, as_thing
from sayso_core.world import Room, Thing
from sayso_kinematics import planar
from sayso_kinematics.paths import FreeSpace
from sayso_kinematics.planar import Vec2
from sayso_kinematics.quadruped import Stance

LOOSE_GAP_M = 0.01
"""Left between a pushed thing and a loose one, which pressing would move."""
BESIDE_GAP_M = 0.12
INSIDE_M = 0.15
SHIFT_M = 0.4
FAR_M = 100.0
ASIDE_M = (0.6, 1.0, 1.5, 2.2, 3.2)


def against(terrain: Terrain, thing: Thing, other: Thing, gap: float | None = None) -> list[Vec2]:
    """Marks along the sides of another thing, the nearest first. With no gap given, near enough to step across."""
    gap = gap if gap is not None else 0.0 if other.fixed else LOOSE_GAP_M
    marks = []
    for face in faces(other):
        depth, width = extent(thing, face.middle.heading)
        play = max(abs(face.width - width) / 2, (face.width + width) / 2 - terrain.body.climb_width - SHIFT_M / 2)
        level_with = planar.to_local(face.middle, face.middle.heading, thing.position)[1]
        lefts = [level_with, 0.0] if abs(level_with) <= play else [0.0]
        if play > SHIFT_M:
            lefts += [play / 2, -play / 2, play, -play]
        marks += [(face.middle.moved(-depth / 2 - gap, left), face.middle.heading) for left in lefts]
    return _usable(terrain, thing, marks)


def between(terrain: Terrain, thing: Thing, near: Thing, far: Thing) -> list[Vec2]:
    """Marks from which a thing touches two others, so as to be a step or a bridge from one to the other."""
    marks: list[tuple[Stance, float]] = []
    if not near.footprint.dwithin(far.footprint, math.hypot(*thing.size[:2]) + 2 * terrain.body.max_gap):
        return []
    for face in faces(far):
        depth, _ = extent(thing, face.middle.heading)
        if slot := _slot(face, near):
            length, left = slot
            if -0.005 <= length - depth <= 2 * terrain.body.max_gap:
                marks.append((face.middle.moved(-length / 2, left), face.middle.heading))
    corners = [*against(terrain, thing, far), *against(terrain, thing, near)]
    yaw = squared(thing, far.yaw)
    for mark in corners:
        outline = planar.rectangle(mark, thing.size, yaw)
        if all(outline.dwithin(other.footprint, terrain.body.max_gap) for other in (near, far)):
            marks.append((Stance(*mark, yaw), yaw))
    return _usable(terrain, thing, marks, keep_order=True)


def under(terrain: Terrain, thing: Thing, button: Thing) -> list[Vec2]:
    """Marks that make a thing the footing for pressing a button."""
    marks = []
    for front in fronts(terrain, button):
        depth, _ = extent(thing, front.heading)
        marks += [(front.moved(-depth / 2, left), front.heading) for left in (-terrain.body.touch_offset, 0.15, -0.3)]
    return _usable(terrain, thing, marks, keep_order=True)


def inside(terrain: Terrain, thing: Thing, area: Thing | Room) -> list[Vec2]:
    """Marks well within a room or a zone: straight ahead, in line with a door, nearest, and in the middle."""
    outline = area.footprint if isinstance(area, Thing) else planar.rectangle(area.position, area.size)
    margin = min(max(thing.size[:2]) / 2 + INSIDE_M, min(area.size[:2]) / 2 - INSIDE_M / 3)
    deep = outline.buffer(-margin) if margin > 0 else outline
    others = [other.footprint for other in terrain.obstacles_at(thing.bottom, thing.name)]
    space = FreeSpace.for_disc(others, math.hypot(*thing.size[:2]) / 2, deep)
    doors = [door for door in terrain.world.objects.values() if machinery.is_door(door)]
    walls = planar.union([t.footprint for t in terrain.obstacles_at(thing.bottom) if t.fixed and t not in doors])
    rays = [(through, face.middle.moved(FAR_M)[:2]) for through in (thing, *doors) for face in faces(through)]
    points: list[Vec2 | None] = []
    for through, end in rays:
        met = shapely.LineString([through.position[:2], end]) & shapely.MultiPolygon(space.parts)
        way = shapely.shortest_line(through.footprint.centroid, met)
        if way and not walls.dwithin(way, min(thing.size[:2]) / 2):
            points.append((way.coords[1][0], way.coords[1][1]))
    points += [space.nearest(thing.position), (area.position[0], area.position[1])]
    return _usable(terrain, thing, [(Stance(*point, 0.0), thing.yaw) for point in points if point], keep_order=True)


def aside(terrain: Terrain, thing: Thing) -> list[Vec2]:
    """Marks ever further along its own axes, and then between them."""
    centre = Stance(*thing.position[:2], thing.yaw)
    straight = [centre.moved(far * x, far * y) for far in ASIDE_M for x, y in ((1, 0), (0, 1), (-1, 0), (0, -1))]
    signs = [(x, y) for x in (1, -1) for y in (1, -1)]
    bent = [centre.moved(a * x, b * y) for a, b in ((1.2, 1.2), (2.2, 1.2), (1.2, 2.2)) for x, y in signs]
    return _usable(terrain, thing, [(mark, thing.yaw) for mark in (*straight, *bent)], keep_order=True)


def for_name(terrain: Terrain, thing: Thing, name: str) -> list[Vec2]:
    """Marks in a room or zone, on a surface of the thing's own level, or else next to what is named."""
    found = terrain.world.find(name)
    if isinstance(found, Room):
        return inside(terrain, thing, found)
    if isinstance(found, Thing) and (found.shape == "zone" or found in terrain.surfaces_at(thing.bottom)):
        return inside(terrain, thing, found)
    if found.name in (thing.name, terrain.name):
        return []
    other = found if isinstance(found, Thing) else as_thing(found)
    is_step = other in terrain.surfaces and thing in terrain.surfaces
    return against(terrain, thing, other, None if is_step else BESIDE_GAP_M if other.fixed else BESIDE_GAP_M / 3)


def extent(thing: Thing, heading: float) -> Vec2:
    """A thing's size along and across a heading, once it has been squared to it."""
    quarters = round((heading - thing.yaw) / (math.pi / 2)) % 2
    return thing.size[quarters], thing.size[1 - quarters]


def _slot(face: Face, other: Thing) -> Vec2 | None:
    """How far another thing lies straight before a face, and how far to the left the middle of their overlap is."""
    ahead = planar.rectangle(face.middle.moved(-5.0), (10.0, face.width), face.middle.heading) & other.footprint
    points = face.local(ahead)
    if not points:
        return None
    return -max(x for x, _ in points), (min(y for _, y in points) + max(y for _, y in points)) / 2


def _usable(
    terrain: Terrain, thing: Thing, marks: Iterable[tuple[Stance, float]], *, keep_order: bool = False
) -> list[Vec2]:
    """Each mark comes with a heading that the thing will lie square to."""

    def free() -> Iterator[Vec2]:
        for (x, y, _), heading in marks:
            if why_not_rest(terrain, thing, (x, y), squared(thing, heading)) is None:
                yield round(x, 3), round(y, 3)

    unique = list(dict.fromkeys(free()))
    return unique if keep_order else sorted(unique, key=lambda mark: planar.distance(mark, thing.position))
