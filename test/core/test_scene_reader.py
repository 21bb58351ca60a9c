import json
import random
from dataclasses import replace

import pytest
import yaml

from sayso_core.errors import BadInput
from sayso_core.scene import build_scene, load_scene, shipped_scenes, with_robots
from sayso_core.wire import from_json, to_json
from sayso_core.world import World

SCENE = """\
robots:
  arms: {kind: yam_pair, at: [0, 0]}
objects:
  plate: {kind: plate, at: [0.3, -0.2]}
  blue_cube: {kind: cube, color: blue, at: red_cube}
  red_cube: {kind: cube, color: red, size: [0.04, 0.04, 0.04], at: [0.3, 0.2]}
  coin: {kind: gold coin, size: [0.02, 0.02, 0.01], at: [0.3, -0.2]}
  lamp: {kind: light, at: [2.0, 1, 2.0], fixed: true, state: "on"}
"""


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "scene.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return replace(load_scene(str(path)), scene_id="")

    return read


def test_things_rest_on_what_is_under_them(read):
    world = read(SCENE)
    assert world.objects["blue_cube"].position == pytest.approx((0.3, 0.2, 0.06))
    assert {name: thing.at for name, thing in world.objects.items()} == {
        "plate": "floor",
        "blue_cube": "red_cube",
        "red_cube": "floor",
        "coin": "plate",
        "lamp": "floor",
    }


@pytest.mark.parametrize(
    "content",
    [
        SCENE.encode("utf-8-sig"),
        SCENE.encode("utf-16"),
        SCENE.replace("\n", "\r\n"),
        SCENE.replace('"on"', "on"),
        SCENE.replace('"on"', "On").replace("true", "Yes").replace("kind: cube", "kind: Cube"),
        SCENE.replace("0.01]", "1e-2]"),
        SCENE.replace("at: red_cube", "at: Red Cube"),
        "---\n# a comment\nrooms:\n" + SCENE,
        json.dumps(yaml.safe_load(SCENE), indent="\t"),
    ],
    ids=["bom", "utf16", "crlf", "bare on", "capitals", "exponent", "spaced name", "empty section", "json"],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, content):
    assert read(content) == read(SCENE)


def test_a_thing_with_a_height_rests_on_one_that_comes_later_in_the_file(read):
    assert read(
        SCENE.replace("at: red_cube", "at: [0.3, 0.2, 0.06]").replace("0.2]}\n  coin", "0.2, 0.02]}\n  coin")
    ) == read(SCENE)


def test_a_crowded_table_is_laid_out_without_overlaps(read):
    table = "  table: {kind: table, fixed: true, size: [1, 1, 0.7], at: [3, 0]}\n"
    world = read(SCENE + table + "".join(f"  c{n}: {{kind: cube, at: table}}\n" for n in range(100)))
    assert len({thing.position for thing in world.resting_on("table")}) == 100


def test_names_keep_their_spelling_and_are_found_in_any(read):
    world = read(SCENE.replace("plate:", "Café Plate:"))
    assert world.thing("cafe_plate").name == world.objects["coin"].at == "Café Plate"


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("color: blue", "colour: blue", 5, "no key 'colour' (choose from color"),
        ("yam_pair", "yam", 2, "choose from yam_pair"),
        ("at: red_cube", "at: red_cub", 5, "choose from red_cube"),
        ("[0.3, 0.2]", "[.nan, 0.2]", 6, "number"),
        ("[0.3, 0.2]", "[inf, 0.2]", 6, "finite"),
        ("[0.3, 0.2]", "[0.3]", 6, "at least 2"),
        ("0.04, 0.04]", "0.04, -0.04]", 6, "greater than"),
        ("at: [0.3, 0.2]", "at: blue_cube", 5, "in a circle"),
        ("  coin:", "  plate:", 7, "given twice"),
        ("  coin:", "  Red Cube:", 7, "already taken"),
        ("0.01], at: [0.3, -0.2]", "0.01], at: [0.31, 0.2, 0.02]", 7, "overlaps"),
        ("kind: plate, ", "", 4, "kind: this is required"),
        ("  plate", "\tplate", 4, "cannot start any token"),
    ],
)
def test_a_mistake_gets_its_line_and_cause(read, old, new, line, cause):
    with pytest.raises(BadInput) as raised:
        read(SCENE.replace(old, new, 1))
    assert f"line {line}:" in str(raised.value)
    assert cause in str(raised.value)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "robots: this is required"),
        ("[" * 100_000, "nest"),
        ("robots: &a [*a]", "repeat or nest"),
        ("#" * 1_000_001, "larger than the limit"),
        ("robots: {é: 1}".encode("cp1252"), "UTF-8"),
        (SCENE + "".join(f"  c{n}: {{kind: cube, at: [{n}, 5]}}\n" for n in range(1000)), "at most 1000"),
    ],
    ids=["empty", "deep", "recursive", "large", "legacy encoding", "too many"],
)
def test_a_file_past_a_limit_is_refused(read, content, cause):
    with pytest.raises(BadInput, match=cause):
        read(content)


def test_damaged_files_are_read_or_refused_but_never_crash(read):
    rng, refused = random.Random(7), 0
    pieces = ["", "{", "]", ":", ",", "\n", "null", "-1", "1e999", "floor", "arms", "&a ", "*a", "[[]]", "!!x ", "\0"]
    for _ in range(300):
        start = rng.randrange(len(SCENE))
        try:
            assert read(SCENE[:start] + rng.choice(pieces) + SCENE[start + rng.randrange(6) :]).robots
        except BadInput:
            refused += 1
    assert 100 < refused < 300


@pytest.mark.parametrize("name", shipped_scenes())
def test_a_shipped_scene_loads_and_survives_the_wire(name):
    world = load_scene(name)
    assert from_json(World, to_json(world)) == world


def test_choosing_robots_leaves_out_the_others_and_what_they_hold():
    robots = {"arms": {"kind": "yam_pair"}, "cart": {"kind": "carrier", "at": [0, 3]}}
    objects = {"can": {"kind": "can", "at": "cart"}, "cube": {"kind": "cube", "at": [0.3, 0.2]}}
    scene = build_scene({"robots": robots, "objects": objects})
    assert with_robots(scene, "") == scene
    chosen = with_robots(scene, " Arms,")
    assert (list(chosen.robots), list(chosen.objects)) == (["arms"], ["cube"])
    with pytest.raises(BadInput, match=r"parameter robots: .*dog"):
        with_robots(scene, "dog")
