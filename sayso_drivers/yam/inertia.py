"""The torques that accelerate the arm, from a model of its rotors and four point masses in its vertical plane.

The motors are soft springs: without these, the hand trails by a centimetre at every start and swings at every stop.
Points in the arm's plane are complex numbers: out + up * 1j.
"""

import cmath
import math
from collections.abc import Sequence

from sayso_kinematics.yam import chain

_MASSES_KG = (1.0, 0.5, 0.46, 1.09)  # at the elbow, at joint 4, midway to joint 5, and in the hand
_HAND_LEVER_M = 0.063  # from joint 5 to the hand's centre of mass
_SHOULDER = complex(chain.SHOULDER_FORWARD, chain.SHOULDER_HEIGHT)


def inertial_torques(
    before: Sequence[float], now: Sequence[float], after: Sequence[float], period: float
) -> list[float]:
    """N m for each joint, from the joints' angles at three moments that are `period` seconds apart."""
    accelerations = [(a - 2 * b + c) / period**2 for a, b, c in zip(before, now, after, strict=True)]
    turn_speed, points = (after[0] - before[0]) / (2 * period), _points(now)
    in_plane, sideways = [], []
    for mass, earlier, point, later in zip(_MASSES_KG, _points(before), points, _points(after), strict=True):
        centripetal, coriolis = point.real * turn_speed**2, (later - earlier).real / period * turn_speed
        in_plane.append(mass * ((earlier - 2 * point + later) / period**2 - centripetal))
        sideways.append(mass * (point.real * accelerations[0] + coriolis))

    def moment(joint: int) -> float:
        """Of the masses beyond the shoulder (0), elbow (1) or wrist (2). Positive raises what is further out."""
        pivot, beyond = [_SHOULDER, *points][joint], zip(points[joint:], in_plane[joint:], strict=True)
        return math.fsum(((point - pivot).conjugate() * force).imag for point, force in beyond)

    about_the_base = math.fsum(point.real * force for point, force in zip(points, sideways, strict=True))
    links = about_the_base, -moment(0), moment(1), moment(2), -_HAND_LEVER_M * sideways[-1], 0.0
    terms = zip(links, chain.ROTOR_INERTIAS, accelerations, strict=True)
    return [torque + inertia * acceleration for torque, inertia, acceleration in terms]


def _points(joints: Sequence[float]) -> list[complex]:
    elbow, wrist = (complex(*point) for point in chain.elbow_and_wrist(joints))
    along_the_hand = cmath.rect(1.0, joints[3] + joints[2] - joints[1])
    return [elbow, wrist, *(wrist + along_the_hand * way for way in (chain.WRIST / 2, chain.WRIST + _HAND_LEVER_M))]
