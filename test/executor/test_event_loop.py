import asyncio

import pytest
from rclpy.action import ActionClient
from sayso.action import Wait

from sayso_ros.loop import forever, open_node, until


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
