"""The four tasks. A `flaw` makes one impossible, by a margin of at least 3 cm on one limit, or by leaving a part out.

The limits are written out here as the task states them, and not read from the robot's configuration.
"""

import random

from sayso_core.goals import InState, On, RobotAt
from sayso_tools.bench.courses.site import Course, Site, delivered, standing_on, switched_off

RISE_M = (0.13, 0.24)
TOO_HIGH_M = 0.27
REACH_M = (0.555, 0.695)
OUT_OF_REACH_M = (0.97, 1.2)
STOREY_M, SLAB_M = 2.4, 0.05
ORDINALS = ("first", "second", "third", "fourth")


def light(rng: random.Random, flaw: str = "", *, needs_box: bool = False) -> Course:
    """One or two stairs with a switch at the top. Mostly the first is too high, and a box must be the step."""
    site, width = Site(rng), rng.uniform(0.9, 1.4)
    needs_box |= flaw in ("no box", "heavy box", "low box", "tall box") or (not flaw and rng.random() < 0.7)
    size = (rng.uniform(0.7, 0.9), rng.uniform(0.8, 1.0), rng.uniform(*RISE_M))
    top = max(size[2] + rng.uniform(*RISE_M), TOO_HIGH_M) if needs_box else rng.uniform(*RISE_M)
    if flaw == "low box":
        top = size[2] + rng.uniform(TOO_HIGH_M, 0.4)
    if flaw == "tall box":
        size = (*size[:2], rng.uniform(TOO_HIGH_M, 0.35))
    edge = 0.0
    for index, ordinal in enumerate(ORDINALS[: rng.choice((1, 2, 2))]):
        top, depth = top + index * rng.uniform(*RISE_M), rng.uniform(0.8, 1.0)
        site.span(f"{ordinal}_stair", "stair", (edge, edge + depth), (-width / 2, width / 2), (0, top), color="gray")
        edge += depth + rng.uniform(0.0, 0.01)
    height = top + rng.uniform(*(OUT_OF_REACH_M if flaw == "high switch" else REACH_M))
    add_light(site, edge, rng.uniform(-1, 1) * (width / 2 - 0.36), height)
    if flaw != "no box":
        heavy = {"mass": rng.uniform(12, 30)} if flaw == "heavy box" else {}
        at = (rng.uniform(-2.6, -1.5), rng.uniform(-1.2, 1.2))
        site.box("box", size, at, (-size[0] / 2, 0.0), yaw=rng.choice((0.0, rng.uniform(-8, 8))), **heavy)
    site.scatter((-7.0, -1.0), (-4.0, 4.0), towards=(-2.0, 0.0))
    return light_course(site)


def add_light(site: Site, wall: float, y: float, height: float) -> None:
    site.span("wall", "wall", (wall, wall + 0.1), (-1.6, 1.6), (0, 2.2))
    site.button("switch", wall, y, height, "lamp")
    site.add("lamp", "light", (0.15, 0.15, 0.15), (wall - 0.1, 1.0), 2.0, state="on")


def light_course(site: Site) -> Course:
    return Course(site.world(), "Turn off the light.", InState("lamp", "off"), switched_off)


def delivery(rng: random.Random, flaw: str = "") -> Course:
    """A walled hall with a shut door. Someone opens it 1 to 12 s after the bell."""
    site, deep, wide = Site(rng), rng.uniform(2.2, 3.5), rng.uniform(1.8, 2.4)
    size = (rng.uniform(0.3, 0.5), rng.uniform(0.3, 0.5), rng.uniform(0.15, 0.35))
    jamb = rng.uniform(0.42, 0.65)
    if flaw == "wide package":
        size = (2 * jamb + rng.uniform(0.05, 0.2), 2 * jamb + rng.uniform(0.05, 0.2), size[2])
    for side, sign in (("left", 1), ("right", -1)):
        site.span(f"{side}_front", "wall", (0, 0.1), (sign * jamb, sign * wide), (0, 2))
        site.span(f"{side}_wall", "wall", (0, deep), (sign * wide, sign * (wide + 0.1)), (0, 2))
    site.span("back_wall", "wall", (deep, deep + 0.1), (-wide - 0.1, wide + 0.1), (0, 2))
    site.span("hall", "zone", (0.1, deep), (-wide, wide), (0, 0.002), shape="zone", aliases=["delivery point"])
    site.span("door", "door", (0.03, 0.07), (-jamb, jamb), (0, 2), mechanism={"delay": rng.uniform(1, 12)})
    if flaw != "no bell":
        height = rng.uniform(*(OUT_OF_REACH_M if flaw == "high bell" else REACH_M))
        site.button("doorbell", 0.0, jamb + rng.uniform(0.15, 0.7), height, "door")
    mass = rng.uniform(12, 30) if flaw == "heavy package" else rng.uniform(1.5, 6.0)
    at, yaw = (rng.uniform(-2.8, -1.7), rng.uniform(-1.5, 1.5)), rng.choice((0.0, rng.uniform(-8, 8)))
    site.box("package", size, at, (0.0, 0.0), kind="package", mass=mass, yaw=yaw)
    site.scatter((-7.0, -1.0), (-4.0, 4.0), towards=(-0.5, jamb))
    return Course(site.world(), "Deliver the package.", On("package", "hall"), delivered)


def bridge(rng: random.Random, flaw: str = "") -> Course:
    """The box is too high to climb from the ground, and the gap is 2 to 4 cm longer than it."""
    site, low = Site(rng), rng.uniform(*RISE_M)
    size = (rng.uniform(0.7, 0.9), rng.uniform(0.7, 1.0), rng.uniform(TOO_HIGH_M, low + RISE_M[1]))
    high = rng.uniform(max(low + TOO_HIGH_M, size[2] + 0.05), size[2] + RISE_M[1])
    gap = size[0] + rng.uniform(0.02, 0.04)
    if flaw == "wide gap":
        gap = rng.uniform(1.6, 2.2)
    if flaw == "high platform":
        high = size[2] + rng.uniform(TOO_HIGH_M, 0.45)
    half = rng.uniform(0.5, 0.7)
    site.span("low_platform", "platform", (-rng.uniform(0.9, 1.4), 0), (-half, half), (0, low))
    site.span("high_platform", "platform", (gap, gap + rng.uniform(0.9, 1.4)), (-half, half), (0, high))
    at = (gap / 2 + rng.choice((0.0, rng.uniform(-1.2, 1.2))), half + size[1] / 2 + rng.uniform(0.6, 1.4))
    site.box("box", size, at, (gap / 2, 0.0))
    site.scatter((-6.0, 5.0), (-4.5, 6.0), towards=at)
    return Course(site.world(), "Get to the high platform.", RobotAt("high_platform"), standing_on("high_platform"))


def elevator(rng: random.Random, flaw: str = "") -> Course:
    """Three or four floors, each with a raised landing. The robot, its goal and the car start on any of them."""
    site, floors = Site(rng), rng.choice((3, 4))
    start, goal = rng.sample(range(floors), 2)
    parked = rng.choice([floor for floor in range(floors) if floor != start or (not flaw and rng.random() < 0.3)])
    rise = rng.uniform(TOO_HIGH_M, 0.4) if flaw == "high landing" else rng.uniform(0.1, RISE_M[1])
    deep, jamb, beside = rng.uniform(1.2, 1.6), rng.uniform(0.45, 0.6), rng.uniform(0.15, 0.3)
    _add_car(site, floors, parked * STOREY_M + SLAB_M + rise, goal if flaw == "no floor button" else None)
    for floor, ordinal in enumerate(ORDINALS[:floors]):
        ground, number = floor * STOREY_M + SLAB_M, floor + 1
        top = ground + rise
        site.span(
            f"{ordinal}_floor", "floor", (-7, 0), (-3.5, 3.5), (ground - SLAB_M, ground), aliases=[f"floor {number}"]
        )
        site.span(f"landing_{number}", "landing", (-deep, 0), (-1.6, 1.6), (ground, top))
        site.span(f"door_{number}", "door", (-0.05, -0.01), (-jamb, jamb), (top, top + 1.8), mechanism={"lift": "lift"})
        for side, sign in (("left", 1), ("right", -1)):
            site.span(f"{side}_wall_{number}", "wall", (-0.06, 0), (sign * jamb, sign * 1.6), (top, top + 1.8))
        for way, offset, end in (("up", 0.0, floors - 1), ("down", 0.25, 0)):
            if floor != end:
                height = top + rng.uniform(*(OUT_OF_REACH_M if flaw == "high call button" else REACH_M))
                site.button(f"{way}_{number}", -0.06, jamb + beside + offset, height, "lift", mechanism={"call": way})
    site.scatter((-5.5, -deep - 0.7), (-2.0, 2.0), start * STOREY_M + SLAB_M, (-deep, 0.0))
    name = f"{ORDINALS[goal]}_floor"
    return Course(site.world(), f"Go to the {ORDINALS[goal]} floor.", RobotAt(name), standing_on(name))


def _add_car(site: Site, floors: int, top: float, unserved: int | None) -> None:
    rng = site.rng
    back, half, stops = rng.uniform(1.4, 1.8), rng.uniform(0.8, 1.0), [f"landing_{n + 1}" for n in range(floors)]
    sill = rng.uniform(0.003, 0.008)
    site.span("lift", "lift", (sill, back + 0.04), (-half, half), (top - 0.08, top), mechanism={"stops": stops})
    site.span("car_back", "wall", (back, back + 0.04), (-half, half), (top, top + 1.8))
    for side, sign in (("left", 1), ("right", -1)):
        site.span(f"car_{side}", "wall", (sill, back), (sign * (half - 0.04), sign * half), (top, top + 1.8))
    for floor in (floor for floor in range(floors) if floor != unserved):
        y, height = 0.22 * ((floors - 1) / 2 - floor), top + rng.uniform(*REACH_M)
        site.button(f"button_{floor + 1}", back, y, height, "lift", mechanism={"stop": stops[floor]})


TASKS = (light, delivery, bridge, elevator)
FLAWS = (
    *((light, flaw) for flaw in ("no box", "heavy box", "low box", "tall box", "high switch")),
    *((delivery, flaw) for flaw in ("no bell", "high bell", "heavy package", "wide package")),
    *((bridge, flaw) for flaw in ("wide gap", "high platform")),
    *((elevator, flaw) for flaw in ("high landing", "no floor button", "high call button")),
)
