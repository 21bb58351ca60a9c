"""What a released version stored still opens. Each folder under stored/ was written by the release of its name."""

import json
import shutil
from pathlib import Path

import pytest

from llm_planner.guided.hindsight import Hindsight
from sayso_tools.cli import main
from sayso_tools.monitor.plots import read_report
from sayso_tools.records.playback import Playback
from sayso_tools.records.reading import find_run, read


@pytest.fixture(params=sorted(Path(__file__).with_name("stored").iterdir()), ids=lambda folder: folder.name)
def home(request, tmp_path, monkeypatch):
    monkeypatch.setenv("SAYSO_HOME", str(shutil.copytree(request.param, tmp_path / "home")))
    return tmp_path / "home"


def test_routines_aliases_and_places_still_work(home, capsys):
    assert main(["plan", "--model", "none", "--json", "tidy up", "snack", "put Bob on the perch"]) == 0
    objects = json.loads(capsys.readouterr().out)["objects"]
    assert [objects[name]["at"] for name in ("green_cube", "apple", "blue_cube")] == ["plate", "bowl", "floor"]


def test_a_run_still_replays(home):
    playback = Playback(read(find_run(None)))
    panel = playback.panel_at(len(playback.frames) - 1)
    assert panel.world.objects["red_cube"].at == "plate"
    assert [(plan.state, len(plan.rows)) for plan in panel.plans] == [("done", 3)]
    assert panel.lines[-1][1].text == "done"


def test_hindsight_and_reports_are_still_read(home):
    assert [lesson.text for lesson in Hindsight(home).of("arms")] == ["Aim 2 cm above the rim."]
    assert read_report(home / "pick.json").measures["picked and placed"].hits == 1
