"""What the pair's solver plans, and what it refuses."""

import math
import random
from dataclasses import replace

import pytest

from llm_planner.solver.arms.draft import Draft
from llm_planner.task import plan_for
from sayso_core.checker import check, resolve
from sayso_core.errors import Infeasible, PlanError
from sayso_core.goals import AtPoint, Constraints, Held, InLine, InRegion, InState, Near, On
from sayso_core.manipulation.pairing import sweep_of
from sayso_core.manipulation.station import pair_station
from sayso_core.placing import overlapping
from sayso_core.plan import Step, prerequisites
from sayso_core.regions import REGIONS_M
from sayso_core.scene import build_scene
from sayso_kinematics.yam.rig import SIDES
from sayso_tools.bench.tables import COLOURS, Table

FREE = Constraints()


def picks(plan):
    return [(step.params["object_name"], step.params["arm"]) for step in plan.steps if step.action == "pick_up_object"]


def test_what_only_one_arm_reaches_is_passed_to_the_other_by_way_of_the_table(table):
    plan = plan_for(table(plate=[0.3, -0.25], cube=[0.3, 0.25]), [On("cube", "plate")], FREE)
    assert picks(plan) == [("cube", "left"), ("cube", "right")]
    assert all(pair_station(plan.after.robots["arms"], side).parked(plan.after) for side in SIDES)


def test_a_swap_goes_through_a_free_spot(table):
    world = table(red_cube=[0.3, 0.2], blue_cube=[0.2, 0.3])
    goals = [AtPoint("red_cube", world.point("blue_cube")), AtPoint("blue_cube", world.point("red_cube"))]
    plan = plan_for(world, goals, FREE)
    assert len(picks(plan)) == 3
    assert {thing.at for thing in plan.after.objects.values()} == {"floor"}


def test_a_stack_is_turned_upside_down(table):
    world = table(a_cube=[0.3, 0.2], b_cube="a_cube", c_cube="b_cube")
    plan = plan_for(world, [On("a_cube", "b_cube"), On("b_cube", "c_cube")], FREE)
    assert [name for name, _ in picks(plan)] == ["c_cube", "b_cube", "a_cube"]


def test_a_tall_stack_in_a_far_corner_is_stood_where_its_top_is_in_reach(table):
    world = table(a_cube=[0.45, 0.33], b_cube=[0.2, 0.2], c_cube=[0.3, 0.2], d_cube=[0.2, 0.3])
    goals = [
        InRegion("a_cube", "top left corner"),
        On("b_cube", "a_cube"),
        On("c_cube", "b_cube"),
        On("d_cube", "c_cube"),
    ]
    assert plan_for(world, goals, FREE).after.supports("d_cube") == ["c_cube", "b_cube", "a_cube", "floor"]


def test_a_neighbour_that_blocks_the_fingers_is_moved_and_put_back(table):
    world = table(plate=[0.3, 0.33], red_cube=[0.25, 0.12], a_cube=[0.295, 0.12], b_cube=[0.25, 0.165])
    plan = plan_for(world, [On("red_cube", "plate")], FREE)
    assert len(picks(plan)) == 3
    for name in ("a_cube", "b_cube"):
        assert math.dist(plan.after.point(name), world.point(name)) < 0.002


def test_a_crowded_middle_is_cleared_for_a_hand_over(table):
    middle = {f"n{i}{j}_cube": [0.1 + 0.07 * i, 0.07 * j - 0.07] for i in range(5) for j in range(3)}
    world = table(plate=[0.3, -0.3], red_cube=[0.3, 0.3], **middle)
    assert plan_for(world, [On("red_cube", "plate")], FREE).after.objects["red_cube"].at == "plate"


def test_a_second_plan_carries_on_with_the_same_line(table):
    world = table(a_cube=[0.2, 0.3], b_cube=[0.4, 0.25], c_cube=[0.3, 0.15], d_cube=[0.15, 0.12])
    line = [InLine(tuple(world.objects), "horizontal")]
    first = plan_for(world, line, FREE)
    first_placed = next(index for index, step in enumerate(first.steps) if step.action == "place_object")
    halfway = check(world, first.steps[: first_placed + 1]).after
    assert len(picks(plan_for(halfway, line, FREE))) < len(picks(first))


def test_the_arm_that_the_user_named_does_the_work(table):
    world = table(cube=[0.25, 0.02], plate=[0.3, -0.16])
    assert picks(plan_for(world, [Held("cube")], Constraints(arm="right"))) == [("cube", "right")]
    with pytest.raises(Infeasible, match=r"left arm's reach.*right arm too"):
        plan_for(table(cube=[0.3, -0.3]), [Held("cube")], Constraints(arm="left"))


def test_a_laden_arm_puts_its_load_down_before_it_takes_another(table):
    world = plan_for(table(red_cube=[0.3, 0.2], blue_cube=[0.2, 0.3]), [Held("red_cube")], FREE).after
    after = plan_for(world, [Held("blue_cube")], FREE).after
    assert [thing.at for thing in after.objects.values()] == ["floor", "arms"]


def test_a_pair_works_the_same_when_turned_and_raised_on_a_bench():
    objects = {
        "bench": {"kind": "table", "size": [1.6, 1.6, 0.7], "at": [1, 1], "fixed": True},
        "plate": {"kind": "plate", "at": [1.25, 1.3]},
        "cube": {"kind": "cube", "at": [0.75, 1.3]},
    }
    world = build_scene({"robots": {"arms": {"kind": "yam_pair", "at": [1, 1], "yaw": 90}}, "objects": objects})
    on_the_plate = plan_for(world, [On("cube", "plate")], FREE)
    assert picks(on_the_plate) == [("cube", "left"), ("cube", "right")]
    assert plan_for(on_the_plate.after, [On("cube", "bench")], FREE).after.objects["cube"].bottom == pytest.approx(0.7)


@pytest.mark.parametrize(
    ("cube", "goal", "words"),
    [
        ({"at": [0.3, 0.1], "size": [0.1, 0.1, 0.1]}, On("cube", "plate"), "too wide.*9 cm at most"),
        ({"at": [0.3, 0.1], "mass": 3}, On("cube", "plate"), "too heavy"),
        ({"at": [0.3, 0.1], "fixed": True}, On("cube", "plate"), "fixed in place"),
        ([0.7, 0.3], On("cube", "plate"), r"out of the left arm's reach.*about 2\d cm nearer"),
        ([0.3, 0.1], AtPoint("cube", (0.8, -0.3, 0)), "out of the right arm's reach"),
        ([0.2, 0.452], On("cube", "plate"), "against the fence.*cm"),
        ({"at": [0.2, 0.37], "size": [0.2, 0.03, 0.03], "yaw": 90}, On("cube", "apple"), "roll off"),
        ({"at": [0.3, 0.1], "size": [0.023] * 3, "mass": 0.013}, On("apple", "cube"), "would tip the cube over"),
        ([0.3, 0.1], On("cube", "cube"), "itself"),
        ([0.3, 0.1], On("cube", "shelf"), "can't see the shelf"),
        ([0.3, 0.1], InState("cube", "on"), "only pick and place"),
    ],
)
def test_what_cannot_be_done_is_refused_with_the_reason(table, cube, goal, words):
    with pytest.raises(Infeasible, match=words):
        plan_for(table(plate=[0.33, 0.28], apple=[0.15, 0.15], cube=cube), [goal], FREE)


def test_a_full_plate_is_refused(table):
    cubes = {f"n{i}_cube": [0.15 + 0.07 * i, 0.12] for i in range(4)}
    world = table(plate={"at": [0.3, 0.3], "size": [0.1, 0.1, 0.012]}, **cubes)
    with pytest.raises(Infeasible, match="no room left"):
        plan_for(world, [On(name, "plate") for name in cubes], FREE)


def test_what_must_not_be_touched_is_not_moved_even_when_it_is_in_the_way(table):
    world = table(plate=[0.3, 0.3], blue_cube=[0.3, 0.1], red_cube="blue_cube")
    with pytest.raises(Infeasible, match="red cube is in the way, and I was told to leave it alone"):
        plan_for(world, [On("blue_cube", "plate")], Constraints(avoid=frozenset({"red_cube"})))


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (Step("place_object", {"object_name": "cube", "target": [0.3, 0.3, 0]}), "neither arm is holding"),
        (Step("move_to_point", {"target": [2, 0, 0.1]}), "reach"),
        (Step("move_to_point", {"target": [0.3, 0.3, -0.01]}), "too low"),
        (Step("move_to_point", {"target": [0.3, 0.245, 0.02]}), "would hit the cube"),
        (Step("move_to", {"targets": {"left_w": 1}}), "no target 'left_w'"),
        (Step("move_to", {"targets": {"left_x": math.nan}}), "finite"),
        (Step("go_home", {"arm": "middle"}), "'left' or 'right'"),
    ],
)
def test_a_written_step_that_cannot_work_is_refused(table, step, words):
    with pytest.raises(PlanError, match=words):
        check(table(cube=[0.3, 0.2]), [step])


def random_task(table):
    rng = table.rng
    dishes = [table.add("plate"), table.add("bowl")]
    things = [table.add(rng.choice(["cube", "cube", "cylinder", "lemon"]), colour) for colour in COLOURS[:6]]
    world, goals = table.world(), []
    for name, other in zip(things[:3], rng.sample(things[3:], 3), strict=True):
        choices = [
            On(name, rng.choice(dishes)),
            On(name, other),
            Near(name, other),
            InRegion(name, rng.choice([*REGIONS_M])),
        ]
        goals.append(rng.choice(choices))
    return world, goals


def test_steps_that_may_run_together_keep_apart_and_nothing_ends_up_overlapping():
    solved = overlapped = 0
    for seed in range(40):
        world, goals = random_task(Table(random.Random(seed)))
        try:
            plan = plan_for(world, goals, FREE)
        except Infeasible:
            continue
        solved += 1
        assert not list(overlapping(plan.after))
        earlier, sweeps = [], []
        for step, waits in zip(plan.steps, prerequisites(plan.steps), strict=True):
            robot, resolution = resolve(world, replace(step, after=None))
            sweep = sweep_of(world, pair_station(robot, step.params["arm"]), resolution)
            earlier.append(waits.union(*(earlier[other] for other in waits)))
            for other in set(range(len(sweeps))) - earlier[-1]:
                overlapped += 1
                assert not sweep.meets(sweeps[other])
            world, sweeps = resolution.after, [*sweeps, sweep]
    assert solved >= 25
    assert overlapped > 50


def test_arms_that_were_left_close_together_can_both_withdraw(table):
    rng, start, close = random.Random(0), table(), 0
    for _ in range(300):
        x, y, heading = rng.uniform(0.2, 0.36), rng.uniform(-0.04, 0.04), rng.uniform(0.2, math.pi - 0.2)
        gap = rng.uniform(0.17, 0.2)
        points = {"left": [x, y, 0.14], "right": [x - gap * math.cos(heading), y - gap * math.sin(heading), 0.14]}
        try:
            world = check(start, [Step("move_to_point", {"target": points[arm], "arm": arm}) for arm in SIDES]).after
        except PlanError:
            continue
        close += 1
        draft = Draft(world, "arms").park("left").park("right")
        assert all(draft.station(side).parked(check(world, draft.scheduled()).after) for side in SIDES)
    assert close >= 50


def test_what_no_packing_fits_into_a_bowl_is_refused(table):
    world = table(bowl=[0.3, 0.2], a_mug=[0.15, 0.2], b_mug=[0.3, 0.36], c_mug=[0.15, 0.33])
    with pytest.raises(Infeasible, match="no room left"):
        plan_for(world, [On(f"{letter}_mug", "bowl") for letter in "abc"], FREE)
