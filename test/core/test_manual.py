"""The manual's examples work, and its links lead somewhere."""

import json
import re
import shlex
import sys
from dataclasses import fields, replace
from pathlib import Path
from types import ModuleType

import pytest
import yaml
from scripted import scripted_model

from llm_planner.interpreter import SCHEMES
from sayso_core.checker import check
from sayso_core.errors import Infeasible
from sayso_core.plan import parse_plan
from sayso_core.reports import Status
from sayso_core.scene import build_scene, load_scene
from sayso_core.skill import Context
from sayso_core.world import Robot, World
from sayso_drivers.hardware.settings import HardwareSettings
from sayso_kinematics.resources import read_config, share_dir
from sayso_ros import topics
from sayso_tools.cli import main, parse
from sayso_tools.session import simulated
from sayso_tools.system import describe

DOCS = share_dir() / "docs"
PAGES = [*share_dir().glob("*.md"), *DOCS.glob("*.md")]
CART = Path(__file__).parents[2] / "examples" / "sayso_lab" / "sayso_lab" / "cart.py"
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


def test_the_carriers_example_scene_starts_with_the_book_in_hand(tmp_path):
    (tmp_path / "scene.yaml").write_text(example("carrier.md", "yaml"))
    assert load_scene(str(tmp_path / "scene.yaml")).objects["book"].at == "carrier"


def test_the_example_machinery_loads():
    objects = yaml.safe_load(example("quadruped.md", "yaml"))["objects"]
    objects["lamp"] = {"kind": "light", "at": [2, 1, 2], "fixed": True, "state": "on"}
    assert build_scene({"robots": {"dog": {"kind": "quadruped"}}, "objects": objects}).objects["door"].mechanism


def test_the_example_configuration_changes_only_what_it_names(tmp_path):
    (tmp_path / "hardware.yaml").write_text(example("hardware.md", "yaml"))
    shipped, changed = (read_config("hardware", HardwareSettings, folder) for folder in (None, tmp_path))
    assert changed.yam.channels == {"left": "can2", "right": "can3"}
    assert changed.go2.walk == replace(shipped.go2.walk, forward_speed=0.2)


def test_the_example_skill_slides_the_cart_and_knows_its_rail():
    names = {"unregistered": lambda kind: lambda function: function}
    imports = re.findall(r"^from (?:dataclasses|sayso_core)\S* import .*", CART.read_text(), re.MULTILINE)
    exec("\n".join([*imports, "skill = unregistered", example("extending.md", "python", "@skill")]), names)
    cart = Robot("cart", "cart", (0.0, 0.0, 0.0))
    context = Context(World({"cart": cart}), cart)
    sliding = names["slide_to"](context, 1.0)
    assert (sliding.confirm(sliding.after), sliding.confirm(context.world)) == (None, "the cart stopped short")
    with pytest.raises(Infeasible):
        names["slide_to"](context, 3.0)


def test_each_shipped_scene_plans_its_sentence():
    suggestions = re.findall(r'^\| `(\w+)` \| "(.*?)"', (DOCS / "scenes.md").read_text(), re.MULTILINE)
    assert len(suggestions) >= 5
    assert [scene for scene, text in suggestions if main(["plan", "--model", "none", "--scene", scene, text])] == []


def shell_lines(*starts):
    blocks = [each for page in PAGES for each in re.findall("```(?:sh|bash)\n(.*?)```", page.read_text(), re.DOTALL)]
    return sorted({line for block in blocks for line in block.splitlines() if line.startswith(starts)})


def commands():
    """Each `sayso` line in the manual's shell examples: its words, and whether its comment says it is refused."""
    lines = shell_lines("sayso ")
    return [pytest.param(shlex.split(line, comments=True)[1:], "# refused" in line, id=line[:70]) for line in lines]


@pytest.mark.parametrize(("words", "refused"), commands())
def test_each_command_is_a_valid_call_and_its_sentences_are_planned(words, refused, monkeypatch):
    monkeypatch.setattr("sys.argv", ["sayso", *words])
    args = parse(words)
    assert args.command == words[0]
    if args.command in ("plan", "run") and not any(Path(given).suffix[1:] for given in args.inputs):
        assert main(["plan", "--model", "none", "--yes", "--scene", args.scene, *args.inputs]) == refused


@pytest.mark.parametrize("line", shell_lines("ros2 launch ", "sayso up "))
def test_each_launch_argument_is_taken(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lab").mkdir()
    given = dict(word.split(":=", 1) for word in shlex.split(line, comments=True) if ":=" in word)
    nodes = given.pop("nodes").split(",") if "nodes" in given else None
    given.pop("namespace", None)
    assert describe(nodes, given, network=given.pop("network", "loopback"))


@pytest.mark.parametrize("line", shell_lines("ros2 topic ", "ros2 service "))
def test_each_ros2_command_names_a_topic_or_service_with_its_type(line):
    types = {name: kind for name, (kind, _) in topics.CALLS.items()}
    for topic in (each for each in vars(topics).values() if isinstance(each, topics.Topic)):
        types[topic.name] = f"{topic.type.__module__.partition('.')[0]}/msg/{topic.type.__name__}"
    name, *kind = (word.strip("/") for word in shlex.split(line) if "/" in word)
    assert kind in ([], [types[name]])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_command_in_the_text_has_its_options(page, capsys, monkeypatch):
    for words in map(str.split, re.findall(r"`sayso ([a-z][^`]*)`", page.read_text()) * (page.stem != "CHANGELOG")):
        call = [*words[: 2 if words[0] == "bench" and words[1:] and words[1].islower() else 1], "--help"]
        monkeypatch.setattr("sys.argv", ["sayso", *call])
        with pytest.raises(SystemExit, match="0"):
            parse(call)
        options = re.findall(r"--[\w-]+", capsys.readouterr().out)
        assert [word for word in words if word.startswith("--") and word not in options] == [], words


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_source_file_that_is_named_exists(page):
    root = Path(__file__).parents[2]
    sources = [str(path) for folder in root.glob("[a-z]*/") if folder.name != "build" for path in folder.rglob("*.py")]
    named = re.findall(r"`([\w/]+\.py)`", page.read_text()) * (page.stem != "CHANGELOG")
    assert [name for name in named if not any(path.endswith(f"/{name}") for path in sources)] == []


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


@pytest.mark.parametrize(("height", "outcome"), [(0.4, "done"), (0.6, "refused")])
def test_the_example_staged_plan_pushes_the_box_only_to_a_stair_that_it_helps_with(height, outcome, tmp_path, capsys):
    objects = {
        "stair": {"kind": "stair", "size": [0.8, 1.0, height], "at": [1.8, 0], "fixed": True},
        "box": {"kind": "box", "size": [0.8, 1.0, 0.2], "mass": 5, "at": [0.2, 0]},
    }
    scene = tmp_path / "scene.json"
    scene.write_text(json.dumps({"robots": {"dog": {"kind": "quadruped", "at": [-1, -1.4]}}, "objects": objects}))
    with scripted_model() as model:
        model.replies = ['{"branches": [{"steps": []}]}', '{"parameters": {}}', example("models.md", "json")]
        options = ["--base-url", model.settings["base_url"], "--model", "scripted", "--scheme", "staged"]
        main(["plan", "--scene", str(scene), *options, "--no-phrasebook", "--yes", "--json", "Make a step."])
    record = json.loads(capsys.readouterr().out)
    assert (record["outcome"], bool(record["plan"])) == (outcome, outcome == "done")


def test_the_status_table_has_every_key():
    table = (DOCS / "plans.md").read_text().partition("## Statuses")[2].partition("\n## ")[0]
    keys = re.findall(r"`(\w+)`", " ".join(re.findall(r"^\|(.*?)\|", table, re.MULTILINE)))
    assert sorted(keys) == sorted(field.name for field in fields(Status))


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
