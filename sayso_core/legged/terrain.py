"""A world as one quadruped meets it: what bears it, what is in its way, and what it can push."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from sayso_core import machinery
from sayso_core.legged.level import Level, level_of
from sayso_core.machinery import LEVEL_M
from sayso_core.names import spoken
from sayso_core.world import FLOOR, Robot, Room, Thing, World
from sayso_kinematics import planar
from sayso_kinematics.planar import Vec2, Vec3
from sayso_kinematics.quadruped import QuadrupedBody, Stance, quadruped_body
from sayso_kinematics.yam.rig import SIDES, rig

ROUNDING_M = 0.002
"""Allowed on every limit, since people round their numbers and boxes settle."""
HEADROOM_M = 0.05
STEADY_KG = 4.0
"""A loose thing that is lighter would slide or tip under the robot."""
FORBIDDEN_HEIGHT_M = 1.0
"""Zones and rooms to keep out of count as solid up to this height."""
ROBOT_SIZES: dict[str, Vec3] = {"yam_pair": (1.2, 1.0, 0.6), "quadruped": (0.7, 0.4, 0.5)}
"""How much room other robots take while they are idle."""
ANY_ROBOT_SIZE: Vec3 = (0.7, 0.7, 1.2)
ARM_WIDTH_M, ELBOW_M = 0.12, 0.2
"""A YAM arm from above: how wide it is, and how far its elbow can stand out behind its base."""


class Spot(NamedTuple):
    """A stance, and the height of the surface under it."""

    stance: Stance
    height: float


@dataclass(frozen=True)
class Terrain:
    """`avoid` names objects not to touch, and rooms or zones not to enter."""

    world: World
    name: str
    avoid: frozenset[str] = frozenset()
    _levels: dict[tuple[float, str], Level] = field(default_factory=dict, init=False, compare=False)

    @property
    def robot(self) -> Robot:
        return self.world.robots[self.name]

    @property
    def body(self) -> QuadrupedBody:
        return quadruped_body()

    @cached_property
    def here(self) -> Spot:
        """Where the robot is. The height is that of the surface, where the robot's own reckoning is near it."""
        x, y, z = self.robot.position
        heights = [0.0, *(thing.top for thing in self.surfaces if thing.covers((x, y), -self.body.max_gap))]
        return Spot(Stance(x, y, self.robot.yaw), min(heights, key=lambda height: abs(height - z)))

    @cached_property
    def solids(self) -> list[Thing]:
        """Everything that takes up room, with other robots and forbidden areas as things that bear no weight."""
        world = self.world
        things = [thing for thing in world.objects.values() if machinery.is_solid(thing) and thing.at != self.name]
        robots = [part for robot in world.robots.values() if robot.name != self.name for part in _parts(robot)]
        areas: list[Thing | Room] = [*world.rooms.values(), *(t for t in world.objects.values() if t.shape == "zone")]
        barred = [a for a in areas if a.name in self.avoid or (isinstance(a, Thing) and machinery.is_keep_out(a))]
        return [*things, *robots, *(_as_barrier(area) for area in barred if not area.covers(self.robot.position))]

    @cached_property
    def surfaces(self) -> list[Thing]:
        """The things that it could stand on, if it got there."""
        return [thing for thing in self.solids if self.why_not_stand_on(thing) is None]

    @cached_property
    def pushable(self) -> list[Thing]:
        """The things that it could push, if it got behind them."""
        return [thing for thing in self.solids if not thing.fixed and self.why_not_push(thing) is None]

    def why_not_stand_on(self, thing: Thing) -> str | None:
        if thing.name in self.avoid and thing.name != self.robot.at:
            return f"I was told to leave {spoken(thing.name)} alone"
        if thing.state == machinery.MOVING and thing.name != self.robot.at:
            return f"{spoken(thing.name)} is moving"
        if thing.shape not in ("box", "table") or machinery.is_door(thing) or machinery.is_button(thing):
            return f"{spoken(thing.name)} is nothing to stand on"
        if min(thing.size[:2]) < self.body.feet_width and (not thing.fixed or thing.size[2] > self.body.max_step):
            return f"{spoken(thing.name)} is {min(thing.size[:2]):.2f} m wide, too narrow to stand on"
        if not thing.fixed and thing.mass < STEADY_KG:
            return f"{spoken(thing.name)} weighs {thing.mass:.1f} kg; under {STEADY_KG:g} kg it won't stay put under me"
        return None

    def why_not_push(self, thing: Thing) -> str | None:
        """What rules out pushing a thing from anywhere."""
        body, name, base = self.body, spoken(thing.name), self.world.objects.get(thing.at)
        load = [other for other in self.world.objects.values() if thing.name in self.world.supports(other.name)]
        if machinery.is_door(thing):
            return f"{name} can't be pushed open"
        if thing.fixed or thing.shape == "zone" or thing.is_person:
            return f"{name} is fixed in place"
        for each in (each for each in (thing, *load) if each.name in self.avoid):
            return f"I was told to leave {spoken(each.name)} alone"
        if thing.at in self.world.robots or (base and base.shape != "zone" and (not base.fixed or base.is_person)):
            return f"{name} is on {spoken(thing.at)}; I push only what stands on a fixed surface"
        if thing.is_round:
            return f"{name} is round, so I couldn't steer it"
        if thing.size[2] < body.push_min_height - ROUNDING_M:
            return f"{name} is {thing.size[2]:.2f} m high; I push nothing under {body.push_min_height:.2f} m"
        if min(thing.size[:2]) < body.push_min_width:
            return f"{name} is {min(thing.size[:2]):.2f} m wide; I push nothing under {body.push_min_width:.2f} m"
        if (mass := thing.mass + sum(other.mass for other in load)) > body.push_max_mass:
            return f"{name} weighs {mass:.1f} kg; I push {body.push_max_mass:g} kg"
        return None

    def level(self, height: float, without: str = "") -> Level:
        """The level at a height, leaving out one thing and whatever is on it."""
        key = (round(height, 3), without)
        if key not in self._levels:
            bearing = [thing.footprint for thing in self.surfaces_at(height) if thing.name != without]
            obstacles = tuple(thing.footprint for thing in self.obstacles_at(height, without))
            self._levels[key] = level_of(tuple(bearing) if height > LEVEL_M else None, obstacles)
        return self._levels[key]

    def surfaces_at(self, height: float) -> list[Thing]:
        return [thing for thing in self.surfaces if abs(thing.top - height) <= LEVEL_M]

    def obstacles_at(self, height: float, without: str = "", clearance: float = 0.0) -> list[Thing]:
        """What stands in the way on a level, for the robot or for something `clearance` tall."""
        ceiling = height + max(self.body.height + HEADROOM_M, clearance)
        bearing = {thing.name for thing in self.surfaces_at(height)}
        return [
            thing
            for thing in self.solids
            if thing.bottom < ceiling and thing.top > height + (LEVEL_M if thing.fixed else ROUNDING_M)
            if thing.name not in bearing and without not in (thing.name, *self.world.supports(thing.name)[:-1])
        ]

    def surface_at(self, point: Vec2 | Vec3 | Stance, height: float) -> str:
        """The name of what bears a point of a level."""
        under = (thing.name for thing in self.surfaces_at(height) if thing.covers((point[0], point[1]), -LEVEL_M))
        return next(under, self.world.ground_at((point[0], point[1])) if height <= LEVEL_M else FLOOR)

    def at(self, spot: Spot) -> "Terrain":
        """The same with the robot elsewhere."""
        x, y, heading = spot.stance
        under = self.surface_at((x, y), spot.height)
        robot = replace(self.robot, position=(x, y, spot.height), yaw=planar.wrap(heading), at=under)
        return self.of(self.world.with_robot(robot))

    def of(self, world: World) -> "Terrain":
        return Terrain(world, self.name, self.avoid)

    def without(self, names: Iterable[str]) -> "Terrain":
        """The same as if some things, and whatever is on them, weren't there."""
        gone, world = set(names), self.world
        kept = {name: thing for name, thing in world.objects.items() if gone.isdisjoint((name, *world.supports(name)))}
        return self.of(replace(world, objects=kept))

    @property
    def shut_doors(self) -> list[Thing]:
        return [thing for thing in self.solids if machinery.is_door(thing)]


def same_level(first: float, second: float) -> bool:
    return abs(first - second) <= LEVEL_M


def as_thing(robot: Robot) -> Thing:
    """Another robot, as one block."""
    size = ROBOT_SIZES.get(robot.kind, ANY_ROBOT_SIZE)
    x, y, z = robot.position
    return Thing(robot.name, "robot", (x, y, z + size[2] / 2), size, robot.yaw, "bin", fixed=True)


def _parts(robot: Robot) -> list[Thing]:
    """There is room to walk between a pair of parked arms, so each arm and each fence counts by itself."""
    whole = as_thing(robot)
    if robot.kind != "yam_pair":
        return [whole]
    parts = []
    for side in SIDES:
        base = planar.to_world(robot.position, robot.yaw, (0.0, rig().base_y(side)))
        hand = robot.arms[side].position if side in robot.arms else planar.to_world(base, robot.yaw, rig().home)
        reach = planar.distance(base, hand) + ARM_WIDTH_M / 2
        middle = Stance(*base, planar.bearing(base, hand)).moved((reach - ELBOW_M) / 2)
        size = (reach + ELBOW_M, ARM_WIDTH_M, whole.size[2])
        parts.append(replace(whole, position=(middle.x, middle.y, whole.position[2]), size=size, yaw=middle.heading))
        centre, size = rig().fence_box(side)
        position = (*planar.to_world(robot.position, robot.yaw, centre), robot.position[2] + centre[2])
        parts.append(replace(whole, position=position, size=size))
    return parts


def _as_barrier(area: Thing | Room) -> Thing:
    base, yaw = (area.bottom, area.yaw) if isinstance(area, Thing) else (0.0, 0.0)
    position = (area.position[0], area.position[1], base + FORBIDDEN_HEIGHT_M / 2)
    return Thing(area.name, "zone", position, (area.size[0], area.size[1], FORBIDDEN_HEIGHT_M), yaw, "bin", fixed=True)
