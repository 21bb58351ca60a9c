"""The arms and the quadruped in one world."""

import asyncio

import pytest

from llm_planner.planner import Planner
from llm_planner.ports import Command, Rehearsal, Settings
from llm_planner.task import plan_for
from sayso_core.errors import Infeasible
from sayso_core.goals import Constraints, InState, On, RobotAt
from sayso_core.scene import load_scene
from sayso_tools.rig import Rig

LOAD, DELIVER, OFF = On("red_cube", "tray"), On("tray", "dock"), InState("lamp", "off")


def steps_for(*goals, robot=None, world=None):
    return plan_for(world or load_scene("lab"), goals, Constraints(robot=robot)).steps


def starters(steps):
    return {step.robot for step in steps if step.after == ()}


def say(robots, text):
    return asyncio.run(Planner(robots, Settings(model="none"), lambda _: None, None).handle(Command(text)))


@pytest.mark.parametrize(("goal", "robot"), [(LOAD, "arms"), (OFF, "dog"), (DELIVER, "dog")])
def test_the_robot_that_can_do_a_thing_is_chosen(goal, robot):
    assert {step.robot for step in steps_for(goal)} == {robot}


@pytest.mark.parametrize(("goal", "robot", "cause"), [(LOAD, "dog", "I push nothing under"), (OFF, "arms", "")])
def test_the_robot_that_is_addressed_is_not_replaced(goal, robot, cause):
    with pytest.raises(Infeasible, match=cause or None):
        steps_for(goal, robot=robot)


def test_independent_jobs_start_at_once():
    assert starters(steps_for(LOAD, OFF)) == {"arms", "dog"}


def test_a_walk_past_the_arms_waits_for_them():
    assert starters(steps_for(LOAD, RobotAt((1.2, 2.4, 0.0)))) == {"arms"}


@pytest.mark.parametrize("goals", [(LOAD, DELIVER), (DELIVER, LOAD)])
def test_a_tray_is_loaded_before_it_is_pushed_away(goals):
    steps = steps_for(*goals)
    assert (starters(steps), steps[-1].robot) == ({"arms"}, "dog")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("light", "Turn off the light."),
        ("delivery", "Deliver the package."),
        ("bridge", "Get to the high platform."),
        ("elevator", "Go to the third floor."),
        ("lab", "Dog, turn off the light."),
    ],
)
def test_each_scene_takes_its_sentence_without_a_model(name, text):
    outcome = say(Rehearsal(load_scene(name)), text)
    assert outcome.outcome == "done"
    assert {step.robot for step in outcome.plan} == {"dog"}


def test_one_sentence_has_the_arms_load_the_tray_and_the_quadruped_deliver_it():
    rig = Rig(load_scene("lab"))
    assert say(rig, "Put the red cube in the tray and push the tray to the dock.").outcome == "done"
    things = rig.truth.objects
    assert things["tray"].covers(things["red_cube"].position)
    assert things["dock"].footprint.contains(things["tray"].footprint)
    assert rig.simulation.tally["touched:blue_cube"] == 0
