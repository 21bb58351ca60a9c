"""Joins a panel to the running system. The web console and the rqt panel each have one."""

import time
from typing import Any

from rclpy.node import Node
from std_msgs.msg import String

from sayso_ros import topics
from sayso_ros.stop import StopState
from sayso_ros.topics import Topic
from sayso_ros.world_feed import STALE_AFTER_S
from sayso_tools.monitor.lines import Line
from sayso_tools.monitor.panel import Health, Panel

SHOWN = (topics.WORLD, topics.STATUS, topics.EVENTS, topics.QUESTION, topics.VOICE_STATE)
NEEDED = {"planner": topics.QUESTION, "executor": topics.STATUS}
"""The nodes without which no command is carried out, each with a topic that only it publishes."""


def is_the_word_stop(typed: str) -> bool:
    """Whoever takes typing acts on this word at once, since the planner may be frozen or gone."""
    return typed.strip(" .!").casefold() == "stop"


class Link:
    """Use it on the thread that runs the node's callbacks."""

    def __init__(self, node: Node) -> None:
        self.panel = Panel()
        self._node = node
        self._stop = StopState(node)
        self._text, self._operator = topics.TEXT.publisher(node), topics.OPERATOR.publisher(node)
        self._world_arrived = time.monotonic()
        for topic in SHOWN:
            self._follow(topic)

    def say(self, text: str) -> None:
        if is_the_word_stop(text):
            self.stop()
        if self._text.get_subscription_count() and self._node.count_publishers(NEEDED["planner"].name):
            self._text.publish(String(data=text))
        elif not is_the_word_stop(text):
            self._note(Line("note", "Not sent", f"no planner is running to hear {text!r}", "bad"))

    def advise(self, text: str) -> None:
        """The operator's line: a remark for the model in the camera-guided loop."""
        self._operator.publish(String(data=text))
        self.panel.take(topics.OPERATOR.name, text, time.time())

    def stop(self) -> None:
        """Straight to the executor and every driver."""
        self._stop.stop()
        self._note(Line("note", "Stop", "every robot has been told to stop", "warning"))

    def health(self) -> list[Health]:
        absent = [name for name, topic in NEEDED.items() if not self._node.count_publishers(topic.name)]
        robots = self.panel.health(stale=time.monotonic() - self._world_arrived > STALE_AFTER_S)
        return robots + [Health(name, "not running", "bad") for name in absent]

    def _note(self, line: Line) -> None:
        self.panel.lines.append((time.time(), line))

    def _follow(self, topic: Topic) -> None:
        def receive(message: Any, info: Any) -> None:
            if topic is topics.WORLD:
                self._world_arrived = time.monotonic()
            self.panel.take(topic.name, message.data, info["source_timestamp"] / 1e9 or time.time())

        topic.subscribe(self._node, receive)
