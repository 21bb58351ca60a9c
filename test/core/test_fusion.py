from dataclasses import replace

from sayso_core.observation import Observation
from sayso_core.scene import build_scene
from sayso_core.world import NEVER
from sayso_perception.fusion import first_world, fuse

SCENE = build_scene(
    {
        "robots": {"arms": {"kind": "yam_pair"}},
        "objects": {"cube": {"kind": "cube", "at": [0.3, 0.3]}, "wall": {"kind": "wall", "at": [2, 0], "fixed": True}},
    }
)
MOVED = replace(SCENE.objects["cube"], position=(0.2, 0.2, 0.02))


def test_a_newer_observation_wins_and_raises_the_revision():
    world = fuse(SCENE, Observation(2.0, objects=(MOVED,)))
    assert (world.objects["cube"].position, world.objects["cube"].seen_at) == (MOVED.position, 2.0)
    assert world.revision > SCENE.revision


def test_stale_and_foreign_observations_change_nothing():
    world = fuse(SCENE, Observation(2.0, objects=(MOVED,)))
    assert fuse(world, Observation(1.0, objects=(SCENE.objects["cube"],), gone=("cube",))) is world
    assert fuse(world, Observation(3.0, gone=("cube",), scene_id="another")) is world


def test_an_assumption_never_counts_as_seen_nor_overrides_what_was():
    assumed = fuse(SCENE, Observation(NEVER, assumed=(MOVED,)))
    assert (assumed.objects["cube"].position, assumed.objects["cube"].seen_at) == (MOVED.position, NEVER)
    seen = fuse(SCENE, Observation(1.0, objects=(SCENE.objects["cube"],)))
    assert fuse(seen, Observation(NEVER, assumed=(MOVED,))).objects == seen.objects


def test_with_cameras_only_the_fixed_things_are_known_beforehand():
    world = first_world(SCENE, cameras=True)
    assert (list(world.objects), world.complete) == (["wall"], False)


def test_an_idle_robot_keeps_the_world_alive_though_a_camera_is_stamped_later():
    idle = Observation(1.0, tuple(SCENE.robots.values()))
    world = fuse(fuse(SCENE, idle), Observation(1.000001, objects=(MOVED,)))
    assert fuse(world, idle).revision > world.revision


def test_a_thing_that_was_let_go_counts_as_observed_only_once_it_is_seen():
    dropped = SCENE.with_thing(replace(MOVED, seen_at=1.0, let_go_unseen=True))
    assert not dropped.objects["cube"].is_observed
    assert fuse(dropped, Observation(2.0, objects=(dropped.objects["cube"],))).objects["cube"].is_observed
