"""Poses of named things from the lab's own tracker: PoseStamped on tracker/<name>, or frames on tf."""

import importlib
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
from geometry_msgs.msg import PoseStamped
from numpy.typing import NDArray
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from transforms3d.affines import compose
from transforms3d.euler import mat2euler
from transforms3d.quaternions import quat2mat

from sayso_kinematics.planar import Vec3
from sayso_kinematics.resources import load_config
from sayso_ros.actions import robot_namespace

Transform = NDArray[np.float64]
"""4 x 4, from a child frame into its parent."""
TF_QOS = QoSProfile(depth=100)
STATIC_TF_QOS = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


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


def tf_message() -> Any:
    """tf2_msgs' TFMessage, or None: it comes with a ROS install, and not with the wheels."""
    return importlib.import_module("tf2_msgs.msg").TFMessage if find_spec("tf2_msgs") else None


def tracker_topic(name: str) -> str:
    return f"tracker/{robot_namespace(name)}"


def follow_poses(node: Node, names: Iterable[str], report: Callable[[Sighting], None]) -> None:
    """Report each pose of these things. One that isn't finite, or can't be brought into the world frame, is dropped."""
    _Follower(node, list(names), report)


def to_transform(position: Any, rotation: Any) -> Transform:
    """From a ROS point or vector, and a quaternion."""
    turn = quat2mat([rotation.w, rotation.x, rotation.y, rotation.z])
    return np.asarray(compose([position.x, position.y, position.z], turn, np.ones(3)))


class _Link(NamedTuple):
    parent: str
    transform: Transform
    stamp: float
    """Infinite for a static transform."""


class _Follower:
    def __init__(self, node: Node, names: list[str], report: Callable[[Sighting], None]) -> None:
        self._node, self._report, self._links = node, report, dict[str, _Link]()
        self._frames = {name: tracker_settings().frames.get(name, name) for name in names}
        for name in names:
            node.create_subscription(
                PoseStamped, tracker_topic(name), partial(self._pose, name), qos_profile_sensor_data
            )
        if message := tf_message():
            node.create_subscription(message, "tf", partial(self._transforms, static=False), TF_QOS)
            node.create_subscription(message, "tf_static", partial(self._transforms, static=True), STATIC_TF_QOS)

    def _pose(self, name: str, message: PoseStamped) -> None:
        frame = message.header.frame_id or tracker_settings().world_frame
        pose = to_transform(message.pose.position, message.pose.orientation)
        if not self._place(name, _Link(frame, pose, self._seconds(message.header.stamp))):
            warning = f"Dropped a pose of {name}: it isn't finite, or tf doesn't join {frame!r} to the world frame"
            self._node.get_logger().warning(warning, throttle_duration_sec=5)

    def _transforms(self, message: Any, *, static: bool) -> None:
        for each in message.transforms:
            transform = to_transform(each.transform.translation, each.transform.rotation)
            stamp = math.inf if static else self._seconds(each.header.stamp)
            self._links[each.child_frame_id] = _Link(each.header.frame_id, transform, stamp)
        changed = {each.child_frame_id for each in message.transforms}
        for name, frame in self._frames.items():
            if frame in changed or (frame in self._links and self._links[frame].stamp == math.inf):
                self._place(name, self._links[frame])

    def _place(self, name: str, link: _Link) -> bool:
        thing, world = (
            self._from_root(link),
            self._from_root(_Link(tracker_settings().world_frame, np.eye(4), math.inf)),
        )
        if thing.parent != world.parent or not np.isfinite([thing.transform, world.transform]).all():
            return False
        pose = np.linalg.solve(world.transform, thing.transform)
        x, y, z = pose[:3, 3].tolist()
        stamp = min(link.stamp if link.stamp < math.inf else thing.stamp, self._now())
        self._report(Sighting(name, (x, y, z), mat2euler(pose[:3, :3])[2], stamp))
        return True

    def _from_root(self, link: _Link) -> _Link:
        """The same pose in the root of its tree, as old as the oldest transform on the way. A loop has no root."""
        for _ in self._links:
            if (above := self._links.get(link.parent)) is not None:
                link = _Link(above.parent, above.transform @ link.transform, min(link.stamp, above.stamp))
        return link

    def _seconds(self, stamp: Any) -> float:
        """No stamp means now."""
        return float(stamp.sec + stamp.nanosec / 1e9) or self._now()

    def _now(self) -> float:
        return float(self._node.get_clock().now().nanoseconds / 1e9)
