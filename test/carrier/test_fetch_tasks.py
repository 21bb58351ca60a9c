import asyncio
import random
from contextlib import closing
from dataclasses import replace

import pytest

from llm_planner.planner import Planner
from llm_planner.ports import Command, Rehearsal, Settings
from sayso_core.placing import overlapping
from sayso_core.scene import load_scene
from sayso_core.searching import looked_over
from sayso_perception.fusion import first_world
from sayso_sim.shapes import drawings
from sayso_tools.bench.homes.furnishing import KINDS
from sayso_tools.bench.homes.judging import Judge
from sayso_tools.bench.homes.tasks import generate


def task_of(seed, family="spaced", relational=False):
    return generate(random.Random(seed), family, relational=relational)


def test_a_seed_gives_the_same_task():
    assert task_of(1) == task_of(1) != task_of(2)


def test_there_are_over_twenty_kinds_and_each_has_its_own_shape():
    assert len({tuple(drawings()[kind.replace(" ", "_")]) for kind in KINDS}) == len(KINDS) > 20


@pytest.mark.parametrize("seed", range(6))
def test_a_relation_is_needed_and_a_crowd_touches(seed):
    task = task_of(seed, "crowded", relational=True)
    target, things = task.scene.objects[task.target], task.scene.objects.values()
    twins = [thing for thing in things if thing.kind == target.kind]
    assert [(twin.color, task.scene.supports(twin.name)[-1]) for twin in twins] == [(target.color, task.room)] * 2
    assert any(0 < target.footprint.distance(thing.footprint) < 0.005 for thing in things)
    assert not list(overlapping(task.scene))


def test_the_judge_names_the_first_subtask_that_failed():
    task = next(task for seed in range(20) if (task := task_of(seed)).destination == "user")
    scene, judge = task.scene, Judge(task)
    robot, target = scene.robots["carrier"], scene.objects[task.target]
    assert Judge(task).failure(scene.with_robot(replace(robot, position=(99, 99, 0))))[0] == "navigation"
    scene = scene.with_robot(replace(robot, position=(*scene.rooms[task.room].position, 0)))
    assert judge.failure(scene)[0] == "grounding"
    judge.note_choice(scene, task.target)
    assert judge.failure(scene)[0] == "fetching"
    assert judge.failure(scene.with_thing(replace(target, at="carrier")))[0] == "carrying"
    delivered = scene.with_thing(replace(target, at="user"))
    assert judge.failure(delivered) is None
    other = next(thing for thing in scene.objects.values() if not thing.fixed and thing != target)
    assert "didn't stay" in judge.failure(delivered.with_thing(replace(other, at=task.room)))[1]
    wrong = Judge(task)
    wrong.note_choice(scene, other.name)
    assert wrong.failure(delivered)[0] == "grounding"


class PerfectSight(Rehearsal):
    """Learns of a thing once its furniture has been looked over."""

    def __init__(self, scene):
        super().__init__(first_world(scene, cameras=True))
        self.unseen = [thing for thing in scene.objects.values() if not thing.fixed]

    async def run(self, steps, on_status):
        status = await super().run(steps, on_status)
        found = [thing for thing in self.unseen if looked_over(self.world, thing.at)]
        self.world = self.world.with_thing(*(thing for thing in found if thing.name not in self.world.objects))
        return status


@pytest.mark.parametrize("seed", range(10))
def test_an_instruction_is_unambiguous_to_a_robot_that_must_first_look(seed):
    task = task_of(seed, relational=seed % 2 == 1)
    robots = PerfectSight(task.scene)
    with closing(Planner(robots, Settings(model="none"), lambda _: None, None)) as planner:
        outcome = asyncio.run(planner.handle(Command(task.text, accept_read_back=True)))
    taken = [step.params["object_name"] for step in outcome.plan if step.action == "pick_up_object"]
    assert (outcome.outcome, taken[-1:]) == ("done", [task.target]), (task.text, outcome.said)


@pytest.mark.parametrize(
    ("noun", "outcome"), [("plastic bottle", "asked"), ("bottle", "done"), ("wine bottle", "failed")]
)
def test_a_material_that_no_camera_can_check_is_read_back(noun, outcome):
    home = load_scene("home")
    others = {name: thing for name, thing in home.objects.items() if name != "plastic_bottle"}
    bottle = replace(home.objects["plastic_bottle"], name="green_bottle", kind="bottle")
    robots = PerfectSight(replace(home, objects=others).with_thing(bottle))
    with closing(Planner(robots, Settings(model="none"), lambda _: None, None)) as planner:
        ended = asyncio.run(planner.handle(Command(f"Move the {noun} on the shelf onto the table")))
    assert ended.outcome == outcome, ended.said
    assert outcome == "failed" or "green bottle" in ended.said[-1]
