"""The recorder node: writes what passes between the nodes to a run record."""

import asyncio
import math
import os
import re
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rclpy.node import Node

from sayso_ros import topics
from sayso_ros.loop import run_node, until
from sayso_ros.parameters import declare
from sayso_ros.topics import Topic
from sayso_tools.records.redaction import Redactor
from sayso_tools.records.thinning import Thinner
from sayso_tools.records.writing import RecordWriter, new_path

FLUSH_S = 0.5
LINGER_S = 1.0
"""How long a recorder that is told to end waits for the outcome of a command that is under way."""
QUEUE_DEPTH = 200

REPORTS = (topics.WORLD, topics.STATUS, topics.EVENTS, topics.QUESTION, topics.SPEECH, topics.STOP_COUNT)
ORDERS = (topics.TEXT, topics.HEARING, topics.SEQUENCE, topics.OPERATOR)
"""Senders wait for a subscriber to these. The recorder mustn't be the first, or what they send would be lost."""


@dataclass(frozen=True)
class Parameters:
    scene: str = "tabletop"
    """The scene's name or file, as `sayso runs` will list it."""


def definition(message_type: Any) -> str:
    """As in a .msg file. The recorded types hold only strings, integers and lists of them."""
    fields = message_type.get_fields_and_field_types()
    return re.sub(r"sequence<(\w+)>", r"\1[]", "".join(f"{kind} {field}\n" for field, kind in fields.items()))


class Recorder:
    """Messages are stored as they came, in CDR: none is deserialised."""

    def __init__(self, node: Node, scene: str) -> None:
        self._node, self._redact, self._thinner = node, Redactor(os.environ), Thinner()
        about = {"scene": Path(scene).stem, "namespace": node.get_namespace(), "started": str(time.time())}
        self.writer = RecordWriter(new_path(), about)
        self.open_commands = 0
        self._told = ""
        for topic in REPORTS:
            self._subscribe(topic)

    async def record(self) -> None:
        joining = asyncio.create_task(self._join_orders())
        try:
            while True:
                self._flush()
                await asyncio.sleep(FLUSH_S)
        finally:
            joining.cancel()

    def close(self) -> None:
        self._write_world(self._thinner.release())
        self.writer.close()

    async def _join_orders(self) -> None:
        """They are joined within moments while the nodes start, and at leisure after that."""
        waiting = list(ORDERS)
        while waiting:
            starting = topics.SEQUENCE in waiting or topics.TEXT in waiting
            await until(lambda: any(self._node.count_subscribers(t.name) for t in waiting), math.inf if starting else 0)
            for topic in [topic for topic in waiting if self._node.count_subscribers(topic.name)]:
                waiting.remove(topic)
                self._subscribe(topic)
            await asyncio.sleep(0 if starting else FLUSH_S)

    def _subscribe(self, topic: Topic) -> None:
        package, name = topic.type.__module__.partition(".")[0], topic.type.__name__
        self.writer.add_topic(f"/{topic.name}", f"{package}/msg/{name}", definition(topic.type))

        def receive(cdr: bytes, info: Any) -> None:
            self._receive(topic, cdr, info["source_timestamp"] or time.time_ns())

        self._node.create_subscription(topic.type, topic.name, receive, replace(topic, depth=QUEUE_DEPTH).qos, raw=True)

    def _receive(self, topic: Topic, cdr: bytes, published_ns: int) -> None:
        if topic is topics.WORLD:
            self._write_world(self._thinner.offer(cdr, published_ns))
            return
        if topic is topics.EVENTS:
            ended = b'"kind":"outcome"' in cdr
            self.open_commands += (b'"kind":"heard"' in cdr) - ended
            if ended:
                self._write_world(self._thinner.release())
        self.writer.write(f"/{topic.name}", self._redact(cdr), published_ns)

    def _write_world(self, world: tuple[bytes, int] | None) -> None:
        if world:
            self.writer.write(f"/{topics.WORLD.name}", self._redact(world[0]), world[1])

    def _flush(self) -> None:
        writer = self.writer
        self._write_world(self._thinner.release())
        writer.flush()
        consequence = "The record ends here" if writer.given_up else "I'll keep trying"
        news = writer.trouble and f"Can't write {writer.path}: {writer.trouble}. {consequence}; the robots carry on."
        if news != self._told:
            self._told = news
            self._node.get_logger().warning(news or f"Writing {writer.path} again.")


async def serve(node: Node) -> None:
    parameters = declare(node, Parameters)
    recorder = Recorder(node, parameters.scene)
    node.get_logger().info(f"Recording to {recorder.writer.path}")
    try:
        await recorder.record()
    finally:
        try:
            await until(lambda: recorder.open_commands <= 0, LINGER_S)
        finally:
            recorder.close()


def main() -> None:
    run_node("recorder", serve)


if __name__ == "__main__":
    main()
