"""The manual's examples work, and its links lead somewhere."""

import re
import shlex

import pytest

from sayso_core.checker import check
from sayso_core.plan import parse_plan
from sayso_core.scene import load_scene
from sayso_kinematics.resources import share_dir
from sayso_tools.cli import main

DOCS = share_dir() / "docs"
PAGES = [*share_dir().glob("*.md"), *DOCS.glob("*.md")]
pytestmark = pytest.mark.skipif(not DOCS.exists(), reason="the docs aren't installed")


def example(page, language):
    return re.search(f"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)[1]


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


def test_the_example_conversation_is_planned():
    assert main(shlex.split(example("language.md", "sh"))[1:]) == 0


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
