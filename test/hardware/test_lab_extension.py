"""examples/sayso_lab, installed as a separate package."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from geometry_msgs.msg import Polygon
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from sayso.action import Wait
from stand_ins import eventually, on_loop
from std_msgs.msg import String
from std_srvs.srv import SetBool

from action_executor.calls import Calls
from sayso_core.errors import Failed
from sayso_core.plan import Step
from sayso_core.primitives.ros import CallService, Publish
from sayso_ros.loop import from_asyncio, until
from sayso_tools.client import Client
from sayso_tools.network import joined

EXAMPLE = Path(__file__).parents[2] / "examples" / "sayso_lab"
SCENE = {"robots": {"cart": {"kind": "cart", "at": [0, 0]}}}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    options = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--target", folder / "site"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *options, shutil.copytree(EXAMPLE, folder / "src")], check=True
    )
    return folder / "site"


@pytest.fixture
def installed(site, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)


class Devices:
    def __init__(self, node):
        self.node, self.log = node, []
        node.create_service(SetBool, "fan/power", self._power)
        node.create_subscription(String, "sign/text", lambda message: self.log.append(message.data), 10)
        options = {"callback_group": ReentrantCallbackGroup(), "cancel_callback": lambda _: CancelResponse.ACCEPT}
        self.server = ActionServer(node, Wait, "stirrer/run", self._stir, **options)

    def _power(self, request, response):
        response.success, response.message = request.data, "it is stuck on"
        return response

    async def _stir(self, goal):
        self.log.append("stirring")
        cancelled = await from_asyncio(self.node, until(lambda: goal.is_cancel_requested, goal.request.seconds))
        self.log.append("cancelled" if cancelled else "stirred")
        goal.canceled() if cancelled else goal.succeed()
        return Wait.Result()


def test_its_robot_and_its_skills_work(installed, lab):
    with lab(SCENE) as (client, _):
        devices = on_loop(client, Devices)
        calls = [Step("switch_fan", {"on": True}), Step("show_sign", {"text": "busy"}), Step("stir", {"seconds": 0.1})]
        assert client.run([Step("slide_to", {"x": 0.1}), *calls]).state == "done"
        assert client.world.robots["cart"].position[0] == pytest.approx(0.1, abs=0.01)
        assert sorted(devices.log) == ["busy", "stirred", "stirring"]
        assert "the rail runs" in client.run([Step("slide_to", {"x": 9})]).cause
        assert "it is stuck on" in client.run([Step("switch_fan", {"on": False})]).cause

        def stop_once_stirring():
            eventually(lambda: devices.log[-1] == "stirring")
            client.stop()

        with ThreadPoolExecutor() as pool:
            pool.submit(stop_once_stirring)
            assert client.run([Step("stir", {"seconds": 500})]).state == "stopped"
        eventually(lambda: devices.log[-1] == "cancelled")


def test_the_manuals_commands_find_that_the_cart_keeps_every_promise(installed, tmp_path):
    manual = (EXAMPLE.parents[1] / "docs" / "extending.md").read_text().splitlines()
    for line in (line for line in manual if line.startswith("echo ")):
        subprocess.run(line, shell=True, cwd=tmp_path, check=True)
    up, conform = (
        [sys.executable, "-m", "sayso_tools.cli", *shlex.split(line, comments=True)[1:]]
        for line in manual
        if line.startswith(("sayso up --nodes", "sayso conform"))
    )
    with joined("private"), subprocess.Popen(up, cwd=tmp_path, stdin=subprocess.DEVNULL) as driver:
        try:
            result = subprocess.run(conform, cwd=tmp_path, capture_output=True, text=True, timeout=180)
        finally:
            driver.terminate()
    assert (result.returncode, result.stdout.count("ok    "), driver.returncode) == (0, 7, 0), result


def test_sayso_conform_catches_a_driver_that_does_not_brake(site, lab, tmp_path, monkeypatch):
    cart = shutil.copytree(site, tmp_path / "site") / "sayso_lab" / "cart.py"
    cart.write_text(cart.read_text().replace("self.goal = self.x\n", "pass\n"))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)
    (tmp_path / "plan.json").write_text(json.dumps([{"action": "slide_to", "params": {"x": 2}}]))
    with lab(SCENE, ["hardware"]):
        command = ["-m", "sayso_tools.cli", "conform", "--scene", tmp_path / "scene.yaml", tmp_path / "plan.json"]
        result = subprocess.run([sys.executable, *command], capture_output=True, text=True, timeout=120)
    assert result.returncode == 1
    assert [line.split()[0] for line in result.stdout.splitlines()] == ["ok", "ok", "FAIL"]
    assert "brakes on a stop: cart was still moving" in result.stdout


def test_calls_fill_nested_fields_and_fail_cleanly():
    with Client() as client:
        calls, got = on_loop(client, Calls), []
        on_loop(client, lambda node: node.create_subscription(Polygon, "area", got.append, 1))
        client.call(calls.make(Publish("area", "geometry_msgs/msg/Polygon", {"points": [{"x": 1, "y": 2.5}]})))
        assert (eventually(lambda: got)[0].points[0].x, got[0].points[0].y) == (1.0, 2.5)
        for call, cause in [
            (Publish("text", "std_msgs/msg/String", {"data": 3}), "don't fit"),
            (Publish("text", "std_msgs/msg/String", {"date": ""}), "don't fit"),
            (Publish("text", "no_msgs/msg/Thing"), "isn't installed"),
            (CallService("absent", "std_srvs/srv/Trigger", seconds=0.1), "didn't answer"),
        ]:
            with pytest.raises(Failed, match=cause):
                client.call(calls.make(call))
