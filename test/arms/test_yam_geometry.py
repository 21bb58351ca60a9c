"""The arm's kinematics agree with each other, with the maker's figures and with the simulated body."""

import math
import random
from itertools import pairwise

import mujoco
import numpy as np
import pytest
from shapely import Point
from transforms3d.euler import euler2mat

from sayso_core.manipulation.clearance import Outline
from sayso_kinematics import planar
from sayso_kinematics.yam import chain
from sayso_kinematics.yam.chain import Pose
from sayso_kinematics.yam.rig import SIDES, rig
from sayso_kinematics.yam.separation import Sweep
from sayso_kinematics.yam.steering import TARGET_NAMES, steer
from sayso_kinematics.yam.track import plan_track
from sayso_sim.robots.yam_arm import add_arm

HOME = Pose(*rig().home)


def test_with_all_joints_at_zero_the_hand_is_where_the_makers_model_has_it():
    assert chain.forward([0.0] * 6) == pytest.approx((0.2453, 0, 0.1735, 0, math.pi / 2, 0), abs=2e-4)


def test_forward_kinematics_match_the_simulated_arm():
    spec = mujoco.MjSpec()
    add_arm(spec, spec.worldbody, "arm", (0, 0, 0))
    model = spec.compile()
    data, rng = mujoco.MjData(model), random.Random(0)
    assert model.jnt_range[:6] == pytest.approx(np.array(chain.JOINT_LIMITS))
    for _ in range(50):
        data.qpos[:6] = joints = [rng.uniform(*limits) for limits in chain.JOINT_LIMITS]
        mujoco.mj_kinematics(model, data)
        pose = chain.forward(joints)
        attitude = euler2mat(joints[0], -pose.pitch, pose.roll, "rzyx") @ euler2mat(0, 0, pose.yaw - joints[0])
        assert data.body("arm/hand").xpos == pytest.approx(pose.point, abs=1e-9)
        assert data.body("arm/hand").xmat == pytest.approx(attitude.ravel(), abs=1e-9)


def test_inverse_kinematics_give_back_the_pose():
    rng = random.Random(1)
    poses = [Pose(*(rng.uniform(-0.6, 0.6) for _ in range(6))) for _ in range(3000)]
    solved = [(pose, joints) for pose in poses if (joints := chain.inverse(pose))]
    assert len(solved) > 200
    for pose, joints in solved:
        assert chain.forward(joints) == pytest.approx(pose, abs=1e-9)


def test_reach_shrinks_with_height_and_leaning_extends_it():
    assert chain.tool_down_span(0.04)[1] == pytest.approx(0.49, abs=0.015)
    assert chain.tool_down_span(0.15)[1] < 0.44
    assert chain.inverse(Pose(0.59, 0, 0.15)) is None
    assert chain.forward(chain.reach(Pose(0.59, 0, 0.15))).pitch > 0.3
    for pose in (Pose(0.1, 0, 0.05), Pose(0.9, 0, 0.1), Pose(math.nan, 0, 0.1), Pose(0.3, 0, 0.1, math.inf)):
        assert chain.reach(pose) is None


def test_tracks_keep_to_the_speed_limits():
    rng, motion = random.Random(2), rig().motion
    for _ in range(30):
        goal = Pose(rng.uniform(0.15, 0.35), rng.uniform(-0.3, 0.05), 0.02, rng.uniform(-1, 0.5))
        track = plan_track(chain.home_joints(), [goal.at_height(0.25), goal], motion.travel_speed)
        samples = [track.at(time) for time in np.arange(0, track.duration + 0.02, 0.02)]
        assert chain.forward(samples[-1]) == pytest.approx(goal, abs=1e-6)
        for a, b in pairwise(samples):
            speeds = np.abs(np.subtract(a, b)) / 0.02
            assert speeds[:3].max() <= motion.joint_speed + 1e-6
            assert speeds[3:].max() <= motion.wrist_speed + 1e-6
            assert math.dist(chain.forward(a).point, chain.forward(b).point) / 0.02 <= motion.travel_speed * 1.1


def test_outlines_overlap_exactly_when_their_polygons_do():
    def drawn(rng):
        half_x, half_y, circular = rng.uniform(0.1, 0.5), rng.uniform(0.1, 0.5), rng.random() < 0.5
        shape = Outline(rng.random(), rng.random(), rng.uniform(-4, 4), half_x, half_y, circular)
        disc = Point(shape.x, shape.y).buffer(half_x, quad_segs=256)
        return shape, disc if circular else planar.rectangle(shape, (2 * half_x, 2 * half_y), shape.yaw)

    rng = random.Random(3)
    for _ in range(300):
        (first, first_polygon), (second, second_polygon) = drawn(rng), drawn(rng)
        assert first.overlaps(second, 0.0) == first_polygon.intersects(second_polygon)


def test_crossed_arms_meet_even_when_their_grasp_points_are_far_apart():
    assert Sweep("left", [(0.35, -0.4)]).meets(Sweep("right", [(0.12, 0.4)]))
    assert not Sweep("left", [(0.3, -0.2), (0.45, 0.0)]).meets(Sweep("right", [(0.3, 0.2)]))


def test_whatever_move_to_is_asked_the_arms_stay_apart_in_the_box_and_in_reach():
    rng, now = random.Random(4), dict.fromkeys(SIDES, HOME)
    for _ in range(300):
        names = rng.sample(TARGET_NAMES, rng.randint(1, 8))
        steering = steer(now, {name: rng.uniform(-0.7, 0.7) * rng.choice([1, 1, 10]) for name in names})
        for leg in steering.legs:
            sweeps = [Sweep(side, [now[side], leg.get(side, now[side])]) for side in SIDES]
            assert not sweeps[0].meets(sweeps[1], -1e-6)
            for side, pose in leg.items():
                assert plan_track(chain.reach(now[side]), [pose], 0.05)
                assert (pose.pitch, pose.roll) == (0, 0)
                for value, (low, high) in zip(pose.point, rig().workspace.box(side), strict=True):
                    assert low - 0.002 <= value <= high + 0.002
            now |= leg
        assert all(0 <= setting <= 1 for setting in steering.grippers.values())


def test_arms_that_are_already_too_close_can_draw_apart_but_come_no_closer():
    close = {"left": Pose(0.25, -0.26, 0.1), "right": Pose(0.25, 0.26, 0.1)}
    assert steer(close, {"left_y": -0.1}).poses["left"].y == -0.1
    assert steer(close, {"left_y": -0.3}).poses["left"].y == pytest.approx(-0.26, abs=1e-3)


def test_move_to_says_what_it_changed_and_only_then():
    parked = dict.fromkeys(SIDES, HOME)
    assert steer(parked, {"left_x": 0.3, "left_z": 0.1}).notes == []
    assert "left_y was clamped from 0.3 to 0.05" in steer(parked, {"left_y": 0.3}).notes
    assert "can't reach" in steer(parked, {"left_x": 0.58}).notes[0]
    assert "keep clear" in steer(parked, {"left_y": -0.33, "right_y": 0.33}).notes[-1]
