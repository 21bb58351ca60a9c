"""Watches colour cameras for a person or a model: only the newest picture, as a small JPEG."""

import io
from typing import Any

from PIL import Image as Pillow
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import Image

from sayso_ros.images import color_pixels

JPEG_QUALITY = 90


class Viewer:
    """A picture that nobody takes is never decoded."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self.subscriptions: dict[str, Any] = {}
        self._fresh: dict[str, bytes] = {}

    def take(self, topic: str) -> Image | None:
        """The newest picture since the last call. It subscribes once the topic has a publisher."""
        if topic not in self.subscriptions:
            self._subscribe(topic)
        serialized = self._fresh.pop(topic, None)
        return deserialize_message(serialized, Image) if serialized else None

    def close(self) -> None:
        """As a task of the executor's: it raises if a subscription is destroyed while it is preparing to wait."""
        while self.subscriptions and (executor := self._node.executor):
            executor.create_task(self._node.destroy_subscription, self.subscriptions.popitem()[1])

    def _subscribe(self, topic: str) -> None:
        """With the publisher's own QoS. Best effort loses a large picture with any one of its packets."""
        for publisher in self._node.get_publishers_info_by_topic(self._node.resolve_topic_name(topic))[:1]:
            offered = publisher.qos_profile
            qos = QoSProfile(depth=1, reliability=offered.reliability, durability=offered.durability)
            self.subscriptions[topic] = self._node.create_subscription(
                Image, topic, lambda serialized: self._fresh.update({topic: serialized}), qos, raw=True
            )


def jpeg(image: Image, largest: tuple[int, int]) -> bytes:
    """Shrunk to fit a width and a height. Raises BadInput."""
    picture, file = Pillow.fromarray(color_pixels(image)), io.BytesIO()
    picture.thumbnail(largest)
    picture.save(file, "jpeg", quality=JPEG_QUALITY)
    return file.getvalue()
