"""Explains clusters of points as objects: as one if that fits, and otherwise as the parts that fit better."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from PIL import Image
from scipy import ndimage

from sayso_core.kinds import kind_of, known_kind
from sayso_core.placing import gap_is_at_least, surface_of
from sayso_core.world import Shape, Thing, World
from sayso_kinematics.pinhole import Points
from sayso_kinematics.planar import Vec3
from sayso_perception import fitting, segmentation
from sayso_perception.foreground import STRIDE, Mask
from sayso_perception.naming import LARGEST_NAMED_M, MERE_SHAPES, UNKNOWN, UNLABELLED, Label, Namer
from sayso_perception.segmentation import Group, indices_of, points_of
from sayso_perception.settings import settings

BACKDROP = 200
CROP_MARGIN = 0.12
GOOD_MISFIT = 3.0
"""A sure label whose size fits this well is taken apart only in the first way."""
CUTS = (
    segmentation.bodies_of,
    segmentation.surfaces_of,
    segmentation.columns_of,
    segmentation.halves_of,
    segmentation.layers_of,
)
"""Ways to take a cluster apart, the most trustworthy first."""
MAX_LABELS = 30
"""Once it has named this many crops of a frame, it tries no more cuts or joins. That bounds a frame's time."""
THIN_SHARE = 0.5
ADJOINING_SHARE = 0.15
SLENDEREST, SAME_HEIGHT = 0.9, 0.25
"""As shares of a kind's usual size."""
MAX_JOINS = 8
JOINT_M, HIDDEN_JOINT_M = 0.03, 0.085
"""Parts of one thing may seem this far apart: in plain view, and where what joins them is hidden."""
LEAST_NAMED_M = 0.03
LEAST_NAMED_PART = 80
"""Pixels, at half the camera's resolution."""
LEAST_REST = 0.15
"""One convincing part is cut from a cluster only if this share of the cluster is left."""
WORSE_BY = 1.5
"""In log odds: a part of a cluster may be this much less like its kind than the whole is."""
TOP_PERCENTILE = 99.3
SINK_M = 0.006
"""How far above a thing's lowest visible point the surface that it stands on may seem to be."""


@dataclass(frozen=True, eq=False)
class Detection:
    """A thing, the points that show it, and how it was labelled. Only one that was recognised has a name."""

    thing: Thing
    group: Group
    label: Label

    @property
    def pixels(self) -> int:
        return len(indices_of(self.group))


class Detector:
    """Works on one frame, whose surfaces are those of `world`. No set of points is shown to the model twice."""

    def __init__(self, namer: Namer, world: World) -> None:
        self._namer, self._world = namer, world
        self._labels: dict[bytes, Label] = {}

    def explain_all(self, clusters: Iterable[Group], recognised: Sequence[Detection] = ()) -> list[Detection]:
        """Parts that convince more together are joined, as when one end of a thing hides its middle.

        What was recognised is given back as it is, unless it turns out to be such a part.
        """
        found = [*recognised, *(detection for cluster in clusters for detection in self._explain(cluster, self._world))]
        for _ in range(MAX_JOINS):
            pairs = sorted(combinations(found, 2), key=lambda pair: -pair[0].pixels - pair[1].pixels)
            joined = next(filter(None, (self._joined(first, second, found) for first, second in pairs)), None)
            if joined is None:
                break
            found = [joined, *(each for each in found if each.group[0] not in joined.group)]
        return found

    def _joined(self, first: Detection, second: Detection, found: Sequence[Detection]) -> Detection | None:
        """The two as one thing, with any scraps between them, if that explains them better."""
        if _coincide(first.thing, second.thing):
            return self._detect(first.group + second.group, self._world)
        firm = [each.label for each in (first, second) if each.label.convincing and each.label.particular]
        if len(self._labels) >= MAX_LABELS or len(firm) > 1 or not _may_be_joined(first, second):
            return None
        box = measure(self._world, first.group + second.group, "box")
        if not self._namer.suits_a_kind(box.size, GOOD_MISFIT if firm else 2 * GOOD_MISFIT):
            return None
        scraps = (each for each in found if not each.label.plausible and box.covers(each.thing.position))
        patches = (patch for each in (first, second, *scraps) for patch in each.group)
        joined = self._detect(tuple(dict.fromkeys(patches)), self._world)
        return joined if _better_together(joined.label, first.label, second.label) else None

    def _explain(self, cluster: Group, world: World) -> list[Detection]:
        if not segmentation.is_sizeable(cluster):
            return []
        whole = None if _is_too_large(cluster) else self._detect(cluster, world)
        good = whole and whole.label.sure and whole.label.plausible and whole.label.misfit <= GOOD_MISFIT
        for cut in CUTS[:1] if good else CUTS:
            parts = cut(cluster) if len(self._labels) < MAX_LABELS else []
            if len(parts) > 1 and (found := self._explain_each(parts, world)) and (not whole or _better(found, whole)):
                return found
        whole = whole or self._detect(cluster, world)
        return [whole] if max(whole.thing.size) <= settings().segmentation.largest else []

    def _explain_each(self, parts: list[Group], world: World) -> list[Detection]:
        """From the bottom up, since one may stand on another."""
        found: list[Detection] = []
        for part in sorted(parts, key=lambda part: float(points_of(part)[:, 2].min())):
            bases = (replace(each.thing, name=f" {k}") for k, each in enumerate(found) if each.label.plausible)
            if len(indices_of(part)) < LEAST_NAMED_PART:
                found.append(Detection(shaped(world, part, UNKNOWN), part, UNLABELLED))
            else:
                found += self._explain(part, world.with_thing(*bases))
        return found

    def _detect(self, group: Group, world: World) -> Detection:
        key = np.sort(indices_of(group)).tobytes()
        if key not in self._labels:
            size = measure(world, group, "box").size
            is_scrap = np.ptp(points_of(group), axis=0).max() < LEAST_NAMED_M
            self._labels[key] = UNLABELLED if is_scrap else self._namer.label(crop(group), size)
        return Detection(shaped(world, group, self._labels[key].kind), group, self._labels[key])


def shaped(world: World, group: Group, noun: str) -> Thing:
    """What these points show, measured as a thing of that kind."""
    kind, box = kind_of(noun, fixed=False), measure(world, group, "box")
    upright = kind.shape in ("sphere", "dish") or (kind.shape == "cylinder" and _is_upright(noun, box))
    thing = measure(world, group, kind.shape) if upright else box
    if known_kind(noun, fixed=False) and noun not in MERE_SHAPES and adjoins_another(group):
        thing = _completed(thing, kind.size)
    return replace(thing, kind=noun, mass=kind.mass)


def _completed(thing: Thing, usual: Vec3) -> Thing:
    """A thing whose sides may be hidden, made as wide as its kind is for that height, so that fingers clear it."""
    length, width, height = thing.size
    if abs(height - usual[2]) > SAME_HEIGHT * usual[2]:
        return thing
    scale = SLENDEREST * min(height / usual[2], 1.0)
    return replace(thing, size=(max(length, scale * max(usual[:2])), max(width, scale * min(usual[:2])), height))


def measure(world: World, group: Group, shape: Shape) -> Thing:
    """The place, size and colour of what these points show. It reaches down to the surface under it."""
    points = points_of(group)
    match shape:
        case "cylinder":
            camera = group[0].cloud.frame.view.position
            outline = fitting.column(_without_handles(group), camera, partly_hidden=adjoins_another(group))
        case "sphere":
            outline = fitting.ball(_without_handles(group))
        case "dish":
            outline = fitting.rim(points)
        case _:
            outline = fitting.rectangle(points)
    at, bottom = _surface_below(world, outline[:2], float(points[:, 2].min()) + SINK_M)
    height = max(float(np.percentile(points[:, 2], TOP_PERCENTILE)) - bottom, SINK_M)
    position, size = (outline.x, outline.y, bottom + height / 2), (outline.length, outline.width, height)
    color = segmentation.group_color(group)
    return Thing("", "", position, size, outline.yaw, shape, color, at=at)


def _surface_below(world: World, point: tuple[float, ...], height: float) -> tuple[str, float]:
    """As `World.surface_under`, with people's hands."""
    hands = (surface_of(thing) for thing in world.objects.values() if thing.is_person)
    return world.with_thing(*hands).surface_under((point[0], point[1]), height)


def crop(group: Group) -> Image.Image:
    """A square picture of these points alone, at the camera's full resolution, on a plain backdrop."""
    cloud, (blocks, top, left) = group[0].cloud, _silhouette(group)
    pixels = cloud.frame.color[STRIDE * top :, STRIDE * left :][: STRIDE * len(blocks), : STRIDE * blocks.shape[1]]
    mask = ndimage.uniform_filter(np.kron(blocks, np.ones((STRIDE, STRIDE))), 3)[: len(pixels), : pixels.shape[1], None]
    cutout = Image.fromarray((mask * pixels + (1 - mask) * BACKDROP).astype(np.uint8))
    side = round(max(cutout.size) * (1 + 2 * CROP_MARGIN))
    picture = Image.new("RGB", (side, side), (BACKDROP,) * 3)
    picture.paste(cutout, ((side - cutout.width) // 2, (side - cutout.height) // 2))
    return picture


def _silhouette(group: Group) -> tuple[Mask, int, int]:
    """The blocks that a group covers, with a border, and the row and column at which they begin."""
    cloud, indices = group[0].cloud, indices_of(group)
    rows, columns = cloud.rows[indices], cloud.columns[indices]
    top, left = max(rows.min() - 1, 0), max(columns.min() - 1, 0)
    blocks = np.zeros((rows.max() - top + 2, columns.max() - left + 2), bool)
    blocks[rows - top, columns - left] = True
    return blocks | ndimage.binary_closing(blocks), top, left


def adjoins_another(group: Group) -> bool:
    """Whether, in the picture, other loose things line a fair part of its edge."""
    cloud, (blocks, top, left) = group[0].cloud, _silhouette(group)
    edge = ndimage.binary_dilation(blocks) & ~blocks
    rows, columns = cloud.rows - top, cloud.columns - left
    near = (rows >= 0) & (rows < blocks.shape[0]) & (columns >= 0) & (columns < blocks.shape[1])
    return bool(edge[rows[near], columns[near]].sum() > ADJOINING_SHARE * edge.sum())


def _without_handles(group: Group) -> Points:
    """Its points, less those of parts that are thin in the picture, such as a handle or a spout."""
    cloud, indices, (blocks, top, left) = group[0].cloud, indices_of(group), _silhouette(group)
    inwards = ndimage.distance_transform_edt(blocks)
    radius = THIN_SHARE * inwards.max()
    thick = ndimage.distance_transform_edt(inwards < radius) <= radius + 1
    body: Points = cloud.points[indices[thick[cloud.rows[indices] - top, cloud.columns[indices] - left]]]
    return body[:: 1 + len(body) // segmentation.SAMPLED_POINTS]


def _is_upright(kind: str, box: Thing) -> bool:
    """Whether its height is nearer to that of its kind than to its kind's width."""
    width, _, height = kind_of(kind, fixed=False).size
    return abs(box.size[2] - height) <= abs(box.size[2] - width) + 2 * SINK_M


def _may_be_joined(first: Detection, second: Detection) -> bool:
    """Whether they nearly touch, or the camera can't see through the short space between them."""
    if not gap_is_at_least(first.thing, second.thing, JOINT_M):
        return True
    if gap_is_at_least(first.thing, second.thing, HIDDEN_JOINT_M):
        return False
    frame, middle = first.group[0].cloud.frame, np.mean([first.thing.position, second.thing.position], axis=0)
    column, row, depth = frame.view.to_pixels(middle)
    return bool(ndimage.map_coordinates(frame.depth, [[row], [column]], order=0)[0] < depth + SINK_M)


def _coincide(first: Thing, second: Thing) -> bool:
    """Whether they fill the same place, as the near and the far rim of a bowl do, or a bottle and its label."""
    if not (first.covers(second.position) or second.covers(first.position)):
        return False
    if first.kind == second.kind != UNKNOWN and not first.is_container:
        return abs(first.bottom - second.bottom) < 2 * SINK_M
    return abs(first.top - second.top) < 2 * SINK_M and first.color == second.color and not (first.name or second.name)


def _is_too_large(group: Group) -> bool:
    """Whether it is larger than any kind that has a size."""
    outline = fitting.rectangle(points_of(group))
    return outline.length > LARGEST_NAMED_M


def _better_together(whole: Label, *parts: Label) -> bool:
    """Whether it is more like something than either part is, or one part only lacked the other to be its usual size."""
    weaker, stronger = sorted(parts, key=lambda part: part.likeness)
    if whole.plausible and whole.likeness > stronger.likeness:
        return whole.kind != stronger.kind or not weaker.convincing
    completed = whole.kind == stronger.kind and whole.misfit < stronger.misfit and not weaker.plausible
    return whole.convincing and (completed or not (stronger.convincing and (stronger.particular or weaker.convincing)))


def _better(parts: list[Detection], whole: Detection) -> bool:
    """Whether the parts are objects of their own, and not just the pieces of one."""
    if not whole.label.plausible and any(
        part.label.sure and part.label.particular and part.label.likeness > whole.label.likeness for part in parts
    ):
        return True
    objects = [part for part in parts if part.label.plausible and part.label.likeness > whole.label.likeness - WORSE_BY]
    if len(objects) > 1 or not any(part.label.convincing for part in objects):
        return len(objects) > 1
    if objects[0].label.kind == whole.label.kind and objects[0].label.misfit < whole.label.misfit - GOOD_MISFIT:
        return True
    rest = 1 - objects[0].pixels / whole.pixels
    other_kind = objects[0].label.kind != whole.label.kind and not objects[0].label.particular
    return (
        rest > LEAST_REST
        and not (whole.label.plausible and other_kind)
        and objects[0].label.likeness > whole.label.likeness
    )
