"""Explains clusters of points as objects: as one if that fits, and otherwise as the parts that fit better."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy import ndimage

from sayso_core.placing import gap_is_at_least
from sayso_core.world import Thing, World
from sayso_perception import fitting, segmentation
from sayso_perception.measuring import SINK_M, crop, measure, shaped
from sayso_perception.naming import LARGEST_NAMED_M, UNKNOWN, UNLABELLED, Label, Namer
from sayso_perception.segmentation import Group, indices_of, points_of
from sayso_perception.settings import settings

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
