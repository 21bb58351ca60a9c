"""A small Python client for a running system: say, run a plan, stop, follow the status."""

import asyncio
import json
import threading
import time
from collections.abc import Callable, Coroutine, Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from rclpy.action import ActionClient
from sayso.action import Command
from sayso.srv import Hear, LoadScene, Report
from std_srvs.srv import Trigger

from llm_planner.remote import RemoteRobots
from sayso_core.errors import BadInput, SaysoError
from sayso_core.plan import Step
from sayso_core.reports import Event, Outcome, Status
from sayso_core.wire import from_json, to_json
from sayso_core.world import World
from sayso_ros import topics
from sayso_ros.loop import open_node, to_asyncio, until
from sayso_ros.stop import OVERTAKEN_S, StopState
from sayso_ros.world_feed import STALE_AFTER_S
from sayso_voice.transcript import Transcript

SILENCE_S = 10.0
"""The planner pulses every second while it has a command, so this much silence means that it is gone."""
WATCH_S = 0.2
HEARING_S = 3600.0
"""The first file may have to wait for the speech model's download."""
RENDERING_S = 600.0


class NotRunning(SaysoError):
    """A node that was needed isn't there, or didn't answer."""


@dataclass(frozen=True)
class Truth:
    """What the simulator says of itself. `picture` is empty, and `error` says why, where none could be drawn."""

    world: World
    tally: dict[str, float]
    picture: bytes = b""
    error: str = ""


class Client:
    """Use it in a `with` block. Calls block, and may come from several threads; callbacks run on the client's own.

    `check` is called during every wait, and may raise to end it. `patience` is how many seconds a node has to appear.
    """

    def __init__(
        self, namespace: str = "", *, patience: float = 10.0, check: Callable[[], None] = lambda: None
    ) -> None:
        self.namespace, self.patience, self.check = namespace, patience, check
        self.interrupted = False
        """Whether Ctrl-C has stopped a command."""
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._stack = AsyncExitStack()
        self._services: dict[str, Any] = {}

    def __enter__(self) -> Self:
        self._thread.start()
        self.call(self._open())
        return self

    def __exit__(self, *_: object) -> None:
        self.call(self._close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def call[Value](self, work: Coroutine[Any, Any, Value]) -> Value:
        """Run a coroutine on the client's loop, where `node` may be used."""
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    @property
    def world(self) -> World:
        """The world as the robots know it."""
        return self.call(self._ready())

    @property
    def last_world(self) -> World:
        """The same without waiting: it may be old, or empty."""

        async def read() -> World:
            return self._robots.world

        return self.call(read())

    def await_world(self) -> None:
        """Wait a little for a first world: an answer can come before a new client has found the world node."""
        self.call(self._robots.feed.wait(lambda world: world.robots, STALE_AFTER_S))

    def say(
        self,
        text: str,
        *,
        yes: bool = False,
        unsure: bool = False,
        alternatives: Sequence[str] = (),
        on_event: Callable[[Event], None] = lambda _: None,
    ) -> Outcome:
        """Give a sentence, and wait for its outcome. `yes` accepts a read-back. Ctrl-C stops the robots."""
        goal = Command.Goal(
            text=text, accept_read_back=yes, unsure=unsure, alternatives=alternatives, stop_count=self._stop.now
        )
        return self._stoppable(self._say(goal, on_event))

    def run(self, steps: Sequence[Step], on_status: Callable[[Status], None] = lambda _: None) -> Status:
        """Have the executor check and run a plan, and wait for its final status. Ctrl-C stops the robots."""
        self.call(self._ready())
        return self._stoppable(self._robots.run(steps, on_status))

    def stop(self, *, confirm: bool = True) -> bool:
        """Stop every robot. Says whether the executor confirmed it; the drivers are told directly as well."""
        self._loop.call_soon_threadsafe(self._stop.stop)
        if not confirm:
            return False
        try:
            self.call(self.request(Trigger, topics.STOP_SERVICE, Trigger.Request(), self.patience))
        except NotRunning:
            return False
        time.sleep(OVERTAKEN_S)
        return True

    def follow(self, topic: topics.Topic, callback: Callable[[Any], object]) -> None:
        """Call back with the value of each message on one of the std_msgs topics in sayso_ros.topics."""

        async def subscribe() -> None:
            topic.read(self.node, callback)

        self.call(subscribe())

    def hear(self, path: Path) -> Transcript:
        """What the voice node hears in a file."""
        heard = self.call(self.request(Hear, topics.HEAR_SERVICE, Hear.Request(path=str(path.absolute())), HEARING_S))
        if heard.error:
            raise BadInput(heard.error)
        return Transcript(heard.text, heard.sure, tuple(heard.alternatives))

    def load(self, scene: World, faults: Sequence[Mapping[str, Any]] = ()) -> None:
        """Start the simulator afresh, and wait until the world shows it."""
        request = LoadScene.Request(scene=to_json(scene), faults=json.dumps(faults))
        loaded = self.call(self.request(LoadScene, topics.LOAD_SERVICE, request, RENDERING_S))
        if loaded.error:
            raise BadInput(loaded.error)
        if not self.call(self._robots.feed.wait(lambda world: world.scene_id == loaded.scene_id, self.patience)):
            raise NotRunning("The world node didn't take up the new scene.")

    def truth(self, picture_format: str = "") -> Truth:
        """Ask the simulator, once everything is at rest; with "png" or "gif", for a picture or a film too."""
        request = Report.Request(picture_format=picture_format)
        told = self.call(self.request(Report, topics.REPORT_SERVICE, request, RENDERING_S))
        return Truth(from_json(World, told.truth), json.loads(told.tally), bytes(told.picture), told.error)

    async def _open(self) -> None:
        name = f"sayso_client_{time.time_ns() % 1_000_000_000}"
        self.node = await self._stack.enter_async_context(open_node(name, self.namespace))
        self._stop = StopState(self.node)
        self._robots = RemoteRobots(self.node, self._stop)
        self._command: Any = ActionClient(self.node, Command, topics.COMMAND_ACTION)

    async def _close(self) -> None:
        for task in asyncio.all_tasks() - {asyncio.current_task()}:
            task.cancel()
        await self._stack.aclose()

    def _stoppable[Value](self, work: Coroutine[Any, Any, Value]) -> Value:
        result = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return result.result()
        except KeyboardInterrupt:
            self.interrupted = True
            self._loop.call_soon_threadsafe(self._stop.stop)
            return result.result()

    async def _appears(self, condition: Callable[[], object]) -> bool:
        def checked() -> object:
            self.check()
            return condition()

        return await until(checked, self.patience)

    async def _ready(self) -> World:
        if not await self._appears(lambda: not self._robots.missing()):
            raise NotRunning(self._robots.missing())
        return self._robots.world

    async def _answer(self, future: Any, overdue: Callable[[], bool]) -> Any:
        """An rclpy future's result, or None once it is overdue."""
        answer = to_asyncio(future)
        while not (await asyncio.wait([answer], timeout=WATCH_S))[0]:
            self.check()
            if overdue():
                return None
        return answer.result()

    async def request(self, service_type: Any, name: str, request: Any, seconds: float) -> Any:
        """Call a service. DDS goes on listing a killed server for a while, so its successor is asked again."""
        if name not in self._services:
            self._services[name] = self.node.create_client(service_type, name)
        service, deadline = self._services[name], time.monotonic() + seconds

        def servers() -> int:
            return int(self.node.count_services(self.node.resolve_service_name(name)))

        def overdue() -> bool:
            return time.monotonic() > deadline or servers() > known or not service.service_is_ready()

        while time.monotonic() < deadline and await self._appears(service.service_is_ready):
            known = servers()
            if response := await self._answer(service.call_async(request), overdue):
                return response
        raise NotRunning(f"Nothing answers the service {name}; is Sayso running?")

    async def _say(self, goal: Any, on_event: Callable[[Event], None]) -> Outcome:
        goal.revision = self._robots.world.revision
        if not await self._appears(lambda: self._command.server_is_ready() or self._stop.count > goal.stop_count):
            raise NotRunning("No planner is running; start one with `sayso up`.")
        if not self._command.server_is_ready():
            return Outcome("stopped", ["Stopped before I began."])
        heard = time.monotonic()

        def on_feedback(message: Any) -> None:
            nonlocal heard
            heard = time.monotonic()
            if message.feedback.event:
                on_event(from_json(Event, message.feedback.event))

        def silent() -> bool:
            return time.monotonic() - heard > SILENCE_S

        handle = await self._answer(self._command.send_goal_async(goal, on_feedback), silent)
        ending = await self._answer(handle.get_result_async(), silent) if handle and handle.accepted else None
        if ending and ending.result.outcome:
            return from_json(Outcome, ending.result.outcome)
        self._stop.stop()
        return Outcome("failed", ["I lost contact with the planner, so I stopped the robots."])
