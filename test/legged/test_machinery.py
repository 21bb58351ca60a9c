"""Buttons, doors and lifts: their scene syntax, their rules, and waiting for them."""

import pytest

from sayso_core import machinery
from sayso_core.checker import check, resolve
from sayso_core.errors import BadInput, Infeasible, PlanError
from sayso_core.plan import Step
from sayso_core.scene import load_scene


def states(world, *names):
    return [world.objects[name].state for name in names]


def wait(condition):
    return Step("wait_until", {"condition": condition})


def test_a_switch_toggles_its_light_and_counts_presses(scene):
    once = machinery.pressed(scene("light"), "switch")
    twice = machinery.pressed(once, "switch")
    assert states(once, "lamp") + states(twice, "lamp") == ["off", "on"]
    assert twice.objects["switch"].presses == 2


def test_a_door_opens_only_after_a_wait(scene):
    rung = machinery.pressed(scene("delivery"), "doorbell")
    assert states(rung, "door", "doorbell") == ["closed", "lit"]
    assert states(check(rung, [wait("the door is open")]).after, "door", "doorbell") == ["open", ""]


def test_a_lift_takes_its_buttons_along_and_opens_only_the_door_where_it_stands(scene):
    called = machinery.pressed(scene("elevator"), "up_button_1")
    assert states(called, "lift", "door_1", "door_2") == ["moving", "closed", "closed"]
    come = check(called, [wait("lift is at landing_1")]).after
    assert states(come, "lift", "door_1", "door_2") == ["at landing 1", "open", "closed"]
    assert come.objects["button_3"].position[2] == pytest.approx(0.82)


def test_a_lift_that_was_called_to_go_up_does_not_go_down(scene):
    with pytest.raises(Infeasible, match="was called to go up"):
        machinery.pressed(machinery.pressed(scene("elevator"), "up_button_2"), "button_1")


def test_waiting_for_a_lift_that_nobody_called_is_refused(scene):
    with pytest.raises(PlanError, match="no button has been pressed"):
        check(scene("elevator"), [wait("lift is at landing 1")])


def test_nobody_walks_into_an_empty_shaft(scene):
    steps = [
        Step("climb_to_position", {"target_position": "landing_1"}),
        Step("navigate_to_pose", {"x": 0.7, "y": 0, "yaw_degrees": 0}),
    ]
    with pytest.raises(PlanError, match="step 2"):
        check(scene("elevator", door_1=None), steps)


@pytest.mark.parametrize(("start", "goal"), [(-0.6, 0.7), (0.7, -0.6)], ids=["in", "out"])
def test_nobody_steps_over_the_sill_of_a_lift_that_is_leaving(scene, start, goal):
    world = scene("elevator", door_2=None, dog={"at": [start, 0, 2.6]})
    step = Step("navigate_to_pose", {"x": goal, "y": 0, "yaw_degrees": 0})
    assert check(world, [step]).after.robots["dog"].at != world.robots["dog"].at
    with pytest.raises(PlanError):
        check(machinery.pressed(world, "button_3"), [step])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"lift": {"mechanism": {"stops": ["landing_1", "landing_9"]}}}, "no object 'landing_9' .choose from landing_"),
        ({"lift": {"at": [0.705, 0, 1.0]}}, "must start level with one of its stops"),
        ({"button_1": {"mechanism": {"stop": "first_floor"}}}, "no stop 'first_floor'"),
        ({"button_1": {"mechanism": None}}, "`call` or `stop`"),
        ({"door_1": {"mechanism": {"lift": "wall_1"}}}, "is no lift"),
        ({"door_1": {"mechanism": {"delay": -1}}}, "the delay must be"),
        ({"door_1": {"mechanism": {"speed": 1}}}, "mechanism.speed"),
        ({"up_button_1": {"mechanism": {"call": "sideways"}}}, "'up', 'down' or 'any'"),
    ],
)
def test_a_mistake_in_a_mechanism_is_named(scene, changes, cause):
    with pytest.raises(BadInput, match=cause):
        scene("elevator", **changes)


@pytest.mark.parametrize(
    ("condition", "met"),
    [
        ("red_cube is on plate or apple is on floor", True),
        ("red_cube is on plate and apple is on floor", False),
        ("red_cube is not on plate and apple is not in the bowl", True),
        ("apple is not on the floor", False),
    ],
)
def test_a_condition_joins_and_negates_clauses(condition, met):
    world = load_scene("tabletop")
    _, resolution = resolve(world, wait(condition))
    assert (resolution.confirm(world) is None) == met
    assert resolution.confirm(resolution.after) is None


def test_a_condition_does_not_mix_and_with_or():
    with pytest.raises(Infeasible, match="all by"):
        resolve(load_scene("tabletop"), wait("apple is on plate and orange is on plate or banana is on plate"))
