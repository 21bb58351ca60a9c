"""Where the two arms of a pair would get in each other's way."""

from sayso_core.manipulation.station import Station, pair_station
from sayso_core.primitives.arm import MoveArm
from sayso_core.skill import Resolution
from sayso_core.world import World
from sayso_kinematics.yam.rig import other_side
from sayso_kinematics.yam.separation import Sweep


def partner(world: World, station: Station) -> Station:
    return pair_station(world.robots[station.robot], other_side(station.side))


def sweep_of(world: World, station: Station, resolution: Resolution) -> Sweep:
    """The ground that an arm covers, from where it is in `world`, in making its part of a resolution."""
    moves = [move for move in resolution.moves if isinstance(move, MoveArm) and move.arm == station.side]
    return Sweep(station.side, [station.pose(world), *(point for move in moves for point in move.waypoints)])


def partner_in_the_way(world: World, station: Station, sweep: Sweep, margin: float = 0.0) -> bool:
    other = partner(world, station)
    return sweep.meets(Sweep(other.side, [other.pose(world)]), margin)
