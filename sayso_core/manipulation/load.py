"""How a held object sits in the hand."""

import math
from dataclasses import dataclass, replace

from sayso_core.manipulation.clearance import outline
from sayso_core.manipulation.station import Station
from sayso_core.world import Thing, World
from sayso_kinematics import planar
from sayso_kinematics.planar import Vec3
from sayso_kinematics.yam import chain, hand
from sayso_kinematics.yam.chain import Pose


@dataclass(frozen=True)
class Load:
    """A thing, with its centre (m) and its yaw (rad) in the hand's frame."""

    thing: Thing
    offset: Vec3
    turn: float

    @property
    def hang(self) -> float:
        """How far below the grasp point its underside is."""
        return self.thing.size[2] / 2 - self.offset[2]

    @property
    def radius(self) -> float:
        """How far from the hand's axis it reaches."""
        return math.hypot(*self.offset[:2]) + outline(self.thing).radius

    def carried_to(self, station: Station, pose: Pose) -> Thing:
        point, yaw = station.base.to_world(pose.point), station.base.yaw + pose.yaw
        position = (*planar.to_world(point, yaw, self.offset), point[2] + self.offset[2])
        return replace(self.thing, position=position, yaw=yaw + self.turn)


def load_of(world: World, station: Station) -> Load | None:
    """What the arm holds, if anything."""
    arm, thing = station.arm(world), station.held(world)
    if thing is None:
        return None
    lean = chain.forward(arm.joints).pitch if arm.joints else 0.0
    heading = station.base.yaw + station.pose(world).azimuth
    out, aside = planar.to_local(arm.position, heading, thing.position)
    out, up = planar.to_local((0.0, 0.0), lean, (out, thing.position[2] - arm.position[2]))
    x, y = planar.to_local((0.0, 0.0), arm.yaw - heading, (out, aside))
    return Load(thing, (x, y, up), 0.0 if outline(thing).circular else thing.yaw - arm.yaw)


def hang_of(load: Load | None) -> float:
    """How far below the grasp point the lowest part of the hand and its load is."""
    return max(hand.TIP, load.hang) if load else hand.TIP
