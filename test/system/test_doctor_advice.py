import subprocess
import sys

import pytest

from sayso_tools.doctor import robots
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
