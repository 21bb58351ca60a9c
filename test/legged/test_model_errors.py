"""The mistakes that language models make in such plans are each refused, at their step and with their cause."""

import json
import re

import pytest

from sayso_core.checker import check
from sayso_core.errors import PlanError
from sayso_core.plan import Step
from sayso_tools.cli import main

STAND, SIT = Step("stand_up"), Step("sit_down")


def walk(target):
    return Step("walk_to_position", {"target_position": target})


def climb(target):
    return Step("climb_to_position", {"target_position": target})


def touch(target):
    return Step("hand_touch_position", {"target_position": target})


def push(target, **which):
    return Step("push_to_position", {"target_position": target, **(which or {"object_name": "box"})})


PLACE_BOX = push([1.0, 0, 0.1], object_position=[0.2, 0.15, 0.1])
UPSTAIRS = [PLACE_BOX, climb([1.0, 0, 0.5]), climb([1.81, 0, 0.7]), climb([2.62, 0, 0.9])]
PRESS = [STAND, touch([3.018, 0, 1.2]), SIT]

ERRORS = {
    "walking into a wall": ([walk([3.08, 1.0, 0.3])], "I would run into the wall"),
    "walking into a wall, by name": ([walk("wall")], "would walk into the wall"),
    "walking to a button's own position": ([*UPSTAIRS, walk([3.018, 0, 1.2])], "I would run into the (switch|wall)"),
    "walking to a button, by name": ([*UPSTAIRS, walk("switch")], "would walk into the switch"),
    "walking up a stair": ([walk([1.81, 0, 0.7])], "0.40 m above my level, and walking stays on one level"),
    "walking off a stair": ([*UPSTAIRS, walk([0, -1, 0.3])], "0.60 m below my level"),
    "a climb that ignores the surface's height": ([PLACE_BOX, climb([1.0, 0, 0.3])], "top is at 0.20 m.* at 0.50 m"),
    "a climb that ignores the body's height": ([PLACE_BOX, climb([1.0, 0, 0.2])], "middle of my body is at 0.50 m"),
    "a box that overlaps the stair": ([push([1.11, 0, 0.1])], "overlap the first stair by 0.10 m"),
    "a box that leaves a gap": (
        [push([0.91, 0, 0.1]), climb("box"), climb("first_stair")],
        "a gap of 0.10 m between the box and the first stair",
    ),
    "height above the platform for world height": (
        [*UPSTAIRS, STAND, touch([3.018, 0, 0.6])],
        "the switch is at a height of 1.20 m, not 0.60 m",
    ),
    "too high a step": ([climb("first_stair")], "0.40 m above the floor; I climb 0.24 m"),
    "too deep a step": ([*UPSTAIRS, climb("floor")], "0.60 m below the second stair; I climb 0.24 m"),
    "a button too high": ([STAND, touch("switch")], "1.20 m above the floor; my paw reaches from 0.55 to 0.70 m"),
    "a button too far": ([*UPSTAIRS, walk([2.55, 0.3, 0.9]), STAND, touch("switch")], "out of reach: I am 0.41 m"),
    "an invented size": ([push([1.0, 0, 0.25])], "the box is 0.20 m high"),
    "an invented size, given outright": (
        [push([1.0, 0, 0.1], object_name="box", size=[1, 1, 1])],
        "no parameter 'size'",
    ),
    "pushing from another level": ([*UPSTAIRS, push([0, 0, 0.1])], "I am on the second stair; I push only"),
    "pushing what it stands on": ([climb("box"), push([1.0, 0, 0.1])], "I am on the box"),
    "pushing what is fixed": ([push([1, 1, 0.2], object_name="first_stair")], "fixed in place"),
    "touching without standing": ([*UPSTAIRS, touch("switch")], "must stand up"),
    "walking while reared": ([STAND, walk([0, -1, 0.3])], "can't walk while reared"),
    "climbing while reared": ([STAND, climb("box")], "can't climb while reared"),
    "pushing while reared": ([STAND, PLACE_BOX], "can't push while reared"),
    "pushing the box and then not climbing it": ([PLACE_BOX, climb([1.81, 0, 0.7])], "0.40 m above the floor"),
    "climbing to where the box was": ([PLACE_BOX, climb([0.2, 0.15, 0.5])], "nothing to climb onto at .0.20, 0.15"),
    "pushing from where the box was": ([PLACE_BOX, PLACE_BOX], "nothing to push at .0.20, 0.15"),
    "touching thin air": ([STAND, touch([-0.6, -1.3, 0.6])], "nothing to touch"),
}


@pytest.mark.parametrize("mistake", ERRORS)
def test_a_mistake_is_refused_at_its_step(scene, mistake):
    steps, cause = ERRORS[mistake]
    with pytest.raises(PlanError) as refusal:
        check(scene("light"), steps)
    assert refusal.value.step == len(steps)
    assert re.search(cause, refusal.value.cause), refusal.value.cause


@pytest.mark.parametrize("body_height", [0.2, 0.3])
def test_a_right_plan_in_coordinates_turns_off_the_light(scene, body_height):
    climbs = [climb([x, 0, top + body_height]) for x, top in ((1.0, 0.2), (1.81, 0.4), (2.62, 0.6))]
    steps = [walk([-0.7, 0.15, body_height]), PLACE_BOX, *climbs, walk([2.7, 0, 0.6 + body_height]), *PRESS]
    assert check(scene("light"), steps).after.objects["lamp"].state == "off"


def test_a_right_plan_in_names_goes_up_and_comes_down_again(scene):
    up = [push("first_stair"), climb("box"), climb("first_stair"), climb("second_stair")]
    down = [climb("first_stair"), climb("box"), climb("floor")]
    after = check(scene("light"), [*up, STAND, touch("switch"), SIT, *down]).after
    assert (after.objects["lamp"].state, after.robots["dog"].at) == ("off", "floor")


RING = [Step("navigate_to", {"target": "doorbell"}), STAND, touch("doorbell"), SIT]


@pytest.mark.parametrize("before", [[], RING], ids=["without ringing", "without waiting"])
@pytest.mark.parametrize("step", [push([3, 0, 0.125], object_name="package"), walk([3, 0, 0.3])], ids=["push", "walk"])
def test_nothing_goes_through_a_shut_door(scene, before, step):
    with pytest.raises(PlanError, match=rf"step {len(before) + 1} .*the door is shut"):
        check(scene("delivery"), [*before, step])


def test_a_door_is_not_pushed_open(scene):
    with pytest.raises(PlanError, match="can't be pushed open"):
        check(scene("delivery"), [push([3, 0, 0.55], object_name="door")])


@pytest.mark.parametrize(
    ("steps", "status", "verdict"),
    [
        ([*UPSTAIRS, *PRESS], 0, "can work"),
        (UPSTAIRS, 1, "step 4 (climb_to_position): it stops before the goal; it still takes navigate_to, stand_up"),
        ([PLACE_BOX, climb("first_stair")], 1, "step 2 (climb_to_position): the first stair is 0.40 m above"),
    ],
)
def test_sayso_check_names_the_step_and_the_cause(tmp_path, capsys, steps, status, verdict):
    (path := tmp_path / "plan.json").write_text(json.dumps([step.as_dict() for step in steps]))
    assert main(["check", "--scene", "light", "--goal", "Turn off the light.", str(path)]) == status
    assert verdict in capsys.readouterr().out
