"""The hardware node: drivers on real bodies, ticked by the wall clock.

Ctrl-C stops the robots and holds them. A second one, SIGTERM or a lost terminal sets down any load, parks and lets go.
"""

import asyncio
import signal
import time
from collections.abc import Awaitable
from dataclasses import dataclass, replace

from rclpy.node import Node

from sayso_core.errors import BadInput
from sayso_core.footing import FOOT_REACH_M, footing
from sayso_core.observation import Observation
from sayso_core.plugins import provider
from sayso_core.scene import load_scene, with_robots
from sayso_core.wire import to_json
from sayso_core.world import Robot, World
from sayso_drivers.driver import Driver
from sayso_drivers.hardware.shutdown import Shutdown
from sayso_drivers.host import Host
from sayso_drivers.servers import DriverServers
from sayso_kinematics.quadruped import quadruped_body
from sayso_ros import topics
from sayso_ros.loop import run_node
from sayso_ros.parameters import declare
from sayso_ros.world_feed import WorldFeed

OBSERVE_S, IDLE_OBSERVE_S = 0.1, 0.4


@dataclass(frozen=True)
class Parameters:
    scene: str = "tabletop"
    """A shipped scene's name, or a file. It says where each robot is when the node starts."""
    robots: str = ""
    """The scene's robots that this node drives, with commas. Empty means all."""


async def connect(node: Node, robot: Robot) -> Driver:
    connector = provider("sayso.robots", robot.kind, f"sayso_drivers.hardware.{robot.kind}:connect")
    if connector is None:
        raise BadInput(f"no installed package has a sayso.robots entry point called {robot.kind!r}")
    driver: Driver | Awaitable[Driver] = connector(node, robot)
    return await driver if isinstance(driver, Awaitable) else driver


class HardwareNode:
    def __init__(self, node: Node) -> None:
        self._node, parameters = node, declare(node, Parameters)
        self._scene = load_scene(parameters.scene)
        self._robots = list(with_robots(self._scene, parameters.robots).robots.values())
        self._feed, self._publish = WorldFeed(node), topics.OBSERVATIONS.writer(node)
        self._servers = DriverServers(node, self._now)
        self._hosts: dict[str, Host] = {}
        self._observed = 0.0

    async def run(self) -> None:
        shutdown = Shutdown(self._hosts, self._servers, self._node.get_logger().warning)
        try:
            for robot in self._robots:
                self._hosts[robot.name] = Host(await connect(self._node, robot))
            self._servers.serve(self._hosts)
            asyncio.get_running_loop().add_signal_handler(signal.SIGINT, shutdown.interrupt)
            for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
                asyncio.get_running_loop().add_signal_handler(number, shutdown.terminate)
            await self._control(shutdown)
        finally:
            shutdown.let_go()

    async def _control(self, shutdown: Shutdown) -> None:
        """A late tick isn't made up for, so that a stall slows a motion and never makes it jump."""
        due = dict.fromkeys(self._hosts, time.monotonic())
        while not shutdown.finished():
            self._servers.update()
            ended = False
            for name, host in self._hosts.items():
                if due[name] <= time.monotonic():
                    due[name] = max(due[name] + host.driver.period, time.monotonic())
                    ended |= host.tick()
            if ended:
                self._servers.update()
            busy = any(host.busy for host in self._hosts.values())
            if ended or time.monotonic() - self._observed > (OBSERVE_S if busy else IDLE_OBSERVE_S):
                self._observe()
            await asyncio.sleep(max(min(due.values()) - time.monotonic(), 0.001))

    def _observe(self) -> None:
        self._observed = time.monotonic()
        world = self._feed.world if self._feed.world.robots else self._scene
        robots = tuple(_grounded(world, host.driver.state()) for host in self._hosts.values())
        self._publish(to_json(Observation(self._now(), robots)))

    def _now(self) -> float:
        return float(self._node.get_clock().now().nanoseconds / 1e9)


def _grounded(world: World, robot: Robot) -> Robot:
    """Odometry's height drifts, and may not rise with a stair: a walking robot is on any step that it is over."""
    if robot.kind != "quadruped":
        return robot
    climbed = max(world.robots.get(robot.name, robot).position[2] - robot.position[2], 0.0)
    at, height = footing(world, robot, climbed + quadruped_body().max_step + FOOT_REACH_M)
    return replace(robot, position=(*robot.position[:2], height), at=at)


async def serve(node: Node) -> None:
    await HardwareNode(node).run()


def main() -> None:
    run_node("hardware", serve)
