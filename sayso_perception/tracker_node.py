"""The tracker node: observations of the scene's objects, from the lab's own tracker or tf."""

import asyncio
from dataclasses import dataclass, replace
from functools import partial

from rclpy.node import Node
from std_msgs.msg import String

from sayso_core.observation import Observation
from sayso_core.scene import load_scene
from sayso_core.wire import to_json
from sayso_core.world import Thing
from sayso_perception.tracked import door_at, supported
from sayso_ros import topics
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
        follow_poses(node, self._known.objects, self._take_pose)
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
        self._take(replace(self._known.objects[name], state=message.data.strip().lower()), now)

    def _take(self, thing: Thing, stamp: float) -> None:
        self._known = self._known.with_thing(replace(thing, seen_at=stamp))
        self._fresh.add(thing.name)


async def serve(node: Node) -> None:
    tracker = TrackerNode(node)
    while True:
        await asyncio.sleep(REPORT_S)
        tracker.report()


def main() -> None:
    run_node("tracker", serve)
