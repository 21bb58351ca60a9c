"""The console node: the web console of the running system. With no browser open it only keeps the panel's text."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field
from rclpy.node import Node

from sayso_ros import topics
from sayso_ros.loop import forever, run_node
from sayso_ros.parameters import declare
from sayso_tools.console.server import DEFAULT_PORT, Order, serving
from sayso_tools.console.views import Views
from sayso_tools.monitor.link import Link


@dataclass(frozen=True)
class Parameters:
    console_port: Annotated[int, Field(ge=0, le=65535)] = DEFAULT_PORT
    """On 127.0.0.1. If it is taken, or 0, any free port serves."""


class LiveViewer:
    def __init__(self, node: Node, link: Link, views: Views) -> None:
        from sayso_tools.console.cameras import Cameras

        self._link, self._views, self._cameras = link, views, Cameras(node)

    def obey(self, order: Order) -> None:
        text = order.text.strip()
        if order.do == "stop":
            self._link.stop()
        elif order.do == "say" and text:
            self._link.say(text)
        elif order.do == "advise" and text:
            self._link.advise(text)

    async def view(self) -> dict[str, Any]:
        cameras = {f"camera:{name}": picture for name, picture in self._cameras.pictures().items()}
        return {"live": True, **await self._views.view(self._link.panel, self._link.health()), **cameras}

    def close(self) -> None:
        self._cameras.close()


async def serve(node: Node) -> None:
    port, link, views = declare(node, Parameters).console_port, Link(node), Views()
    async with serving(lambda: LiveViewer(node, link, views), port) as address:
        topics.CONSOLE.writer(node)(address)
        node.get_logger().info(f"Console: {address}")
        await forever()


def main() -> None:
    run_node("console", serve)


if __name__ == "__main__":
    main()
