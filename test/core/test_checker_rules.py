import math
import random
from contextlib import suppress
from dataclasses import replace

import pytest

from sayso_core.checker import check
from sayso_core.errors import PlanError
from sayso_core.plan import Step
from sayso_core.scene import build_scene, load_scene
from sayso_core.skill import skills_of

WORLD = build_scene(
    {
        "robots": {"arms": {"kind": "yam_pair"}},
        "objects": {
            "left_cube": {"kind": "cube", "at": [0.3, 0.35]},
            "right_cube": {"kind": "cube", "at": [0.3, -0.35]},
            "plate": {"kind": "plate", "at": [0.25, 0.15]},
        },
    }
)


def pick(name, **more):
    return Step("pick_up_object", {"object_name": name}, **more)


def place(name, target, **more):
    return Step("place_object", {"object_name": name, "target": target}, **more)


def test_a_plan_is_played_on_a_copy():
    checked = check(WORLD, [pick("Left Cube"), place("left_cube", "plate")])
    assert checked.after.objects["left_cube"].at == "plate"
    assert WORLD.objects["left_cube"].at == "floor"
    assert checked.touched == {"left_cube"}
    assert [step.robot for step in checked.steps] == ["arms", "arms"]


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (Step("pickup_object"), "no action 'pickup_object' (choose from pick_up_object"),
        (Step("stand_up"), "no robot here can do that"),
        (Step("pick_up_object"), "parameter object_name: field required"),
        (Step("pick_up_object", {"object": "plate"}), "no parameter 'object' (choose from object_name"),
        (Step("pick_up_object", {"object_name": 3}), "valid string"),
        (Step("move_to_point", {"target": [0.3, 1e999, 0.1]}), "finite"),
        (Step("move_to_point", {"target": [0.3, True, 0.1]}), "number"),
        (Step("move_to_point", {"target": [0.3, 0.1]}), "parameter target"),
        (Step("go_home", robot="dog"), "no robot 'dog'"),
        (pick("banana"), "no object 'banana'"),
        (place("right_cube", "plate"), "holding"),
    ],
)
def test_the_step_at_fault_is_named(step, cause):
    with pytest.raises(PlanError) as raised:
        check(WORLD, [pick("left_cube"), step])
    assert (raised.value.step, raised.value.action) == (2, step.action)
    assert cause in raised.value.cause


def test_steps_may_overlap_only_when_they_share_nothing():
    assert len(check(WORLD, [pick("left_cube"), pick("right_cube", after=())]).steps) == 2
    with pytest.raises(PlanError, match="same time as step 1"):
        check(WORLD, [pick("left_cube"), place("left_cube", "plate", after=())])


@pytest.mark.parametrize(
    ("change", "cause"), [({"lacks": ("grasp",)}, "can't grasp"), ({"fault": "no power"}, "no power")]
)
def test_a_robot_is_not_asked_for_what_it_cannot_do(change, cause):
    with pytest.raises(PlanError, match=cause):
        check(WORLD.with_robot(replace(WORLD.robots["arms"], **change)), [pick("left_cube")])


def test_no_accepted_plan_loses_an_object_or_puts_two_in_one_hand():
    rng, names, accepted = random.Random(3), list(WORLD.objects), 0
    for _ in range(40):
        world = WORLD
        for _ in range(8):
            point = [rng.uniform(0, 0.6), rng.uniform(-0.6, 0.6), 0.02]
            name = rng.choice(names)
            step = rng.choice([pick(name), place(name, rng.choice([*names, point])), Step("go_home")])
            try:
                world, accepted = check(world, [step]).after, accepted + 1
            except PlanError:
                continue
            held = sorted(arm.holding for arm in world.robots["arms"].arms.values() if arm.holding)
            assert held == sorted(thing.name for thing in world.resting_on("arms"))
            assert all(world.supports(name)[-1] in ("floor", "arms") for name in names)
            assert all(thing.bottom > -0.001 for thing in world.objects.values())
    assert accepted > 100


@pytest.mark.parametrize("scene", ["lab", "elevator", "home"])
def test_any_call_of_any_skill_is_played_or_refused_but_never_crashes(scene):
    rng, world, played = random.Random(5), load_scene(scene), 0
    names = [*world.objects, *world.robots, *world.rooms, "floor", "", "nothing"]
    skills = [each for robot in world.robots.values() for each in skills_of(robot.kind).values()]

    def number():
        return rng.choice([0, 0.1, 0.3, -1, 2.5, 1e-9, 1e12, -1e12, 1e308])

    def value(name):
        if name in ("x", "y", "yaw_degrees", "timeout"):
            return number()
        special = {
            "arm": rng.choice(["left", "right"]),
            "avoid": [rng.choice(names)],
            "condition": rng.choice(names) + rng.choice([" is ", " is not "]) + rng.choice(["open", "on floor"]),
            "offset": [number(), number()],
            "targets": {rng.choice(["left_x", "right_z", "left_yaw"]): number()},
        }
        is_point = "target" in name or "position" in name
        return special.get(name, [number() for _ in "xyz"] if is_point and rng.random() < 0.5 else rng.choice(names))

    for _ in range(150):
        skill = rng.choice(skills)
        fields = skill.parameters.model_fields
        params = {name: value(name) for name, field in fields.items() if field.is_required() or rng.random() < 0.4}
        with suppress(PlanError):
            world, played = check(world, [Step(skill.name, params)]).after, played + 1
            assert all(
                math.isfinite(x) for each in (*world.objects.values(), *world.robots.values()) for x in each.position
            )
    assert played > 20
