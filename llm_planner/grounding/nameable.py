"""All that a noun can name. Rooms, remembered places and parts of the table become zones: things with no body."""

from dataclasses import replace
from typing import get_args

from llm_planner.memory import Memory
from sayso_core.regions import Region, region_point
from sayso_core.world import FLOOR, Thing, World
from sayso_kinematics.planar import Vec3

REGIONS: tuple[Region, ...] = get_args(Region)
SPOT_M: Vec3 = (0.2, 0.2, 0.0)
_REGION_WORDS = {"top": ("far", "upper", "back"), "bottom": ("near", "lower", "front"), "side": ("edge",)}


def nameable(world: World, memory: Memory) -> dict[str, Thing]:
    zones = [_zone(FLOOR, FLOOR, (0.0, 0.0, 0.0), size=(0.0, 0.0, 0.0))]
    if any(robot.kind == "yam_pair" for robot in world.robots.values()):
        zones += [_region(world, region) for region in REGIONS]
    zones += [_zone(name, "place", point) for name, point in memory.places.items()]
    for room in world.rooms.values():
        zones.append(_zone(room.name, "room", (*room.position, 0.0), (*room.size, 0.0), room.aliases))
    found = {thing.name: thing for thing in (*zones, *world.objects.values())}
    for alias, name in memory.aliases.items():
        if name in found:
            found[name] = replace(found[name], aliases=(*found[name].aliases, alias))
    return found


def _zone(name: str, kind: str, position: Vec3, size: Vec3 = SPOT_M, aliases: tuple[str, ...] = ()) -> Thing:
    return Thing(name, kind, position, size, shape="zone", fixed=True, aliases=aliases)


def _region(world: World, region: Region) -> Thing:
    """With its other names: the "top left corner" is also the "far left corner" and the "top left"."""
    names = [str(region)]
    for word, others in _REGION_WORDS.items():
        names += [name.replace(word, other) for name in names for other in others if word in name]
    short = [name.rpartition(" ")[0] for name in names if " " in name]
    return _zone(region, region.rpartition(" ")[2], (*region_point(world, region), 0.0), aliases=(*names, *short))
