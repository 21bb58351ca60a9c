"""Sayso's topics, each with its type and QoS. Names are relative, so namespaces and remapping apply."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile
from sayso.msg import Hearing, Lease
from std_msgs.msg import String, UInt64

PERISH_S = 2.0


@dataclass(frozen=True)
class Topic:
    name: str
    type: Any
    purpose: str
    depth: int = 10
    latched: bool = False
    perishable: bool = False
    """A message that can't be delivered at once is dropped, so that a link which returns brings no old command."""

    @property
    def qos(self) -> QoSProfile:
        durability = DurabilityPolicy.TRANSIENT_LOCAL if self.latched else DurabilityPolicy.VOLATILE
        return QoSProfile(depth=self.depth, durability=durability)

    def publisher(self, node: Node) -> "Publisher[Any]":
        qos = self.qos
        if self.perishable:
            qos.lifespan = Duration(seconds=PERISH_S)
        return node.create_publisher(self.type, self.name, qos)

    def subscribe(self, node: Node, callback: Callable[..., None]) -> None:
        node.create_subscription(self.type, self.name, callback, self.qos)

    def writer(self, node: Node) -> Callable[[Any], None]:
        """For a std_msgs topic: a function that publishes a bare value."""
        publisher = self.publisher(node)
        return lambda value: publisher.publish(self.type(data=value))

    def read(self, node: Node, callback: Callable[[Any], object]) -> None:
        """For a std_msgs topic: call back with each bare value."""

        def unwrap(message: Any) -> None:
            callback(message.data)

        self.subscribe(node, unwrap)


TEXT = Topic("voice_command/text", String, "What a person said.", perishable=True)
HEARING = Topic(
    "voice_command/hearing", Hearing, "Words that aren't a sure command: drafts, doubts and answers.", perishable=True
)
SPEECH = Topic("robot_speech", String, "What the robot says.")
SEQUENCE = Topic("robot_action_sequence", String, "A plan, as a JSON array of steps.", perishable=True)
STATUS = Topic("robot_action_status", String, "News of a plan or a step, as JSON.", depth=200, latched=True)
EVENTS = Topic(
    "planner/events", String, "What the planner heard, understood, planned and said, as JSON.", 200, latched=True
)
OPERATOR = Topic("planner/operator", String, "A line from the operator to the model, during a camera-guided trial.")
QUESTION = Topic("planner/question", String, "The question that awaits an answer, or nothing.", 1, latched=True)
WORLD = Topic("world", String, "Every robot, object and room, as JSON.", 1, latched=True)
OBSERVATIONS = Topic("observations", String, "What a driver, camera or tracker saw, as JSON.")
STOP_COUNT = Topic("stop_count", UInt64, "Rises with each stop. Older plans and goals are refused.", 1, latched=True)
LEASE = Topic("executor/lease", Lease, "The executor's heartbeat, with the goals that it still wants.", 1)
SCENE = Topic("sim/scene", String, "The scene that the simulator started from, as JSON.", 1, latched=True)
TRUTH = Topic("sim/truth", String, "The simulator's true world, for scoring and display only.", 1, latched=True)
MOTION = Topic("sim/motion", String, "JSON {event, time}: moving, braking or still, and when by the wall clock.")
CONSOLE = Topic("console/address", String, "Where the web console is.", 1, latched=True)
VOICE_STATE = Topic("voice/state", String, "`listening`, or why not.", 1, latched=True)

STOP_SERVICE = "stop"
COMMAND_ACTION = "command"
HEAR_SERVICE = "voice/hear"
LOAD_SERVICE = "sim/load"
REPORT_SERVICE = "sim/report"
