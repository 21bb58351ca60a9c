from dataclasses import replace

import pytest

from llm_planner.grounding.context import Focus
from llm_planner.grounding.search import next_look
from llm_planner.grounding.selection import Selector
from llm_planner.memory import Memory
from llm_planner.request import Description, Handle, Relation
from llm_planner.task import plan_for
from sayso_core.checker import check, resolve
from sayso_core.errors import Infeasible
from sayso_core.goals import Constraints, Held, InState, Near, On, RobotAt
from sayso_core.plan import Step
from sayso_core.scene import build_scene, load_scene
from sayso_core.searching import next_place
from sayso_core.world import Room
from sayso_perception.fusion import first_world

HOME = load_scene("home")
TABLE = {"kind": "table", "at": [2, 0], "fixed": True}


def open_floor(**objects):
    return build_scene({"robots": {"cart": {"kind": "carrier"}}, "objects": objects})


def moved(world, plan):
    return {thing.name for thing in plan.after.changed_since(world)}


@pytest.mark.parametrize(
    "goals",
    [
        [On("apple", "user"), On("banana", "user"), On("book", "user"), On("red_can", "user")],
        [On("apple", "bedroom")],
        [On("red_can", "book"), On("book", "desk")],
        [Near("rubber_duck", "apple")],
        [Near("rubber_duck", "book", "left")],
        [Near("rubber_duck", "desk")],
        [RobotAt("table"), Held("apple"), On("book", "shelf")],
    ],
)
def test_goals_are_met_and_nothing_else_moves(goals):
    plan = plan_for(HOME, goals, Constraints())
    assert moved(HOME, plan) == {goal.object for goal in goals if not isinstance(goal, RobotAt)}


def test_it_is_at_what_it_last_went_to():
    for target, at in (("desk", "desk"), ("apple", "counter"), ("kitchen", "kitchen"), ("user", "user")):
        assert check(HOME, [Step("navigate_to", {"target": target})]).after.robots["carrier"].at == at


def test_a_full_hand_is_emptied_first_and_a_stack_is_dug_into():
    world = open_floor(
        table=TABLE,
        mug={"kind": "mug", "at": "cart"},
        book={"kind": "book", "at": "table"},
        can={"kind": "can", "at": "book"},
    )
    plan = plan_for(world, [Held("book")], Constraints())
    assert [step.params["object_name"] for step in plan.steps] == ["mug", "can", "can", "book"]
    with pytest.raises(Infeasible, match="the can would have to come off"):
        plan_for(world, [Held("book")], Constraints(avoid=frozenset({"can"})))


def test_a_room_to_avoid_is_not_driven_through():
    world = check(HOME, [Step("navigate_to", {"target": "bedroom"})]).after
    with pytest.raises(Infeasible, match="can't find a way"):
        plan_for(world, [RobotAt("kitchen")], Constraints(avoid=frozenset({"living_room"})))


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (Step("navigate_to_pose", {"x": 2, "y": 0, "yaw_degrees": 0}), "nearest free point"),
        (Step("navigate_to_pose", {"x": 0, "y": 3, "yaw_degrees": 0}), "can't stand at"),
        (Step("navigate_to", {"target": "wet"}), "can't find a way into"),
        (Step("pick_up_object", {"object_name": "table"}), "fixed in place"),
        (Step("pick_up_object", {"object_name": "coin"}), "nowhere that I can get to"),
        (Step("pick_up_object", {"object_name": "pole"}), "too long"),
        (Step("place_object", {"object_name": "coin", "target": "table"}), "not holding"),
        (Step("move_to_point", {"target": "coin"}), "out of the arm's reach"),
        (Step("find_object", {"object_name": "unicorn"}), "no object 'unicorn'"),
    ],
)
def test_what_it_cannot_do_is_refused_with_the_cause(step, cause):
    world = open_floor(
        table=TABLE | {"size": [1.5, 1.5, 0.6]},
        coin={"kind": "coin", "at": [2, 0]},
        pole={"kind": "pole", "size": [0.6, 0.03, 0.03], "at": [0, -2]},
        wet={"kind": "keep-out zone", "at": [0, 3], "fixed": True},
    )
    with pytest.raises(Infeasible, match=cause):
        check(world, [step])


def test_goals_beyond_one_hand_are_refused():
    for goals in (
        [Held("apple"), Held("book")],
        [InState("apple", "peeled")],
        [On("book", "red_can"), On("red_can", "book")],
    ):
        with pytest.raises(Infeasible):
            plan_for(HOME, goals, Constraints())


def test_a_search_takes_the_named_room_then_all_furniture_then_the_floors_and_ends():
    world, searched = first_world(HOME, cameras=True), []
    while place := next_place(world, ["bedroom"]):
        searched.append(place)
        world = check(world, [Step("look_around", {"place": place})]).after
    assert searched[0] == "bedroom"
    assert sorted(searched[:3]) == sorted(searched[3:]) == sorted(HOME.rooms)
    with pytest.raises(Infeasible, match="looked everywhere"):
        resolve(world, Step("find_object", {"object_name": "white mug"}))
    much_later = world.with_robot(replace(world.robots["carrier"], seen_at=1e6))
    assert next_place(much_later) is not None


def test_furniture_is_looked_over_again_before_a_later_command_calls_a_thing_absent():
    world = first_world(HOME, cameras=True)
    looked = dict.fromkeys((*world.objects, *world.rooms), 5.0)
    world = world.with_robot(replace(world.robots["carrier"], looked=looked, seen_at=60.0))
    in_the_bedroom = (Relation(kind="in", target=Description(noun="bedroom")),)
    step = Handle(do="take", things=(Description(noun="mug", relations=in_the_bedroom),))
    selector = Selector(world, Memory(), Focus())
    assert next_look(selector, step, since=0.0) is None
    assert world.objects[next_look(selector, step, since=60.0).params["place"]].at == "bedroom"


@pytest.mark.parametrize("gap", [0.06, 0.09])
def test_it_never_stands_behind_a_wall_though_that_is_nearer(gap):
    world = open_floor(
        wall={"kind": "wall", "size": [0.1, 3, 2], "at": [1.5, 0], "fixed": True},
        shelf={"kind": "shelf", "size": [0.3, 1, 0.7], "at": [1.71, 0], "fixed": True},
        can={"kind": "can", "at": [1.58 + gap, 0]},
    )
    after = plan_for(world, [Held("can")], Constraints()).after
    assert after.robots["cart"].position[0] > 1.86


def test_the_middle_of_a_floor_is_seen_before_it_is_driven_onto():
    world, step = first_world(open_floor(), cameras=True), Step("look_around", {"place": "kitchen"})
    world = replace(world, rooms={"kitchen": Room("kitchen", (3.0, 0.0), (4.0, 4.0))})
    first = resolve(world, step)[1]
    drive, look = first.moves
    assert first.unfinished
    assert (look.point, drive.x < 2) == ((3.0, 0.0, 0.0), True)
    assert next_place(first.after) is None


def test_full_furniture_does_not_send_things_to_the_floor_while_other_furniture_has_room():
    stools = {f"stool_{k}": TABLE | {"at": [k - 4, 1], "size": [0.16, 0.16, 0.5]} for k in range(9)}
    mugs = {f"mug_{k}": {"kind": "mug", "at": "table"} for k in range(9)}
    rooms = {"den": {"at": [0, 2], "size": [12, 4]}, "hall": {"at": [0, -2], "size": [12, 4]}}
    objects = stools | {"table": TABLE | {"at": [-4, -2]}} | mugs
    world = build_scene({"robots": {"cart": {"kind": "carrier", "at": [0, -1]}}, "rooms": rooms, "objects": objects})
    after = plan_for(world, [On(name, "den") for name in mugs], Constraints()).after
    assert {after.objects[name].at for name in mugs} == set(stools)
