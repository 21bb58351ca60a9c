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
from sayso_perception.detection import Detection, Detector, measure, shaped
from sayso_perception.foreground import STRIDE, Cloud, foreground, within
from sayso_perception.naming import UNKNOWN, Namer
from sayso_perception.segmentation import (
    Group,
    Patch,
    clusters_of,
    group_color,
    indices_of,
    is_sizeable,
    patches_of,
    points_of,
    shows_color,
)
from sayso_perception.settings import settings
from sayso_perception.tracks import Track

CLAIMED_SHARE = 0.85
"""A patch with this much of it inside a remembered thing is part of that thing."""
SAME_SIZE_M = 0.012
"""A view whose measurements differ by more than this shows only a part of the thing."""
ON_THE_GROUND_M = 0.3
PROBES = np.array(list(product((-0.3, 0.0, 0.3), repeat=3)))
"""Points in a thing, as shares of its size, at which to test whether something hides it."""
HIDDEN_BY_M = 0.02


class Sight:
    """Reads nothing but frames, the map and the robots' own state."""

    def __init__(self, namer: Namer) -> None:
        self.namer = namer
        self._scene_id = ""
        self._tracks: dict[str, Track] = {}
        """For each name given in this scene. Names aren't used twice."""

    def observe(self, before: World, frames: Sequence[Frame]) -> Observation:
        """What frames of one instant show, given the world with the robots as they were then."""
        if before.scene_id != self._scene_id:
            self._scene_id, self._tracks = before.scene_id, {}
        for thing in (thing for thing in before.objects.values() if not thing.fixed):
            track = self._tracks.setdefault(thing.name, Track(given=True))
            track.given |= thing.let_go_unseen or thing.at in before.robots
        world, stamp, seen = before, max(frame.stamp for frame in frames), set[str]()
        for frame in frames:
            world = self._look(world, frame, seen)
        renamed = [self._with_other_names(thing) for thing in world.objects.values() if not thing.fixed]
        things = tuple(t for t in renamed if t.name in seen or t.aliases != world.objects[t.name].aliases)
        gone = tuple(name for name in before.objects if name not in world.objects)
        return Observation(stamp, (), things, gone, before.scene_id)

    def _look(self, world: World, frame: Frame, seen: set[str]) -> World:
        """The world after a frame. The names of what it shows are added to `seen`."""
        cloud = foreground(frame, world)
        remembered = [
            t for t in world.objects.values() if not t.fixed and world.supports(t.name)[-1] not in world.robots
        ]
        recognised, patches = self._recognise(remembered, patches_of(cloud))
        names = {each.thing.name for each in recognised}
        surfaces = _without(world, [t.name for t in remembered if t.name not in names and not t.is_container])
        clusters = (cluster for cluster in clusters_of(patches) if _in_plain_view(cluster))
        joinable = [each for each in recognised if _in_plain_view(each.group)]
        detections = Detector(self.namer, surfaces).explain_all(clusters, joinable)
        absorbed = {each.thing.name for each in joinable} - {each.thing.name for each in detections}

        for each in (each for each in recognised if each.thing.name not in absorbed):
            world = world.with_thing(_remeasured(world, each.thing, each.group))
            seen.add(each.thing.name)
        missing = [thing for thing in remembered if thing.name in absorbed or thing.name not in names]

        def is_a_scrap(thing: Thing) -> bool:
            wholes = (world.objects[name] for name in seen - {thing.name} if name in world.objects)
            return any(_is_a_piece_of(thing, whole) for whole in wholes)

        new = (each for each in detections if not each.thing.name)
        for detection in sorted(new, key=lambda found: (round(found.thing.bottom, 2), -found.pixels)):
            solid = detection.label.convincing and min(detection.thing.size) > SAME_SIZE_M
            if solid or not is_a_scrap(detection.thing):
                same = _same_thing(detection.thing, missing)
                missing = [thing for thing in missing if thing is not same]
                surfaces = _without(
                    world, [t.name for t in (*missing, same) if t and (t is same or not t.is_container)]
                )
                thing = self._identified(surfaces, detection, same)
                world = _without(world, [same.name] if same and same.name != thing.name else []).with_thing(thing)
                seen.add(thing.name)

        def is_explained(thing: Thing) -> bool:
            return thing.name in absorbed or (not self._tracks[thing.name].firm and is_a_scrap(thing))

        unseen = (thing for thing in missing if thing.name not in seen or thing.name in absorbed)
        return _without(world, [thing.name for thing in unseen if is_explained(thing) or _is_gone(thing, cloud)])

    def _recognise(self, remembered: Sequence[Thing], patches: list[Patch]) -> tuple[list[Detection], list[Patch]]:
        """The things whose names are settled and that are where they were, and the patches that are left."""
        recognised = []
        for thing in sorted(remembered, key=lambda thing: float(np.prod(thing.size))):
            track = self._tracks[thing.name]
            if track.settled and (group := _recognised(thing, patches)):
                recognised.append(Detection(thing, group, track.label))
                patches = [patch for patch in patches if patch not in group]
        return recognised, patches

    def _identified(self, surfaces: World, detection: Detection, same: Thing | None) -> Thing:
        """What was detected, with a name. It keeps an earlier one, unless all its views together now say otherwise."""
        if same and detection.label.convincing and not shows_color(detection.group, same.color):
            same = None  # One has been swapped for the other.
        if same and _is_a_part(detection.thing, same):
            return same
        track = self._tracks[same.name] if same else Track()
        if same and _is_a_part(same, detection.thing) and not track.firm:
            track = Track()
        track.add(detection, self.namer)
        kind, color = track.label.kind, track.color
        if same and (track.given or kind == UNKNOWN or (kind, color) == (same.kind, same.color)):
            thing = replace(shaped(surfaces, detection.group, same.kind), color=same.color, aliases=same.aliases)
            name = same.name
        else:
            thing = replace(shaped(surfaces, detection.group, kind), color=color)
            name = self._new_name(surfaces, thing)
        self._tracks[name] = track
        return replace(thing, name=name)

    def _new_name(self, world: World, thing: Thing) -> str:
        stem = fold(thing.kind if thing.kind == thing.color else f"{thing.color} {thing.kind}")
        taken = {*self._tracks, *map(fold, (*world.objects, *world.rooms, *world.robots))}
        return next(name for number in count(1) if (name := f"{stem}_{number}" if number > 1 else stem) not in taken)

    def _with_other_names(self, thing: Thing) -> Thing:
        names = self.namer.other_names(self._tracks[thing.name].label)
        return replace(thing, aliases=tuple(dict.fromkeys((*thing.aliases, *names))))


def _recognised(thing: Thing, patches: Sequence[Patch]) -> Group:
    """The patches that lie where a thing was, if they have its colour and no more of that colour spills out."""
    margin = settings().tracking.margin
    near = (p for p in patches if planar.distance(p.points[0].tolist(), thing.position) < max(thing.size) + margin)
    shares = {patch: within(thing, patch.points, margin).mean() for patch in near}
    group = tuple(patch for patch, share in shares.items() if share >= CLAIMED_SHARE)
    if thing.is_container:
        group = tuple(patch for patch in group if group_color((patch,)) in _shades(thing.color))
    if not group or not is_sizeable(group) or not shows_color(group, thing.color):
        return ()
    spilt = sum(len(patch.indices) * share for patch, share in shares.items() if share < CLAIMED_SHARE)
    return group if spilt < len(indices_of(group)) else ()


def _is_a_part(part: Thing, whole: Thing) -> bool:
    return max(part.size) < max(whole.size) - SAME_SIZE_M and whole.covers(part.position)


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
