"""The contract's commands, run as a user runs them."""

import json
import signal
import subprocess
import sys

import pytest
from PIL import Image

from sayso_kinematics.resources import share_dir
from sayso_tools.cli import main

SAYSO = [sys.executable, "-m", "sayso_tools.cli"]
CUBES = ["red_cube", "green_cube", "blue_cube", "yellow_cube"]
RECORDING = share_dir() / "resource" / "audio" / "put_all_the_cubes_on_the_plate.flac"


def sayso(*words):
    return subprocess.run([*SAYSO, *map(str, words)], capture_output=True, text=True, timeout=900, check=False)


def test_the_main_job(tmp_path):
    result = sayso("run", RECORDING, "--json", "--model", "none", "--film", tmp_path / "end.png")
    record = json.loads(result.stdout)
    assert (result.returncode, record["outcome"], record["llm_calls"], record["read_back"]) == (0, "done", 0, False)
    assert [name for name, thing in record["objects"].items() if thing["at"] == "plate"] == CUBES
    assert len(Image.open(tmp_path / "end.png").getcolors(2**24)) > 100


def test_up_serves_say_and_stop_and_ends_on_ctrl_c():
    command = [*SAYSO, "up", "--speed", "0", "--model", "none", "--microphone", "none", "--speaker", "none"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as system:
        try:
            system.stdin.write("Put the apple on the plate.\n")
            system.stdin.flush()
            assert any("apple is on the plate" in line for line in system.stdout)
            assert sayso("say", "Put the piano on the plate.").returncode == 1
            record = json.loads(sayso("say", "--json", "Where is the apple?").stdout)
            assert (record["outcome"], record["objects"]["apple"]["at"]) == ("answered", "plate")
            assert sayso("stop").returncode == 0
        finally:
            system.send_signal(signal.SIGINT)
        assert system.wait(60) == 0
        assert "the plan is empty" not in system.stderr.read()


def test_plan_needs_no_ros_and_predicts_the_world():
    script = "import sys; from sayso_tools.cli import main; main(sys.argv[1:]); assert 'rclpy' not in sys.modules"
    words = ["plan", "--json", "--model", "none", "Stack the red cube on the green cube."]
    output = subprocess.run([sys.executable, "-c", script, *words], capture_output=True, check=True).stdout
    assert json.loads(output)["objects"]["red_cube"]["at"] == "green_cube"


def test_cases_are_planned_one_by_one(tmp_path, capsys):
    cases = [{"id": 1, "text": "Pick up the apple."}, {"id": "b", "text": "Put it on the plate."}]
    lines = [json.dumps({**case, "scene": "tabletop"}) for case in cases]
    (tmp_path / "cases.jsonl").write_text("\r\n".join([*lines, "", ""]), encoding="utf-8-sig")
    assert main(["plan", "--model", "none", "--cases", str(tmp_path / "cases.jsonl")]) == 0
    first, second = map(json.loads, capsys.readouterr().out.splitlines())
    assert (first["id"], first["objects"]["apple"]["at"]) == (1, "arms")
    assert (second["id"], second["plan"]) == ("b", [])


@pytest.mark.parametrize(
    ("plan", "status", "words"),
    [
        ('[{"action": "go_home"}]', 0, "can work"),
        ('[{"action": "go_home"}, {"action": "pick_up_object", "params": {"object_name": "x"}}]', 1, "step 2"),
        ("[{]", 2, "not valid JSON"),
    ],
)
def test_check(tmp_path, capsys, plan, status, words):
    (tmp_path / "plan.json").write_text(plan)
    assert main(["check", str(tmp_path / "plan.json")]) == status
    assert words in "".join(capsys.readouterr())


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["run", "--scene", "tabeltop", "go home"], "choose from tabletop"),
        (["run", "missing.wav"], "no such audio file"),
        (["run", "--film", "x.mp4", "go home"], "must end in"),
        (["run", "--model", "gpt", "go home"], "needs a base URL"),
        (["up", "--namespace", "my lab"], "the namespace 'my lab'"),
        (["say", "--namespace", "lab-2", "go home"], "the namespace 'lab-2'"),
        (["stop", "--namespace", "2"], "the namespace '2'"),
        (["up", "remap:=odom:=/base/odom scan:=2d"], "remap: 'scan:=2d'"),
        (["doctor", "--remap", "odom"], "remap: 'odom'"),
        (["plan"], "either inputs or --cases"),
        (["plan", " "], "empty"),
        (["check", "missing.json"], "No such file"),
    ],
)
def test_a_bad_call_is_one_sentence_and_status_2(capsys, words, cause):
    assert main(words) == 2
    output = capsys.readouterr()
    assert (output.out, len(output.err.splitlines())) == ("", 1)
    assert cause in output.err


def test_up_ends_with_status_2_when_a_node_refuses_a_setting():
    result = sayso("up", "--nodes", "cognitive_planner", "--scheme", "nonesuch")
    assert (result.returncode, "Traceback" in result.stderr) == (2, False)
    assert "no scheme 'nonesuch'" in result.stderr


def test_a_case_with_an_unknown_scene_gets_its_line(tmp_path, capsys):
    (tmp_path / "cases.jsonl").write_text('\n{"id": 1, "text": "go home", "scene": "tabeltop"}')
    assert main(["plan", "--cases", str(tmp_path / "cases.jsonl")]) == 2
    assert "line 2: there is no scene" in capsys.readouterr().err


def test_the_skill_reference_is_current(capsys):
    page = share_dir() / "docs" / "skills.md"
    if not page.exists():
        pytest.skip("the docs aren't installed")
    assert sayso("skills").stdout == page.read_text(), "run: sayso skills > docs/skills.md"
