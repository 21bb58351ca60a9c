"""Rendered frames. The tests that need SigLIP run once `sayso setup` has prepared it."""

import asyncio
import random
from dataclasses import replace

import mujoco
import numpy as np
import pytest
from transforms3d.euler import euler2mat

from llm_planner.task import Task
from sayso_core.errors import SaysoError
from sayso_core.goals import Constraints, On
from sayso_core.scene import build_scene
from sayso_kinematics import planar
from sayso_perception import siglip
from sayso_perception.detection import Detector
from sayso_perception.foreground import foreground
from sayso_perception.fusion import first_world, fuse
from sayso_perception.measuring import measure
from sayso_perception.naming import Namer
from sayso_perception.remembered import is_gone, without
from sayso_perception.segmentation import clusters_of, is_sizeable, patches_of
from sayso_perception.sight import Sight
from sayso_perception.tracks import Track
from sayso_sim.assembly import simulate
from sayso_sim.cameras import Cameras
from sayso_tools.rig import Rig
from sayso_tools.session import simulated

needs_siglip = pytest.mark.skipif(not siglip.is_prepared(), reason="SigLIP hasn't been prepared")
CART = {"cart": {"kind": "carrier"}}
TABLE = {"table": {"kind": "table", "at": [0.85, 0], "yaw": 90, "fixed": True}}


def thing(kind, color, x, y, yaw=30):
    return {"kind": kind, "color": color, "at": [x, y], "yaw": yaw}


def view(objects, stamp=1.0):
    """The scene, and a frame of its table."""
    scene = build_scene({"robots": CART, "objects": TABLE | objects})
    simulation = simulate(scene, start_time=stamp)
    simulation.data.joint("cart/tilt").qpos[0] = 0.75
    mujoco.mj_forward(simulation.model, simulation.data)
    cameras = Cameras(simulation)
    try:
        return scene, cameras.take("cart/head_cam")
    except SaysoError as error:
        pytest.skip(str(error))
    finally:
        cameras.close()


def loose(world):
    return {each.name: each for each in world.objects.values() if not each.fixed}


@pytest.fixture(scope="module")
def namer():
    return Namer(siglip.Siglip())


@pytest.mark.parametrize("seed", range(3))
def test_things_are_measured_to_a_centimetre_and_their_colours_read(seed):
    rng = random.Random(seed)
    kinds = rng.sample(["mug", "can", "book", "dice", "teapot", "bottle", "toy car", "cube"], 4)
    colors = rng.sample(["red", "orange", "yellow", "green", "blue", "purple", "pink", "white"], 4)
    scene, frame = view({k: thing(k, colors[n], 0.8, 0.2 * n - 0.3, rng.uniform(0, 360)) for n, k in enumerate(kinds)})
    known = first_world(scene, cameras=True)
    clusters = [cluster for cluster in clusters_of(patches_of(foreground(frame, known))) if is_sizeable(cluster)]
    assert len(clusters) == len(kinds)
    for true in loose(scene).values():
        measured = (measure(known, cluster, true.shape) for cluster in clusters)
        seen = min(measured, key=lambda each: planar.distance(each.position, true.position))
        assert (seen.color, seen.at) == (true.color, "table")
        assert seen.position == pytest.approx(true.position, abs=0.01)
        if true.kind in ("can", "bottle"):
            assert seen.size == pytest.approx(true.size, abs=0.004)


@pytest.mark.parametrize("seed", range(3))
def test_a_pose_that_is_off_by_a_degree_and_two_centimetres_still_shows_only_the_things(seed):
    rng = np.random.default_rng(seed)
    scene, frame = view({"a": thing("can", "red", 0.8, 0.2), "b": thing("remote control", "black", 0.8, -0.2)})
    turn, shift = euler2mat(*rng.uniform(-0.015, 0.015, 2), 0), rng.uniform(-0.02, 0.02, 3)
    off = replace(frame.view, rotation=turn @ frame.view.rotation, position=frame.view.position + shift)
    known = first_world(scene, cameras=True)
    clusters = filter(is_sizeable, clusters_of(patches_of(foreground(replace(frame, view=off), known))))
    seen = sorted((measure(known, cluster, "box") for cluster in clusters), key=lambda each: -each.position[1])
    assert [each.size[2] for each in seen] == pytest.approx([t.size[2] for t in loose(scene).values()], abs=0.004)


def test_a_load_follows_the_hand_when_nothing_else_observes_it():
    scene = build_scene({"robots": CART, "objects": TABLE | {"can": thing("can", "red", 0.7, 0.1)}})
    rig = Rig(scene)
    believed = [first_world(scene, cameras=True).with_thing(scene.objects["can"])]

    def sense():
        if rig.simulation.grip_changed() or rig.simulation.ended:
            believed.append(fuse(believed[-1], rig.simulation.sense()))

    rig.on_step = sense
    asyncio.run(Task(rig, "", lambda _: None).achieve([On("can", "floor")], Constraints()))
    assert list(dict.fromkeys(world.objects["can"].at for world in believed)) == ["table", "cart", "floor"]
    assert believed[-1].objects["can"].position == pytest.approx(rig.truth.objects["can"].position, abs=0.005)


@needs_siglip
def test_touching_things_are_named_remembered_and_missed(namer):
    objects = {
        "red_mug": thing("mug", "red", 0.75, 0.0, 90),
        "green_bottle": thing("bottle", "green", 0.75, -0.066),
        "yellow_banana": thing("banana", "yellow", 0.8, 0.3),
        "blue_toy_car": thing("toy car", "blue", 0.9, -0.3, 70),
    }
    sight, (scene, frame) = Sight(namer), view(objects)
    world = first_world(scene, cameras=True)
    world = fuse(world, sight.observe(world, [frame]))
    assert loose(world).keys() == objects.keys()

    del objects["yellow_banana"], objects["blue_toy_car"]
    objects["screen"] = {"kind": "screen", "size": [0.02, 0.2, 0.25], "at": [0.75, -0.26], "fixed": True}
    later, frame = view(objects, 2.0)
    seen = sight.observe(world.with_thing(later.objects["screen"]), [frame])
    assert {each.name for each in seen.objects} == {"red_mug", "green_bottle"}
    assert seen.gone == ("yellow_banana",), "what is hidden isn't gone"


@needs_siglip
def test_one_odd_view_does_not_rename_a_thing(namer):
    def detected(kind):
        scene, frame = view({"a": thing(kind, "green", 0.8, 0.0)})
        known = first_world(scene, cameras=True)
        return Detector(namer, known).explain_all(clusters_of(patches_of(foreground(frame, known))))[0]

    track, usual, odd = Track(), detected("wine glass"), detected("vase")
    for each in (usual, usual, usual, odd):
        track.add(each, namer)
    assert (odd.label.kind, track.label.kind) == ("vase", "wine glass")


@needs_siglip
def test_parts_that_were_first_seen_apart_become_one_thing(namer):
    dumbbell = {"a": thing("dumbbell", "purple", 0.8, 0.0, 90)}
    screen = {"screen": {"kind": "screen", "size": [0.01, 0.05, 0.2], "at": [0.75, 0], "fixed": True}}
    sight, (scene, frame) = Sight(namer), view(dumbbell | screen)
    world = first_world(scene, cameras=True)
    world = fuse(world, sight.observe(world, [frame]))
    assert len(loose(world)) == 2
    world = without(world, [scene.objects["screen"]])
    world = fuse(world, sight.observe(world, [view(dumbbell, 2.0)[1]]))
    assert list(loose(world)) == ["purple_dumbbell"]


@needs_siglip
def test_a_thing_that_was_carried_keeps_its_name_whatever_it_looks_like(namer):
    scene, frame = view({"a": thing("donut", "pink", 0.8, 0.0)})
    put_down = replace(scene.objects["a"], name="pink_bagel", kind="bagel", position=(0.82, 0.02, 0.614))
    world = first_world(scene, cameras=True).with_thing(replace(put_down, let_go_unseen=True))
    seen = Sight(namer).observe(world, [frame])
    assert ([each.name for each in seen.objects], seen.gone) == (["pink_bagel"], ())
    assert seen.objects[0].position == pytest.approx(scene.objects["a"].position, abs=0.01)


@needs_siglip
def test_a_noun_that_is_asked_for_is_learnt(namer):
    scene, frame = view({"a": thing("wine glass", "blue", 0.8, 0.2), "b": thing("apple", "red", 0.8, -0.2)})
    namer.ask_for("blue goblet")
    seen = Sight(namer).observe(first_world(scene, cameras=True), [frame])
    assert {each.kind: each.aliases for each in seen.objects} == {"wine glass": ("goblet",), "apple": ()}


@needs_siglip
def test_a_mug_is_found_and_handed_over_through_the_nodes():
    user = {"user": {"kind": "person", "at": [0, 1.3], "yaw": -90, "fixed": True}}
    objects = {"a": thing("mug", "red", 0.7, 0.2), "b": thing("mug", "blue", 0.7, -0.2)}
    view(objects)
    with simulated({"scene": "home", "cameras": True, "model": "none"}) as (client, _):
        client.load(build_scene({"robots": CART, "objects": TABLE | user | objects}))
        outcome = client.say("bring me the blue mug", yes=True)
        truth = client.truth().world
    assert (outcome.outcome, truth.objects["a"].at, truth.objects["b"].at) == ("done", "table", "user")
    assert np.allclose(truth.objects["a"].position[:2], (0.7, 0.2), atol=0.002)


def test_a_thing_that_the_robot_masks_out_is_not_gone():
    scene, frame = view({"a": thing("cube", "red", 0.8, 0.0)})
    cloud = foreground(frame, first_world(scene, cameras=True))
    nothing = cloud.where(np.zeros(len(cloud.points), bool))
    assert not is_gone(scene.objects["a"], nothing)
    assert is_gone(replace(scene.objects["a"], position=(0.8, 0.2, 0.62)), cloud)


@needs_siglip
def test_two_balls_with_nothing_between_them_are_not_a_dumbbell(namer):
    scene, frame = view({"a": thing("ball", "red", 0.8, 0.05), "b": thing("ball", "red", 0.8, -0.05)})
    seen = Sight(namer).observe(first_world(scene, cameras=True), [frame])
    assert [each.kind for each in seen.objects] == ["ball", "ball"]
