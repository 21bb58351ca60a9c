"""Solvable layouts that belong to none of the four tasks, for the same solver."""

import random

from sayso_core.goals import RobotAt
from sayso_tools.bench.courses.site import Course, Site, standing_on
from sayso_tools.bench.courses.tasks import REACH_M, TOO_HIGH_M, add_light, light_course

RISE_M = (0.17, 0.23)


def two_boxes_in_a_row(rng: random.Random) -> Course:
    site, low = Site(rng), rng.uniform(*RISE_M)
    tall = low + rng.uniform(*RISE_M)
    site.span("platform", "platform", (0, 1.2), (-0.7, 0.7), (0, tall + rng.uniform(*RISE_M)))
    site.box("tall_box", _size(rng, tall), (rng.uniform(-2.2, -1.4), rng.uniform(-0.8, 0.0)), (-0.4, 0.0))
    site.box("low_box", _size(rng, low), (rng.uniform(-3.5, -2.5), rng.uniform(1.8, 2.4)), (-1.2, 0.0))
    site.scatter((-7.0, -1.0), (-4.0, 4.0))
    return _onto(site, "platform")


def a_box_on_a_platform(rng: random.Random) -> Course:
    site, deck, box = Site(rng), rng.uniform(*RISE_M), rng.uniform(*RISE_M)
    site.span("deck", "platform", (-3.8, 0), (-2.0, 2.0), (0, deck))
    site.span("ledge", "ledge", (0, 1.2), (-0.8, 0.8), (0, deck + box + rng.uniform(*RISE_M)))
    site.box("box", _size(rng, box), (rng.uniform(-2.2, -1.4), rng.uniform(-0.5, 0.5)), (-0.4, 0.0), deck)
    site.scatter((-8.0, -4.5), (-4.0, 4.0))
    return _onto(site, "ledge")


def a_box_in_the_way(rng: random.Random) -> Course:
    """It is too high to climb, and plugs the only doorway of the room with the switch."""
    site, jamb = Site(rng), rng.uniform(0.5, 0.6)
    add_light(site, 4.0, rng.uniform(-1.0, 1.0), rng.uniform(*REACH_M))
    for side, sign in (("left", 1), ("right", -1)):
        site.span(f"{side}_front", "wall", (0, 0.1), (sign * jamb, sign * 1.6), (0, 2))
        site.span(f"{side}_wall", "wall", (0, 4.1), (sign * 1.6, sign * 1.7), (0, 2))
    site.box("box", (rng.uniform(0.5, 0.8), 2 * jamb - 0.2, rng.uniform(TOO_HIGH_M, 0.5)), (0.05, 0.0), (2.0, 0.0))
    site.scatter((-6.0, -1.0), (-3.0, 3.0))
    return light_course(site)


def a_button_that_needs_no_climb(rng: random.Random) -> Course:
    site = Site(rng)
    add_light(site, 0.0, rng.uniform(-1.0, 1.0), rng.uniform(*REACH_M))
    site.box("box", _size(rng, 0.2), (rng.uniform(-3.0, -2.0), rng.uniform(-1.0, 1.0)), (-2.0, 0.0))
    site.scatter((-6.0, -1.0), (-3.0, 3.0))
    return light_course(site)


def a_box_under_a_button(rng: random.Random) -> Course:
    site, box, y = Site(rng), rng.uniform(*RISE_M), rng.uniform(-0.8, 0.8)
    add_light(site, 0.0, y, box + rng.uniform(0.58, 0.69))
    site.box("box", _size(rng, box), (rng.uniform(-2.6, -1.6), rng.uniform(-1.2, 1.2)), (-0.4, y))
    site.scatter((-6.0, -1.0), (-3.0, 3.0))
    return light_course(site)


def _size(rng: random.Random, height: float) -> tuple[float, float, float]:
    return rng.uniform(0.72, 0.9), rng.uniform(0.75, 1.0), height


def _onto(site: Site, name: str) -> Course:
    return Course(site.world(), f"Get onto the {name}.", RobotAt(name), standing_on(name))


VARIATIONS = (
    two_boxes_in_a_row,
    a_box_on_a_platform,
    a_box_in_the_way,
    a_button_that_needs_no_climb,
    a_box_under_a_button,
)
