"""Checks of a lab's robots. They only look and listen: connecting to a YAM would move its gripper."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

from sayso_core.errors import SaysoError
from sayso_core.plugins import BUILT_IN_KINDS
from sayso_core.world import Robot, World
from sayso_drivers.hardware.fittings import JOINTS_TOPIC
from sayso_drivers.hardware.i2rt_arm import I2RT
from sayso_drivers.hardware.settings import hardware_settings
from sayso_drivers.hardware.sport import STATE_TOPIC, UNITREE
from sayso_drivers.hardware.wheels import ODOMETRY_TOPIC
from sayso_kinematics.yam.rig import SIDES
from sayso_perception.calibration import calibrated_cameras
from sayso_ros.images import POSE
from sayso_ros.loop import open_node, until
from sayso_ros.tracking import tracker_topic
from sayso_tools.camera_samples import sample_frames
from sayso_tools.doctor.finding import Check, Trouble

INTERFACES = Path("/sys/class/net")
DISCOVERY_S, PICTURES_S = 3.0, 10.0
WIDER = "if it is on another computer, pass --network system here and network:=system at launch"


@dataclass(frozen=True)
class Graph:
    """The running system's topics, as Sayso's nodes would name them."""

    namespace: str
    remappings: list[str]

    @property
    def arguments(self) -> list[str]:
        return ["--ros-args", *(word for rule in self.remappings for word in ("-r", rule))]

    def has_any(self, *topics: str) -> bool:
        return asyncio.run(self._has_any(topics))

    async def _has_any(self, topics: tuple[str, ...]) -> bool:
        async with open_node("doctor", self.namespace, self.arguments) as node:
            names = [node.resolve_topic_name(topic) for topic in topics]
            return await until(lambda: any(map(node.count_publishers, names)), DISCOVERY_S)


def checks(scene: World, graph: Graph) -> Iterator[tuple[str, Check]]:
    for robot in scene.robots.values():
        for check in _checks_of(robot, graph):
            yield robot.name, check
    yield "tf", partial(_package, "tf2_msgs", "a ROS install; without it there is no tf, in or out", fatal=False)
    yield "tracker", partial(_tracker, scene, graph)


def _checks_of(robot: Robot, graph: Graph) -> Iterator[Check]:
    if entry_points(group="sayso.robots", name=robot.kind) or robot.kind not in BUILT_IN_KINDS:
        yield partial(_entry_point, robot.kind)
    elif robot.kind == "quadruped":
        yield from (partial(_package, name, UNITREE) for name in ("unitree_api", "unitree_go"))
        fix = f"source Unitree's setup.sh, which selects Cyclone DDS and the robot's interface; {WIDER}"
        yield partial(_published, STATE_TOPIC, graph, fix)
    else:
        fitted = hardware_settings().base.fitted
        arms = SIDES if robot.kind == "yam_pair" else ("arm",) if "arm" in fitted else ()
        yield from [partial(_package, "i2rt", I2RT)] if arms else []
        yield from (partial(can_channel, arm) for arm in arms)
        if robot.kind == "carrier":
            yield partial(_published, ODOMETRY_TOPIC, graph, f"start the base's own driver; {WIDER}")
            yield partial(_navigation, graph)
        if robot.kind == "carrier" and fitted:
            yield partial(_published, JOINTS_TOPIC, graph, "remap the lift's and the head's joint states to it")


def _entry_point(kind: str) -> str:
    for entry in entry_points(group="sayso.robots", name=kind):
        return f"driven by {entry.value}"
    fix = "install its package; or, if it has its own action servers, leave it out of robots:="
    raise Trouble(f"no sayso.robots entry point is called {kind!r}", fix)


def _package(name: str, source: str, *, fatal: bool = True) -> str:
    if not find_spec(name):
        raise Trouble(f"{name} isn't installed", f"install it from {source}", fatal=fatal)
    return f"{name} is installed"


def can_channel(arm: str) -> str:
    settings = hardware_settings().yam
    channel = next((channel for name, channel in settings.channels.items() if name == arm), "")
    if settings.simulate:
        return f"the {arm} arm is in i2rt's simulation mode"
    if not (state := INTERFACES / channel / "operstate").is_file():
        raise Trouble(
            f"there is no interface {channel!r}", f"plug in the adapter, or set yam.channels.{arm} in hardware.yaml"
        )
    if state.read_text().strip() == "down":
        raise Trouble(f"{channel} is down", f"sudo ip link set {channel} up type can bitrate 1000000")
    return f"{channel} is up"


def _published(topic: str, graph: Graph, fix: str) -> str:
    if not graph.has_any(topic):
        raise Trouble(f"nothing publishes {topic}", fix)
    return f"{topic} is published"


def _tracker(scene: World, graph: Graph) -> str:
    if not graph.has_any("tf", *map(tracker_topic, scene.objects)):
        fix = "publish poses on tracker/<object> or tf, or launch with cameras:=true"
        raise Trouble("nothing tracks the objects, so effects on them will be unconfirmed", fix, fatal=False)
    return "poses are published"


def _navigation(graph: Graph) -> str:
    if not (hardware_settings().base.nav2 and graph.has_any("navigate_to_pose/_action/status")):
        return "Sayso does the driving"
    _package("nav2_msgs", "a ROS install; without it Nav2 is passed over", fatal=False)
    return "Nav2 is handed each drive"


def camera(prefix: str, graph: Graph) -> str:
    try:
        frames, _ = asyncio.run(sample_frames(prefix, graph.namespace, PICTURES_S, graph.arguments))
    except SaysoError as error:
        raise Trouble(error, "start its driver with depth aligned to colour, and remap its topics") from error
    if prefix not in calibrated_cameras() and not graph.has_any(f"{prefix}/{POSE}", "tf", "tf_static"):
        raise Trouble("nothing gives its pose", f"sayso calibrate --camera {prefix} --at X Y Z")
    height, width = frames[0].depth.shape
    return f"colour and depth at {width} x {height}"
