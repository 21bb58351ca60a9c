"""The tracker node: observations of the scene's objects, from the lab's own tracker or tf, and fixed cameras' poses."""

import asyncio
from dataclasses import dataclass, replace
from functools import partial

from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Header, String

from sayso_core.machinery import is_button
from sayso_core.observation import Observation
from sayso_core.scene import load_scene
from sayso_core.wire import to_json
from sayso_core.world import Thing
from sayso_perception.calibration import CameraPose, calibrated_cameras
from sayso_perception.tracked import door_at, in_state, supported
from sayso_ros import images, topics
from sayso_ros.loop import run_node
from sayso_ros.parameters import declare
from sayso_ros.tracking import Sighting, follow_poses, tracker_settings, tracker_topic
from sayso_ros.world_feed import WorldFeed

REPORT_S = 0.1


@dataclass(frozen=True)
class Parameters:
    scene: str = "tabletop"
    """A shipped scene's name, or a file. It gives each object's kind and size."""


class TrackerNode:
    """Reports only what it has just been told: an object that the tracker lost keeps its old observation time."""

    def __init__(self, node: Node) -> None:
        self._node, self._feed = node, WorldFeed(node)
        self._known = load_scene(declare(node, Parameters).scene)
        self._fresh: set[str] = set()
        self._publish = topics.OBSERVATIONS.writer(node)
        # A button that counted as observed for its pose would seem never to have been pressed.
        posed = [name for name, thing in self._known.objects.items() if not (thing.fixed and is_button(thing))]
        follow_poses(node, posed, self._take_pose)
        for name in self._known.objects:
            node.create_subscription(String, f"{tracker_topic(name)}/state", partial(self._take_state, name), 10)

    def report(self) -> None:
        if self._fresh:
            world = replace(self._known, robots=self._feed.world.robots)
            things = tuple(supported(world, world.objects[name]) for name in sorted(self._fresh))
            self._publish(to_json(Observation(min(thing.seen_at for thing in things), objects=things)))
            self._fresh.clear()

    def _take_pose(self, seen: Sighting) -> None:
        thing, settings = self._known.objects[seen.name], tracker_settings()
        if thing.fixed and thing.state in ("open", "closed"):
            thing = door_at(thing, seen.position, seen.yaw, settings.door_shift, settings.door_turn)
        else:
            thing = replace(thing, position=seen.position, yaw=seen.yaw)
        self._take(thing, seen.stamp)

    def _take_state(self, name: str, message: String) -> None:
        now = self._node.get_clock().now().nanoseconds / 1e9
        self._take(in_state(self._known.objects[name], message.data.strip().lower()), now)

    def _take(self, thing: Thing, stamp: float) -> None:
        self._known = self._known.with_thing(replace(thing, seen_at=stamp))
        self._fresh.add(thing.name)


def publish_pose(node: Node, camera: str, found: CameraPose) -> None:
    """Give each of a camera's frames its calibrated pose, under that frame's stamp."""
    publisher = node.create_publisher(PoseStamped, f"{camera}/{images.POSE}", 10)
    message = PoseStamped(header=Header(frame_id=tracker_settings().world_frame))
    place, turn = message.pose.position, message.pose.orientation
    (place.x, place.y, place.z), (turn.w, turn.x, turn.y, turn.z) = found.position, found.rotation

    def answer(info: CameraInfo) -> None:
        message.header.stamp = info.header.stamp
        publisher.publish(message)

    node.create_subscription(CameraInfo, f"{camera}/{images.INFO}", answer, qos_profile_sensor_data)


async def serve(node: Node) -> None:
    tracker = TrackerNode(node)
    for camera, pose in calibrated_cameras().items():
        publish_pose(node, camera, pose)
    while True:
        await asyncio.sleep(REPORT_S)
        tracker.report()


def main() -> None:
    run_node("tracker", serve)
