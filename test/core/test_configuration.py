"""A lab's configuration folder and parameter files, as people save, type and mistype them."""

import random

import pytest

from sayso_core.errors import BadInput
from sayso_drivers.hardware.settings import HardwareSettings
from sayso_kinematics.resources import read_config, share_dir
from sayso_tools.configuration import PARAMETERS_FILE, SCHEMAS, check_folder
from sayso_tools.system import describe

HARDWARE = """\
yam:
  speed_scale: 0.05
  channels: {left: can2, right: can3}
go2:
  walk: {forward_speed: 0.2}
"""
PARAMETERS = """\
/**/cognitive_planner:
  ros__parameters:
    model: "4"
    phrasebook: false
/lab/voice:
  ros__parameters:
    language: "no"
    use_sim_time: true
/**:
  ros__parameters:
    speed: 0.01
"""
PIECES = ["", "{", "]", ":", ",", "\n", "null", "-1", "1e999", "&a ", "*a", "[[]]", "!!x ", "\0", "  "]


@pytest.fixture
def hardware(tmp_path):
    def read(content):
        (tmp_path / "hardware.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_config("hardware", HardwareSettings, tmp_path)

    return read


@pytest.fixture
def parameters(tmp_path):
    def read(content):
        (tmp_path / "lab.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return {spec.name: spec.parameters for spec in describe(params_file=tmp_path / "lab.yaml")}

    return read


def test_a_file_needs_only_what_it_changes(hardware):
    shipped, changed = hardware(""), hardware(HARDWARE)
    assert shipped == read_config("hardware", HardwareSettings, None)
    assert (changed.yam.speed_scale, changed.go2.walk.forward_speed) == (0.05, 0.2)
    assert changed.yam.channels == {"left": "can2", "right": "can3"}
    assert (changed.go2.walk.turn_rate, changed.base) == (shipped.go2.walk.turn_rate, shipped.base)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_people_save_them_read_like_clean_ones(hardware, parameters, encoding):
    typed = HARDWARE.replace("0.05", "5e-2").replace("\n", "\r\n")
    assert hardware(typed.encode(encoding)) == hardware(HARDWARE)
    typed = PARAMETERS.replace('"', "").replace("0.01", "1e-2").replace("false", "Off").replace("\n", "\r\n")
    given = parameters(typed.encode(encoding))
    assert given == parameters(PARAMETERS)
    assert (given["voice"]["language"], given["voice"]["use_sim_time"]) == ("no", True)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("speed_scale", "sped_scale", 2, "choose from speed_scale"),
        ("0.05", "5", 2, "less than or equal to 1"),
        ("0.05", "", 2, "valid number"),
        ("0.2", "inf", 5, "go2.walk.forward_speed: input should be a finite number"),
        ("0.2", ".nan", 5, "number"),
        ("0.2", "-0.2", 5, "greater than 0"),
        ("left:", "lft:", 3, "'left'"),
        ("go2:", "yam:", 4, "given twice"),
    ],
)
def test_a_mistake_in_the_configuration_gets_its_line_and_cause(hardware, old, new, line, cause):
    with pytest.raises(BadInput, match=f"hardware.yaml, line {line}:") as raised:
        hardware(HARDWARE.replace(old, new))
    assert cause in str(raised.value)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("speed", "sped", 11, "choose from speed"),
        ("0.01", "nan", 11, "finite"),
        ("phrasebook", "model", 4, "given twice"),
        ("ros__parameters", "ros_parameters", 2, "ros__parameters"),
        ("/lab/voice", "/lab/vioce", 7, "choose from voice"),
    ],
)
def test_a_mistake_in_the_parameters_gets_its_line_and_cause(parameters, old, new, line, cause):
    with pytest.raises(BadInput, match=f"lab.yaml, line {line}:") as raised:
        parameters(PARAMETERS.replace(old, new, 1))
    assert cause in str(raised.value)


def test_damaged_files_are_read_or_refused_but_never_crash(hardware, parameters):
    rng, refused = random.Random(11), 0
    for read, text in [(hardware, HARDWARE), (parameters, PARAMETERS)] * 60:
        start = rng.randrange(len(text))
        try:
            assert read(text[:start] + rng.choice(PIECES) + text[start + rng.randrange(6) :])
        except BadInput:
            refused += 1
    assert 60 < refused < 120


def test_every_shipped_file_is_checked_and_passes():
    shipped = share_dir() / "config"
    assert {path.name for path in shipped.glob("*.yaml")} == {PARAMETERS_FILE, *(f"{name}.yaml" for name in SCHEMAS)}
    check_folder(shipped)


@pytest.mark.parametrize("name", ["hardware.yml", "Hardware.yaml", "hardwre.yaml", "hardware.yaml.txt"])
def test_a_file_that_would_go_unread_is_refused(tmp_path, name):
    (tmp_path / "scene.yaml").touch()
    check_folder(tmp_path)
    (tmp_path / name).write_text(HARDWARE)
    with pytest.raises(BadInput, match=r"choose from hardware\.yaml"):
        describe(settings={"config": tmp_path})


def test_a_copy_of_the_parameters_is_read_and_leaves_read_back_on(tmp_path):
    shipped = (share_dir() / "config" / PARAMETERS_FILE).read_text()
    (tmp_path / PARAMETERS_FILE).write_text(shipped.replace("max_replans: 3", "max_replans: 1"))
    given = {spec.name: spec.parameters for spec in describe(settings={"config": tmp_path, "hardware": True})}
    assert (given["cognitive_planner"]["max_replans"], given["voice"]["read_back"]) == (1, True)
