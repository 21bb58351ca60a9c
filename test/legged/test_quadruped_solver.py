"""The quadruped's solver, judged on the checker's predicted world."""

import random
from dataclasses import replace
from itertools import pairwise

import pytest
import shapely

from llm_planner.solver.legged import progress
from llm_planner.task import plan_for
from sayso_core.checker import check, resolve
from sayso_core.errors import Infeasible, SearchExhausted
from sayso_core.goals import AtPoint, Constraints, Held, InState, Near, On, Pressed, RobotAt
from sayso_core.plan import Step
from sayso_core.primitives.quadruped import Walk
from sayso_kinematics import planar
from sayso_tools.bench.courses.tasks import FLAWS, TASKS
from sayso_tools.bench.courses.variations import VARIATIONS

OFF = InState("lamp", "off")
DEEDS = ("push_to_position", "climb_to_position", "hand_touch_position")
SHIPPED = {
    "light": OFF,
    "delivery": On("package", "hall"),
    "bridge": RobotAt("high_platform"),
    "elevator": RobotAt("third_floor"),
}


def plan(world, *goals, avoid=()):
    return plan_for(world, goals, Constraints(frozenset(avoid)))


def targets(checked, action):
    return [
        step.params.get("object_name") or step.params["target_position"]
        for step in checked.steps
        if step.action == action
    ]


def fixed(kind, size, at, **more):
    return {"kind": kind, "size": size, "at": at, "fixed": True, **more}


def box(size, at, **more):
    return {"kind": "box", "size": size, "at": at, **more}


def outlines_walked(world, steps):
    """The body's outline, a centimetre small, at close intervals along every walk, with the world at that time."""
    for step in steps:
        robot, resolution = resolve(world, step)
        for move in (move for move in resolution.moves[:1] if isinstance(move, Walk)):
            stances = [(robot.position, robot.yaw), *zip(move.path, move.headings, strict=True)]
            for (start, first), (end, last) in pairwise(stances):
                for share in (0.2, 0.4, 0.6, 0.8, 1.0):
                    centre = [a + (b - a) * share for a, b in zip(start, end, strict=True)]
                    yield (
                        world,
                        centre[2],
                        planar.rectangle(centre, (0.68, 0.34), first + planar.wrap(last - first) * share),
                    )
        world = resolution.after


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("generator", [*TASKS, *VARIATIONS])
def test_a_solvable_layout_is_solved_without_walking_into_anything(generator, seed):
    course = generator(random.Random(seed))
    checked = plan(course.scene, course.goal)
    assert course.judge(checked.after) is None
    for world, ground, outline in outlines_walked(course.scene, checked.steps):
        standing = [t for t in world.objects.values() if t.bottom < ground + 0.4 and t.top > ground + 0.02]
        assert not [t.name for t in standing if t.state != "open" and t.footprint.intersects(outline)]


@pytest.mark.parametrize(("task", "flaw"), FLAWS)
def test_an_unsolvable_layout_is_called_impossible(task, flaw):
    course = task(random.Random(flaw), flaw)
    with pytest.raises(Infeasible) as refusal:
        plan(course.scene, course.goal)
    assert not isinstance(refusal.value, SearchExhausted)


@pytest.mark.parametrize(
    ("base", "changes", "cause"),
    [
        ("light", {"box": None}, "^the first stair is 0.40 m; I climb 0.24 m, and nothing here can be a step$"),
        ("light", {"box": {"mass": 20}}, "the box weighs 20.0 kg; I push 8 kg"),
        ("light", {"box": {"mass": 1}}, "the box weighs 1.0 kg; under 4 kg"),
        ("light", {"switch": {"at": [3.018, 0, 1.7]}}, "the switch is 1.10 m above the second stair; my paw reaches"),
        ("light", {"switch": {"at": [3.018, 0, 0.9]}}, "the switch is 0.30 m above the second stair; my paw reaches"),
        ("light", {"switch": None}, "nothing here controls the lamp"),
        ("delivery", {"doorbell": None}, "the door is shut; it can't be pushed open, and it has no bell"),
        ("delivery", {"doorbell": {"at": [4.045, 0, 0.62]}}, "the door is shut"),
        (
            "bridge",
            {"high_platform": {"at": [3.5, 0]}},
            "the gap between the low platform and the high platform is 2.00 m",
        ),
        ("elevator", {"button_3": None}, "the lift has no button for the landing 3"),
        ("elevator", {"up_button_1": None}, "no button here calls the lift"),
    ],
)
def test_a_refusal_gives_the_reason_and_the_numbers(scene, base, changes, cause):
    with pytest.raises(Infeasible, match=cause) as refusal:
        plan(scene(base, **changes), SHIPPED[base])
    assert not isinstance(refusal.value, SearchExhausted)


def test_running_out_of_search_is_not_called_impossible(scene, monkeypatch):
    monkeypatch.setattr(progress.Effort.__init__, "__defaults__", (1,))
    with pytest.raises(SearchExhausted, match="ran out of search"):
        plan(scene("light"), OFF)


def test_a_box_that_it_finds_no_way_to_use_is_not_called_impossible(scene):
    corner = {"a": fixed("wall", [0.1, 2, 1], [-0.26, 3]), "b": fixed("wall", [2, 0.1, 1], [0.7, 4.05])}
    with pytest.raises(SearchExhausted):
        plan(scene("light", box={"at": [0.2, 3.49]}, **corner), OFF)


def test_the_box_is_left_alone_where_the_stairs_can_be_climbed(scene):
    low = {
        "first_stair": {"size": [0.8, 1, 0.2]},
        "second_stair": {"size": [0.8, 1, 0.4]},
        "switch": {"at": [3.018, 0, 1]},
    }
    checked = plan(scene("light", **low), OFF)
    assert (targets(checked, "climb_to_position"), checked.touched & {"box"}) == (
        ["first_stair", "second_stair"],
        set(),
    )


def test_a_box_with_no_stated_mass_or_a_thick_button_still_does(scene):
    assert plan(scene("light", box={"mass": None}, switch={"size": [0.1, 0.1, 0.1]}), OFF).steps


def test_the_nearer_of_two_switches_is_pressed(scene):
    world = scene("light", low_switch=fixed("switch", [0.01, 0.1, 0.1], [3.025, -1.1, 0.6], controls="lamp"))
    assert targets(plan(world, OFF), "hand_touch_position") == ["low_switch"]


def test_a_box_on_a_platform_is_reached_over_another_box(scene):
    world = scene(
        deck=fixed("platform", [3.5, 3, 0.4], [4.75, 0]),
        ledge=fixed("platform", [1, 1.2, 0.8], [7, 0]),
        lower=box([0.8, 0.8, 0.2], [1.5, 0.5]),
        upper=box([0.8, 0.8, 0.2], [5, 0.4]),
    )
    assert targets(plan(world, RobotAt("ledge")), "climb_to_position") == ["lower", "deck", "upper", "ledge"]


def test_two_boxes_bridge_a_long_gap(scene):
    world = scene("bridge", high_platform={"at": [3.13, 0]}, other=box([0.8, 0.8, 0.38], [2.3, 2]))
    assert len(targets(plan(world, RobotAt("high_platform")), "push_to_position")) == 2


def test_a_crate_on_the_only_place_for_the_step_is_pushed_away_first(scene):
    rails = {name: fixed("wall", [1.6, 0.1, 1.5], [2.22, y]) for name, y in (("left", 0.55), ("right", -0.55))}
    world = scene("light", box={"at": [-0.8, 0.15]}, crate=box([0.3, 0.3, 0.35], [1.1, 0], mass=2), **rails)
    assert targets(plan(world, OFF), "push_to_position") == ["crate", "box"]


@pytest.mark.parametrize(("lacks", "deed"), [((), "climb_to_position"), (("climb",), "push_to_position")])
def test_a_robot_that_cannot_climb_finds_another_way_or_says_so(scene, lacks, deed):
    in_the_doorway = box([0.8, 0.9, 0.2], [2, 0], mass=5)
    world = scene("delivery", {"at": [3.3, 0]}, door=None, doorbell=None, package=None, crate=in_the_doorway)

    def lacking(*primitives):
        return world.with_robot(replace(world.robots["dog"], lacks=primitives))

    assert {step.action for step in plan(lacking(*lacks), RobotAt((-1.0, 0.0, 0.0))).steps} & set(DEEDS) == {deed}
    with pytest.raises(Infeasible, match="can't climb"):
        plan(lacking("climb", "push"), RobotAt((-1.0, 0.0, 0.0)))


def test_a_box_is_a_step_to_a_high_doorbell(scene):
    world = scene("delivery", doorbell={"at": [1.945, 1.1, 0.82]}, box=box([0.7, 0.7, 0.2], [0.3, 1.6]))
    assert targets(plan(world, SHIPPED["delivery"]), "push_to_position") == ["box", "package"]


@pytest.mark.parametrize("doorway", [0.55, 0.8])
def test_it_squeezes_through_a_doorway_too_narrow_to_turn_in(scene, doorway):
    fronts = {
        name: {"size": [0.1, 1.6 - doorway / 2, 1.1], "at": [2, sign * (0.8 + doorway / 4)]}
        for name, sign in (("left_front", 1), ("right_front", -1))
    }
    world = scene("delivery", door=None, doorbell=None, dog={"yaw": 130}, **fronts)
    checked = plan(world, RobotAt((3.2, 1.0, 0.0)))
    walls = shapely.union_all([world.objects[name].footprint for name in fronts])
    assert not any(walls.intersects(outline) for *_, outline in outlines_walked(world, checked.steps))


@pytest.mark.parametrize(("kind", "avoid"), [("keep-out zone", ()), ("zone", ("puddle",))])
def test_it_walks_round_a_zone_to_keep_out_of(scene, kind, avoid):
    world = scene(puddle=fixed(kind, [1, 2, 0.002], [2, 0], shape="zone"))
    checked = plan(world, RobotAt((4.0, 0.0, 0.0)), avoid=avoid)
    assert not any(
        world.objects["puddle"].footprint.intersects(each) for *_, each in outlines_walked(world, checked.steps)
    )


def test_a_box_that_it_must_leave_alone_is_no_step(scene):
    with pytest.raises(Infeasible, match="told to leave the box alone"):
        plan(scene("light"), OFF, avoid=["box"])


@pytest.mark.parametrize("base", SHIPPED)
def test_it_plans_on_from_the_middle_of_its_own_plan(scene, base):
    world = scene(base)
    steps = plan(world, SHIPPED[base]).steps
    for done in range(1, len(steps)):
        rest = plan(check(world, steps[:done]).after, SHIPPED[base]).steps
        assert [s for s in rest if s.action in DEEDS] == [s for s in steps[done:] if s.action in DEEDS]


@pytest.mark.parametrize(("x", "y", "yaw"), [(0.93, 0.15, 0.0), (0.9, 0.5, 0.0), (0.85, 0.1, 0.12), (0.7, -0.3, -0.3)])
def test_a_box_off_its_mark_is_pushed_again_even_from_on_top_of_it(scene, x, y, yaw):
    world = check(
        scene("light").moved("box", (x, y, 0.1), "floor", yaw), [Step("climb_to_position", {"target_position": "box"})]
    ).after
    assert targets(plan(world, OFF), "climb_to_position")[0] == "floor"


def test_a_fallen_robot_plans_nothing(scene):
    world = scene("light")
    with pytest.raises(Infeasible, match="I have fallen"):
        plan(world.with_robot(replace(world.robots["dog"], posture="fallen")), OFF)


def test_a_lift_that_is_already_there_is_not_called(scene):
    world, pressed = scene("elevator"), []
    for floor in ("second", "first", "third", "second", "third", "first"):
        checked = plan(world, RobotAt(f"{floor}_floor"))
        world, pressed = checked.after, [*pressed, targets(checked, "hand_touch_position")]
    assert pressed == [
        ["up_button_1", "button_2"],
        ["button_1"],
        ["button_3"],
        ["button_2"],
        ["button_3"],
        ["button_1"],
    ]


@pytest.mark.parametrize(
    ("floor", "buttons"), [("first", ["down_button_2", "button_1"]), ("third", ["up_button_2", "button_3"])]
)
def test_the_call_button_follows_the_direction(scene, floor, buttons):
    world = scene("elevator", dog={"at": [-2.4, 0, 2.45]})
    world = world.moved("lift", (0.705, 0, 0.16), "floor")
    world = world.with_thing(
        replace(world.objects["lift"], state="at landing 1"), replace(world.objects["door_2"], state="closed")
    )
    assert targets(plan(world, RobotAt(f"{floor}_floor")), "hand_touch_position") == buttons


@pytest.mark.parametrize(
    ("base", "goal"),
    [
        ("light", RobotAt("box", on_top=True)),
        ("light", RobotAt((2.6, 0.0, 0.0))),
        ("light", Near("box", "wall")),
        ("light", Near("box", "first_stair", "left")),
        ("light", AtPoint("box", (-2.0, 2.0, 0.0))),
        ("light", Pressed("switch", 2)),
        ("delivery", RobotAt("hall")),
        ("delivery", InState("door", "open")),
        ("elevator", RobotAt("lift")),
        ("elevator", Pressed("button_2", 1)),
        ("elevator", InState("door_1", "open")),
    ],
    ids=str,
)
def test_other_goals_are_met_by_the_same_means(scene, base, goal):
    checked = plan(scene(base), goal)
    assert checked.steps
    assert goal.holds(checked.after)


@pytest.mark.parametrize(("goal", "cause"), [(Held("box"), "no hand"), (On("box", "first_stair"), "not lift it")])
def test_it_lifts_nothing(scene, goal, cause):
    with pytest.raises(Infeasible, match=cause):
        plan(scene("light"), goal)


@pytest.mark.parametrize(("x", "height", "under"), [(1.4, 0.2, "box"), (1.42, 0.4, "first_stair"), (0.6, 0.0, "floor")])
def test_it_plans_on_from_a_stop_astride_an_edge(scene, x, height, under):
    world = scene("light", box={"at": [1.01, 0]})
    world = world.with_robot(replace(world.robots["dog"], position=(x, 0.0, height), at=under))
    assert targets(plan(world, OFF), "push_to_position") == []
    assert RobotAt((-1.0, 0.0, 0.0)).holds(plan(world, RobotAt((-1.0, 0.0, 0.0))).after)
