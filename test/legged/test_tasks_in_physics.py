"""The shipped tasks from goal to motors, in contact physics, and what comes of mishaps. Judged by the simulator."""

import asyncio

import pytest

from llm_planner.task import Task
from sayso_core.errors import Failed
from sayso_core.goals import Constraints, InState, On, RobotAt
from sayso_tools.bench.courses.site import standing_on, switched_off
from sayso_tools.rig import Rig

NEAR_THE_BOX = {"at": [-0.7, 0.15]}


def achieve(rig, *goals, max_replans=3):
    """Gives the causes of the replans."""
    events = []
    asyncio.run(Task(rig, "test", events.append, max_replans).achieve(goals, Constraints()))
    return [event.data["cause"] for event in events if event.kind == "replan"]


def test_a_box_knocked_off_its_mark_is_put_back_and_the_light_goes_off(scene):
    rig = Rig(scene("light", dog=NEAR_THE_BOX), [{"kind": "off_its_mark", "object": "box", "by": [-0.06, 0.0]}])
    (cause,) = achieve(rig, InState("lamp", "off"))
    assert "mark" in cause
    assert switched_off(rig.truth) is None


def test_the_package_goes_in_once_the_door_is_opened(scene):
    rig = Rig(scene("delivery", dog={"at": [1, 0.9]}, package={"at": [1.3, 0]}))
    assert achieve(rig, On("package", "hall")) == []
    assert rig.truth.objects["package"].position[0] > 2.25


def test_it_says_so_if_nobody_comes(scene):
    world = scene("delivery", dog={"at": [1, 0.9]}, door={"mechanism": {"answered": False}})
    rig = Rig(world)
    with pytest.raises(Failed, match="I rang, but nobody came to open the door"):
        achieve(rig, On("package", "hall"), max_replans=0)
    assert rig.truth.objects["package"].position == pytest.approx(world.objects["package"].position, abs=0.005)


def test_the_bridge_is_crossed_in_spite_of_a_shove(scene):
    rig = Rig(scene("bridge"), [{"kind": "shove", "robot": "dog", "after": 1.5, "force": [0, 60]}])
    achieve(rig, RobotAt("high_platform"))
    assert rig.simulation.tally["faults"] == 1
    assert standing_on("high_platform")(rig.truth) is None


def test_a_fall_is_reported(scene):
    rig = Rig(scene("bridge"), [{"kind": "shove", "robot": "dog", "after": 1.0, "force": [0, 400], "duration": 0.3}])
    with pytest.raises(Failed, match="fallen"):
        achieve(rig, RobotAt("high_platform"))


def test_the_lift_carries_it_to_another_floor(scene):
    rig = Rig(scene("elevator", dog={"at": [-0.6, 0.7, 0.2]}))
    assert achieve(rig, RobotAt("landing_3")) == []
    assert standing_on("landing_3")(rig.truth) is None
