"""The quadruped's skills for getting about: walking on one level, and climbing to the next."""

import math

from sayso_core.errors import Infeasible
from sayso_core.legged import places
from sayso_core.legged.crossings import Crossing, crossings
from sayso_core.legged.moves import confirm_at, on_four_feet, walk, why_no_way
from sayso_core.legged.places import MAX_ABOVE_M, Place
from sayso_core.legged.terrain import ROUNDING_M, Spot, Terrain, same_level
from sayso_core.machinery import LEVEL_M, is_button, is_door, is_solid, sort_of
from sayso_core.names import spoken
from sayso_core.skill import Context, Resolution, skill
from sayso_core.world import FLOOR, Position, Thing
from sayso_kinematics import planar
from sayso_kinematics.planar import Vec3
from sayso_kinematics.quadruped import Stance

BODY_CENTRE_M = (0.15, 0.40)
"""How far over the surface the target of a climb may be: it is where the middle of the body will be."""


@skill("quadruped")
def walk_to_position(context: Context, target_position: Position, avoid: tuple[str, ...] = ()) -> Resolution:
    """Walk round obstacles to a position on the present level, keeping off and out of whatever `avoid` names."""
    terrain = on_four_feet(context, avoid, "walk")
    if not isinstance(target_position, str):
        return _walk_to(terrain, _at_height(terrain, target_position))
    found = context.world.place(target_position)
    if isinstance(found, Thing) and is_solid(found) and _is_part_of_a_wall(found):
        raise Infeasible(f"that would walk into {spoken(found.name)}; navigate_to goes up to a thing")
    return _walk_to(terrain, places.named(terrain, found.name if found else FLOOR))


@skill("quadruped")
def navigate_to(context: Context, target: Position, avoid: tuple[str, ...] = ()) -> Resolution:
    """Walk on the present level into a room, up to a thing, or to where a button can be pressed."""
    terrain = on_four_feet(context, avoid, "walk")
    if not isinstance(target, str):
        return _walk_to(terrain, _at_height(terrain, target))
    found = context.world.place(target)
    if isinstance(found, Thing) and is_button(found) and places.before(terrain, found).arrival(terrain, terrain.here):
        return _walk_to(terrain, places.before(terrain, found))
    return _walk_to(terrain, places.named(terrain, found.name if found else FLOOR))


@skill("quadruped")
def navigate_to_pose(
    context: Context, x: float, y: float, yaw_degrees: float, avoid: tuple[str, ...] = ()
) -> Resolution:
    """Walk on the present level to a point, and face the given way."""
    terrain = on_four_feet(context, avoid, "walk")
    return _walk_to(terrain, places.at_point(terrain, (x, y, terrain.here.height), math.radians(yaw_degrees % 360)))


@skill("quadruped")
def climb_to_position(context: Context, target_position: Position, avoid: tuple[str, ...] = ()) -> Resolution:
    """Walk to the edge of a neighbouring surface, and climb one step up or down onto it.

    A point is where the middle of the body will be: about 0.3 m over that surface.
    """
    terrain = on_four_feet(context, avoid, "climb")
    surface, place = _climb_target(terrain, target_position)
    height = surface.top if surface else 0.0
    if stance := place.arrival(terrain, terrain.here):
        return _arriving(terrain, Spot(stance, height))
    here, level = terrain.here, terrain.level(terrain.here.height)
    ways = [way for way in crossings(terrain, here) if same_level(way.end.height, height)]
    for way in sorted(ways, key=lambda way: _detour(terrain, way, target_position)):
        if level.links(here.stance, way.start.stance):
            stays = isinstance(target_position, str) and (surface is None or way.onto == surface.name)
            end = way.end.stance if stays else _stance_after(terrain, way, place)
            if end:
                moves = [*walk(terrain, way.start.stance), way.climb, *walk(terrain.at(way.end), end)]
                spot = Spot(end, height)
                return Resolution(moves, terrain.at(spot).world, confirm_at(terrain.name, spot), needs_objects=False)
    raise Infeasible(_why_no_climb(terrain, surface, place, ways))


def _is_part_of_a_wall(thing: Thing) -> bool:
    return is_button(thing) or is_door(thing) or sort_of(thing) == "wall"


def _walk_to(terrain: Terrain, place: Place) -> Resolution:
    stance = place.arrival(terrain, terrain.here)
    if stance is None:
        raise Infeasible(why_no_way(terrain, place))
    return _arriving(terrain, Spot(stance, terrain.here.height))


def _arriving(terrain: Terrain, spot: Spot) -> Resolution:
    moves = walk(terrain, spot.stance)
    return Resolution(moves, terrain.at(spot).world, confirm_at(terrain.name, spot), needs_objects=False)


def _at_height(terrain: Terrain, point: Vec3) -> Place:
    """A point to walk to, whose height must suit the surface there."""
    place, height = places.at_point(terrain, point), terrain.here.height
    off_the_ground = not -2 * LEVEL_M <= point[2] - place.middle <= MAX_ABOVE_M
    if off_the_ground and (not place.suits(height) or place.arrival(terrain, terrain.here)):
        raise Infeasible(
            f"the target is at a height of {point[2]:.2f} m, but the ground there is at {place.middle:.2f} m"
        )
    return place


def _climb_target(terrain: Terrain, target: Position) -> tuple[Thing | None, Place]:
    """The surface meant (None for the ground), and the place on it."""
    world = terrain.world
    if isinstance(target, str):
        found = world.place(target)
        if found is None or found.name in world.rooms:
            return None, places.named(terrain, FLOOR)
        if not isinstance(found, Thing):
            raise Infeasible(f"{spoken(found.name)} is nothing to stand on")
        if cause := terrain.why_not_stand_on(found):
            raise Infeasible(cause)
        return found, places.named(terrain, found.name, on_top=True)
    reach = max(target[2], terrain.here.height) + ROUNDING_M
    under = [thing for thing in terrain.solids if thing.covers(target) and thing.bottom <= reach]
    surface = max(under, key=lambda thing: (thing in terrain.surfaces or not thing.fixed, thing.top), default=None)
    if surface and (cause := terrain.why_not_stand_on(surface)):
        raise Infeasible(cause)
    top = surface.top if surface else 0.0
    if surface is None and same_level(terrain.here.height, 0.0):
        raise Infeasible(f"there is nothing to climb onto at ({target[0]:.2f}, {target[1]:.2f})")
    if not BODY_CENTRE_M[0] - ROUNDING_M <= target[2] - top <= BODY_CENTRE_M[1] + ROUNDING_M:
        raise Infeasible(
            f"the target's height is {target[2]:.2f} m, but on {spoken(surface.name if surface else FLOOR)}, whose top "
            f"is at {top:.2f} m, the middle of my body is at {top + terrain.body.stand_height:.2f} m"
        )
    return surface, places.at_point(terrain, (target[0], target[1], top))


def _stance_after(terrain: Terrain, way: Crossing, place: Place) -> Stance | None:
    """Where to walk once it is across. A target that is as good as reached needs no walk."""
    if place.stances and planar.distance(place.stances[0], way.end.stance) <= terrain.body.align_distance:
        return way.end.stance
    if place.stances:
        place = places.at_point(terrain.at(way.end), (*place.stances[0][:2], way.end.height))
    return place.arrival(terrain, way.end)


def _detour(terrain: Terrain, way: Crossing, target: Position) -> tuple[bool, float]:
    """Orders crossings: one that ends on the very point first, then by the distance walked."""
    beyond = 0.0 if isinstance(target, str) else planar.distance(way.end.stance, target)
    return beyond > terrain.body.path_error, planar.distance(terrain.here.stance, way.start.stance) + beyond


def _why_no_climb(terrain: Terrain, surface: Thing | None, place: Place, ways: list[Crossing]) -> str:
    body, here = terrain.body, terrain.here
    name, rise = spoken(surface.name if surface else FLOOR), (surface.top if surface else 0.0) - here.height
    if abs(rise) > body.max_step + ROUNDING_M:
        side = "above" if rise > 0 else "below"
        return f"{name} is {abs(rise):.2f} m {side} {spoken(terrain.robot.at)}; I climb {body.max_step:.2f} m"
    level = terrain.level(here.height, surface.name if surface else "")
    gap = level.support.distance(surface.footprint) if surface and not level.support.is_empty else math.inf
    if surface and body.max_gap + ROUNDING_M < gap < math.inf:
        return f"there is a gap of {gap:.2f} m between {spoken(terrain.robot.at)} and {name}; I cross {body.max_gap} m"
    ways = [way for way in ways if surface is None or way.onto == surface.name]
    if not ways:
        below, above = body.climb_foot + body.feet_length / 2, body.climb_top + body.length / 2
        room = f"{body.climb_width:.2f} m wide, with {below:.2f} m below it and {above:.2f} m above"
        return f"{name} has no edge with room to climb: I need one {room}"
    for way in (way for way in ways if terrain.level(here.height).links(here.stance, way.start.stance)):
        return why_no_way(terrain.at(way.end), place)
    starts = tuple(way.start.stance for way in ways)
    return why_no_way(terrain, Place(f"the edge of {name}", here.height, here.height, starts))
