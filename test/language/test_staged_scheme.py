"""One staged plan, from a scripted endpoint, for every layout of the light."""

import json

import pytest

from llm_planner.formula import evaluate
from sayso_core.errors import Infeasible
from sayso_core.scene import build_scene
from sayso_tools.bench.language import error_kind

OUTLINE = {
    "branches": [
        {"check": "the first stair is low enough", "steps": ["climb the stairs", "press the switch"]},
        {"check": "the box makes a step", "steps": ["push the box to the stair", "climb it", "go on as before"]},
        {"check": "otherwise", "steps": ["refuse"]},
    ]
}
PARAMETERS = {
    "low_enough": "first.top <= 0.24",
    "box_helps": "box.size_z <= 0.24 and first.top - box.size_z <= 0.24",
    "at_the_stair": ["first.x - first.size_x / 2 - box.size_x / 2", "first.y", "box.z"],
    **{f"on_{name}": [f"{name}.x", f"{name}.y", f"{name}.top + 0.3"] for name in ("box", "first", "second")},
    "button": ["switch.x", "switch.y", "switch.z"],
}


def step(action, position=None, **params):
    return {"action": action, "params": params | ({"target_position": position} if position else {})}


USE_THE_BOX = [step("push_to_position", "$at_the_stair", object_name="box"), step("climb_to_position", "$on_box")]
PLAN = [
    {
        "if": "$low_enough",
        "then": [],
        "else": [{"if": "$box_helps", "then": USE_THE_BOX, "else": [{"refuse": "the stair is too high"}]}],
    },
    step("climb_to_position", "$on_first"),
    step("climb_to_position", "$on_second"),
    step("stand_up"),
    step("hand_touch_position", "$button"),
    step("sit_down"),
]
REPLIES = [json.dumps(each) for each in (OUTLINE, {"parameters": PARAMETERS}, {"plan": PLAN})]


def light(first):
    fixed = {
        "first": {"kind": "stair", "size": [0.8, 1.0, first], "at": [1.81, 0]},
        "second": {"kind": "stair", "size": [0.8, 1.0, first + 0.2], "at": [2.62, 0]},
        "wall": {"kind": "wall", "size": [0.1, 3, 2], "at": [3.08, 0]},
        "switch": {"kind": "button", "size": [0.024, 0.1, 0.1], "at": [3.018, 0, first + 0.8], "controls": "lamp"},
        "lamp": {"kind": "light", "at": [2.95, 0.9, 1.9], "state": "on"},
    }
    objects = {name: {**thing, "fixed": True} for name, thing in fixed.items()}
    objects["box"] = {"kind": "box", "size": [0.8, 1.0, 0.2], "mass": 5, "at": [0.2, 0.15]}
    return build_scene({"robots": {"dog": {"kind": "quadruped", "at": [-1, -1.4]}}, "objects": objects})


def staged(talk, model, world, replies, scheme="staged"):
    model.replies = replies
    talking = talk(world, scheme=scheme, phrasebook=False, **model.settings)
    return talking, talking.say("Turn off the light.", accept_read_back=True)


@pytest.mark.parametrize(
    ("first", "result", "lamp", "pushes"), [(0.2, "done", "off", 0), (0.4, "done", "off", 1), (0.6, "refused", "on", 0)]
)
def test_one_plan_solves_both_layouts_and_refuses_an_impossible_one(talk, model, first, result, lamp, pushes):
    talking, outcome = staged(talk, model, light(first), REPLIES)
    assert (outcome.outcome, talking.robots.world.objects["lamp"].state, outcome.llm_calls) == (result, lamp, 3)
    assert sum(each.action == "push_to_position" for each in outcome.plan) == pushes
    assert bool(outcome.plan) == (result == "done")
    told = [json.loads(request["messages"][1]["content"]) for request in model.requests]
    assert all(each["scene"]["objects"]["first"]["size"][2] == first for each in told)
    assert (told[1]["steps"], told[2]["parameters"]) == (OUTLINE["branches"], PARAMETERS)


@pytest.mark.parametrize("left_out", ["semantic", "parameters", "coder"])
def test_a_stage_can_be_left_out(talk, model, left_out):
    inline = REPLIES[2]
    for name, formulas in PARAMETERS.items():
        inline = inline.replace(f'"${name}"', json.dumps(formulas))
    replies = REPLIES[1:] if left_out == "semantic" else [REPLIES[0], inline]
    _, outcome = staged(talk, model, light(0.4), replies, f"staged-no-{left_out}")
    assert (outcome.outcome, outcome.llm_calls) == ("done", 2)


@pytest.mark.parametrize(
    ("plan", "kind"),
    [
        ([step("push_to_position", ["first.x - 0.7", "first.y", "box.z"], object_name="box")], "spatial"),
        ([step("walk_to_position", ["wall.x", "1.0", "0.3"])], "spatial"),
        ([step("climb_to_position", "$on_first")], "limit"),
        ([step("stand_up"), step("hand_touch_position", "$button")], "limit"),
        ([step("stand_up"), *USE_THE_BOX], "order"),
        ([*PLAN[:3], step("hand_touch_position", "$button")], "order"),
    ],
)
def test_a_wrong_plan_moves_nothing_and_its_error_is_counted_by_kind(talk, model, plan, kind):
    talking, outcome = staged(talk, model, light(0.4), [*REPLIES[:2], json.dumps({"plan": plan})])
    assert (outcome.outcome, outcome.plan) == ("refused", [])
    assert [error_kind(event.data["rejected"]) for event in talking.events if "rejected" in event.data] == [kind]


@pytest.mark.parametrize(
    "formula",
    ["open('x')", "box.__class__", "[1][0]", "9 ** 9 ** 9", "1 / 0", "1e999", "ghost.x", "'a' * 9", "min()", "(" * 300],
)
def test_a_formula_is_only_arithmetic(formula):
    with pytest.raises(Infeasible):
        evaluate(formula, light(0.2))
