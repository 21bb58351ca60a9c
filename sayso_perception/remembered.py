"""Compares what a frame shows with the things that are remembered: which is which, and what has gone."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from sayso_core.world import Thing, World
from sayso_kinematics import planar
from sayso_perception.foreground import STRIDE, Cloud, within
from sayso_perception.measuring import adjoins_another, measure
from sayso_perception.naming import UNKNOWN
from sayso_perception.segmentation import Group, Patch, group_color, indices_of, is_sizeable, points_of, shows_color
from sayso_perception.settings import settings

CLAIMED_SHARE = 0.85
"""A patch with this much of it inside a remembered thing is part of that thing."""
SAME_SIZE_M = 0.012
"""A view whose measurements differ by more than this shows only a part of the thing."""
ON_THE_GROUND_M = 0.3
PROBES = np.array(list(product((-0.3, 0.0, 0.3), repeat=3)))
"""Points in a thing, as shares of its size, at which to test whether something hides it."""
HIDDEN_BY_M = 0.02


def patches_in_place(thing: Thing, patches: Sequence[Patch]) -> Group:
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


def is_a_partial_view(part: Thing, whole: Thing) -> bool:
    return max(part.size) < max(whole.size) - SAME_SIZE_M and whole.covers(part.position)


def _shades(color: str) -> tuple[str, ...]:
    return ("white", "gray") if color in ("white", "gray") else (color,)


def remeasured(world: World, thing: Thing, group: Group) -> Thing:
    """A full view corrects a thing's place; a part of it, or one run together with a neighbour, only confirms it."""
    now = measure(without(world, [thing, *world.resting_on(thing.name)]), group, thing.shape)
    before = (max(thing.size[:2]), min(thing.size[:2]), thing.size[2])
    changes = np.subtract(now.size, before)
    doubtful = np.abs(changes) if adjoins_another(group) else -changes
    if doubtful.max() > SAME_SIZE_M / 3 or now.at != thing.at or not in_plain_view(group):
        return thing
    return replace(thing, position=now.position, size=now.size, yaw=now.yaw)


def in_plain_view(group: Group) -> bool:
    """Whether it is near enough to be named, and not cut off by the picture's edge."""
    cloud, indices, figures = group[0].cloud, indices_of(group), settings().foreground
    height, width = (side // STRIDE - 1 for side in cloud.frame.depth.shape)
    rows, columns = cloud.rows[indices], cloud.columns[indices]
    cut = rows.min() == 0 or columns.min() == 0 or rows.max() == height or columns.max() == width
    on_the_ground = points_of(group)[:, 2].max() < ON_THE_GROUND_M
    return not cut and bool(cloud.depths[indices].mean() < (figures.floor_range if on_the_ground else figures.range))


def is_a_piece_of(piece: Thing, whole: Thing) -> bool:
    """It is no larger, no higher, and within the other: or close by it, if they have one colour."""
    longest = max(whole.size[:2]) + SAME_SIZE_M * (piece.kind == UNKNOWN)
    if piece.top > whole.top + SAME_SIZE_M or max(piece.size[:2]) >= longest:
        return False
    if piece.color in _shades(whole.color):
        may_be_contents = whole.is_container and piece.kind != UNKNOWN and min(piece.size) > SAME_SIZE_M
        return whole.covers(piece.position, -2 * SAME_SIZE_M) and not may_be_contents
    return whole.covers(piece.position) and not whole.is_container


def same_thing(found: Thing, missing: Sequence[Thing]) -> Thing | None:
    """The missing thing that was in this very place, or else a look-alike that was near."""

    def apart(thing: Thing) -> float:
        return float(np.linalg.norm(np.subtract(thing.position, found.position)))

    alike = [t for t in missing if (t.kind, t.color) == (found.kind, found.color) and t.kind != UNKNOWN]
    near = [thing for thing in alike if apart(thing) < settings().tracking.strayed]
    level = [t for t in missing if abs(t.bottom - found.bottom) < SAME_SIZE_M and t.is_container == found.is_container]
    here = [thing for thing in level if thing.covers(found.position) or found.covers(thing.position)]
    return min([t for t in here if t in near] or here or near, key=apart, default=None)


def is_gone(thing: Thing, cloud: Cloud) -> bool:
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
    beyond = frame.depth[rows.astype(int), columns.astype(int)] - depths
    seen_through = bool(beyond.min() > -HIDDEN_BY_M and np.median(beyond) > 0)
    return seen_through and bool(within(thing, cloud.points, 0.0).sum() < settings().segmentation.least_pixels)


def without(world: World, things: Iterable[Thing]) -> World:
    names = {thing.name for thing in things}
    return replace(world, objects={name: thing for name, thing in world.objects.items() if name not in names})
