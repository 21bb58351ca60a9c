import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
import rclpy
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import String

from sayso_tools import system
from sayso_tools.launcher import Launcher, NodeDied
from sayso_tools.network import joined


@pytest.fixture(autouse=True)
def probe(monkeypatch):
    monkeypatch.setitem(system.NODES, "probe", system.NodeSpec("probe", "probe_node"))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=os.pathsep)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def listen(topic="words", count=10):
    """The different words among the next few on the present network."""
    context = rclpy.Context()
    context.init()
    node, heard = rclpy.create_node("listener", context=context), []
    node.create_subscription(String, topic, lambda message: heard.append(message.data), 10)
    executor = SingleThreadedExecutor(context=context)
    executor.add_node(node)
    try:
        eventually(lambda: executor.spin_once(0.1) or len(heard) >= count)
    finally:
        node.destroy_node()
        context.shutdown()
    return set(heard)


def running(pid):
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and stat.read_text().rpartition(")")[2].split()[0] != "Z"


def test_two_private_systems_do_not_hear_each_other():
    with Launcher(["probe"], {"probe.word": "yes"}):
        assert listen() == {"yes"}
        with Launcher(["probe"], {"probe.word": "007"}):
            assert listen() == {"007"}
        assert listen() == {"yes"}


def test_a_private_node_listens_on_loopback_alone():
    with Launcher(["probe"], namespace="lab") as launcher:
        listen("lab/words", 1)
        descriptors = Path(f"/proc/{launcher.processes['probe'].pid}/fd")
        owned = {str(link.readlink()) for link in descriptors.iterdir()}
        rows = [line.split() for line in Path("/proc/net/udp").read_text().splitlines()[1:]]
        addresses = {row[1].partition(":")[0] for row in rows if f"socket:[{row[9]}]" in owned}
    assert addresses == {"0100007F"}


def test_many_private_domains_differ_and_the_environment_is_restored():
    before = dict(os.environ)

    def claim(count):
        with joined():
            return [os.environ["ROS_DOMAIN_ID"], *(claim(count - 1) if count > 1 else [])]

    assert len(set(claim(20))) == 20
    assert dict(os.environ) == before


def test_a_dead_node_is_reported_with_its_log(capfd):
    with Launcher(["probe"], {"probe.word": "crash"}) as launcher, pytest.raises(NodeDied, match="told to crash"):
        eventually(launcher.check)
    assert capfd.readouterr() == ("", "")


def test_a_killed_node_can_be_restarted_and_a_frozen_one_ends_with_the_block():
    with Launcher(["probe"], {"probe.word": "back"}) as launcher:
        launcher.kill("probe")
        launcher.check()
        launcher.start("probe")
        assert listen(count=1) == {"back"}
        launcher.freeze("probe")
        pid = launcher.processes["probe"].pid
    assert not running(pid)


def test_no_node_outlives_a_killed_launcher():
    script = """
import time
from sayso_tools import launcher, system
system.NODES["probe"] = system.NodeSpec("probe", "probe_node")
with launcher.Launcher(["probe"], network="system") as running:
    print(running.processes["probe"].pid, flush=True)
    time.sleep(100)
"""
    with joined(), subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        try:
            pid = int(parent.stdout.readline())
            listen(count=1)
        finally:
            parent.kill()
    eventually(lambda: not running(pid))
