import subprocess
import sys

import numpy as np
import pytest
from scripted import scripted_model

from sayso_kinematics.pinhole import Frame, Pinhole
from sayso_ros import images
from sayso_tools.client import Client
from sayso_tools.doctor import machine, robots
from sayso_tools.doctor.finding import Trouble


def doctor(*words):
    command = [sys.executable, "-m", "sayso_tools.cli", "doctor", *words]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def test_a_working_install_is_ready_even_without_sound_or_models():
    result = doctor()
    assert (result.returncode, result.stdout.splitlines()[-1]) == (0, "Ready."), result.stdout


def test_each_failure_has_its_fix_and_does_not_hide_the_next(tmp_path):
    (tmp_path / "hardware.yaml").write_text("yam: {channels: {left: absent0, right: absent1}}")
    (tmp_path / "trackers.yaml").write_text("")
    result = doctor("--hardware", "--config", tmp_path)
    lines = result.stdout.splitlines()
    failures = {line: lines[index + 1] for index, line in enumerate(lines) if line.startswith("FAIL")}
    assert result.returncode == 1
    assert all(fix.lstrip().startswith("fix: ") for fix in failures.values())
    assert any("choose from tracker.yaml" in line for line in failures)
    assert "yam.channels.left" in failures["FAIL  arms: there is no interface 'absent0'"]


def test_a_can_channel_that_is_down_gets_the_command_to_raise_it(tmp_path, monkeypatch):
    monkeypatch.setattr(robots, "INTERFACES", tmp_path)
    (tmp_path / "can1").mkdir()
    (tmp_path / "can1" / "operstate").write_text("down\n")
    with pytest.raises(Trouble) as raised:
        robots.can_channel("right")
    assert raised.value.fix == "sudo ip link set can1 up type can bitrate 1000000"


def test_a_remapped_camera_is_read_and_told_how_to_get_its_pose():
    view = Pinhole(5.0, 5.0, 2.5, 1.5, np.eye(3), np.zeros(3))
    messages = images.to_messages(Frame(1.0, np.zeros((4, 6, 3), np.uint8), np.ones((4, 6), np.float32), view), "d435")
    graph = robots.Graph("", [f"top/{part}:=d435/{part}" for part in images.PARTS])

    async def publish(part):
        publisher = client.node.create_publisher(images.PARTS[part], f"d435/{part}", 1)
        client.node.create_timer(0.05, lambda: publisher.publish(messages[part]))

    with Client() as client:
        for part in (images.COLOR, images.DEPTH, images.INFO):
            client.call(publish(part))
        with pytest.raises(Trouble, match="nothing gives its pose"):
            robots.camera("top", graph)
        client.call(publish(images.POSE))
        assert robots.camera("top", graph) == "colour and depth at 6 x 4"


def test_a_local_endpoint_is_checked_as_the_planner_reaches_it_and_its_key_goes_to_no_proxy(monkeypatch):
    with scripted_model() as model, scripted_model() as proxy:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.server_port}")
        monkeypatch.setenv("SAYSO_API_KEY", "not-a-real-key")
        assert machine.endpoint(model.settings["base_url"], "scripted").startswith("scripted at")
        assert (model.keys, proxy.keys) == (["Bearer not-a-real-key"], [])
        with pytest.raises(Trouble, match="choose from scripted"):
            machine.endpoint(model.settings["base_url"], "another")
