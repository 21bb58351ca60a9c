"""The simulator node: MuJoCo and the drivers on it in one process, which owns /clock."""

import array
import asyncio
import gc
import json
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import Field
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sayso.srv import LoadScene, Report
from std_msgs.msg import String

from sayso_core.errors import SaysoError
from sayso_core.scene import load_scene, with_robots
from sayso_core.wire import from_json, to_json
from sayso_core.world import World
from sayso_drivers.servers import LEASE_S, DriverServers
from sayso_ros import topics
from sayso_ros.loop import from_asyncio, run_node, until
from sayso_ros.parameters import declare
from sayso_sim.assembly import simulate
from sayso_sim.camera_topics import CameraTopics
from sayso_sim.film import Film

SLICE_S = 0.003
"""Wall time for which the physics runs before messages get a turn."""
OBSERVE_S, IDLE_OBSERVE_S = 0.1, 0.5
PAUSE_S = 0.1
MAX_LAG_S = 0.1
PAUSED_LEASE_S = 3.0
"""At full speed a silent executor pauses the physics, so its goals can be given longer."""
SETTLE_S = 5.0
MOVING = 0.05
"""The joint speed, in rad/s or m/s, over which a robot counts as moving."""


@dataclass(frozen=True)
class Parameters:
    scene: str = "tabletop"
    """A shipped scene's name, or a file."""
    robots: str = ""
    """The scene's robots that are simulated, with commas. Empty means all."""
    speed: Annotated[float, Field(ge=0)] = 1.0
    """Simulated seconds a second. At 0 it runs as fast as it can, and only while a robot has work."""
    cameras: bool = False
    """Report loose objects only as pictures, for the perception node."""


class Simulator:
    def __init__(self, node: Node) -> None:
        self.node = node
        self.parameters = declare(node, Parameters)
        scene = with_robots(load_scene(self.parameters.scene), self.parameters.robots)
        lease_s = LEASE_S if self.parameters.speed else PAUSED_LEASE_S
        self.servers = DriverServers(node, lambda: self.simulation.time, lease_s)
        self.servers.on_brake = lambda: self._tell("braking")
        self._publish_scene = topics.SCENE.writer(node)
        self._publish_seen = topics.OBSERVATIONS.writer(node, self._observe)
        self._publish_motion, self._truth = topics.MOTION.writer(node), topics.TRUTH.publisher(node)
        self._clock = node.create_publisher(Clock, "clock", 1)
        self._observed, self._moving = 0.0, False
        self.cameras = CameraTopics(node, perceiving=self.parameters.cameras)
        self._load(scene, [], 0.0)
        node.create_service(LoadScene, topics.LOAD_SERVICE, self._serve_load)
        node.create_service(Report, topics.REPORT_SERVICE, self._serve_report, callback_group=ReentrantCallbackGroup())

    async def run(self) -> None:
        speed = self.parameters.speed
        paced = time.monotonic()  # The wall time that the simulation has caught up with.
        while True:
            self.servers.update()
            busy = self.simulation.busy
            if busy and (speed or self.servers.in_step):
                paced = max(paced, time.monotonic() - MAX_LAG_S) + self._advance() / (speed or float("inf"))
                await asyncio.sleep(max(paced - time.monotonic(), 0.0) if speed else 0.0)
            else:
                if self._moving and not busy:
                    self._moving = False
                    self._tell("still")
                    self._observe()
                if not busy:
                    self.cameras.while_idle()
                await self._pause()
                self.simulation.data.time += (time.monotonic() - paced) * speed
                paced = time.monotonic()
            if time.monotonic() - self._observed > (OBSERVE_S if busy else IDLE_OBSERVE_S):
                self._observe()

    def _advance(self) -> float:
        """Step for one slice, or until a primitive ends. Gives the simulated seconds."""
        simulation, speed = self.simulation, self.parameters.speed
        began, deadline = simulation.time, time.monotonic() + SLICE_S
        while True:
            ended = simulation.step()
            self.film.record()
            if self.parameters.cameras and simulation.grip_changed():
                self._observe()
            if not self._moving and simulation.joint_speed > MOVING:
                self._moving = True
                self._tell("moving")
            ahead = speed and simulation.time - began >= SLICE_S * speed
            if ended or ahead or time.monotonic() > deadline or (self.servers.idle and not simulation.busy):
                break
        simulation.tally["seconds"] += simulation.time - began
        if ended:
            self._observe()
            self.cameras.after(simulation.ended)
        return simulation.time - began

    async def _pause(self) -> None:
        timer = asyncio.get_running_loop().call_later(PAUSE_S, self.servers.news.set)
        await self.servers.news.wait()
        self.servers.news.clear()
        timer.cancel()

    def _observe(self) -> None:
        self._observed = time.monotonic()
        self._clock.publish(Clock(clock=Time(seconds=self.simulation.time).to_msg()))
        truth = self.simulation.world()
        self._publish_seen(
            to_json(self.simulation.sense() if self.parameters.cameras else self.simulation.observe(truth))
        )
        if self._truth.get_subscription_count():
            self._truth.publish(String(data=to_json(truth)))

    def _tell(self, event: str) -> None:
        self._publish_motion(json.dumps({"event": event, "time": time.time()}))

    def _load(self, scene: World, faults: Sequence[dict[str, Any]], start_time: float) -> None:
        """Each load gets a scene id of its own, so that nothing planned or seen before it counts after it."""
        self.simulation = simulate(replace(scene, scene_id=uuid.uuid4().hex[:12]), faults, start_time)
        self.film = Film(self.simulation)
        self.cameras.serve(self.simulation)
        self.servers.serve(self.simulation.hosts)
        self._publish_scene(to_json(self.simulation.scene))
        self._observe()
        gc.collect()  # The last scene's physics takes megabytes that the collector doesn't count, and is in a cycle.

    def _serve_load(self, request: Any, response: Any) -> Any:
        try:
            self._load(from_json(World, request.scene), json.loads(request.faults or "[]"), self.simulation.time)
            response.scene_id = self.simulation.scene.scene_id
        except (SaysoError, ValueError) as error:
            response.error = str(error)
        return response

    async def _serve_report(self, request: Any, response: Any) -> Any:
        await from_asyncio(self.node, until(lambda: not self.simulation.busy, SETTLE_S))
        response.truth, response.tally = to_json(self.simulation.world()), json.dumps(self.simulation.tally)
        if request.picture_format:
            try:
                response.picture = array.array("B", self.film.render(request.picture_format))
            except SaysoError as error:
                response.error = str(error)
        return response


async def serve(node: Node) -> None:
    simulator = Simulator(node)
    try:
        await simulator.run()
    finally:
        simulator.cameras.close()


def main() -> None:
    run_node("simulator", serve)


if __name__ == "__main__":
    main()
