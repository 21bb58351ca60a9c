import asyncio
from itertools import pairwise

import pytest

from llm_planner.task import Task
from sayso_core.checker import resolve
from sayso_core.goals import Constraints, On
from sayso_core.plan import Step
from sayso_core.primitives.carrier import Drive, Lift
from sayso_core.scene import build_scene
from sayso_kinematics import planar
from sayso_sim.assembly import simulate
from sayso_tools.rig import Rig

DRIVE = Step("navigate_to_pose", {"x": 3, "y": 0, "yaw_degrees": 90})


def scene(**objects):
    return build_scene({"robots": {"cart": {"kind": "carrier"}}, "objects": objects})


def fixed(kind, at, **more):
    return {"kind": kind, "at": at, "fixed": True, **more}


def perform(simulation, primitive, each_step=lambda: None):
    job = simulation.hosts["cart"].start(primitive)
    while not job.ended:
        simulation.step()
        each_step()
    return job


def where(simulation):
    return simulation.sense().robots[0].position


@pytest.mark.parametrize(
    ("kind", "start", "end"),
    [
        ("bottle", "table", "user"),
        ("bowl", "user", "table"),
        ("plate", "cart", "table"),
        ("banana", [0.6, -0.6], "table"),
    ],
)
def test_things_are_carried_by_friction_at_the_first_try(kind, start, end):
    people = {"table": fixed("table", [1, 0], yaw=90), "user": fixed("person", [0, 1.3], yaw=-90)}
    rig = Rig(scene(**people, load={"kind": kind, "at": start}))
    asyncio.run(Task(rig, "", lambda _: None, max_replans=0).achieve([On("load", end)], Constraints()))
    load = rig.truth.objects["load"]
    assert (load.at, load.toppled, rig.truth.robots["cart"].at) == (end, False, end)


def test_it_drives_round_a_keep_out_zone_without_stopping():
    world = scene(wet=fixed("keep-out zone", [1.5, 0.1]))
    simulation, track = simulate(world), []
    job = perform(simulation, resolve(world, DRIVE)[1].moves[0], lambda: track.append(where(simulation)))
    assert job.failure is None
    assert planar.distance(track[-1], (3, 0)) < 0.02
    assert not any(world.objects["wet"].covers(point, -0.2) for point in track)
    under_way = [planar.distance(a, b) for a, b in pairwise(track) if 0.3 < a[0] < 2.7]
    assert min(under_way) / simulation.period > 0.1


def test_something_unmapped_gets_a_new_path():
    simulation = simulate(scene(crate={"kind": "crate", "size": [0.4, 0.5, 0.3], "at": [1.5, 0]}))
    job = perform(simulation, resolve(scene(), DRIVE)[1].moves[0])
    assert "went round" in job.detail
    assert planar.distance(where(simulation), (3, 0)) < 0.02
    assert planar.distance(simulation.world().objects["crate"].position, (1.5, 0)) < 0.001


def test_with_no_way_round_it_gives_up_without_touching():
    sides = {name: fixed("wall", [1, y], size=[5, 0.1, 1]) for name, y in (("left", 0.6), ("right", -0.6))}
    sides |= {name: fixed("wall", [x, 0], size=[0.1, 1.2, 1]) for name, x in (("back", -1.5), ("end", 3.5))}
    simulation = simulate(scene(**sides, crate={"kind": "crate", "size": [0.4, 0.5, 0.3], "at": [1.8, 0]}))
    job = perform(simulation, resolve(scene(**sides), DRIVE)[1].moves[0])
    assert "blocking my way" in str(job.failure)
    assert where(simulation)[0] < 1.3


def test_a_stop_brakes_within_a_short_way_and_keeps_the_load():
    world = scene(mug={"kind": "mug", "at": "cart"})
    simulation = simulate(world)
    job = simulation.hosts["cart"].start(resolve(world, DRIVE)[1].moves[0])
    while where(simulation)[0] < 1:
        simulation.step()
    simulation.hosts["cart"].cancel(job, "stop")
    while simulation.busy:
        simulation.step()
    assert where(simulation)[0] < 1.16
    assert simulation.world().objects["mug"].at == "cart"


def test_bad_goals_and_an_unstowed_arm_move_nothing():
    world = scene()
    simulation = simulate(world)
    for bad in (Drive(float("nan"), 0, 0, "", ()), Drive(1, 0, 0, "", (1.0,)), Lift(5.0)):
        assert perform(simulation, bad).failure
    for move in resolve(world, Step("move_to_point", {"target": [0.5, 0, 0.6]}))[1].moves:
        assert perform(simulation, move).failure is None
    assert simulation.sense().robots[0].arms["arm"].position == pytest.approx((0.5, 0, 0.6), abs=0.01)
    assert "isn't stowed" in str(perform(simulation, Drive(1, 0, 0, "", ())).failure)
    assert planar.distance(where(simulation), (0, 0)) < 0.005


def test_the_arm_clears_the_rim_at_the_far_end_of_a_long_bin():
    world = scene(bin=fixed("bin", [1.5, 0], size=[0.6, 2, 0.3], shape="bin"), mug={"kind": "mug", "at": "cart"})
    rig = Rig(world)
    step = Step("place_object", {"object_name": "mug", "target": [1.38, 0.75, 0.006]})
    assert asyncio.run(rig.run([step])).state == "done"
    assert (rig.truth.objects["mug"].at, rig.truth.objects["mug"].toppled) == ("bin", False)
