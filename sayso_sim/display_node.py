"""The display node: shows /world to ROS's standard tools, in simulation and on hardware alike."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import Point, Pose, Quaternion, Transform, TransformStamped, Vector3
from rclpy.node import Node
from rclpy.time import Time
from sensor_msgs.msg import JointState
from std_msgs.msg import ColorRGBA, Header, String
from transforms3d.euler import euler2quat
from visualization_msgs.msg import Marker, MarkerArray

from sayso_core.errors import BadInput
from sayso_core.kinds import rgb
from sayso_core.world import Robot, Thing, World
from sayso_ros.actions import robot_namespace
from sayso_ros.loop import run_node
from sayso_ros.parameters import declare
from sayso_ros.tf import TF_QOS, tf_message
from sayso_ros.topics import Topic
from sayso_ros.tracking import tracker_settings
from sayso_ros.world_feed import STALE_AFTER_S, WorldFeed
from sayso_sim.description import Description, Frame

MIN_PERIOD_S, DIAGNOSTICS_S = 0.05, 1.0
MARKER_TYPES = {"sphere": Marker.SPHERE, "cylinder": Marker.CYLINDER, "dish": Marker.CYLINDER}
SEE_THROUGH = ("dish", "bin", "zone", "table")
"""Shapes that are drawn as their outline's solid, and so mustn't hide what is in or under them."""


@dataclass(frozen=True)
class Parameters:
    """It has none."""


class Display:
    """Does no work for a topic that nobody reads."""

    def __init__(self, node: Node) -> None:
        declare(node, Parameters)
        self._node, self.feed = node, WorldFeed(node)
        self._joints = node.create_publisher(JointState, "joint_states", 10)
        self._markers = node.create_publisher(MarkerArray, "markers", 1)
        self._diagnostics = node.create_publisher(DiagnosticArray, "diagnostics", 10)
        self._tf = node.create_publisher(tf_message(), "tf", TF_QOS) if tf_message() else None
        self._descriptions: dict[tuple[str, str], Description | None] = {}
        self.revision = 0
        """Of the world that was last shown."""
        node.create_timer(DIAGNOSTICS_S, self._diagnose)

    def show(self, world: World) -> None:
        self.revision = world.revision
        described = [(robot, model) for robot in world.robots.values() if (model := self._describe(robot))]
        seen_at = max(robot.seen_at for robot in world.robots.values())
        header = Header(stamp=Time(seconds=seen_at).to_msg(), frame_id=tracker_settings().world_frame)
        if self._markers.get_subscription_count():
            markers = [_marker(header, thing) for thing in world.objects.values()]
            self._markers.publish(MarkerArray(markers=[Marker(header=header, action=Marker.DELETEALL), *markers]))
        wants_tf = self._tf and self._tf.get_subscription_count()
        if wants_tf or self._joints.get_subscription_count():
            joints = {name: value for robot, model in described for name, value in model.pose(robot).items()}
            self._joints.publish(JointState(header=header, name=list(joints), position=list(joints.values())))
        if self._tf and wants_tf:
            frames = (frame for robot, model in described for frame in model.frames(robot, header.frame_id))
            self._tf.publish(tf_message()(transforms=[_transform(header, frame) for frame in frames]))

    def _describe(self, robot: Robot) -> Description | None:
        """None for a kind of robot that has no simulated model."""
        key = robot.name, robot.kind
        if key not in self._descriptions:
            try:
                description = self._descriptions[key] = Description(robot)
                topic = Topic(f"{robot_namespace(robot.name)}/robot_description", String, "URDF.", 1, latched=True)
                topic.writer(self._node)(description.urdf())
            except BadInput:
                self._descriptions[key] = None
        return self._descriptions[key]

    def _diagnose(self) -> None:
        if self._diagnostics.get_subscription_count():
            header = Header(stamp=self._node.get_clock().now().to_msg())
            self._diagnostics.publish(DiagnosticArray(header=header, status=list(_statuses(self.feed))))


def _statuses(feed: WorldFeed) -> Iterator[DiagnosticStatus]:
    yield _status("world", "" if feed.fresh else "nothing is observing it", DiagnosticStatus.STALE)
    newest = max((robot.seen_at for robot in feed.world.robots.values()), default=0.0)
    for robot in feed.world.robots.values():
        if max(feed.age, newest - robot.seen_at) > STALE_AFTER_S:
            yield _status(robot.name, "its driver is silent", DiagnosticStatus.STALE)
        else:
            yield _status(robot.name, robot.fault, DiagnosticStatus.ERROR)


def _status(name: str, trouble: str, level: Any) -> DiagnosticStatus:
    level = level if trouble else DiagnosticStatus.OK
    return DiagnosticStatus(name=f"sayso: {name}", hardware_id=name, level=level, message=trouble or "OK")


def _marker(header: Header, thing: Thing) -> Marker:
    (red, green, blue), turn = map(float, rgb(thing.color)), euler2quat(0.0, 0.0, thing.yaw)
    return Marker(
        header=header,
        ns=thing.name,
        type=Marker.CUBE if thing.toppled else MARKER_TYPES.get(thing.shape, Marker.CUBE),
        pose=Pose(position=Point(**_axes("xyz", thing.position)), orientation=Quaternion(**_axes("wxyz", turn))),
        scale=Vector3(**_axes("xyz", thing.size)),
        color=ColorRGBA(r=red, g=green, b=blue, a=0.5 if thing.shape in SEE_THROUGH else 1.0),
    )


def _transform(header: Header, frame: Frame) -> TransformStamped:
    shift, turn = Vector3(**_axes("xyz", frame.position)), Quaternion(**_axes("wxyz", frame.rotation))
    return TransformStamped(
        header=Header(stamp=header.stamp, frame_id=frame.parent),
        child_frame_id=frame.child,
        transform=Transform(translation=shift, rotation=turn),
    )


def _axes(names: str, values: Sequence[float]) -> dict[str, float]:
    return dict(zip(names, map(float, values), strict=True))


async def serve(node: Node) -> None:
    display = Display(node)
    while True:
        if await display.feed.wait(lambda world: world.revision != display.revision, STALE_AFTER_S):
            display.show(display.feed.world)
        await asyncio.sleep(MIN_PERIOD_S)


def main() -> None:
    run_node("display", serve)
