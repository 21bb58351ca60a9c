"""The gripper's shape, as boxes in the hand's frame: the origin is the grasp point, z runs up the tool, and the
fingers close along y. The simulator's geoms and the checker's clearances are both made from these."""

from typing import NamedTuple

STROKE = 0.095  # between the open fingers


class Block(NamedTuple):
    """A box: its limits along x, y and z, in metres."""

    x: tuple[float, float]
    y: tuple[float, float]
    z: tuple[float, float]


# The finger on the +y side, with its gripping face at y = 0.
PAD = Block((-0.01, 0.01), (0.0, 0.007), (-0.0097, 0.03))
KNUCKLE = Block((-0.025, 0.025), (0.001, 0.016), (0.03, 0.06))

HOUSING = Block((-0.0325, 0.0325), (-0.051, 0.051), (0.06, 0.09))
MOTOR_AND_CAMERA = Block((-0.03, 0.07), (-0.03, 0.03), (0.09, 0.135))

TIP = -PAD.z[0]  # the fingertips reach this far past the grasp point
PALM = HOUSING.z[0]  # nothing that is held may stand higher than this above the grasp point
RADIUS = 0.077  # of the whole hand, seen from above
LINK_RADIUS = 0.034


def blocks(gap: float, closing_to: float) -> list[Block]:
    """The space that the hand takes up while the distance between its fingers goes from `gap` to `closing_to`."""
    swept = [HOUSING, MOTOR_AND_CAMERA]
    for part in (PAD, KNUCKLE):
        inner, outer = closing_to / 2 + part.y[0], gap / 2 + part.y[1]
        swept += [Block(part.x, (inner, outer), part.z), Block(part.x, (-outer, -inner), part.z)]
    return swept
