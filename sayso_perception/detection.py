"""Explains clusters of points as objects: as one if that fits, and otherwise as the parts that fit better."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from PIL import Image
from scipy import ndimage

from sayso_core.kinds import kind_of
from sayso_core.placing import gap_is_at_least, surface_of
from sayso_core.world import Shape, Thing, World
from sayso_kinematics.pinhole import Points
from sayso_perception import fitting, segmentation
from sayso_perception.foreground import STRIDE, Mask
from sayso_perception.naming import LARGEST_NAMED_M, UNLABELLED, Label, Namer
from sayso_perception.segmentation import Group, indices_of, points_of
from sayso_perception.settings import settings

BACKDROP = 200
CROP_MARGIN = 0.12
GOOD_MISFIT = 3.0
"""A sure label whose size fits this well is not taken apart."""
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
MAX_JOINS = 8
HIDDEN_JOINT_M = 0.03
LEAST_NAMED_M = 0.03
LEAST_REST = 0.15
"""One convincing part is cut from a cluster only if this share of the cluster is left."""
WORSE_BY = 1.5
"""In log odds: a part of a cluster may be this much less like its kind than the whole is."""
TOP_PERCENTILE = 99.3
SINK_M = 0.006
"""How far above a thing's lowest visible point the surface that it stands on may seem to be."""


@dataclass(frozen=True)
class Detection:
    """A thing with no name yet, the points that show it, and how it was labelled."""

    thing: Thing
    group: Group
    label: Label

    @property
    def convincing(self) -> bool:
        return self.sure and self.label.likeness >= settings().naming.convincing

    @property
    def sure(self) -> bool:
        return self.label.probability >= settings().naming.sure

    @property
    def plausible(self) -> bool:
        return self.label.likeness >= settings().naming.plausible and self.label.misfit < settings().naming.worst_misfit

    @property
    def pixels(self) -> int:
        return len(indices_of(self.group))


class Detector:
    """Works on one frame, whose surfaces are those of `world`. No set of points is shown to the model twice."""

    def __init__(self, namer: Namer, world: World) -> None:
        self._namer, self._world = namer, world
        self._labels: dict[bytes, Label] = {}

    def explain_all(self, clusters: Iterable[Group]) -> list[Detection]:
        """Parts that convince only together are joined, as when one end of a thing hides its middle."""
        found = [detection for cluster in clusters for detection in self._explain(cluster, self._world)]
        for _ in range(MAX_JOINS):
            pairs = combinations(found, 2)
            for first, second in sorted(pairs, key=lambda pair: -pair[0].pixels - pair[1].pixels):
                if joined := self._joined(first, second):
                    found = [joined, *(each for each in found if each is not first and each is not second)]
                    break
            else:
                break
        return found

    def _joined(self, first: Detection, second: Detection) -> Detection | None:
        group = first.group + second.group
        if _coincide(first.thing, second.thing):
            return self._detect(group, self._world)
        known = [each for each in (first, second) if each.convincing]
        if len(self._labels) >= MAX_LABELS or len(known) > 1 or any(map(_is_particular, known)):
            return None
        if gap_is_at_least(first.thing, second.thing, HIDDEN_JOINT_M) or _is_too_large(group):
            return None
        joined = self._detect(group, self._world)
        best = max(first.label.likeness, second.label.likeness)
        return joined if joined.plausible and (joined.convincing or joined.label.likeness > best) else None

    def _explain(self, cluster: Group, world: World) -> list[Detection]:
        if not segmentation.is_sizeable(cluster):
            return []
        whole = None if _is_too_large(cluster) else self._detect(cluster, world)
        if whole and whole.sure and whole.plausible and whole.label.misfit <= GOOD_MISFIT:
            return [whole]
        for cut in CUTS:
            parts = cut(cluster) if len(self._labels) < MAX_LABELS else []
            if len(parts) > 1 and (found := self._explain_each(parts, world)) and (not whole or _better(found, whole)):
                return found
        whole = whole or self._detect(cluster, world)
        return [whole] if max(whole.thing.size) <= settings().segmentation.largest else []

    def _explain_each(self, parts: list[Group], world: World) -> list[Detection]:
        """From the bottom up, since one may stand on another."""
        found: list[Detection] = []
        for part in sorted(parts, key=lambda part: float(points_of(part)[:, 2].min())):
            bases = (replace(each.thing, name=f" {k}") for k, each in enumerate(found) if each.plausible)
            found += self._explain(part, world.with_thing(*bases))
        return found

    def _detect(self, group: Group, world: World) -> Detection:
        box, key = measure(world, group, "box"), np.sort(indices_of(group)).tobytes()
        if key not in self._labels:
            is_scrap = np.ptp(points_of(group), axis=0).max() < LEAST_NAMED_M
            self._labels[key] = UNLABELLED if is_scrap else self._namer.label(crop(group), box.size)
        label = self._labels[key]
        kind = kind_of(label.kind, fixed=False)
        upright = kind.shape in ("sphere", "dish") or (kind.shape == "cylinder" and _is_upright(label.kind, box))
        thing = measure(world, group, kind.shape) if upright else box
        return Detection(replace(thing, kind=label.kind, mass=kind.mass), group, label)


def measure(world: World, group: Group, shape: Shape) -> Thing:
    """The place, size and colour of what these points show. It reaches down to the surface under it."""
    points = points_of(group)
    outline = fitting.rectangle(points)
    if shape != "box":
        body = points if shape == "dish" else _without_handles(group)
        outline = (fitting.ball if shape == "sphere" else fitting.circle)(body, fitting.rectangle(body))
    at, bottom = surface_below(world, outline[:2], float(points[:, 2].min()) + SINK_M)
    height = max(float(np.percentile(points[:, 2], TOP_PERCENTILE)) - bottom, SINK_M)
    position, size = (outline.x, outline.y, bottom + height / 2), (outline.length, outline.width, height)
    color = segmentation.group_color(group)
    return Thing("", "", position, size, outline.yaw, shape, color, at=at)


def surface_below(world: World, point: tuple[float, ...], height: float) -> tuple[str, float]:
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


def _coincide(first: Thing, second: Thing) -> bool:
    """Whether they are of one colour and fill the same place, as the near and the far rim of a bowl do."""
    level = abs(first.top - second.top) < 2 * SINK_M
    return level and first.color == second.color and (first.covers(second.position) or second.covers(first.position))


def _is_too_large(group: Group) -> bool:
    """Whether it is larger than any kind that has a size."""
    outline = fitting.rectangle(points_of(group))
    return outline.length > LARGEST_NAMED_M


def _is_particular(detection: Detection) -> bool:
    """Whether its kind is more than a shape. A piece of anything can look like a ball or a cylinder."""
    return detection.label.kind not in ("ball", "cylinder", "cube")


def _better(parts: list[Detection], whole: Detection) -> bool:
    """Whether the parts are objects of their own, and not just the pieces of one."""
    objects = [part for part in parts if part.plausible and part.label.likeness > whole.label.likeness - WORSE_BY]
    if len(objects) > 1 or not any(part.convincing for part in objects):
        return len(objects) > 1
    rest = 1 - objects[0].pixels / whole.pixels
    other_kind = objects[0].label.kind != whole.label.kind and not _is_particular(objects[0])
    return (
        rest > LEAST_REST and not (whole.plausible and other_kind) and objects[0].label.likeness > whole.label.likeness
    )
