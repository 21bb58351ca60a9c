"""The system's cameras, as pictures for the page. They are subscribed to only while a browser asks for them."""

import base64
import time
from typing import Any

from rclpy.node import Node

from sayso_core.errors import BadInput
from sayso_ros.viewer import Viewer, jpeg

MAX_CAMERAS = 6
PERIOD_S = 0.25
LARGEST = (480, 360)


class Cameras(Viewer):
    """Every colour image topic in the node's namespace."""

    def __init__(self, node: Node) -> None:
        super().__init__(node)
        self._prefix = node.get_namespace().rstrip("/") + "/"
        self._pictures: dict[str, str] = {}
        self._due = 0.0

    def pictures(self) -> dict[str, str]:
        """The latest JPEG of each topic, as a data URL."""
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + PERIOD_S
            for topic, types in self._node.get_topic_names_and_types():
                wanted = types == ["sensor_msgs/msg/Image"] and topic.startswith(self._prefix) and "depth" not in topic
                room = topic in self.subscriptions or len(self.subscriptions) < MAX_CAMERAS
                if wanted and room and (image := self.take(topic)) and (picture := data_url(image)):
                    self._pictures[topic.removeprefix(self._prefix)] = picture
        return self._pictures


def data_url(message: Any) -> str:
    """Empty for an image that is in another encoding, or too short for its size."""
    try:
        return "data:image/jpeg;base64," + base64.b64encode(jpeg(message, LARGEST)).decode()
    except BadInput:
        return ""
