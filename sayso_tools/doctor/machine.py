"""Checks of this computer: ROS, the configuration, the models, sound and pictures."""

import asyncio
import importlib
import os
import shutil
import sys
import tempfile
from importlib.metadata import distributions, entry_points, version
from typing import Literal

from llm_planner.models.endpoint import Endpoint, chosen_endpoint
from llm_planner.models.transport import connect
from sayso_core.errors import BadInput, unknown
from sayso_core.scene import load_scene
from sayso_core.storage import home_dir
from sayso_kinematics.resources import config_folder, share_dir
from sayso_kinematics.yam.chain import home_joints
from sayso_tools.commands.setup import MODELS
from sayso_tools.doctor.finding import Trouble
from sayso_tools.network import joined
from sayso_tools.system import describe

PATIENCE_S = 10.0
EXTENSION_GROUPS = ("sayso.skills", "sayso.robots", "sayso.sim_robots", "sayso.solvers", "sayso.schemes")


def ros() -> str:
    wheels = any(distributions(name="ros-rclpy"))
    if wheels and "/opt/ros/" in os.environ.get("AMENT_PREFIX_PATH", ""):
        raise Trouble("a sourced ROS is mixed with the ROS wheels", "use a shell without ROS, or build with colcon")
    try:
        with joined("private"):
            heard = asyncio.run(_hear_ourselves())
    except ImportError as error:
        raise Trouble(error, "run `make install`, or source the colcon workspace") from error
    if not heard:
        raise Trouble("DDS delivers nothing on loopback", "bring `lo` up, and let the firewall pass UDP on 127.0.0.1")
    return (
        f"rclpy {version('rclpy')} from {'wheels' if wheels else 'a ROS install'}, on Python {sys.version.split()[0]}"
    )


async def _hear_ourselves() -> bool:
    from sayso_ros.loop import open_node, until
    from sayso_ros.topics import QUESTION

    heard: list[str] = []
    async with open_node("speaker") as speaker, open_node("listener") as listener:
        QUESTION.read(listener, heard.append)
        QUESTION.writer(speaker)("?")
        return await until(lambda: heard, PATIENCE_S)


def configuration() -> str:
    folder, shipped = config_folder(), share_dir() / "config"
    try:
        describe()
        home_joints()
    except BadInput as error:
        raise Trouble(error, f"compare it with the files in {shipped}") from error
    return f"{folder}, over {shipped}" if folder else str(shipped)


def extensions() -> str:
    entries = [entry for group in EXTENSION_GROUPS for entry in entry_points(group=group)]
    for entry in entries:
        try:
            entry.load()
        except Exception as error:
            raise Trouble(f"{entry.value} doesn't load ({error!r})", "mend that package, or uninstall it") from error
    return ", ".join(entry.value for entry in entries) or "none are installed"


def data_folder() -> str:
    try:
        tempfile.TemporaryFile(dir=next(path for path in (home_dir(), *home_dir().parents) if path.exists())).close()
    except OSError as error:
        raise Trouble(
            f"{home_dir()} can't be written ({error.strerror})", "set $SAYSO_HOME to a folder of yours"
        ) from error
    return str(home_dir())


def model(name: str) -> str:
    if not importlib.import_module(MODELS[name]).is_prepared():
        raise Trouble("it will be downloaded when first needed", f"sayso setup --only {name}", fatal=False)
    return "ready"


def endpoint(base_url: str, name: str) -> str:
    import openai

    chosen = chosen_endpoint(base_url, name)
    try:
        served = asyncio.run(_served_models(chosen))
    except openai.AuthenticationError as error:
        raise Trouble("the endpoint refused the key", f"set ${chosen.provider.key_variable}") from error
    except openai.OpenAIError as error:
        raise Trouble(f"{base_url} lists no models", "start the server, or correct --base-url") from error
    if name not in served:
        raise Trouble(unknown("model", name, served), "correct --model", fatal=False)
    return f"{name} at {base_url}"


async def _served_models(chosen: Endpoint) -> list[str]:
    async with await connect(chosen) as client:
        return [each.id async for each in client.models.list(timeout=PATIENCE_S)]


def sound(direction: Literal["input", "output"]) -> str:
    from sayso_voice.devices import NoDevice, find_device
    from sayso_voice.settings import voice_settings

    name = voice_settings().microphone if direction == "input" else voice_settings().speaker
    try:
        return name if name in ("none", "topic") else str(find_device(name, direction)["name"])
    except NoDevice as error:
        raise Trouble(
            error, "connect one, or name it in voice.yaml; typed commands work without", fatal=False
        ) from error


def spoken_answers() -> str:
    if not (program := shutil.which("espeak-ng")):
        raise Trouble("espeak-ng isn't installed", "sudo apt-get install espeak-ng", fatal=False)
    return program


def pictures() -> str:
    try:
        from sayso_sim.render import Camera
        from sayso_sim.simulation import Simulation

        Camera(Simulation(load_scene("tabletop")).model, 32, 32).close()
    except Exception as error:
        fix = "sudo apt-get install libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri"
        raise Trouble(f"MuJoCo can't draw ({error})", fix, fatal=False) from error
    return f"MuJoCo draws through {os.environ['MUJOCO_GL']}"


def reach(network: str) -> str:
    domain = os.environ.get("ROS_DOMAIN_ID") or "0"
    if network == "loopback":
        return f"domain {domain}, on this machine alone"
    security = os.environ.get("ROS_SECURITY_ENABLE"), os.environ.get("ROS_SECURITY_STRATEGY")
    if security != ("true", "Enforce"):
        fix = "isolate the network, or enforce SROS 2 (docs/network.md)"
        raise Trouble(f"anyone who can reach DDS domain {domain} can command the robots", fix, fatal=False)
    return f"domain {domain}, with SROS 2 enforced"
