"""Runs a node on asyncio. Every callback runs on the one event loop, so nodes need no locks and never spin."""

import asyncio
import contextlib
import gc
import signal
import sys
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from typing import Any

import rclpy
from rclpy.action import ActionClient, ActionServer
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future

from sayso_core.errors import SaysoError

POLL_S = 0.02
SWITCH_S = 0.001
"""The longest that a message waits for a thread that is computing. It changes threads twice on its way."""
MAX_FAILED_WAITS = 2000


def run_node(name: str, serve: Callable[[Node], Awaitable[None]]) -> None:
    """A node's whole `main`. SIGINT or SIGTERM cancels `serve`, which can still publish while it cleans up."""

    async def main() -> None:
        async with open_node(name, args=sys.argv) as node:
            serving = asyncio.ensure_future(serve(node))
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, serving.cancel)
            with contextlib.suppress(asyncio.CancelledError):
                await serving

    gc.freeze()  # A collection that went through every imported module would hold up a stop for tens of milliseconds.
    sys.setswitchinterval(SWITCH_S)
    try:
        asyncio.run(main())
    except SaysoError as error:
        print(f"{name}: {error}", file=sys.stderr)
        sys.exit(2)


@contextlib.asynccontextmanager
async def open_node(name: str, namespace: str = "", args: list[str] | None = None) -> AsyncIterator[Node]:
    """A node with a context of its own, whose callbacks run on the current loop. One that raises ends the body."""
    context = rclpy.Context()
    rclpy.init(args=args or [], context=context, signal_handler_options=SignalHandlerOptions.NO)
    node = Node(name, namespace=namespace, context=context, automatically_declare_parameters_from_overrides=True)
    executor = SingleThreadedExecutor(context=context)
    executor.add_node(node)
    pump = _Pump(executor)
    pump.start()
    try:
        yield node
    finally:
        await pump.close()
        for waitable in list(node.waitables):  # destroy_node() forgets actions, which would keep its sockets open.
            if isinstance(waitable, ActionClient | ActionServer):
                waitable.destroy()
        node.destroy_node()
        context.try_shutdown()
        if pump.error:
            raise pump.error


class _Pump(threading.Thread):
    """Does rclpy's blocking wait, and hands each ready callback to the loop."""

    def __init__(self, executor: SingleThreadedExecutor) -> None:
        super().__init__(daemon=True)
        self.executor, self.loop, self.owner = executor, asyncio.get_running_loop(), asyncio.current_task()
        self.handled = threading.Semaphore(0)
        self.closing = False
        self.error: BaseException | None = None

    def run(self) -> None:
        """The wait raises if the loop is in the middle of making or destroying an entity. Only that passes."""
        failures = 0
        while not self.closing:
            try:
                handler, _, _ = self.executor.wait_for_ready_callbacks()
            except Exception as error:
                if (failures := failures + 1) > MAX_FAILED_WAITS:
                    self.loop.call_soon_threadsafe(self._fail, error)
                    return
                time.sleep(0.001)
            else:
                failures = 0
                self.loop.call_soon_threadsafe(self._handle, handler)
                self.handled.acquire()

    async def close(self) -> None:
        self.closing = True
        self.executor.create_task(lambda: None)
        await asyncio.to_thread(self.join)
        self.executor.shutdown()

    def _handle(self, handler: Any) -> None:
        try:
            handler()
            if handler.done() and (error := handler.exception()):
                self._fail(error)
        finally:
            self.handled.release()

    def _fail(self, error: BaseException) -> None:
        if self.owner and not self.closing:
            self.error = error
            self.owner.cancel()


def to_asyncio(future: "Future[Any]") -> "asyncio.Future[Any]":
    """Await an rclpy future from asyncio. It may never complete, so give it a deadline."""
    result: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
    future.add_done_callback(lambda done: None if result.done() else result.set_result(done.result()))
    return result


async def from_asyncio[Value](node: Node, work: Coroutine[Any, Any, Value]) -> Value:
    """Await asyncio code from an async rclpy callback, such as a service's."""
    finished: Future[None] = Future(executor=node.executor)

    def wake(_: object) -> None:
        if node.executor and node.context.ok():
            finished.set_result(None)
            node.executor.wake()

    task = asyncio.get_running_loop().create_task(work)
    task.add_done_callback(wake)
    await finished
    return task.result()


async def until(condition: Callable[[], object], seconds: float) -> bool:
    """Poll for something that raises no event, such as discovery. Says whether it came in time."""
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        await asyncio.sleep(POLL_S)
    return True


async def forever() -> None:
    """Keep a node that lives by its callbacks running."""
    await asyncio.Event().wait()
