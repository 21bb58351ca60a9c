"""The tf tree, read without tf2_ros, which the ROS wheels lack."""

import importlib
import math
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from transforms3d.affines import compose
from transforms3d.quaternions import quat2mat

Transform = NDArray[np.float64]
"""4 x 4, from a child frame into its parent."""
TF_QOS = QoSProfile(depth=100)
STATIC_TF_QOS = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
STATIC = math.inf
"""The stamp of a transform that always holds."""
HISTORY = 300
STILL_FOR_S = 0.1
UNMOVED = 0.003
"""Metres, or radians."""


class Link(NamedTuple):
    parent: str
    transform: Transform
    stamp: float


Choice = Callable[[Sequence[Link]], Link | None]
"""Picks one of a frame's links, which are given oldest first."""


def tf_message() -> Any:
    """tf2_msgs' TFMessage, or None: it comes with a ROS install, and not with the wheels."""
    return importlib.import_module("tf2_msgs.msg").TFMessage if find_spec("tf2_msgs") else None


def to_transform(position: Any, rotation: Any) -> Transform:
    """From a ROS point or vector, and a quaternion."""
    turn = quat2mat([rotation.w, rotation.x, rotation.y, rotation.z])
    return np.asarray(compose([position.x, position.y, position.z], turn, np.ones(3)))


def seconds(node: Node, stamp: Any) -> float:
    """No stamp means now."""
    return float(stamp.sec + stamp.nanosec / 1e9 or node.get_clock().now().nanoseconds / 1e9)


class Tree:
    """Each frame's recent links to its parent."""

    def __init__(self, world_frame: str) -> None:
        self._world = Link(world_frame, np.eye(4), STATIC)
        self.links: dict[str, deque[Link]] = defaultdict(lambda: deque(maxlen=HISTORY))

    def listen(self, node: Node, on_change: Callable[[set[str]], None] = lambda frames: None) -> None:
        def receive(message: Any, *, static: bool) -> None:
            for each in message.transforms:
                transform = to_transform(each.transform.translation, each.transform.rotation)
                stamp = STATIC if static else seconds(node, each.header.stamp)
                self.links[each.child_frame_id].append(Link(each.header.frame_id, transform, stamp))
            on_change({each.child_frame_id for each in message.transforms})

        if message := tf_message():
            node.create_subscription(message, "tf", partial(receive, static=False), TF_QOS)
            node.create_subscription(message, "tf_static", partial(receive, static=True), STATIC_TF_QOS)

    def in_world(self, pose: Link, choose: Choice = lambda links: links[-1]) -> Link | None:
        """The same pose in the world frame, as old as the oldest link between it and the root. None: not joined."""
        thing, world = self._in_root(pose, choose), self._in_root(self._world, choose)
        if not (thing and world and thing.parent == world.parent):
            return None
        if not np.isfinite(np.stack([thing.transform, world.transform])).all():
            return None
        transform = np.linalg.solve(world.transform, thing.transform).astype(np.float64)
        return Link(self._world.parent, transform, thing.stamp)

    def resting_pose(self, frame: str, stamp: float) -> Transform | None:
        """A frame's pose in the world at a time, if the links from just before and from after it agree."""

        def earlier(links: Sequence[Link]) -> Link | None:
            return next((link for link in reversed(links) if not stamp - STILL_FOR_S < link.stamp < STATIC), None)

        def later(links: Sequence[Link]) -> Link | None:
            return links[-1] if links[-1].stamp == STATIC else next((k for k in links if k.stamp >= stamp), None)

        before, after = (self.in_world(Link(frame, np.eye(4), STATIC), choose) for choose in (earlier, later))
        still = before and after and np.allclose(before.transform, after.transform, rtol=0, atol=UNMOVED)
        return after.transform if after and still else None

    def _in_root(self, pose: Link, choose: Choice) -> Link | None:
        for _ in range(len(self.links) + 1):
            if pose.parent not in self.links:
                return pose
            if (above := choose(self.links[pose.parent])) is None:
                return None
            pose = Link(above.parent, above.transform @ pose.transform, min(pose.stamp, above.stamp))
        return None  # A loop has no root.
