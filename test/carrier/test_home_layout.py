import random

import pytest

from llm_planner.task import plan_for
from sayso_core.errors import BadInput
from sayso_core.goals import Constraints, On, RobotAt
from sayso_core.kinds import kind_of
from sayso_core.scene import build_scene
from sayso_core.world import World

FURNITURE = ["table", "shelf", "counter", "bench", "wardrobe", "sofa", "trash can"]
LOOSE = ["mug", "bottle of water", "banana", "plate", "bowl", "serving tray", "hammer", "gizmo"]


def fixed(kind, at, **more):
    return {"kind": kind, "at": at, "fixed": True, **more}


def home(objects, rooms=("den",), at="den"):
    return build_scene(
        {"robots": {"cart": {"kind": "carrier", "at": at}}, "rooms": dict.fromkeys(rooms), "objects": objects}
    )


@pytest.mark.parametrize("seed", range(8))
def test_in_a_home_of_names_alone_anything_can_go_anywhere(seed):
    rng = random.Random(seed)
    rooms = [f"room_{k}" for k in range(rng.randint(1, 6))]
    places = {f"piece_{k}": fixed(rng.choice(FURNITURE), rng.choice(rooms)) for k in range(rng.randint(3, 12))}
    loose = {f"thing_{k}": {"kind": rng.choice(LOOSE), "at": rng.choice([*places, *rooms])} for k in range(8)}
    places |= {"user": fixed("person", rng.choice(rooms)), "oven": fixed("oven", "piece_0")}
    world = home(places | loose, rooms, rng.choice([*places, *rooms]))
    for name, entry in (places | loose).items():
        assert world.objects[name].at == entry["at"]
    for place in [*places, *rooms]:
        goal = On(rng.choice(list(loose)), place)
        assert goal.holds(plan_for(world, [goal], Constraints()).after)


def test_a_room_is_built_round_what_has_coordinates():
    world = home({"bed": fixed("bed", [7, -3]), "lamp": fixed("lamp", [1, 2])}, ["den", "hall"])
    assert {world.objects[name].at for name in ("bed", "lamp")} == {"den"}
    assert plan_for(world, [RobotAt("hall")], Constraints()).after.robots["cart"].at == "hall"


def test_a_room_with_a_place_has_walls_only_when_asked():
    def walls(**room):
        scene = {"robots": {"cart": {"kind": "carrier"}}, "rooms": {"den": {"at": [0, 0], "size": [4, 4], **room}}}
        return len(build_scene(scene).objects)

    assert (walls(), walls(walls=True)) == (0, 5)


def test_a_fixed_object_may_be_a_patch_of_floor():
    world = home({"floor": fixed("floor", "den"), "desk": fixed("desk", "den"), "mug": {"kind": "mug", "at": "desk"}})
    assert plan_for(world, [On("mug", "floor")], Constraints()).after.objects["mug"].at == "floor"


def test_a_carrier_starts_with_one_thing_in_hand_at_most():
    mug = {"kind": "mug", "at": "cart"}
    assert home({"mug": mug}).objects["mug"].at == "cart"
    with pytest.raises(BadInput, match="one hand"):
        home({"mug": mug, "other": mug})


def test_a_room_that_is_too_small_says_so():
    scene = {
        "robots": {"cart": {"kind": "carrier", "at": "den"}},
        "rooms": {"den": {"size": [2, 2]}},
        "objects": {f"desk_{k}": fixed("desk", "den") for k in range(4)},
    }
    with pytest.raises(BadInput, match="no space left in 'den'"):
        build_scene(scene)


def test_a_kind_is_known_by_its_head_noun():
    assert kind_of("bottle of water", fixed=False) == kind_of("glass bottle", fixed=False) != kind_of("x", fixed=False)
    assert kind_of("trash can", fixed=True) == kind_of("x", fixed=True)


@pytest.mark.parametrize(
    "entry",
    [{"kind": "mug", "at": "den"}, fixed("shelf", "den"), {"kind": "mug", "at": "slab"}],
    ids=["floor", "walls", "surface"],
)
def test_laying_out_four_times_as_much_tries_about_four_times_as_many_spots(entry, monkeypatch):
    tried, near = [], World.near
    monkeypatch.setattr(World, "near", lambda *args: tried.append(near(*args)) or tried[-1])

    def work(count):
        tried.clear()
        slab = fixed("table", "den", size=[4, 4, 0.7])
        world = home({"slab": slab} | {f"thing_{k}": entry for k in range(count)})
        assert len(world.resting_on(entry["at"])) >= count
        return len(tried)

    assert work(120) < 6 * work(30)
