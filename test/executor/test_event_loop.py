import asyncio
import time

import psutil
import pytest
from rclpy.action import ActionClient
from sayso.action import Wait

from sayso_ros.loop import forever, open_node, until
from sayso_ros.stop import StopState
from sayso_ros.topics import STOP_COUNT
from sayso_tools.network import joined


def test_a_node_keeps_hearing_while_entities_come_and_go():
    async def main():
        ticks = []
        async with open_node("busy") as node:
            node.create_timer(0.001, lambda: ticks.append(None))
            for number in range(30):
                client = ActionClient(node, Wait, f"wait_{number}")
                await asyncio.sleep(0.001)
                client.destroy()
            ticks.clear()
            return await until(lambda: ticks, 30)

    assert asyncio.run(main())


def test_a_callback_that_raises_ends_the_node():
    async def main():
        async with open_node("broken") as node:
            node.create_timer(0.001, lambda: 1 / 0)
            await forever()

    with pytest.raises(ZeroDivisionError):
        asyncio.run(main())


def test_a_late_echo_of_an_old_stop_count_does_not_hide_a_new_one():
    async def main():
        async with open_node("listener", "/echoes") as node:
            state, writers = StopState(node), [STOP_COUNT.publisher(node) for _ in range(2)]
            assert await until(lambda: all(writer.get_subscription_count() for writer in writers), 30)
            for writer, count in zip(writers, (9, 4), strict=True):
                writer.publish(STOP_COUNT.type(data=count))
            time.sleep(0.1)  # Both are queued before the loop reads either.
            return await until(lambda: state.count == 9, 10)

    assert asyncio.run(main())


def test_a_closed_node_leaves_no_socket_open():
    async def main():
        async with open_node("brief") as node:
            return ActionClient(node, Wait, "wait")

    with joined("private"):
        before = set(psutil.Process().net_connections())
        kept = asyncio.run(main())
        assert kept
        assert set(psutil.Process().net_connections()) <= before
