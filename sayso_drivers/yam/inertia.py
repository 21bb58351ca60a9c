"""The torques that accelerate the arm, from a model of three point masses in its vertical plane.

The motors are soft springs: without these, the hand trails by a centimetre at every start and swings at every stop.
"""

import cmath
import math
from collections.abc import Sequence

from sayso_kinematics.yam import chain

_ELBOW_KG, _WRIST_KG, _HAND_KG = 1.0, 0.5, 1.55
_WRIST_TO_HAND_M = 0.09
_SHOULDER = complex(chain.SHOULDER_FORWARD, chain.SHOULDER_HEIGHT)


def inertial_torques(joints: Sequence[float], accelerations: Sequence[float]) -> tuple[float, ...]:
    """N m for each joint, from rad/s^2. Points in the arm's plane are complex numbers: out + up * 1j."""
    elbow, wrist = (complex(*point) for point in chain.elbow_and_wrist(joints))
    hand = wrist + cmath.rect(_WRIST_TO_HAND_M, joints[3] + joints[2] - joints[1])
    turn, shoulder, bend_elbow, bend_wrist = accelerations[:4]

    # Each mass's acceleration, turned by a right angle so that a moment is a dot product with its lever.
    at_elbow = shoulder * (elbow - _SHOULDER)
    at_wrist = at_elbow + (shoulder - bend_elbow) * (wrist - elbow)
    at_hand = at_wrist + (shoulder - bend_elbow - bend_wrist) * (hand - wrist)
    forces = (elbow, _ELBOW_KG * at_elbow), (wrist, _WRIST_KG * at_wrist), (hand, _HAND_KG * at_hand)

    def moment(about: complex) -> float:
        return math.fsum([((point - about).conjugate() * force).real for point, force in forces])

    about_the_base = _ELBOW_KG * elbow.real**2 + _WRIST_KG * wrist.real**2 + _HAND_KG * hand.real**2
    beyond_the_wrist = ((hand - wrist).conjugate() * _HAND_KG * at_hand).real
    return about_the_base * turn, moment(_SHOULDER), -moment(elbow), -beyond_the_wrist, 0.0, 0.0
