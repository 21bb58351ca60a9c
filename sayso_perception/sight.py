"""Turns frames into observations. What the world remembers is recognised in place, so only what is new gets named."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count, product

import numpy as np

from sayso_core.names import fold
from sayso_core.observation import Observation
from sayso_core.world import Thing, World
from sayso_kinematics import planar
from sayso_kinematics.pinhole import Frame
from sayso_perception.detection import Detection, Detector, measure, surface_below
from sayso_perception.foreground import STRIDE, Cloud, foreground, within
from sayso_perception.naming import UNKNOWN, Label, Namer
from sayso_perception.segmentation import (
    Group,
    Patch,
    clusters_of,
    group_color,
    indices_of,
    is_sizeable,
    patches_of,
    points_of,
)
from sayso_perception.settings import settings

CLAIMED_SHARE = 0.85
"""A patch with this much of it inside a remembered thing is part of that thing."""
SAME_SIZE_M = 0.012
"""A view whose measurements differ by more than this shows only a part of the thing."""
ON_THE_GROUND_M = 0.3
PROBES = np.array(list(product((-0.3, 0.0, 0.3), repeat=3)))
"""Points in a thing, as shares of its size, at which to test whether something hides it."""
CLEARLY_BETTER = 1.0
"""In log odds."""
HIDDEN_BY_M = 0.02


class Sight:
    """Reads nothing but frames, the map and the robots' own state."""

    def __init__(self, namer: Namer) -> None:
        self.namer = namer
        self._scene_id = ""
        self._labels: dict[str, Label] = {}
        """For each name given in this scene. Names aren't used twice."""
        self._second_looks: dict[str, int] = {}
        """How many more times each thing is named afresh before it is merely recognised."""

    def observe(self, before: World, frames: Sequence[Frame]) -> Observation:
        """What frames of one instant show, given the world with the robots as they were then."""
        if before.scene_id != self._scene_id:
            self._scene_id, self._labels, self._second_looks = before.scene_id, {}, {}
        world, stamp, seen = before, max(frame.stamp for frame in frames), set[str]()
        for frame in frames:
            world = self._look(world, frame, seen)
        renamed = [self._with_other_names(thing) for thing in world.objects.values()]
        things = tuple(t for t in renamed if t.name in seen or t.aliases != world.objects[t.name].aliases)
        gone = tuple(name for name in before.objects if name not in world.objects)
        return Observation(stamp, (), things, gone, before.scene_id)

    def _look(self, world: World, frame: Frame, seen: set[str]) -> World:
        cloud = foreground(frame, world)
        patches = patches_of(cloud)
        remembered = [
            t for t in world.objects.values() if not t.fixed and world.supports(t.name)[-1] not in world.robots
        ]
        missing = []
        for thing in sorted(remembered, key=lambda thing: float(np.prod(thing.size))):
            group = () if self._second_looks.get(thing.name, 0) > 0 else _recognised(thing, patches)
            if group:
                patches = [patch for patch in patches if patch not in group]
                world = world.with_thing(_remeasured(world, thing, group))
                seen.add(thing.name)
            else:
                missing.append(thing)

        surfaces = _without(world, [thing.name for thing in missing if not thing.is_container])
        clusters = (cluster for cluster in clusters_of(patches) if _in_plain_view(cluster))
        detections = Detector(self.namer, surfaces).explain_all(clusters)

        def is_a_scrap(thing: Thing) -> bool:
            return any(_is_a_piece_of(thing, world.objects[name]) for name in seen if name in world.objects)

        for detection in sorted(detections, key=lambda found: (round(found.thing.bottom, 2), -found.pixels)):
            solid = detection.convincing and min(detection.thing.size) > SAME_SIZE_M
            if solid or not is_a_scrap(detection.thing):
                same = _same_thing(detection.thing, missing)
                missing = [thing for thing in missing if thing is not same]
                world, name = self._entered(world, detection, same)
                seen.add(name)
        unseen = (thing for thing in missing if thing.name not in seen)
        return _without(world, [t.name for t in unseen if _is_gone(t, cloud) or (t.kind == UNKNOWN and is_a_scrap(t))])

    def _entered(self, world: World, detection: Detection, same: Thing | None) -> tuple[World, str]:
        """The world with a detection in it. It keeps an earlier name, unless it now clearly is something else."""
        thing = detection.thing
        looks_left = self._second_looks.get(same.name, 0) - 1 if same else settings().tracking.second_looks
        if same and (same.kind, same.color) != (thing.kind, thing.color):
            if not self._overrules(detection, same):
                self._second_looks[same.name] = looks_left
                return world.with_thing(_remeasured(world, same, detection.group)), same.name
            world, same = _without(world, [same.name]), None
        name = same.name if same else self._new_name(world, thing)
        self._labels[name], self._second_looks[name] = detection.label, 0 if detection.convincing else looks_left
        if same and max(thing.size) < max(same.size) - SAME_SIZE_M and same.covers(thing.position):
            return world, name
        at = surface_below(_without(world, [name]), thing.position, thing.bottom + SAME_SIZE_M / 2)[0]
        return world.with_thing(replace(thing, name=name, at=at, aliases=same.aliases if same else ())), name

    def _overrules(self, detection: Detection, earlier: Thing) -> bool:
        if detection.thing.kind == UNKNOWN or earlier.name not in self._labels:
            return detection.convincing
        replaced = (
            detection.convincing and self._second_looks[earlier.name] <= 0 and detection.thing.color != earlier.color
        )
        return (
            replaced
            or earlier.kind == UNKNOWN
            or detection.label.likeness > self._labels[earlier.name].likeness + CLEARLY_BETTER
        )

    def _new_name(self, world: World, thing: Thing) -> str:
        stem = fold(thing.kind if thing.kind == thing.color else f"{thing.color} {thing.kind}")
        taken = {*self._labels, *map(fold, (*world.objects, *world.rooms, *world.robots))}
        return next(name for number in count(1) if (name := f"{stem}_{number}" if number > 1 else stem) not in taken)

    def _with_other_names(self, thing: Thing) -> Thing:
        names = self.namer.other_names(self._labels[thing.name]) if thing.name in self._labels else ()
        return replace(thing, aliases=tuple(dict.fromkeys((*thing.aliases, *names))))


def _recognised(thing: Thing, patches: Sequence[Patch]) -> Group:
    """The patches that lie where a thing was, if they have its colour and no more of that colour spills out."""
    margin = settings().tracking.margin
    near = (p for p in patches if planar.distance(p.points[0].tolist(), thing.position) < max(thing.size) + margin)
    shares = {patch: within(thing, patch.points, margin).mean() for patch in near}
    group = tuple(patch for patch, share in shares.items() if share >= CLAIMED_SHARE)
    if thing.is_container:
        group = tuple(patch for patch in group if group_color((patch,)) in _shades(thing.color))
    if not group or not is_sizeable(group) or group_color(group) not in _shades(thing.color):
        return ()
    spilt = sum(len(patch.indices) * share for patch, share in shares.items() if share < CLAIMED_SHARE)
    return group if spilt < len(indices_of(group)) else ()


def _shades(color: str) -> tuple[str, ...]:
    return ("white", "gray") if color in ("white", "gray") else (color,)


def _remeasured(world: World, thing: Thing, group: Group) -> Thing:
    """A full view corrects a thing's place; a part of it only shows that it is still there."""
    now = measure(_without(world, [thing.name, *(t.name for t in world.resting_on(thing.name))]), group, thing.shape)
    before = (max(thing.size[:2]), min(thing.size[:2]), thing.size[2])
    shrunk = max(was - side for was, side in zip(before, now.size, strict=True))
    if shrunk > SAME_SIZE_M / 3 or now.at != thing.at or not _in_plain_view(group):
        return thing
    return replace(thing, position=now.position, size=now.size, yaw=now.yaw)


def _in_plain_view(group: Group) -> bool:
    """Whether it is near enough to be named, and not cut off by the picture's edge."""
    cloud, indices, figures = group[0].cloud, indices_of(group), settings().foreground
    height, width = (side // STRIDE - 1 for side in cloud.frame.depth.shape)
    rows, columns = cloud.rows[indices], cloud.columns[indices]
    cut = rows.min() == 0 or columns.min() == 0 or rows.max() == height or columns.max() == width
    on_the_ground = points_of(group)[:, 2].max() < ON_THE_GROUND_M
    return not cut and bool(cloud.depths[indices].mean() < (figures.floor_range if on_the_ground else figures.range))


def _is_a_piece_of(piece: Thing, whole: Thing) -> bool:
    """It is smaller, no higher, and within the other: or close by it, if they have one colour."""
    if piece.top > whole.top + SAME_SIZE_M or max(piece.size[:2]) >= max(whole.size[:2]):
        return False
    if piece.color in _shades(whole.color):
        may_be_contents = whole.is_container and piece.kind != UNKNOWN and min(piece.size) > SAME_SIZE_M
        return whole.covers(piece.position, -2 * SAME_SIZE_M) and not may_be_contents
    return whole.covers(piece.position) and not whole.is_container


def _same_thing(found: Thing, missing: Sequence[Thing]) -> Thing | None:
    """The missing thing that was in this very place, or else a look-alike that was near."""

    def apart(thing: Thing) -> float:
        return float(np.linalg.norm(np.subtract(thing.position, found.position)))

    alike = [t for t in missing if (t.kind, t.color) == (found.kind, found.color) and t.kind != UNKNOWN]
    near = [thing for thing in alike if apart(thing) < settings().tracking.strayed]
    level = [t for t in missing if abs(t.bottom - found.bottom) < SAME_SIZE_M and t.is_container == found.is_container]
    here = [thing for thing in level if thing.covers(found.position) or found.covers(thing.position)]
    return min([t for t in here if t in near] or here or near, key=apart, default=None)


def _is_gone(thing: Thing, cloud: Cloud) -> bool:
    """Whether its whole place is in the picture, with nothing in it and nothing in front of it."""
    frame = cloud.frame
    local = PROBES * thing.size
    probes = np.array(
        [(*planar.to_world(thing.position, thing.yaw, p), thing.position[2] + p[2]) for p in local.tolist()]
    )
    columns, rows, depths = frame.view.to_pixels(probes)
    height, width = frame.depth.shape
    in_range = 0 < depths.min() <= depths.max() < settings().foreground.range
    if not (in_range and 0 <= columns.min() <= columns.max() < width and 0 <= rows.min() <= rows.max() < height):
        return False
    hidden = frame.depth[rows.astype(int), columns.astype(int)] < depths - HIDDEN_BY_M
    return not hidden.any() and bool(within(thing, cloud.points, 0.0).sum() < settings().segmentation.least_pixels)


def _without(world: World, names: Sequence[str]) -> World:
    return replace(world, objects={name: thing for name, thing in world.objects.items() if name not in names})
