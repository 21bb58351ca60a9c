"""A trial's pictures and operator's lines, over ROS. Cameras are subscribed to only during a trial."""

from collections import deque

from rclpy.node import Node
from sensor_msgs.msg import Image

from llm_planner.guided.settings import config
from sayso_core.errors import BadInput, Lost
from sayso_ros import topics
from sayso_ros.actions import robot_namespace
from sayso_ros.images import COLOR, stamp_of
from sayso_ros.loop import until
from sayso_ros.viewer import Viewer, jpeg

_STAMP_ROUNDING_S = 1e-6
MAX_LINES_WAITING = 10


class RosSenses:
    """Implements llm_planner.guided.trial.Senses."""

    def __init__(self, node: Node) -> None:
        self._node, self._viewer = node, Viewer(node)
        self._lines: deque[str] = deque(maxlen=MAX_LINES_WAITING)
        self._newest: dict[str, Image] = {}
        topics.OPERATOR.read(node, self._lines.append)

    def rig(self, robot: str) -> str:
        return self._node.resolve_topic_name(robot_namespace(robot))

    def operator_lines(self) -> list[str]:
        return [self._lines.popleft() for _ in range(len(self._lines))]

    async def pictures(self, robot: str, since: float) -> dict[str, bytes]:
        topic_of = {camera: f"{robot_namespace(robot)}/{camera}/{COLOR}" for camera in config().cameras}

        def troubles() -> list[str]:
            return [cause for topic in topic_of.values() if (cause := self._why_not_fresh(topic, since))]

        if not await until(lambda: not troubles(), config().picture_seconds):
            raise Lost("; ".join(troubles()) or "the cameras' pictures came too late")
        try:
            size = config().picture_pixels
            return {camera: jpeg(self._newest[topic], (size, size)) for camera, topic in topic_of.items()}
        except BadInput as error:
            raise Lost(str(error)) from error

    def look_away(self) -> None:
        self._viewer.close()
        self._newest.clear()

    def _why_not_fresh(self, topic: str, since: float) -> str | None:
        if image := self._viewer.take(topic):
            self._newest[topic] = image
        if topic not in self._newest:
            return f"no picture came on {topic}"
        early = since - stamp_of(self._newest[topic])
        stale = f"the last picture on {topic} is stamped {early:.1f} s before the arms' state"
        return stale if early > _STAMP_ROUNDING_S else None
