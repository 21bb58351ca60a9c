"""The manual's examples work, and its links lead somewhere."""

import json
import re
import shlex
import sys
from pathlib import Path
from types import ModuleType

import pytest
from scripted import scripted_model

from llm_planner.interpreter import SCHEMES
from sayso_core.checker import check
from sayso_core.plan import parse_plan
from sayso_core.scene import load_scene
from sayso_kinematics.resources import share_dir
from sayso_tools.cli import main, parse
from sayso_tools.session import simulated

DOCS = share_dir() / "docs"
PAGES = [*share_dir().glob("*.md"), *DOCS.glob("*.md")]
pytestmark = pytest.mark.skipif(not DOCS.exists(), reason="the docs aren't installed")


def example(page, language, containing=""):
    blocks = re.findall(f"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    return next(block for block in blocks if containing in block)


def test_the_example_plan_works():
    checked = check(load_scene("tabletop"), parse_plan(example("plans.md", "json")))
    assert checked.after.objects["red_cube"].at == "plate"


def test_the_example_scene_loads(tmp_path):
    (tmp_path / "scene.yaml").write_text(example("scenes.md", "yaml"))
    assert load_scene(str(tmp_path / "scene.yaml")).objects["blue_cube"].at == "red_cube"


def test_each_shipped_scene_plans_its_sentence():
    suggestions = re.findall(r'^\| `(\w+)` \| "(.*?)"', (DOCS / "scenes.md").read_text(), re.MULTILINE)
    assert len(suggestions) >= 5
    assert [scene for scene, text in suggestions if main(["plan", "--model", "none", "--scene", scene, text])] == []


def commands():
    """Each `sayso` line in the manual's shell examples: its words, and whether its comment says it is refused."""
    blocks = [each for page in PAGES for each in re.findall("```(?:sh|bash)\n(.*?)```", page.read_text(), re.DOTALL)]
    lines = sorted({line for block in blocks for line in block.splitlines() if line.startswith("sayso ")})
    return [pytest.param(shlex.split(line, comments=True)[1:], "# refused" in line, id=line[:70]) for line in lines]


@pytest.mark.parametrize(("words", "refused"), commands())
def test_each_command_is_a_valid_call_and_its_sentences_are_planned(words, refused, monkeypatch):
    monkeypatch.setattr("sys.argv", ["sayso", *words])
    args = parse(words)
    assert args.command == words[0]
    if args.command in ("plan", "run") and not any(Path(given).suffix[1:] for given in args.inputs):
        assert main(["plan", "--model", "none", "--yes", "--scene", args.scene, *args.inputs]) == refused


def test_the_readmes_run_turns_the_light_off_and_can_be_replayed(capsys):
    (line,) = re.findall(r"^sayso run .*", (share_dir() / "README.md").read_text(), re.MULTILINE)
    assert main([*shlex.split(line, comments=True)[1:], "--model", "none", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["objects"]["lamp"]["state"] == "off"
    assert main(["replay", "--text"]) == 0
    assert "Outcome: done" in capsys.readouterr().out


def test_the_example_client_moves_the_cube(capsys):
    with simulated({"model": "none"}) as (client, _):
        assert client.world.robots
        exec(example("extending.md", "python", "Client"), {})
        assert client.truth().world.objects["red_cube"].at == "plate"
    assert capsys.readouterr().out.endswith("plate\n")


def test_the_example_scheme_plans(monkeypatch, capsys):
    module = ModuleType("own_scheme")
    exec(example("models.md", "python"), vars(module))
    monkeypatch.setitem(sys.modules, "own_scheme", module)
    monkeypatch.setitem(SCHEMES, "own", "own_scheme:interpret")
    with scripted_model() as model:
        model.replies = [example("plans.md", "json")]
        options = ["--base-url", model.settings["base_url"], "--model", "scripted", "--scheme", "own"]
        assert main(["plan", *options, "--no-phrasebook", "--yes", "--json", "Plate the red cube."]) == 0
    assert json.loads(capsys.readouterr().out)["objects"]["red_cube"]["at"] == "plate"


@pytest.mark.parametrize("page", ["topics", "parameters"])
def test_the_reference_is_what_the_code_prints(page, capsys):
    assert main(["reference", page]) == 0
    assert capsys.readouterr().out == (DOCS / f"{page}.md").read_text()


def test_every_parameter_is_described():
    assert not re.findall(r"^.*\|  \|$", (DOCS / "parameters.md").read_text(), re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
