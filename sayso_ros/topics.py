"""Sayso's topics, each with its type and QoS. Names are relative, so namespaces and remapping apply."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError
from rclpy.duration import Duration
from rclpy.event_handler import PublisherEventCallbacks
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile
from sayso.msg import Hearing, Lease
from std_msgs.msg import Int16MultiArray, String, UInt64

from sayso_core.wire import from_json
from sayso_kinematics.document import first_mistake

PERISH_S = 2.0
PULSE_S, PULSE_PATIENCE_S = 1.0, 5.0
"""How often a planner with a command pulses, and the silence after which the executor ends that command for it."""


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

    def publisher(self, node: Node, on_reader: Callable[[], None] | None = None) -> "Publisher[Any]":
        """`on_reader` is called when a reader comes or goes, so that a new one needn't wait for the next message."""
        qos = self.qos
        if self.perishable:
            qos.lifespan = Duration(seconds=PERISH_S)
        events = PublisherEventCallbacks(matched=lambda _: on_reader()) if on_reader else None
        return node.create_publisher(self.type, self.name, qos, event_callbacks=events)

    def subscribe(self, node: Node, callback: Callable[..., None]) -> None:
        node.create_subscription(self.type, self.name, callback, self.qos)

    def writer(self, node: Node, on_reader: Callable[[], None] | None = None) -> Callable[[Any], None]:
        """For a std_msgs topic: a function that publishes a bare value."""
        publisher = self.publisher(node, on_reader)
        return lambda value: publisher.publish(self.type(data=value))

    def read(self, node: Node, callback: Callable[[Any], object]) -> None:
        """For a std_msgs topic: call back with each bare value."""

        def unwrap(message: Any) -> None:
            callback(message.data)

        self.subscribe(node, unwrap)

    def read_json[Value](self, node: Node, schema: type[Value], callback: Callable[[Value], object]) -> None:
        """For a String topic of JSON: call back with each value. A malformed message is logged and dropped."""

        def parse(text: str) -> None:
            try:
                value = from_json(schema, text)
            except ValidationError as error:
                node.get_logger().error(f"Bad message on {self.name}: {first_mistake(error)}", throttle_duration_sec=5)
            else:
                callback(value)

        self.read(node, parse)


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
PULSE = Topic("planner/pulse", String, "The commands that still await their outcome, as JSON.", latched=True)
OPERATOR = Topic("planner/operator", String, "A line from the operator to the model, during a camera-guided trial.")
QUESTION = Topic("planner/question", String, "The question that awaits an answer, or nothing.", 1, latched=True)
WORLD = Topic("world", String, "Every robot, object and room, as JSON.", 1, latched=True)
OBSERVATIONS = Topic("observations", String, "What a driver, camera or tracker saw, as JSON.")
STOP_COUNT = Topic("stop_count", UInt64, "Rises with each stop. Older plans and goals are refused.", 1, latched=True)
LEASE = Topic("executor/lease", Lease, "The executor's heartbeat, with the goals that it still wants.", 1)
ABANDONED = Topic("executor/abandoned", String, "The id of a command that the executor ended for a lost planner.", 100)
SCENE = Topic("sim/scene", String, "The scene that the simulator started from, as JSON.", 1, latched=True)
TRUTH = Topic("sim/truth", String, "The simulator's true world, for scoring and display only.", 1, latched=True)
MOTION = Topic("sim/motion", String, "JSON {event, time}: moving, braking or still, and when by the wall clock.")
BEATS = Topic("link/beats", String, "Each computer's sign of life. It is sent best-effort.")
AHEAD = Topic("link/ahead", UInt64, "Another computer's clock in milliseconds, while that is ahead.", 1)
CONSOLE = Topic("console/address", String, "Where the web console is.", 1, latched=True)
AUDIO = Topic("voice/audio", Int16MultiArray, "16 kHz mono, when the microphone is `topic`.", depth=200)
VOICE_STATE = Topic("voice/state", String, "`listening`, or why not.", 1, latched=True)

STOP_SERVICE = "stop"
COMMAND_ACTION = "command"
HEAR_SERVICE = "voice/hear"
LOAD_SERVICE = "sim/load"
REPORT_SERVICE = "sim/report"
TALK_SERVICE = "voice/talk"
CALLS = {
    STOP_SERVICE: ("std_srvs/srv/Trigger", "Stops every robot."),
    COMMAND_ACTION: ("sayso/action/Command", "Follows a sentence to its one outcome. Cancelling it is a stop."),
    HEAR_SERVICE: ("sayso/srv/Hear", "Gives the words in an audio file."),
    TALK_SERVICE: ("std_srvs/srv/SetBool", "Push to talk."),
    LOAD_SERVICE: ("sayso/srv/LoadScene", "Starts the simulation afresh."),
    REPORT_SERVICE: ("sayso/srv/Report", "Gives the simulator's truth, and a picture."),
    "<robot>/<primitive>": ("sayso/action/*", "One motion. A driver runs it only while the executor's lease lists it."),
}
"""The services and actions, each with its type and purpose."""
