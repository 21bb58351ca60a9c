"""Chooses a target and a destination in a random home, such that the instruction's references are unambiguous."""

import contextlib
import math
from dataclasses import dataclass
from random import Random
from typing import Literal

from sayso_core.searching import facing_yaw
from sayso_core.world import Thing, World
from sayso_kinematics import planar
from sayso_tools.bench.homes import wording
from sayso_tools.bench.homes.furnishing import KINDS, TOUCHING_M, Furnisher, NoSpace
from sayso_tools.bench.homes.wording import words

Family = Literal["spaced", "crowded", "absent"]

BEARINGS = {"behind": 0.0, "left": math.pi / 2, "front": math.pi, "right": -math.pi / 2}
"""Of the target from its anchor, for someone who faces the furniture."""
BEARING_SPREAD = 0.25
ANCHOR_GAPS_M = (0.035, 0.06)
FAR_FROM_THE_ANCHOR_M = 0.3
SCALES = {"small": 0.82, "large": 1.14}
ON_EACH_PIECE = (2, 4)
IN_A_HEAP = 6


@dataclass(frozen=True)
class FetchTask:
    scene: World
    text: str
    room: str
    target: str
    """Empty where the object is absent."""
    destination: str
    """Furniture, the user, or an object to put the target beside."""
    relational: bool


def generate(rng: Random, family: Family, *, relational: bool) -> FetchTask:
    """With `relational`, the room has two of the target's kind and colour, and only a neighbour tells them apart."""
    while True:
        with contextlib.suppress(NoSpace):
            return _draw(rng, family, relational and family != "absent")


def _draw(rng: Random, family: Family, relational: bool) -> FetchTask:
    home = Furnisher(rng)
    source = rng.choice(home.furniture)
    target = home.make()
    home.reserved.add(target.kind)
    if family == "absent":
        phrase = _absent(home, target, source)
    elif relational:
        target, phrase = _by_relation(home, target, source, crowded=family == "crowded")
    else:
        target, phrase = _by_looks(home, target, source)
    destination, templates, place = _destination(home, source)
    if family == "crowded":
        home.crowd(target, IN_A_HEAP - relational)
    for furniture in home.furniture:
        for _ in range(rng.randint(*ON_EACH_PIECE) - len(home.world.resting_on(furniture.name))):
            home.scatter(home.make(), furniture)
    text = wording.instruction(rng, templates, source.at, phrase, place)
    return FetchTask(home.world, text, source.at, target.name, destination, relational)


def _by_looks(home: Furnisher, target: Thing, source: Thing) -> tuple[Thing, str]:
    """It is the only one of its kind, or differs from another in the room by colour, by size or by what it is on."""
    rng, kind, color = home.rng, target.kind, target.color
    in_the_room = [piece for piece in home.furniture if piece.at == source.at]
    others = [each for each in KINDS[kind] if each != color]
    way = rng.choice(["kind", "size", "support", *["color"] * 2 * bool(others)])
    if way == "size":
        size, other_size = rng.sample(list(SCALES), 2)
        home.scatter(home.make(kind, color, SCALES[other_size]), rng.choice(in_the_room))
        return home.scatter(
            home.make(kind, color, SCALES[size]), source
        ), f"the {rng.choice(wording.SIZES[size])} {kind}"
    target = home.scatter(target, source)
    if way == "color":
        home.scatter(home.make(kind, rng.choice(others)), rng.choice(in_the_room))
        return target, f"the {color} {kind}"
    if way == "support":
        home.scatter(home.make(kind, color), next(piece for piece in in_the_room if piece != source))
        return target, f"the {kind} {rng.choice(wording.LINKS)}on the {source.kind}"
    return target, _alone(rng, target)


def _by_relation(home: Furnisher, target: Thing, source: Thing, *, crowded: bool) -> tuple[Thing, str]:
    rng, relation = home.rng, home.rng.choice(list(wording.RELATIONS))
    target, facing = home.scatter(target, source), facing_yaw(home.world, source)
    bearing = BEARINGS.get(relation, rng.uniform(0.0, math.tau))
    heading = facing + bearing + math.pi + rng.uniform(-BEARING_SPREAD, BEARING_SPREAD)
    anchor = home.beside(home.make(), target, heading, TOUCHING_M if crowded else rng.uniform(*ANCHOR_GAPS_M))
    home.reserved.add(anchor.kind)
    where = rng.choice([source, rng.choice([piece for piece in home.furniture if piece.at == source.at])])
    twin = home.scatter(home.make(target.kind, target.color), where)
    that_way = planar.to_local(anchor.position, facing + bearing, twin.position)[0] > 0 and relation in BEARINGS
    near = planar.distance(twin.position, anchor.position) < FAR_FROM_THE_ANCHOR_M and relation not in BEARINGS
    if where == source and (that_way or near):
        raise NoSpace
    return target, wording.related(rng, _alone(rng, target), relation, _alone(rng, anchor))


def _absent(home: Furnisher, wanted: Thing, source: Thing) -> str:
    """Where the kind comes in other colours, half the time one of those lies in the room instead."""
    others = [color for color in KINDS[wanted.kind] if color != wanted.color]
    if others and home.rng.random() < 0.5:
        home.scatter(home.make(wanted.kind, home.rng.choice(others)), source)
        return f"the {wanted.color} {wanted.kind}"
    return _alone(home.rng, wanted)


def _destination(home: Furnisher, source: Thing) -> tuple[str, tuple[str, ...], str]:
    """Its name, the templates that suit it, and the words for it."""
    rng = home.rng
    furniture, way = rng.choice([piece for piece in home.furniture if piece != source]), rng.random()
    if way < 0.2:
        return "user", wording.TO_THE_USER, ""
    if way < 0.35:
        landmark = home.scatter(home.make(), furniture)
        home.reserved.add(landmark.kind)
        return landmark.name, wording.TO_AN_OBJECT, f"{_alone(rng, landmark)} on the {furniture.kind}"
    room = rng.choice(["", "", f" in the {words(furniture.at)}"])
    return furniture.name, wording.TO_FURNITURE, f"the {furniture.kind}{room}"


def _alone(rng: Random, thing: Thing) -> str:
    return rng.choice([f"the {thing.kind}", f"the {thing.color} {thing.kind}"])
