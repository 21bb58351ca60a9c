"""The perception node: colour and depth in, observations of objects out."""

import asyncio
import contextlib
from collections import defaultdict, deque
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from sayso_core.errors import BadInput, PlanError
from sayso_core.observation import Observation
from sayso_core.plan import parse_plan
from sayso_core.wire import to_json
from sayso_core.world import NEVER, Robot, World
from sayso_kinematics.pinhole import Frame
from sayso_perception.inbox import Inbox
from sayso_perception.naming import Namer
from sayso_perception.sight import Sight
from sayso_perception.siglip import Siglip
from sayso_ros import images, topics
from sayso_ros.actions import robot_namespace
from sayso_ros.loop import run_node, until
from sayso_ros.parameters import declare
from sayso_ros.tf import STATIC, Link, Tree
from sayso_ros.tracking import tracker_settings
from sayso_ros.world_feed import WorldFeed

CAMERAS = {"carrier": ("head_cam",), "yam_pair": ("top_cam", "left_cam", "right_cam")}
QUEUE = 20
HISTORY = 500
WORLD_LAG_S = 2.0
"""How long the world node may take to show what it was told."""
OTHER_CAMERAS_S = 1.0
"""How long a frame waits for those that a robot's other cameras took at the same instant."""
FIRST_VIEW_S = 10.0
"""The same for the first frame, while cameras are being discovered: a partial view would pass for the whole table."""


@dataclass(frozen=True)
class Parameters:
    sources: str = ""
    """The cameras' topic prefixes, with spaces between. Empty: each robot's own."""
    reliable: bool = True
    """Have lost packets sent again, if the camera offers that. Turn it off on a poor link."""


class Perception:
    def __init__(self, node: Node, parameters: Parameters, sight: Sight) -> None:
        self.node, self.parameters, self.sight = node, parameters, sight
        self.feed, self.inbox = WorldFeed(node), Inbox()
        self._publish = topics.OBSERVATIONS.writer(node)
        self._subscribed: set[str] = set()
        self._states: deque[Observation] = deque(maxlen=HISTORY)
        self._wanted: list[str] = []
        self._tree = Tree(tracker_settings().world_frame)
        self._unplaced: dict[str, deque[Any]] = defaultdict(lambda: deque(maxlen=QUEUE))
        """Each camera's recent `camera_info`, for whose instants tf has given no pose."""
        self._tree.listen(node)
        topics.OBSERVATIONS.read_json(node, Observation, self._note_robots)
        topics.SEQUENCE.read(node, self._note_wanted)

    async def run(self) -> None:
        while True:
            sources = self._subscribe()
            if await until(lambda: self.inbox.waiting, WORLD_LAG_S / 10):
                first = self.feed.world.seen_at == NEVER
                await until(partial(self.inbox.has_all, sources), FIRST_VIEW_S if first else OTHER_CAMERAS_S)
                try:
                    frames = [images.from_messages(messages) for messages in self.inbox.take(sources)]
                except BadInput as error:
                    self.node.get_logger().error(f"Bad frame: {error}", throttle_duration_sec=5)
                    continue
                if frames:
                    await self._handle(frames)

    async def _handle(self, frames: list[Frame]) -> None:
        stamp = frames[0].stamp
        await self.feed.wait(lambda world: all(r.seen_at >= stamp - 1e-6 for r in world.robots.values()), WORLD_LAG_S)
        world = self.feed.world
        if any(thing.seen_at > stamp for thing in world.objects.values()) or stamp < self._began(world) - 1e-6:
            return
        while self._wanted:
            await asyncio.to_thread(self.sight.namer.ask_for, self._wanted.pop())
        world = replace(world, robots={name: self._as_at(robot, stamp) for name, robot in world.robots.items()})
        seen = await asyncio.to_thread(self.sight.observe, world, frames)
        self._publish(to_json(seen))
        await self.feed.wait(lambda now: now.seen_at >= seen.stamp or now.scene_id != world.scene_id, WORLD_LAG_S)

    def _subscribe(self) -> list[str]:
        """The cameras that the present world has. Each topic is subscribed to once it has a publisher."""
        robots = self.feed.world.robots.values()
        own = [f"{robot_namespace(robot.name)}/{camera}" for robot in robots for camera in CAMERAS.get(robot.kind, ())]
        sources = self.parameters.sources.split() or own
        for source, (part, kind) in product(sources, images.PARTS.items()):
            if (topic := f"{source}/{part}") in self._subscribed:
                continue
            for publisher in self.node.get_publishers_info_by_topic(self.node.resolve_topic_name(topic))[:1]:
                offered = publisher.qos_profile.reliability
                reliability = offered if self.parameters.reliable else ReliabilityPolicy.BEST_EFFORT
                qos = QoSProfile(depth=QUEUE, reliability=reliability)
                self.node.create_subscription(kind, topic, partial(self._receive, source, part), qos)
                self._subscribed.add(topic)
        return sources

    def _receive(self, source: str, part: str, message: Any) -> None:
        self.inbox.put(source, part, message)
        if part == images.INFO and f"{source}/{images.POSE}" not in self._subscribed:
            self._unplaced[source].append(message)
            self._place_by_tf(source)

    def _place_by_tf(self, source: str) -> None:
        """Frames that were taken in motion get no pose, and so are never looked at."""
        waiting = self._unplaced[source]
        for info in list(waiting):
            pose = self._tree.resting_pose(info.header.frame_id, images.stamp_of(info))
            if pose is not None:
                while waiting.popleft() is not info:
                    pass
                self.inbox.put(source, images.POSE, images.pose_message(info.header.stamp, pose[:3, 3], pose[:3, :3]))
        frame = waiting[-1].header.frame_id if len(waiting) == QUEUE else None
        if frame is not None and not self._tree.in_world(Link(frame, np.eye(4), STATIC)):
            problem = f"{source} has no pose: nothing publishes one, and tf doesn't join {frame!r} to the world frame"
            self.node.get_logger().error(problem, throttle_duration_sec=30)

    def _note_robots(self, seen: Observation) -> None:
        if seen.robots:
            self._states.append(seen)

    def _note_wanted(self, text: str) -> None:
        """A plan says what it searches for, which may be a noun that the vocabulary lacks."""
        with contextlib.suppress(PlanError):
            for step in parse_plan(text):
                words = step.params.get(
                    {"look_around": "looking_for", "find_object": "object_name"}.get(step.action, "")
                )
                if isinstance(words, str) and words not in self.feed.world.objects:
                    self._wanted = [*self._wanted, words[:80]][-QUEUE:]

    def _began(self, world: World) -> float:
        """A time before which frames show an earlier scene."""
        return max((seen.stamp for seen in self._states if seen.scene_id not in ("", world.scene_id)), default=0.0)

    def _as_at(self, robot: Robot, stamp: float) -> Robot:
        states = [
            (seen.stamp, each) for seen in reversed(self._states) for each in seen.robots if each.name == robot.name
        ]
        return min(states, key=lambda state: abs(state[0] - stamp), default=(0.0, robot))[1]


async def serve(node: Node) -> None:
    parameters = declare(node, Parameters)
    sight = await asyncio.to_thread(lambda: Sight(Namer(Siglip())))
    await Perception(node, parameters, sight).run()


def main() -> None:
    run_node("perception", serve)


if __name__ == "__main__":
    main()
