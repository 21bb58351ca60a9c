"""Poses of named things from the lab's own tracker: PoseStamped on tracker/<name>, or frames on tf."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from transforms3d.euler import mat2euler

from sayso_kinematics.planar import Vec3
from sayso_kinematics.resources import load_config
from sayso_ros.actions import robot_namespace
from sayso_ros.tf import STATIC, Link, Tree, seconds, to_transform


@dataclass(frozen=True)
class TrackerSettings:
    world_frame: str
    frames: dict[str, str]
    door_shift: float
    door_turn: float


def tracker_settings() -> TrackerSettings:
    return load_config("tracker", TrackerSettings)


class Sighting(NamedTuple):
    """Where something was, in the world frame, at a ROS time in seconds."""

    name: str
    position: Vec3
    yaw: float
    stamp: float


def tracker_topic(name: str) -> str:
    return f"tracker/{robot_namespace(name)}"


def follow_poses(node: Node, names: Iterable[str], report: Callable[[Sighting], None]) -> None:
    """Report each pose of these things. One that isn't finite, or can't be brought into the world frame, is dropped."""
    _Follower(node, list(names), report)


class _Follower:
    def __init__(self, node: Node, names: list[str], report: Callable[[Sighting], None]) -> None:
        self._node, self._report, self._tree = node, report, Tree(tracker_settings().world_frame)
        self._frames = {name: tracker_settings().frames.get(name, name) for name in names}
        for name in names:
            node.create_subscription(
                PoseStamped, tracker_topic(name), partial(self._pose, name), qos_profile_sensor_data
            )
        self._tree.listen(node, self._on_tf)

    def _pose(self, name: str, message: PoseStamped) -> None:
        frame = message.header.frame_id or tracker_settings().world_frame
        pose = to_transform(message.pose.position, message.pose.orientation)
        if not self._place(name, Link(frame, pose, seconds(self._node, message.header.stamp))):
            warning = f"Dropped a pose of {name}: it isn't finite, or tf doesn't join {frame!r} to the world frame"
            self._node.get_logger().warning(warning, throttle_duration_sec=5)

    def _on_tf(self, changed: set[str]) -> None:
        for name, frame in self._frames.items():
            if (links := self._tree.links.get(frame)) and (frame in changed or links[-1].stamp == STATIC):
                self._place(name, links[-1])

    def _place(self, name: str, link: Link) -> bool:
        if (placed := self._tree.in_world(link)) is None:
            return False
        x, y, z = placed.transform[:3, 3].tolist()
        stamp = min(
            placed.stamp if link.stamp == STATIC else link.stamp, self._node.get_clock().now().nanoseconds / 1e9
        )
        self._report(Sighting(name, (x, y, z), mat2euler(placed.transform[:3, :3])[2], stamp))
        return True
