"""The console node: the web console of the running system. With no browser open it only keeps the panel's text."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field
from rclpy.node import Node

from sayso_ros import topics
from sayso_ros.loop import forever, run_node
from sayso_ros.parameters import declare
from sayso_tools.console.cameras import Cameras
from sayso_tools.console.server import DEFAULT_PORT, Order, serving
from sayso_tools.console.views import Views
from sayso_tools.monitor.link import Link


@dataclass(frozen=True)
class Parameters:
    console_port: Annotated[int, Field(ge=0, le=65535)] = DEFAULT_PORT
    """On 127.0.0.1. If it is taken, or 0, any free port serves."""


class LiveViewer:
    """Cameras are shown on request, because a simulated one costs the simulator a rendering for each picture."""

    def __init__(self, node: Node, link: Link, views: Views) -> None:
        self._node, self._link, self._views = node, link, views
        self._cameras: Cameras | None = None

    def obey(self, order: Order) -> None:
        text = order.text.strip()
        match order.do:
            case "stop":
                self._link.stop()
            case "say" if text:
                self._link.say(text)
            case "advise" if text:
                self._link.advise(text)
            case "show_cameras":
                self._cameras = self._cameras or Cameras(self._node)
            case "hide_cameras":
                self.close()

    async def view(self) -> dict[str, Any]:
        pictures = self._cameras.pictures() if self._cameras else {}
        cameras = {f"camera:{name}": picture for name, picture in pictures.items()}
        return {"live": True, **await self._views.view(self._link.panel, self._link.health()), **cameras}

    def close(self) -> None:
        if self._cameras:
            self._cameras.close()
        self._cameras = None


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
