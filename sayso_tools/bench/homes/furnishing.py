"""Builds a random home, and scatters objects over its furniture."""

import contextlib
import math
from dataclasses import replace
from random import Random

from sayso_core.kinds import kind_of
from sayso_core.placing import gap_is_at_least
from sayso_core.scene import build_scene
from sayso_core.searching import facing_yaw, is_surface
from sayso_core.world import Thing, World
from sayso_kinematics import planar
from sayso_kinematics.planar import Vec2

ROOMS = ("living_room", "kitchen", "bedroom", "study", "dining_room", "hallway")
FURNITURE = ("table", "desk", "counter", "shelf", "sideboard", "cabinet", "dresser", "bench")
WOODS = ("brown", "gray", "white", "tan")
PAINTS = ("red", "orange", "yellow", "green", "blue", "purple", "pink", "white")
KINDS: dict[str, tuple[str, ...]] = {
    "apple": ("red", "green"),
    "banana": ("yellow",),
    "pear": ("green", "yellow"),
    "carrot": ("orange",),
    "mushroom": ("red", "brown"),
    "donut": ("pink",),
    "cactus": ("green",),
    "traffic cone": ("orange",),
    "rubber duck": ("yellow", "pink", "blue"),
    "light bulb": ("yellow", "white"),
    "remote control": ("black",),
    "hammer": ("brown", "red", "yellow"),
    **dict.fromkeys(("bottle", "can", "mug", "vase", "candle", "book", "teapot", "dice", "wine glass"), PAINTS),
    **dict.fromkeys(("screwdriver", "dumbbell", "toy car", "padlock", "gift box"), ("red", "green", "blue", "purple")),
}
"""Each kind, and the colours that it comes in."""
SCALES = (0.9, 1.1)
SPACED_M, TOUCHING_M = 0.06, 0.001
EDGE_M = 0.015
DEEPEST_M = 0.28
"""From the front of the furniture: the arm reaches no farther."""
TRIES = 60
NUDGE_M = 0.003


class NoSpace(Exception):
    """What was drawn doesn't fit. Draw again."""


def empty_home(rng: Random) -> World:
    """Three rooms with two pieces of furniture each, no two alike; the user; and the carrier in any room."""
    rooms, pieces = rng.sample(ROOMS, 3), rng.sample(FURNITURE, 6)
    things = [(kind, {"kind": kind, "at": rooms[k % 3], "color": rng.choice(WOODS)}) for k, kind in enumerate(pieces)]
    things.append(("user", {"kind": "person", "at": rng.choice(rooms)}))
    rng.shuffle(things)
    return build_scene(
        {
            "robots": {"carrier": {"kind": "carrier", "at": rng.choice(rooms), "yaw": rng.uniform(-180, 180)}},
            "rooms": {name: {"size": [round(rng.uniform(4.0, 5.0), 1) for _ in "xy"]} for name in rooms},
            "objects": {name: entry | {"fixed": True} for name, entry in things},
        }
    )


class Furnisher:
    """Adds objects to a home, one by one. Their names say nothing about them."""

    def __init__(self, rng: Random) -> None:
        self.rng, self.world = rng, empty_home(rng)
        self.furniture = [thing for thing in self.world.objects.values() if is_surface(thing)]
        self.reserved: set[str] = set()
        """Kinds that the instruction speaks of, which no bystander may have."""

    def make(self, kind: str = "", color: str = "", scale: float = 0.0) -> Thing:
        """An object with no place yet."""
        kind = kind or self.rng.choice([each for each in KINDS if each not in self.reserved])
        usual, scale = kind_of(kind, fixed=False), scale or self.rng.uniform(*SCALES)
        x, y, z = (side * scale for side in usual.size)
        color, yaw = color or self.rng.choice(KINDS[kind]), self.rng.uniform(-math.pi, math.pi)
        return Thing("", kind, (0.0, 0.0, 0.0), (x, y, z), yaw, usual.shape, color, usual.mass)

    def scatter(self, thing: Thing, furniture: Thing, gap: float = SPACED_M) -> Thing:
        """Put it anywhere within reach, clear of the rest."""
        for _ in range(TRIES):
            local = [self.rng.uniform(-side / 2, side / 2) for side in furniture.size[:2]]
            placed = _on(thing, furniture, planar.to_world(furniture.position, furniture.yaw, local))
            if self._fits(placed, gap) and self._depth(placed) <= DEEPEST_M:
                return self._add(placed)
        raise NoSpace

    def beside(self, thing: Thing, other: Thing, heading: float, gap: float) -> Thing:
        """Put it in a direction from another, as near as `gap` allows. What touches stays within reach."""
        furniture, distance = self.world.objects[other.at], 0.0
        placed = _on(thing, furniture, other.position[:2])
        while not gap_is_at_least(placed, other, gap):
            distance += NUDGE_M
            placed = _on(thing, furniture, planar.to_world(other.position, heading, (distance, 0.0)))
        if not self._fits(placed, gap) or (gap <= TOUCHING_M and self._depth(placed) > DEEPEST_M):
            raise NoSpace
        return self._add(placed)

    def crowd(self, centre: Thing, count: int) -> None:
        """Pack things round one, each touching it or another of the heap."""
        heap = [centre]
        for _ in range(TRIES * count):
            other = self.rng.choice([centre, self.rng.choice(heap)])
            with contextlib.suppress(NoSpace):
                heap.append(self.beside(self.make(), other, self.rng.uniform(0.0, math.tau), TOUCHING_M))
            if len(heap) > count:
                return
        raise NoSpace

    def _depth(self, thing: Thing) -> float:
        furniture = self.world.objects[thing.at]
        behind_the_middle = planar.to_local(furniture.position, facing_yaw(self.world, furniture), thing.position)[0]
        return behind_the_middle + min(furniture.size[:2]) / 2

    def _fits(self, thing: Thing, gap: float) -> bool:
        furniture = self.world.objects[thing.at]
        supported = all(furniture.covers((x, y), EDGE_M) for x, y in thing.footprint.exterior.coords)
        return supported and all(gap_is_at_least(thing, other, gap) for other in self.world.resting_on(thing.at))

    def _add(self, thing: Thing) -> Thing:
        thing = replace(thing, name=f"item_{len(self.world.objects)}")
        self.world = self.world.with_thing(thing)
        return thing


def _on(thing: Thing, furniture: Thing, spot: Vec2) -> Thing:
    return replace(thing, position=(*spot, furniture.top + thing.size[2] / 2), at=furniture.name)
