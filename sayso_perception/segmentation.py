"""Cuts a cloud into patches of one colour, and gathers patches into what may be objects."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from shapely.geometry.base import BaseGeometry

from sayso_kinematics.pinhole import Points
from sayso_perception.colors import classes_of, color_of, share_of
from sayso_perception.foreground import STRIDE, Cloud
from sayso_perception.settings import settings

LEAST_PATCH_PIXELS = 3
LEAST_SEAM_PIXELS = 8
SEAM_LINK = 0.7
"""As a share of the link: things that merely touch seldom come this close along a whole seam."""
LEAST_SHARE = 0.04
COLOR_SHARE = 0.2
SAMPLED_POINTS = 400
OVER_SHARE = 0.5
"""A patch with this much of it over or under another belongs to the same column."""
OUTLINE_SLACK_M = 0.003

Indices = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Patch:
    """Points of a cloud that show one unbroken surface of one colour."""

    cloud: Cloud
    indices: Indices
    body: int = -1
    """Patches that meet along a seam, as a label meets its bottle, have the same number."""

    @cached_property
    def points(self) -> Points:
        """Enough of them to judge its shape by."""
        return self.cloud.points[self.indices[:: 1 + len(self.indices) // SAMPLED_POINTS]]

    @cached_property
    def bounds(self) -> tuple[Points, Points]:
        return self.points.min(axis=0), self.points.max(axis=0)

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(self.points)

    @cached_property
    def outline(self) -> BaseGeometry:
        return hull(self.points).buffer(OUTLINE_SLACK_M, 1)

    def gap_to(self, other: "Patch") -> float:
        """Infinite where it is more than could be joined."""
        join = settings().segmentation.join
        if (self.bounds[0] - other.bounds[1]).max() > join or (other.bounds[0] - self.bounds[1]).max() > join:
            return np.inf
        return float(self.tree.query(other.points, distance_upper_bound=join)[0].min())

    def is_over(self, other: "Patch") -> bool:
        """Whether, seen from above, it lies mostly within the other."""
        if (self.bounds[0] - other.bounds[1])[:2].max() > 0 or (other.bounds[0] - self.bounds[1])[:2].max() > 0:
            return False
        return bool(shapely.contains_xy(other.outline, *self.points[:, :2].T).mean() >= OVER_SHARE)


Group = tuple[Patch, ...]


def patches_of(cloud: Cloud) -> list[Patch]:
    count = len(cloud.points)
    if not count:
        return []
    height, width = (side // STRIDE + 1 for side in cloud.frame.depth.shape)
    index = np.full((height, width), -1)
    index[cloud.rows, cloud.columns] = np.arange(count)
    classes, link = classes_of(cloud.colors), settings().segmentation.link * np.maximum(cloud.depths, 0.7)
    pairs, seams = list[Indices](), list[Indices]()
    for neighbours in (index[cloud.rows + 1, cloud.columns], index[cloud.rows, cloud.columns + 1]):
        steps = np.where(neighbours >= 0, np.linalg.norm(cloud.points - cloud.points[neighbours], axis=1), np.inf)
        alike = classes == classes[neighbours]
        for found, joined in ((pairs, alike & (steps < link)), (seams, ~alike & (steps < SEAM_LINK * link))):
            found.append(np.stack([np.flatnonzero(joined), neighbours[joined]]))
    labels = _labels(count, *np.concatenate(pairs, axis=1))
    meetings = Counter(map(frozenset, labels[np.concatenate(seams, axis=1)].T.tolist()))
    joined_up = [list(pair) for pair, length in meetings.items() if length >= LEAST_SEAM_PIXELS]
    bodies = _labels(int(labels.max()) + 1, *np.array(joined_up, np.intp).reshape(-1, 2).T)
    parts = zip(_members(labels), bodies.tolist(), strict=True)
    return [Patch(cloud, indices, body) for indices, body in parts if len(indices) >= LEAST_PATCH_PIXELS]


def clusters_of(patches: Sequence[Patch]) -> list[Group]:
    """Patches that touch, or lie over one another: one object, or several that stand together."""
    return _gathered(patches, lambda a, b: a.gap_to(b) < np.inf or a.is_over(b) or b.is_over(a))


def bodies_of(cluster: Group) -> list[Group]:
    """The parts of a cluster that stand side by side, and that no seam joins."""
    return _standing(_gathered(cluster, lambda a, b: a.body == b.body >= 0 or a.is_over(b) or b.is_over(a)), cluster)


def surfaces_of(cluster: Group) -> list[Group]:
    """The parts of a cluster between which the depth jumps, as in a pile."""
    bodies = _gathered(cluster, lambda a, b: a.body == b.body >= 0)
    least = LEAST_SHARE * len(indices_of(cluster))
    return _absorbing([body for body in bodies if is_sizeable(body) and len(indices_of(body)) >= least], cluster)


def columns_of(cluster: Group) -> list[Group]:
    """The parts of a cluster that stand side by side, even if flush with each other."""
    return _standing(_gathered(cluster, lambda a, b: a.is_over(b) or b.is_over(a)), cluster)


def layers_of(cluster: Group) -> list[Group]:
    """The parts of a cluster by colour alone, as with a stack, or a dish and what is in it."""
    classes = {patch: classes_of(patch.cloud.colors[patch.indices[:1]])[0] for patch in cluster}
    alike = _gathered(
        cluster, lambda a, b: classes[a] == classes[b] and (a.gap_to(b) < np.inf or a.is_over(b) or b.is_over(a))
    )
    return _absorbing([group for group in alike if is_sizeable(group)], cluster)


def halves_of(cluster: Group) -> list[Group]:
    """A cluster cut where it is narrowest from above, as two things of one colour are where they touch."""
    cloud, indices = cluster[0].cloud, indices_of(cluster)
    flat = cloud.points[indices, :2] - cloud.points[indices, :2].mean(axis=0)
    along = flat @ np.linalg.eigh(flat.T @ flat)[1][:, 1]
    counts, edges = np.histogram(along, max(int(np.ptp(along) / (2 * OUTLINE_SLACK_M)), 3))
    flanks = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    waist = int((flanks - counts).argmax())
    if counts[waist] >= flanks[waist] * OVER_SHARE:
        return [cluster]
    first = along < edges[waist : waist + 2].mean()
    return [(Patch(cloud, indices[first]),), (Patch(cloud, indices[~first]),)]


def indices_of(group: Group) -> Indices:
    return np.concatenate([patch.indices for patch in group])


def points_of(group: Group) -> Points:
    return np.concatenate([patch.points for patch in group])


def group_color(group: Group) -> str:
    cloud, indices = group[0].cloud, indices_of(group)
    return color_of(cloud.colors[indices], cloud.points[indices, 2])


def shows_color(group: Group, color: str) -> bool:
    """Whether a fair part of it has a colour. Which colour is the main one can change with the view."""
    return share_of(color, group[0].cloud.colors[indices_of(group)]) >= COLOR_SHARE


def is_sizeable(group: Group) -> bool:
    figures, pixels = settings().segmentation, sum(len(patch.indices) for patch in group)
    return pixels >= figures.least_pixels and bool(np.ptp(points_of(group), axis=0).max() >= figures.smallest)


def hull(points: Points) -> BaseGeometry:
    """The convex outline from above."""
    return shapely.LineString(np.concatenate([points[:, :2], points[:1, :2]])).convex_hull


def _standing(groups: list[Group], cluster: Group) -> list[Group]:
    """The groups that reach the ground or are bulky, with the rest added to the nearest."""
    figures, ground = settings().segmentation, min(patch.bounds[0][2] for patch in cluster)

    def stands(points: Points) -> bool:
        return bool(points[:, 2].min() < ground + figures.standing or np.ptp(points, axis=0).min() > figures.smallest)

    return _absorbing([group for group in groups if is_sizeable(group) and stands(points_of(group))], cluster)


def _absorbing(groups: list[Group], cluster: Group) -> list[Group]:
    """The groups, with each other patch of the cluster added to the nearest."""
    if len(groups) < 2:
        return [cluster]
    grown, trees = [list(group) for group in groups], [KDTree(points_of(group)) for group in groups]
    for patch in (patch for patch in cluster if not any(patch in group for group in groups)):
        grown[int(np.argmin([np.median(tree.query(patch.points)[0]) for tree in trees]))].append(patch)
    return [tuple(group) for group in grown]


def _gathered(patches: Sequence[Patch], joined: Callable[[Patch, Patch], bool]) -> list[Group]:
    if not patches:
        return []
    low, high = (np.array([patch.bounds[end][:2] for patch in patches]) for end in (0, 1))
    close = (low[:, None] - high[None]).max(axis=2) <= settings().segmentation.join
    near = np.argwhere(np.triu(close & close.T, 1)).tolist()
    pairs = np.array([(i, j) for i, j in near if joined(patches[i], patches[j])], np.intp).reshape(-1, 2)
    return [tuple(patches[index] for index in part) for part in _members(_labels(len(patches), *pairs.T))]


def _labels(count: int, first: Indices, second: Indices) -> Indices:
    """For each node of a graph with these edges, the number of its connected part."""
    edges = coo_array((np.ones(len(first)), (first, second)), (count, count))
    return np.asarray(connected_components(edges, directed=False)[1], np.intp)


def _members(labels: Indices) -> list[Indices]:
    return np.split(np.argsort(labels, kind="stable"), np.bincount(labels).cumsum()[:-1])
