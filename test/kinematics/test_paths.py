"""Paths round obstacles."""

import math
import random

import pytest
import shapely

from sayso_kinematics import planar
from sayso_kinematics.paths import FreeSpace, length, swept
from sayso_kinematics.planar import rectangle


def test_an_open_floor_is_crossed_in_a_straight_line():
    assert FreeSpace.for_disc([], 0.3).path((0, 0), (2, 1)) == [(0, 0), (2, 1)]


def test_the_nearer_end_of_a_wall_is_taken():
    path = FreeSpace(shapely.box(-9, -9, 9, 9) - shapely.box(1, -1, 2, 5)).path((0, 0), (3, 0))
    assert length(path) == pytest.approx(1 + 2 * math.sqrt(2))


@pytest.mark.parametrize(("doorway", "passes"), [(0.62, True), (0.58, False)])
def test_a_doorway_must_be_wider_than_the_robot(doorway, passes):
    walls = [shapely.box(1, doorway / 2, 1.1, 5), shapely.box(1, -5, 1.1, -doorway / 2)]
    space = FreeSpace.for_disc(walls, 0.3, within=shapely.box(-3, -3, 3, 3))
    assert (space.path((0, 2), (2, 2)) is not None) == passes


def test_a_point_in_an_obstacle_has_no_path_but_a_nearest_free_point():
    space = FreeSpace.for_disc([shapely.box(0, -1, 1, 1)], 0.3)
    assert space.path((0.1, 0), (5, 0)) is None
    assert space.nearest((0.1, 0)) == pytest.approx((-0.3, 0))


def test_an_outline_sweeps_a_shape_by_its_own_extent():
    assert swept([shapely.box(0, 0, 1, 1)], rectangle((0, 0), (0.6, 0.2))).bounds == pytest.approx(
        (-0.3, -0.1, 1.3, 1.1)
    )


@pytest.mark.parametrize("seed", range(20))
def test_paths_through_clutter_keep_clear_and_are_as_long_both_ways(seed):
    uniform = random.Random(seed).uniform
    clutter = [
        rectangle((uniform(-3, 3), uniform(-3, 3)), (uniform(0.1, 2), uniform(0.1, 1)), uniform(0, 3))
        for _ in range(12)
    ]
    space = FreeSpace.for_disc(clutter, 0.3)
    start = space.nearest((-3, -3), space.part_at((9, 9)))
    there, back = space.path(start, (5, 5)), space.path((5, 5), start)
    assert shapely.LineString(there).distance(shapely.union_all(clutter)) > 0.27
    assert length(there) == pytest.approx(length(back), abs=1e-3)


def test_outlines_that_lie_flush_at_an_angle_can_be_joined():
    for seed in range(300):
        rng = random.Random(seed)
        origin, yaw = (rng.uniform(-2, 2), rng.uniform(-2, 2)), rng.uniform(-math.pi, math.pi)
        deep, wide = rng.uniform(1, 2), rng.uniform(1, 2)
        boxes = [((0, 0), (deep, wide)), ((deep, 0), (deep, 2 * wide))]
        boxes += [((0, side * (wide / 2 - 0.02)), (deep, 0.04)) for side in (1, -1)]
        boxes += [((deep / 2 - 0.03, side * wide / 2), (0.06, wide)) for side in (1, -1)]
        joined = planar.union(planar.rectangle(planar.to_world(origin, yaw, at), size, yaw) for at, size in boxes)
        assert joined.area == pytest.approx(3 * deep * wide + 0.06 * wide, abs=1e-5)
