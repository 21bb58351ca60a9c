"""The pair in MuJoCo: plans that check succeed, the guards hold, and faults are recovered from."""

import asyncio
import math
import random

import pytest

from llm_planner.planner import Planner
from llm_planner.ports import Command, Rehearsal, Settings
from llm_planner.task import plan_for
from sayso_core.errors import BadInput, Failed
from sayso_core.goals import Constraints, Held, On
from sayso_core.plan import Step
from sayso_core.primitives.arm import Grasp, Grip, MoveArm, Steer
from sayso_core.scene import load_scene
from sayso_core.world import SHELL_M
from sayso_kinematics import planar
from sayso_kinematics.yam.rig import rig as figures
from sayso_sim.assembly import simulate
from sayso_tools.bench import arms, pick, tabletop
from sayso_tools.bench.tables import draw, is_inside
from sayso_tools.rig import Rig


def finish(simulation, *primitives):
    """Run primitives together on the driver alone, and give their jobs."""
    jobs = [simulation.hosts["arms"].start(primitive) for primitive in primitives]
    while simulation.busy:
        simulation.step()
    return jobs


def hand(simulation, side):
    return simulation.world().robots["arms"].arms[side]


def test_all_the_cubes_go_on_the_plate_and_nothing_else_is_touched(achieve):
    rig = Rig(load_scene("tabletop"))
    cubes = [name for name in rig.world.objects if name.endswith("cube")]
    assert achieve(rig, [On(name, "plate") for name in cubes]) == []
    assert {rig.truth.objects[name].at for name in cubes} == {"plate"}
    assert set(rig.simulation.tally) == {f"touched:{name}" for name in cubes}


@pytest.mark.parametrize("seed", range(3))
def test_a_cube_that_is_balanced_on_the_rim_is_not_in_the_bowl_until_it_has_been_put_there(table, achieve, seed):
    world, goal = table(bowl=[0.3, 0.1], cube=[0.3, 0.3]), On("cube", "bowl")
    bowl, cube, angle = world.objects["bowl"], world.objects["cube"], random.Random(seed).uniform(0, math.tau)
    x, y = planar.to_world(bowl.position, angle, (bowl.size[0] / 2 - SHELL_M, 0))
    perched = world.moved("cube", (x, y, bowl.top + cube.size[2] / 2), "bowl", angle)
    assert not goal.holds(perched)
    rig = Rig(perched)
    achieve(rig, [goal])
    assert is_inside(rig.truth.objects["cube"], rig.truth.objects["bowl"])


@pytest.mark.parametrize("seed", range(6))
def test_a_plan_that_checks_succeeds_without_a_retry(seed):
    trial = draw(random.Random(seed), pick.pick_and_place)
    rig, causes = Rig(trial.scene), []
    plan = plan_for(trial.scene, [On(trial.moving[0], "marker")], Constraints())
    asyncio.run(rig.run(plan.steps, lambda status: causes.append(status.cause)))
    assert not any(causes)
    assert trial.judge(rig.truth) is None


def test_a_cube_just_outside_the_workspace_is_taken_off_centre(table, achieve):
    rig = Rig(table(cube={"at": [0.3, 0.388], "yaw": 30}, blue_cube=[0.3, 0.2]))
    assert achieve(rig, [On("cube", "blue_cube")]) == []
    assert math.dist(rig.truth.point("cube"), (0.3, 0.2, 0.06)) < 0.005


def test_sorting_with_both_arms_takes_little_more_than_half_the_time():
    trial = draw(random.Random(0), lambda table: arms.sorting(table, by_side=True))
    goals = [On(name, "plate" if "red" in name else "bowl") for name in trial.moving[:4]]
    steps, seconds = plan_for(trial.scene, goals, Constraints()).steps, []
    for plan in (steps, [Step(step.action, step.params) for step in steps]):
        rig = Rig(trial.scene)
        assert asyncio.run(rig.run(plan)).state == "done"
        seconds.append(rig.simulation.time)
    assert seconds[0] / seconds[1] < 0.6


def test_written_steps_move_a_cube_and_the_other_arm_makes_way(table):
    rig = Rig(table(cube=[0.25, 0.05], bowl=[0.3, 0.3]))
    steps = [
        Step("move_to_point", {"target": [0.25, -0.03, 0.1], "arm": "right"}),
        Step("move_to_point", {"target": [0.25, 0.05, 0.02], "arm": "left"}),
        Step("close_gripper"),
        Step("move_to_point", {"target": "bowl"}),
        Step("open_gripper"),
        Step("go_home"),
    ]
    assert asyncio.run(rig.run(steps)).state == "done"
    assert rig.truth.objects["cube"].at == "bowl"
    assert "arm_contacts" not in rig.simulation.tally


@pytest.mark.parametrize(
    "fault",
    [
        {"kind": "slip", "object": "red_cube"},
        {"kind": "moved", "object": "red_cube", "to": [0.2, 0.12]},
        {"kind": "topple", "object": "red_cube", "base": "blue_cube", "velocity": [0, -0.6], "delay": 0.3},
        {"kind": "position_error", "object": "red_cube", "error": [0.015, -0.013]},
        {"kind": "sag", "depth": 0.03},
        {"kind": "blocked", "during": "grasp"},
        {"kind": "blocked", "during": "release"},
    ],
    ids=lambda fault: fault["kind"],
)
def test_a_fault_is_recovered_from_and_the_constraint_survives(table, achieve, fault):
    rig = Rig(table(red_cube=[0.35, 0.33], blue_cube=[0.3, 0.2], green_cube=[0.42, 0.2]), [fault])
    replans = achieve(rig, [On("red_cube", "blue_cube")], avoid=frozenset({"green_cube"}))
    assert rig.truth.objects["red_cube"].at == "blue_cube"
    assert rig.simulation.tally["faults"] == 1
    assert "touched:green_cube" not in rig.simulation.tally
    assert bool(replans) == (fault["kind"] in ("slip", "topple"))


def test_when_an_object_is_taken_away_it_parks_and_says_what_was_not_done(table, achieve):
    world = table(plate=[0.3, 0.3], red_cube=[0.3, 0.12], blue_cube=[0.2, 0.12])
    rig = Rig(world, [{"kind": "taken", "object": "blue_cube"}])
    with pytest.raises(Failed, match=r"Done: the red cube is on the plate\. Not done: the blue cube"):
        achieve(rig, [On("red_cube", "plate"), On("blue_cube", "plate")])
    assert math.dist(hand(rig.simulation, "left").position, (0.2, 0.325, 0.19)) < 0.01


@pytest.mark.parametrize("fault", [{"kind": "meteor"}, {"kind": "slip"}, {"kind": "slip", "object": "moon"}])
def test_a_wrong_fault_is_bad_input(table, fault):
    with pytest.raises(BadInput):
        simulate(table(cube=[0.3, 0.2]), [fault])


def test_a_halt_brakes_within_a_few_centimetres_and_keeps_the_load(table, achieve):
    rig = Rig(table(apple=[0.3, 0.33]))
    achieve(rig, [Held("apple")])
    simulation, host = rig.simulation, rig.simulation.hosts["arms"]
    job = host.start(MoveArm("left", ((0.2, -0.35, 0.15),), (0.0,)))
    while job.progress < 0.4:
        simulation.step()
    halted_at = hand(simulation, "left").position
    host.cancel(job, "stopped")
    for _ in range(150):
        simulation.step()
    assert not host.busy
    assert 0.005 < math.dist(hand(simulation, "left").position, halted_at) < 0.04
    assert hand(simulation, "left").holding == "apple"


@pytest.mark.parametrize("ticks", range(1, 24))
def test_a_halt_while_the_fingers_close_leaves_the_cube_held_or_free_and_the_job_can_go_on(table, achieve, ticks):
    rig = Rig(table(cube=[0.3, 0.325], plate=[0.3, 0.1]))
    simulation, host = rig.simulation, rig.simulation.hosts["arms"]
    finish(simulation, MoveArm("left", ((0.3, 0.0, 0.1), (0.3, 0.0, 0.02)), (0.0, 0.0)))
    job = host.start(Grip("left", 0.0, "cube"))
    for _ in range(ticks):
        simulation.step()
    halted_at = hand(simulation, "left").gripper
    host.cancel(job, "stopped")
    finish(simulation)
    held = simulation.world().objects["cube"].at == "arms"
    assert host.driver.arms["left"].holding == ("cube" if held else "")
    assert hand(simulation, "left").gripper > halted_at - 0.01
    assert held or ticks < 20
    asyncio.run(rig.run([Step("say_phrase", {"phrase": "Going on."})]))  # The rig looks again after a plan.
    assert achieve(rig, [On("cube", "plate")]) == []


@pytest.mark.parametrize("ticks", range(4))
def test_a_halt_while_a_grip_is_tightened_keeps_the_load(table, achieve, ticks):
    rig = Rig(table(cube=[0.3, 0.33]))
    achieve(rig, [Held("cube")])
    simulation, host = rig.simulation, rig.simulation.hosts["arms"]
    finish(simulation, Grip("left", 0.3))
    job = host.start(Grip("left", 0.0))
    for _ in range(ticks):
        simulation.step()
    host.cancel(job, "stopped")
    finish(simulation)
    assert simulation.world().objects["cube"].at == "arms"


@pytest.mark.parametrize("seed", range(4))
def test_the_hand_hardly_swings_once_it_has_braked(table, seed):
    simulation, rng = simulate(table()), random.Random(seed)
    host, servo = simulation.hosts["arms"], simulation.hosts["arms"].driver.arms["left"].servo
    job = host.start(MoveArm("left", ((rng.uniform(0.2, 0.4), -0.25, rng.uniform(0.1, 0.25)),), (0.0,)))
    while job.progress < 0.5:
        simulation.step()
    host.cancel(job, "stopped")
    finish(simulation)
    for _ in range(25):
        simulation.step()
        assert servo.shortfall < 0.003


def test_an_empty_close_is_reported_with_the_hand_open_and_raised(table):
    simulation = simulate(table())
    [job] = finish(simulation, Grasp("left", "cube", 0.15, 0.19))
    assert "closed on nothing" in str(job.failure)
    assert job.failure.retry
    assert hand(simulation, "left").gripper > 0.9


def test_two_things_in_the_gripper_are_let_go(table):
    simulation = simulate(table(red_cube=[0.3, 0.345], blue_cube=[0.3, 0.304]))
    finish(simulation, MoveArm("left", ((0.3, 0.0, 0.06),), (0.0,)))
    [job] = finish(simulation, Grasp("left", "red_cube", 0.02, 0.1, width=0.04))
    assert "too wide" in str(job.failure)
    assert {thing.at for thing in simulation.world().objects.values()} == {"floor"}


@pytest.mark.parametrize(
    ("primitive", "words"),
    [
        (MoveArm("left", ((0.3, 0.2, 0.1),), (0.0,)), "outside the left arm's workspace"),
        (MoveArm("left", ((0.3, math.nan, 0.1),), (0.0,)), "outside"),
        (MoveArm("left", ((0.6, -0.4, 0.6),), (0.0,)), "reach"),
        (MoveArm("left", ((0.3, 0.0, 0.1),), ()), "a yaw for each"),
        (MoveArm("third", ((0.3, 0.0, 0.1),), (0.0,)), "no arm"),
        (Grasp("left", "cube", -0.3, 0.1), "outside"),
        (Grip("left", 7.0), "from 0 to 1"),
        (Steer(("left_x",), (math.inf,)), "finite"),
        (Steer(("left_q",), (0.1,)), "no target"),
    ],
)
def test_the_driver_refuses_a_bad_goal_and_nothing_moves(table, primitive, words):
    simulation = simulate(table())
    before = hand(simulation, "left")
    [job] = finish(simulation, primitive)
    assert words in str(job.failure)
    assert hand(simulation, "left").position == pytest.approx(before.position, abs=1e-4)


def test_arms_sent_through_the_middle_together_take_turns_and_one_standing_there_blocks(table):
    simulation = simulate(table())
    there_and_back = [
        MoveArm(side, ((0.25, y, 0.1), figures().home), (0.0, 0.0)) for side, y in (("left", -0.33), ("right", 0.33))
    ]
    assert [job.failure for job in finish(simulation, *there_and_back)] == [None, None]
    finish(simulation, MoveArm("left", ((0.25, -0.33, 0.1),), (0.0,)))
    assert "left arm is in the way" in str(finish(simulation, there_and_back[1])[0].failure)
    assert "arm_contacts" not in simulation.tally


def test_contact_between_the_arms_would_be_counted(table):
    simulation = simulate(table())
    for side, turn in (("left", -math.pi / 2), ("right", math.pi / 2)):
        simulation.hosts["arms"].driver.arms[side].servo.setpoint = (turn, 1.9, 1.5, -1.1, 0.0, 0.0)
    for _ in range(100):
        simulation.step()
    assert simulation.tally["arm_contacts"] > 0


def test_move_to_goes_at_the_guided_speed_and_reports_steps_clamps_and_readback(table):
    simulation = simulate(table())
    [job] = finish(simulation, Steer(("left_x", "right_y", "left_gripper"), (0.3, -0.5, 0.5)))
    assert 20 <= int(job.detail.split()[0]) <= 32
    assert "right_y was clamped from -0.5 to -0.08" in job.detail
    assert hand(simulation, "left").position == pytest.approx((0.3, 0.325, 0.19), abs=0.003)
    assert hand(simulation, "left").gripper == pytest.approx(0.5, abs=0.02)


def test_move_to_stops_on_contact_and_does_not_press_on(table):
    simulation = simulate(table(box={"at": [0.2, 0.325], "size": [0.2, 0.2, 0.1], "fixed": True}))
    [job] = finish(simulation, Steer(("left_z",), (0.02,)))
    assert "ran into something" in str(job.failure)
    assert "left_z is 0.1" in str(job.failure)
    for _ in range(50):
        simulation.step()
    assert simulation.hosts["arms"].driver.arms["left"].servo.shortfall < 0.003


@pytest.mark.parametrize("make", [pick.pick_and_place, *arms.TASKS, *tabletop.FAMILIES], ids=lambda make: make.__name__)
def test_a_suites_sentence_is_planned_for_and_its_judge_notices_a_misplaced_object(make):
    trial = draw(random.Random(0), make)
    robots = Rehearsal(trial.scene)
    planner = Planner(robots, Settings(model="none"), lambda _: None, None)
    assert asyncio.run(planner.handle(Command(trial.text, accept_read_back=True))).outcome == "done"
    assert trial.judge(robots.world) is None
    assert trial.judge(robots.world.moved(trial.moving[0], (0.7, 0.9, 0.02), "floor"))


@pytest.mark.parametrize(("first", "second"), [("lemon", "banana"), ("apple", "banana"), ("dice", "mug")])
def test_things_that_do_not_fit_round_the_middle_of_a_bowl_are_packed_into_it(table, achieve, first, second):
    rig = Rig(table(bowl=[0.3, 0.2], **{first: [0.15, 0.2], second: [0.3, 0.36]}))
    assert not achieve(rig, [On(first, "bowl"), On(second, "bowl")])
    assert all(is_inside(rig.truth.objects[name], rig.truth.objects["bowl"]) for name in (first, second))
