"""A depth camera as labs have them: it streams best-effort, and only tf says where it is."""

import asyncio
import math
from itertools import count

import numpy as np
import pytest
from geometry_msgs.msg import TransformStamped
from rclpy.qos import qos_profile_sensor_data
from stand_ins import eventually, on_loop
from transforms3d.affines import compose
from transforms3d.euler import euler2mat

from sayso_core.observation import Observation
from sayso_kinematics.pinhole import Frame, Pinhole
from sayso_perception.node import Parameters, Perception
from sayso_ros import images
from sayso_ros.tf import STATIC, Link, Tree, tf_message


def test_a_pose_is_given_only_for_an_instant_at_which_the_camera_was_still():
    tree = Tree("map")
    tree.links["camera"].append(Link("base", compose([0.5, 0, 1.4], np.eye(3), np.ones(3)), STATIC))
    for tenths, yaw in enumerate([0, 0, 0, 0.5, 1.0, *[math.pi / 2] * 4]):
        tree.links["base"].append(Link("map", compose([2, 0, 0], euler2mat(0, 0, yaw), np.ones(3)), tenths / 10))
    assert tree.resting_pose("camera", 0.15)[:3, 3] == pytest.approx([2.5, 0, 1.4])
    assert tree.resting_pose("camera", 0.75)[:3, 3] == pytest.approx([2, 0.5, 1.4])
    assert [tree.resting_pose("camera", stamp) for stamp in (0.25, 0.45, 0.55, 0.9)] == [None] * 4
    assert tree.resting_pose("another", 0.15) is None


class Watcher:
    """Takes the place of `Sight`, and keeps the frames."""

    def __init__(self):
        self.frames = []

    def observe(self, world, frames):
        self.frames += frames
        return Observation(frames[0].stamp)


def test_best_effort_frames_with_no_pose_topic_are_placed_by_tf(peers, lab):
    scene, watcher, ticks = {"objects": {}, "robots": {"cart": {"kind": "carrier"}}}, Watcher(), count(10)
    link = TransformStamped(child_frame_id="cam_optical")
    link.header.frame_id, link.transform.translation.z = "world", 1.4

    def start(node):
        parts = {part: kind for part, kind in images.PARTS.items() if part != images.POSE}
        camera = {part: node.create_publisher(parts[part], f"cam/{part}", qos_profile_sensor_data) for part in parts}
        running = asyncio.ensure_future(Perception(node, Parameters(sources="cam"), watcher).run())
        return camera, node.create_publisher(tf_message(), "tf", 10), running

    def stream():
        view = Pinhole(5.0, 5.0, 2.0, 2.0, np.eye(3), np.zeros(3))
        frame = Frame(next(ticks) / 10, np.zeros((4, 4, 3), np.uint8), np.ones((4, 4), np.float32), view)
        messages = images.to_messages(frame, "cam")
        link.header.stamp = messages[images.INFO].header.stamp
        tf.publish(tf_message()(transforms=[link]))
        for part, publisher in camera.items():
            publisher.publish(messages[part])
        return watcher.frames

    with lab(scene, []) as (client, _):
        camera, tf, running = on_loop(client, start)
        eventually(stream)
        on_loop(client, lambda node: running.cancel())
    assert watcher.frames[0].view.position == pytest.approx([0, 0, 1.4])
