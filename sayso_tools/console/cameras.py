"""The system's cameras, as pictures for the page. They are subscribed to only while a browser asks for them."""

import base64
import io
import time
from typing import Any

from PIL import Image
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import Image as ImageMessage

MAX_CAMERAS = 6
PERIOD_S = 0.25
LARGEST = (480, 360)
_MODES = {
    "rgb8": ("RGB", "RGB"),
    "bgr8": ("RGB", "BGR"),
    "rgba8": ("RGB", "RGBX"),
    "bgra8": ("RGB", "BGRX"),
    "mono8": ("L", "L"),
}
"""Pillow's mode and raw layout for each ROS encoding that is shown."""


class Cameras:
    """Every colour image topic in the node's namespace."""

    def __init__(self, node: Node) -> None:
        self._node, self._prefix = node, node.get_namespace().rstrip("/") + "/"
        self._subscriptions: dict[str, Any] = {}
        self._fresh: dict[str, bytes] = {}
        self._pictures: dict[str, str] = {}
        self._due = 0.0

    def pictures(self) -> dict[str, str]:
        """The latest JPEG of each topic, as a data URL."""
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + PERIOD_S
            self._discover()
            while self._fresh:
                topic, cdr = self._fresh.popitem()
                if picture := data_url(deserialize_message(cdr, ImageMessage)):
                    self._pictures[topic.removeprefix(self._prefix)] = picture
        return self._pictures

    def close(self) -> None:
        """As a task of the executor's: it raises if a subscription is destroyed while it is preparing to wait."""
        if executor := self._node.executor:
            for subscription in self._subscriptions.values():
                executor.create_task(self._node.destroy_subscription, subscription)

    def _discover(self) -> None:
        for topic, types in self._node.get_topic_names_and_types():
            wanted = types == ["sensor_msgs/msg/Image"] and topic.startswith(self._prefix) and "depth" not in topic
            if wanted and topic not in self._subscriptions and len(self._subscriptions) < MAX_CAMERAS:
                self._subscribe(topic)

    def _subscribe(self, topic: str) -> None:
        """With the publisher's own QoS: a simulated camera is latched, and a real one is usually best effort."""
        for publisher in self._node.get_publishers_info_by_topic(topic)[:1]:
            offered = publisher.qos_profile
            qos = QoSProfile(depth=1, reliability=offered.reliability, durability=offered.durability)
            self._subscriptions[topic] = self._node.create_subscription(
                ImageMessage, topic, lambda cdr: self._fresh.update({topic: cdr}), qos, raw=True
            )


def data_url(message: Any) -> str:
    """Empty for an image that is in another encoding, or too short for its size."""
    try:
        mode, layout = _MODES[message.encoding]
        image = Image.frombytes(mode, (message.width, message.height), bytes(message.data), "raw", layout, message.step)
        image.thumbnail(LARGEST)
        file = io.BytesIO()
        image.save(file, "jpeg", quality=80)
    except (KeyError, ValueError):
        return ""
    return "data:image/jpeg;base64," + base64.b64encode(file.getvalue()).decode()
