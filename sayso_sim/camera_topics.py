"""Publishes the simulated cameras that someone subscribes to, when there is something new to see."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rclpy.node import Node

from sayso_core.errors import SaysoError
from sayso_core.primitives.base import Primitive, Wait
from sayso_core.primitives.carrier import Look
from sayso_kinematics.pinhole import Frame
from sayso_ros import images
from sayso_ros.actions import robot_namespace
from sayso_sim.cameras import HEAD, Cameras
from sayso_sim.simulation import Simulation

QUEUE = 20
REPEAT_S = {False: 0.4, True: 2.0}
"""Wall time after which an idle camera sends again, for late readers: without depth, and with it."""
UNMOVED = 1e-4


@dataclass
class _Feed:
    publishers: dict[str, Any]
    frame: Frame | None = None
    posture: NDArray[np.float64] = field(default_factory=lambda: np.zeros(0))
    """The simulation's positions when the frame was taken."""
    sent: float = 0.0
    readers: int = 0


class CameraTopics:
    """A head camera sends a frame after each look, and any other camera after each primitive."""

    def __init__(self, node: Node, *, perceiving: bool) -> None:
        self._node, self._perceiving = node, perceiving
        self._feeds: dict[str, _Feed] = {}
        self._cameras: Cameras | None = None

    def serve(self, simulation: Simulation) -> None:
        """Begin on a simulation, in place of any earlier one."""
        self.close()
        self._simulation, self._cameras = simulation, Cameras(simulation, perceiving=self._perceiving)
        for name in self._cameras.names:
            robot, _, camera = name.rpartition("/")
            publishers = self._feeds[name].publishers if name in self._feeds else {}
            for part in images.PARTS.keys() - publishers.keys():
                topic = f"{robot_namespace(robot)}/{camera}/{part}"
                publishers[part] = self._node.create_publisher(images.PARTS[part], topic, QUEUE)
            self._feeds[name] = _Feed(publishers)

    def after(self, ended: Sequence[Primitive]) -> None:
        looked = any(isinstance(primitive, Look | Wait) for primitive in ended)
        for name in self._cameras.names if self._cameras else ():
            if looked or not name.endswith(HEAD):
                self._publish(name)

    def while_idle(self) -> None:
        for name in self._cameras.names if self._cameras else ():
            feed = self._feeds[name]
            counts = {part: publisher.get_subscription_count() for part, publisher in feed.publishers.items()}
            if sum(counts.values()) > feed.readers or time.monotonic() - feed.sent > REPEAT_S[counts[images.DEPTH] > 0]:
                self._publish(name)

    def close(self) -> None:
        if self._cameras:
            self._cameras.close()

    def _publish(self, name: str) -> None:
        feed, positions = self._feeds[name], self._simulation.data.qpos
        counts = {part: publisher.get_subscription_count() for part, publisher in feed.publishers.items()}
        feed.sent, feed.readers = time.monotonic(), sum(counts.values())
        if not (feed.readers and self._cameras):
            return
        if feed.frame is None or np.abs(positions - feed.posture).max(initial=0.0) > UNMOVED:
            try:
                feed.frame, feed.posture = self._cameras.take(name), positions.copy()
            except SaysoError as error:
                self._node.get_logger().error(f"No pictures: {error}", once=True)
                return
        for part, message in images.to_messages(replace(feed.frame, stamp=self._simulation.time), name).items():
            if counts[part]:
                feed.publishers[part].publish(message)
