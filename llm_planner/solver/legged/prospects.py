"""What could be reached at the very best: with no wall in the way, and every box wherever it would help.

What is out of reach even so can't be done, and the numbers say why. What is within it guides the search.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from shapely.geometry.base import BaseGeometry

from sayso_core import machinery
from sayso_core.legged.places import Place
from sayso_core.legged.terrain import ROUNDING_M, Terrain, same_level
from sayso_core.names import spoken
from sayso_core.world import FLOOR, Thing
from sayso_kinematics.paths import EVERYWHERE

NEAR_M = 1.0
"""A surface this near to a button is the one that its height is told from."""


@dataclass(frozen=True)
class _Surface:
    name: str
    top: float
    extent: BaseGeometry
    """Where it is or, for a box, everywhere that it could be."""
    box: Thing | None = None


class Prospects:
    """The best case for one place."""

    def __init__(self, terrain: Terrain, place: Place) -> None:
        self.terrain, self.place, self.body = terrain, place, terrain.body
        self.lifts = [thing for thing in terrain.surfaces if machinery.is_lift(thing)]
        self._all = {FLOOR: _Surface(FLOOR, 0.0, EVERYWHERE)} | {t.name: self._surface(t) for t in terrain.surfaces}
        self._goals = [surface.name for surface in self._all.values() if self._is_goal(surface)]
        self._next: dict[str, list[_Surface]] = {}

    @cached_property
    def on_foot(self) -> set[str]:
        """The surfaces that might be reached without a ride."""
        return self._spread(riding=False)

    @property
    def needs_a_ride(self) -> bool:
        return self.on_foot.isdisjoint(self._goals)

    @cached_property
    def climbs_left(self) -> dict[str, int]:
        """For each surface from which the place might be reached on foot, the fewest climbs."""
        return _hops(self._goals, lambda name: [other.name for other in self._neighbours(name)])

    @cached_property
    def leading_on(self) -> set[str]:
        """The surfaces from which the place might be reached with nothing more pushed."""
        placed = {name: _as_placed(surface, []) for name, surface in self._all.items()}

        def onward(name: str) -> list[str]:
            return [other.name for other in self._neighbours(name) if self._adjoin(placed[name], placed[other.name])]

        return set(_hops([name for name in self._goals if self._is_goal(placed[name])], onward))

    def why_hopeless(self) -> str | None:
        reached = self._spread(riding=True) if self.lifts else self.on_foot
        if not reached.isdisjoint(self._goals):
            return None
        standing = [self._all[name] for name in self._all if name in reached and not self._all[name].box]
        wanted = [self._all[name] for name in self.climbs_left if name not in reached and not self._all[name].box]
        if not wanted or not standing:
            return self._no_footing()
        return self._barrier(standing, wanted)

    def _surface(self, thing: Thing) -> _Surface:
        if self.terrain.why_not_push(thing):
            return _Surface(thing.name, thing.top, thing.footprint)
        return _Surface(
            thing.name, thing.top, self.terrain.level(thing.bottom, thing.name).support | thing.footprint, thing
        )

    def _is_goal(self, surface: _Surface) -> bool:
        """The place before a button may be filled, at some heights, by the very stair that leads to it."""
        place = self.place
        if not (place.suits(surface.top) and surface.extent.intersects(place.outline)):
            return False
        built = [t for t in self.terrain.obstacles_at(surface.top) if t.fixed and t in self.terrain.surfaces]
        return not place.button or any(not any(t.covers(stance[:2]) for t in built) for stance in place.stances)

    def _neighbours(self, name: str) -> list[_Surface]:
        if name not in self._next:
            self._next[name] = [other for other in self._all.values() if self._adjoin(self._all[name], other)]
        return self._next[name]

    def _adjoin(self, first: _Surface, second: _Surface) -> bool:
        within_a_step = abs(first.top - second.top) <= self.body.max_step + ROUNDING_M
        return within_a_step and first.extent.dwithin(second.extent, self.body.max_gap + ROUNDING_M)

    def _spread(self, *, riding: bool) -> set[str]:
        here = self.terrain.here
        under = self.terrain.surface_at(here.stance, here.height)
        reached = {under if under in self._all else FLOOR}
        while True:
            found = {other for name in reached for other in self._onward(name, reached)}
            if riding:
                found |= {stop for lift in self.lifts for stop in self._rides(lift, reached)}
            if found <= reached:
                return reached
            reached |= found

    def _onward(self, name: str, reached: set[str]) -> Iterator[str]:
        """What can be got to from one surface, directly or over boxes that are together long enough."""
        start, levels = self._all[name], [self._all[each].top for each in reached]
        if start.box and name != self.terrain.robot.at:
            return
        boxes, queue = {name}, [start]
        span = sum(math.hypot(*s.box.size[:2]) + 2 * self.body.max_gap for s in self._all.values() if s.box)
        for surface in queue:
            for other in self._neighbours(surface.name):
                if not self._adjoin(*(_as_placed(each, levels) for each in (surface, other))):
                    continue
                if other.box and other.name not in boxes:
                    boxes.add(other.name)
                    queue.append(other)
                if other.box or surface is start or start.extent.dwithin(other.extent, span):
                    yield other.name

    def _rides(self, lift: Thing, reached: set[str]) -> Iterator[str]:
        world = self.terrain.world
        for button in machinery.buttons_of(world, lift.name):
            stop = machinery.stop_of(world, button).name
            if machinery.settings(button).call and stop in reached:
                yield lift.name
            elif machinery.settings(button).stop and lift.name in reached and stop in self._all:
                yield stop

    def _no_ride(self, standing: set[str], wanted: set[str]) -> str | None:
        for lift in self.lifts:
            stops = {stop.name for stop in machinery.stops_of(self.terrain.world, lift)}
            if stops & wanted and lift.name in standing:
                return f"{spoken(lift.name)} has no button for {spoken(min(stops & wanted))}"
            if stops & wanted and stops & standing:
                return f"no button here calls {spoken(lift.name)}"
        return None

    def _too_far(self, near: _Surface, far: _Surface) -> str | None:
        """The gap between two surfaces, where their heights would do."""
        body, gap = self.body, near.extent.distance(far.extent)
        boxes = [
            each.box
            for each in self._all.values()
            if each.box and max(_rise(each, near), _rise(each, far)) <= body.max_step
        ]
        built = near.name == FLOOR or self.terrain.world.objects[near.name].fixed
        if not (built and gap > body.max_gap + ROUNDING_M and (boxes or _rise(near, far) <= body.max_step)):
            return None
        spans = "".join(f" ({spoken(box.name)} spans {max(box.size[:2]):.2f} m)" for box in boxes[:1])
        return (
            f"the gap between {spoken(near.name)} and {spoken(far.name)} is {gap:.2f} m; "
            f"I cross {body.max_gap:.2f} m, and nothing here can bridge it{spans}"
        )

    def _too_high(self, near: _Surface, far: _Surface) -> str:
        rise = f"{_rise(near, far):.2f} m"
        if near.name != FLOOR:
            rise += f" {'above' if far.top > near.top else 'below'} {spoken(near.name)}"
        return f"{spoken(far.name)} is {rise}; I climb {self.body.max_step:.2f} m, and {self._no_step(near.top)}"

    def _barrier(self, standing: list[_Surface], wanted: list[_Surface]) -> str:
        """The least gap or step between what can be reached and what leads on to the place."""
        if cause := self._no_ride({each.name for each in standing}, {each.name for each in wanted}):
            return cause
        stops = [stop.name for lift in self.lifts for stop in machinery.stops_of(self.terrain.world, lift)]
        onward = [
            *wanted,
            *(self._all[name] for name in stops if name in self._all and self._all[name] not in standing),
        ]
        pairs = sorted(product(standing, onward), key=lambda pair: pair[0].extent.distance(pair[1].extent))
        touching = [(near, far) for near, far in pairs if near.extent.dwithin(far.extent, self.body.max_gap)]
        gaps = (cause for pair in pairs if (cause := self._too_far(*pair)))
        return next(gaps, None) or self._too_high(*min(touching or pairs, key=lambda pair: _rise(*pair)))

    def _no_footing(self) -> str:
        """For a place, such as that before a button, which has no surface at the right height."""
        place, body = self.place, self.body
        if place.button is None:
            causes = (self.terrain.why_not_stand_on(t) for t in self.terrain.solids if spoken(t.name) == place.label)
            return next(causes, None) or f"there is nothing that I can get onto at {place.label}"
        height = place.button.position[2]
        near = [
            s for s in self._all.values() if not s.box and s.top < height and s.extent.dwithin(place.outline, NEAR_M)
        ]
        base = max(near, key=lambda surface: surface.top, default=self._all[FLOOR])
        cause = f"{place.label} is {height - base.top:.2f} m above {spoken(base.name)}; "
        cause += f"my paw reaches from {body.reach_low:.2f} to {body.reach_high:.2f} m"
        return f"{cause}, and {self._no_step(base.top)}" if base.top < place.low else cause

    def _no_step(self, height: float) -> str:
        """With the reason why the likeliest thing won't do."""
        terrain = self.terrain
        loose = [thing for thing in terrain.solids if not thing.fixed and min(thing.size[:2]) >= self.body.feet_width]
        for thing in sorted(loose, key=lambda thing: abs(thing.bottom - height))[:1]:
            cause = terrain.why_not_stand_on(thing) or terrain.why_not_push(thing)
            where = "" if same_level(thing.bottom, height) else f" and on {spoken(thing.at)}"
            return (
                f"nothing here can be a step ({cause or f'{spoken(thing.name)} is {thing.size[2]:.2f} m high{where}'})"
            )
        return "nothing here can be a step"


def _hops(starts: list[str], onward: Callable[[str], list[str]]) -> dict[str, int]:
    hops, queue = dict.fromkeys(starts, 0), list(starts)
    for name in queue:
        for other in (other for other in onward(name) if other not in hops):
            hops[other] = hops[name] + 1
            queue.append(other)
    return hops


def _as_placed(surface: _Surface, levels: list[float]) -> _Surface:
    """A box stays where it is until the level that it stands on has been reached."""
    if surface.box and not any(same_level(surface.box.bottom, level) for level in levels):
        return _Surface(surface.name, surface.top, surface.box.footprint)
    return surface


def _rise(first: _Surface, second: _Surface) -> float:
    return abs(first.top - second.top)
