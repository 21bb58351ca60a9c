"""A trial's pictures and operator's lines, over ROS. No camera is subscribed to before a trial needs it."""

import io
from collections import deque
from functools import partial

from PIL import Image as Pillow
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image

from llm_planner.guided.settings import config
from sayso_core.errors import Lost
from sayso_core.names import listed
from sayso_ros import topics
from sayso_ros.actions import robot_namespace
from sayso_ros.images import COLOR, stamp_of
from sayso_ros.loop import until

_RAW_MODES = {"rgb8": "RGB", "bgr8": "BGR", "rgba8": "RGBX", "bgra8": "BGRX"}
_STAMP_ROUNDING_S = 1e-6
MAX_LINES_WAITING = 10


class RosSenses:
    """Implements llm_planner.guided.trial.Senses."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._lines: deque[str] = deque(maxlen=MAX_LINES_WAITING)
        self._newest: dict[str, Image | None] = {}
        topics.OPERATOR.read(node, self._lines.append)

    def rig(self, robot: str) -> str:
        return self._node.resolve_topic_name(robot_namespace(robot))

    def operator_lines(self) -> list[str]:
        return [self._lines.popleft() for _ in range(len(self._lines))]

    async def pictures(self, robot: str, since: float) -> dict[str, bytes]:
        topic_of = {camera: f"{robot_namespace(robot)}/{camera}/{COLOR}" for camera in config().cameras}
        for topic in set(topic_of.values()) - self._newest.keys():
            self._newest[topic] = None
            self._node.create_subscription(Image, topic, partial(self._receive, topic), qos_profile_sensor_data)

        def missing() -> list[str]:
            return [topic for topic in topic_of.values() if not _taken_since(self._newest[topic], since)]

        if not await until(lambda: not missing(), config().picture_seconds):
            raise Lost(f"there is no fresh picture on {listed(missing())}")
        return {camera: _jpeg(self._newest[topic]) for camera, topic in topic_of.items()}

    def _receive(self, topic: str, image: Image) -> None:
        self._newest[topic] = image


def _taken_since(image: Image | None, since: float) -> bool:
    return image is not None and stamp_of(image) >= since - _STAMP_ROUNDING_S


def _jpeg(image: Image) -> bytes:
    if image.encoding not in _RAW_MODES:
        raise Lost(f"a camera sends {image.encoding} pictures, and I read {listed(_RAW_MODES)}")
    size, file = (image.width, image.height), io.BytesIO()
    picture = Pillow.frombytes("RGB", size, bytes(image.data), "raw", _RAW_MODES[image.encoding], image.step)
    picture.thumbnail((config().picture_pixels, config().picture_pixels))
    picture.save(file, "jpeg", quality=90)
    return file.getvalue()
