"""The cognitive_planner node: takes sentences from topics and the Command action, and gives each one outcome."""

import asyncio
from collections.abc import Callable
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from sayso.action import Command as CommandAction
from sayso.msg import Hearing

from llm_planner.planner import Planner
from llm_planner.ports import Command, Settings
from llm_planner.pulse import Pulser
from llm_planner.remote import RemoteRobots
from sayso_core.reports import Event, Outcome, Result
from sayso_core.storage import home_dir
from sayso_core.wire import to_json
from sayso_ros import topics
from sayso_ros.loop import forever, from_asyncio, run_node, until
from sayso_ros.parameters import declare
from sayso_ros.stop import StopState
from sayso_ros.world_feed import STALE_AFTER_S

Parameters = Settings
READY_S = 60.0
"""How long a command waits for the other nodes, which may still be starting."""


class PlannerNode:
    def __init__(self, node: Node) -> None:
        self.node = node
        self.stop = StopState(node, self._on_stop)
        self.robots = RemoteRobots(node, self.stop)
        self._publish_event, self._speak = topics.EVENTS.writer(node), topics.SPEECH.writer(node)
        self._publish_question = topics.QUESTION.writer(node)
        self._pulse = Pulser(node)
        self._question: str | None = None
        self._followers: dict[str, Callable[[str], None]] = {}
        self._tasks: set[asyncio.Task[Outcome]] = set()
        self._door = asyncio.Lock()
        """Keeps commands in their order while they wait for the other nodes."""
        settings, senses = declare(node, Parameters), None
        if settings.scheme == "guided":
            from llm_planner.guided.senses import RosSenses

            senses = RosSenses(node)
        self.planner = Planner(self.robots, settings, self._emit, home_dir(), senses)
        self._draft = Hearing()
        topics.TEXT.subscribe(node, self._receive_text)
        topics.HEARING.subscribe(node, self._receive_hearing)
        ActionServer(
            node,
            CommandAction,
            topics.COMMAND_ACTION,
            self._serve_command,
            callback_group=ReentrantCallbackGroup(),
            cancel_callback=self._cancel,
            result_timeout=10,
        )
        node.create_timer(topics.PULSE_S, self._tick)

    def _receive_text(self, message: Any, info: Any) -> None:
        """A sentence that was published before the latest stop, and delivered late, is overtaken by that stop."""
        alternatives = tuple(self._draft.alternatives) if message.data == self._draft.text else ()
        self._draft = Hearing()
        self._take(
            Command(message.data, alternatives=alternatives), info["source_timestamp"] // 1_000_000 or self.stop.now
        )

    def _receive_hearing(self, hearing: Hearing) -> None:
        if hearing.kind == Hearing.DRAFT:
            self._draft = hearing
            if self.robots.feed.fresh:
                self.planner.prepare(hearing.text)
        elif hearing.kind == Hearing.UNSURE:
            self._take(Command(hearing.text, unsure=True, alternatives=tuple(hearing.alternatives)), self.stop.now)
        elif self.planner.answers(hearing.text):
            self._take(Command(hearing.text), self.stop.now)

    def _take(self, command: Command, stop_count: int) -> None:
        task = asyncio.create_task(self._handle(command, stop_count))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _serve_command(self, handle: Any) -> Any:
        goal = handle.request
        command = Command(
            goal.text, accept_read_back=goal.accept_read_back, unsure=goal.unsure, alternatives=tuple(goal.alternatives)
        )
        self._followers[command.id] = lambda event: handle.publish_feedback(CommandAction.Feedback(event=event))
        try:
            outcome = await from_asyncio(
                self.node, self._handle(command, goal.stop_count or self.stop.now, goal.revision)
            )
        finally:
            del self._followers[command.id]
        if handle.is_cancel_requested:
            handle.canceled()
        elif outcome.outcome in ("done", "answered"):
            handle.succeed()
        else:
            handle.abort()
        return CommandAction.Result(outcome=to_json(outcome))

    def _cancel(self, _: Any) -> CancelResponse:
        self.stop.stop()
        return CancelResponse.ACCEPT

    async def _handle(self, command: Command, stop_count: int, revision: int = 0) -> Outcome:
        with self._pulse.owing(command.id):
            return await self._admit(command, stop_count, revision)

    async def _admit(self, command: Command, stop_count: int, revision: int) -> Outcome:
        if self.planner.is_stop(command.text):
            return await self.planner.handle(command)
        async with self._door:
            await until(lambda: self.stop.count > stop_count or not self.robots.missing(), READY_S)
            await self.robots.feed.wait(lambda world: world.revision >= revision, STALE_AFTER_S)
        if self.stop.count > stop_count:
            outcome = self._turn_away(command, "stopped", "Stopped before I began.")
        elif missing := self.robots.missing():
            outcome = self._turn_away(command, "failed", missing)
        else:
            outcome = await self.planner.handle(command)
        self._tell_question()
        return outcome

    def _turn_away(self, command: Command, result: Result, sentence: str) -> Outcome:
        self._emit(Event(command.id, "heard", command.text))
        self._emit(Event(command.id, "said", sentence))
        self._emit(Event(command.id, "outcome", result))
        return Outcome(result, [sentence])

    def _on_stop(self) -> None:
        self.planner.stop()
        self._tell_question()

    def _emit(self, event: Event) -> None:
        text = to_json(event)
        if event.kind == "outcome":
            self._pulse.end_once(event.command_id, lambda: self._publish_event(text))
        else:
            self._publish_event(text)
        if event.command_id in self._followers:
            self._followers[event.command_id](text)
        if event.kind == "said":
            self._speak(event.text)
        if event.kind in ("heard", "understood", "said", "replan"):
            self.node.get_logger().info(f"{event.kind}: {event.text!r}")

    def _tick(self) -> None:
        """Empty feedback shows callers that the planner is alive. A question may have expired meanwhile."""
        for follower in self._followers.values():
            follower("")
        self._pulse.repeat()
        self._tell_question()

    def _tell_question(self) -> None:
        if self.planner.question != self._question:
            self._question = self.planner.question
            self._publish_question(self._question)


async def serve(node: Node) -> None:
    served = PlannerNode(node)
    try:
        await until(lambda: not served.robots.missing(), STALE_AFTER_S)  # The other nodes' start comes first.
        served.planner.warm_up()
        await forever()
    finally:
        served.planner.close()


def main() -> None:
    run_node("cognitive_planner", serve)


if __name__ == "__main__":
    main()
