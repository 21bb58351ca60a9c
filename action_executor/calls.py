"""Makes skills' calls to other ROS nodes: a message, a service or an action."""

import asyncio
import importlib
from collections.abc import Mapping
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from rclpy.node import Node

from sayso_core.errors import Failed
from sayso_core.primitives.ros import CallService, Publish, RosCall
from sayso_ros.loop import to_asyncio, until


class Calls:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._ends: dict[tuple[str, str], Any] = {}
        """Our publisher or client for each name and type."""

    async def make(self, call: RosCall) -> None:
        """Raises Failed."""
        how = self._publish if isinstance(call, Publish) else self._ask if isinstance(call, CallService) else self._act
        try:
            async with asyncio.timeout(call.seconds):
                await how(call, _interface(call.type))
        except TimeoutError:
            raise Failed(f"{call.name} didn't answer within {call.seconds:g} s") from None

    async def _publish(self, call: RosCall, interface: Any) -> None:
        message = _filled(interface, call.fields)
        publisher = self._end(call, lambda: self._node.create_publisher(interface, call.name, 10))
        await until(publisher.get_subscription_count, float("inf"))
        publisher.publish(message)

    async def _ask(self, call: RosCall, interface: Any) -> None:
        request = _filled(interface.Request, call.fields)
        client = self._end(call, lambda: self._node.create_client(interface, call.name))
        await until(client.service_is_ready, float("inf"))
        response = await to_asyncio(client.call_async(request))
        if not getattr(response, "success", True):
            raise Failed(f"{call.name} refused: {getattr(response, 'message', '') or 'it gave no reason'}")

    async def _act(self, call: RosCall, interface: Any) -> None:
        goal = _filled(interface.Goal, call.fields)
        client = self._end(call, lambda: ActionClient(self._node, interface, call.name))
        await until(client.server_is_ready, float("inf"))
        sent = client.send_goal_async(goal)
        try:
            handle = await to_asyncio(sent)
            status = (await to_asyncio(handle.get_result_async())).status if handle.accepted else None
        except asyncio.CancelledError:
            sent.add_done_callback(lambda done: done.result().cancel_goal_async() if done.result().accepted else None)
            raise
        if status != GoalStatus.STATUS_SUCCEEDED:
            raise Failed(f"{call.name} {'rejected the goal' if status is None else 'gave up'}")

    def _end(self, call: RosCall, create: Any) -> Any:
        if (call.name, call.type) not in self._ends:
            self._ends[call.name, call.type] = create()
        return self._ends[call.name, call.type]


def _interface(name: str) -> Any:
    module, _, leaf = name.replace("/", ".").rpartition(".")
    try:
        return getattr(importlib.import_module(module), leaf)
    except (ImportError, AttributeError, ValueError) as error:
        raise Failed(f"the ROS interface {name} isn't installed") from error


def _filled(message_type: Any, fields: Mapping[str, Any]) -> Any:
    """The generated code aborts the process on an ill-typed field, so each is checked as it is set."""
    types = message_type.get_fields_and_field_types()
    try:
        return message_type(check_fields=True, **{name: _value(types[name], value) for name, value in fields.items()})
    except (AssertionError, KeyError, TypeError, ValueError) as error:
        raise Failed(f"the skill's fields don't fit {message_type.__name__}: {error}") from error


def _value(ros_type: str, value: Any) -> Any:
    if isinstance(value, list | tuple):
        item_type = ros_type.removeprefix("sequence<").replace(">", ",").replace("[", ",").partition(",")[0]
        return [_value(item_type, item) for item in value]
    if isinstance(value, Mapping):
        return _filled(_interface(ros_type.replace("/", "/msg/")), value)
    return float(value) if ros_type in ("double", "float") else value
