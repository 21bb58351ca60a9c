"""The main job across three computers, and what happens when the link between them is cut. It needs root and `ip`.

The computers are network namespaces on this machine, joined by a bridge: voice on one, the planner on another, and the
executor, world and simulator on the third. Each runs `sayso up --network system`, and they find each other by unicast.
The recording is heard on the first, and the simulator's truth judges the job. In each episode the robot's port is then
taken down at a random moment of a motion. The time runs from just before that to when the simulator reports the robot
still. A command is typed on the first while the link is down, and any motion in the seconds after its return
counts as resuming.

It doesn't show a real network's delay or loss, nor clocks that disagree.
"""

import argparse
import ctypes
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import IO
from unittest import mock

from sayso_core.errors import SaysoError
from sayso_core.scene import load_scene
from sayso_kinematics.resources import share_dir
from sayso_tools.bench.live import Timeline
from sayso_tools.bench.report import Report
from sayso_tools.client import Client
from sayso_tools.commands.demo import RECORDING
from sayso_tools.network import profile_settings

COMPUTERS = {"laptop": "voice", "planner": "cognitive_planner", "robot": "simulator,world,action_executor"}
ADDRESSES = {name: f"10.77.0.{number}" for number, name in enumerate(COMPUTERS, 1)}
START_S, CUT_S, WATCH_S = 120.0, 2.0, 6.0
CLONE_NEWNET = 0x40000000


def run(args: argparse.Namespace, report: Report) -> None:
    if os.geteuid() or not shutil.which("ip"):
        raise SaysoError("This suite makes network namespaces: run it as root, with iproute2 installed.")
    with ExitStack() as stack:
        hosts, folder = stack.enter_context(_hosts()), Path(stack.enter_context(tempfile.TemporaryDirectory()))
        dds = {name: _dds_settings(name, folder) for name in COMPUTERS}
        terminals = {name: stack.enter_context(_up(hosts[name], dds[name], COMPUTERS[name])) for name in COMPUTERS}
        stack.enter_context(mock.patch.dict(os.environ, dds["robot"]))
        robot = stack.enter_context(_client(hosts["robot"]))
        timeline, scene = Timeline(robot), load_scene("tabletop")
        speak = partial(print, file=terminals["laptop"], flush=True)

        command = robot.hear(share_dir() / RECORDING)[0]
        robot.say(command, yes=True)
        cubes = [thing for thing in robot.truth().world.objects.values() if thing.kind == "cube"]
        report.count("main job across three hosts", all(cube.at == "plate" for cube in cubes), at_least=1.0)

        slowest = {"braking": 0.0, "still": 0.0}
        for rng in report.episodes(args.episodes or 10):
            robot.load(scene)
            time.sleep(CUT_S)
            speak(command)
            if not timeline.wait(["moving"], time.time(), START_S):
                raise SaysoError("The robot didn't take a command after the link had returned.")
            time.sleep(rng.uniform(0.1, 3.0))
            cut_at = time.time()
            _ip("-n", hosts["planner"], "link", "set", "robot", "down")
            time.sleep(CUT_S)
            speak(command)
            time.sleep(rng.uniform(0.2, 2 * CUT_S))
            motion = timeline.since(cut_at, "moving", "braking", "still")
            report.count("stops", bool(motion) and motion[-1].what == "still", at_least=1.0)
            for event in slowest:
                slowest[event] = max([slowest[event], *(each.time - cut_at for each in timeline.since(cut_at, event))])
            report.figure("cut to braking, slowest", slowest["braking"], "s")
            report.figure("cut to still, slowest", slowest["still"], "s", at_most=0.5)
            returned_at = time.time()
            _ip("-n", hosts["planner"], "link", "set", "robot", "up")
            report.count(
                "stays still when it returns", not timeline.wait(["moving"], returned_at, WATCH_S), at_least=1.0
            )


@contextmanager
def _hosts() -> Iterator[dict[str, str]]:
    """The namespace of each computer. The bridge is in the planner's, with a port named after each of the others."""
    hosts = {name: f"sayso-{uuid.uuid4().hex[:8]}-{name}" for name in COMPUTERS}
    hub = hosts["planner"]
    with ExitStack() as made:
        for host in hosts.values():
            _ip("netns", "add", host)
            made.callback(_ip, "netns", "delete", host)
        _ip("-n", hub, "link", "add", "eth0", "type", "bridge")
        for name, host in hosts.items():
            if host != hub:
                _ip("-n", hub, "link", "add", name, "type", "veth", "peer", "name", "eth0", "netns", host)
                _ip("-n", hub, "link", "set", name, "master", "eth0", "up")
            _ip("-n", host, "address", "add", f"{ADDRESSES[name]}/24", "dev", "eth0")
            _ip("-n", host, "link", "set", "eth0", "up")
            _ip("-n", host, "link", "set", "lo", "up")
        time.sleep(1.0)  # DDS lists the interfaces once, and skips any that has no carrier yet.
        yield hosts


def _dds_settings(name: str, folder: Path) -> dict[str, str]:
    """The loopback profile, moved to this computer's address. Shared memory would pass by the cut link."""
    peers = "".join(f"<locator><udpv4><address>{each}</address></udpv4></locator>" for each in ADDRESSES.values())
    profile = (share_dir() / "config" / "loopback.xml").read_text().replace("127.0.0.1", ADDRESSES[name])
    profile = re.sub("<interfaceWhiteList>.*", "", profile)
    (path := folder / f"{name}.xml").write_text(re.sub("(?s)(?<=<initialPeersList>).*(?=</initialP)", peers, profile))
    return profile_settings(path)


@contextmanager
def _up(host: str, dds: dict[str, str], nodes: str) -> Iterator[IO[str] | None]:
    """Runs `sayso up` on a computer, and gives its keyboard."""
    command = ["ip", "netns", "exec", host, "setpriv", "--pdeathsig", "KILL", sys.executable, "-m", "sayso_tools.cli"]
    command += ["up", "--network", "system", "--nodes", nodes, "--model", "none", "microphone:=none", "speaker:=none"]
    with subprocess.Popen(command, stdin=PIPE, stdout=DEVNULL, text=True, env=os.environ | dds) as process:
        try:
            yield process.stdin
        finally:
            process.send_signal(signal.SIGINT)


@contextmanager
def _client(host: str) -> Iterator[Client]:
    """A thread starts in its maker's network namespace, so the client's own stay in this one."""
    with Path("/proc/thread-self/ns/net").open() as home, Path("/run/netns", host).open() as away, ExitStack() as stack:
        _enter(away.fileno())
        try:
            client = stack.enter_context(Client(patience=START_S))
        finally:
            _enter(home.fileno())
        yield client


def _enter(namespace: int) -> None:
    if ctypes.CDLL(None, use_errno=True).setns(namespace, CLONE_NEWNET):
        raise OSError(ctypes.get_errno(), "couldn't enter a network namespace")


def _ip(*words: str) -> None:
    subprocess.run(["ip", *words], check=True)
