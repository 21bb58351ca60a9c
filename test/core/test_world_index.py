"""A world's index gives what a look at every object would, however the world came about."""

import random
from dataclasses import replace

import pytest

from sayso_core.errors import BadInput
from sayso_core.scene import build_scene
from sayso_core.wire import from_json, to_json
from sayso_core.world import Thing, World, is_fixed

ARMS = {"arms": {"kind": "yam_pair", "at": [0, 0]}}


def answers(world):
    return world.around((0, 0), 0.3), world.resting_on("thing_0"), world.those(is_fixed), world.surface_under((0, 0))


def test_an_index_that_is_handed_on_agrees_with_a_new_one_and_leaves_earlier_worlds_alone():
    rng, worlds = random.Random(0), [World()]
    for _ in range(100):
        position = rng.uniform(-1, 1), rng.uniform(-1, 1), rng.random()
        name, at = f"thing_{rng.randrange(20)}", f"thing_{rng.randrange(3)}"
        answers(worlds[-1])
        worlds.append(worlds[-1].with_thing(Thing(name, "box", position, (1, 1, 0.1), fixed=rng.random() < 0.5, at=at)))
    for world in worlds:
        assert answers(world) == answers(replace(world))
        assert world.resting_on("thing_1") == [thing for thing in world.objects.values() if thing.at == "thing_1"]


def test_the_index_is_not_sent():
    world = build_scene({"robots": ARMS, "objects": {"cube": {"kind": "cube", "at": [0.3, 0]}}})
    text = to_json(world)
    answers(world)
    assert to_json(world) == text
    assert from_json(World, text) == world


def test_a_thing_that_pokes_into_the_middle_of_a_stack_is_found():
    stack = {f"cube_{k}": {"kind": "cube", "at": [0.3, 0]} for k in range(20)}
    shelf = {"kind": "shelf", "at": [0.36, 0, 0.42], "size": [0.1, 0.1, 0.02], "fixed": True}
    with pytest.raises(BadInput, match=r"cube_10.*overlaps 'shelf'"):
        build_scene({"robots": ARMS, "objects": stack | {"shelf": shelf}})
