from configparser import ConfigParser
from pathlib import Path

import pytest

from sayso_core.errors import BadInput
from sayso_tools.system import NODES, describe


def parameters(*arguments):
    return {spec.name: spec.parameters for spec in describe(None, *arguments)}


def test_a_setting_reaches_every_node_that_has_it_as_the_right_type():
    given = parameters({"scene": Path("/a/b.yaml"), "speed": 30, "phrasebook": "false", "model": "7"})
    assert given["world"]["scene"] == given["simulator"]["scene"] == "/a/b.yaml"
    assert repr(given["simulator"]["speed"]) == "30.0"
    assert given["cognitive_planner"]["phrasebook"] is False
    assert given["cognitive_planner"]["model"] == "7"
    assert "speed" not in given["voice"]


def test_settings_win_over_a_file_which_wins_over_the_defaults(tmp_path):
    file = tmp_path / "lab.yaml"
    file.write_text("/**: {ros__parameters: {scene: lab}}\nsimulator: {ros__parameters: {speed: 2}}")
    assert parameters({}, file)["world"]["scene"] == "lab"
    assert parameters({"speed": None}, file)["simulator"]["speed"] == 2.0
    assert parameters({"speed": "3"}, file)["simulator"]["speed"] == 3.0


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"remap": "a"}, "remap"),
        ({"config": "/no/such"}, "directory"),
        ({"sped": 1}, "choose from speed"),
        ({"speed": "fast"}, "valid number"),
        ({"vioce.speaker": ""}, "from voice"),
    ],
)
def test_a_wrong_setting_is_refused(settings, complaint):
    with pytest.raises(BadInput, match=complaint):
        parameters(settings)


@pytest.mark.parametrize("text", ["", "[1]", "voice: {speaker: none}", "a: [", "voice: {ros__parameters: 3}"])
def test_a_wrong_parameter_file_is_named(tmp_path, text):
    (tmp_path / "lab.yaml").write_text(text)
    with pytest.raises(BadInput, match=r"lab\.yaml"):
        parameters({}, tmp_path / "lab.yaml")


def test_hardware_takes_the_simulators_place_and_has_speech_read_back():
    given = parameters({"hardware": "true"})
    assert "hardware" in given
    assert "simulator" not in given
    assert given["voice"]["read_back"] is True
    assert parameters({"hardware": True, "read_back": "false"})["voice"]["read_back"] is False
    with pytest.raises(BadInput, match="one system"):
        describe(["simulator", "hardware"])


def test_ros2_launch_finds_an_executable_for_each_node():
    config = ConfigParser()
    config.read(Path(__file__).parents[2] / "setup.cfg")
    scripts = config["options.entry_points"]["console_scripts"].splitlines()
    assert {f"{spec.name} = {spec.module}:main" for spec in NODES.values()} <= set(scripts)
