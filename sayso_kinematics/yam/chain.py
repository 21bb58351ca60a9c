"""Forward and closed-form inverse kinematics of one YAM arm, in its base frame (x forward, z up; m and rad).

Joint order, signs, zeros and limits are the maker's. Joint 1 turns a vertical plane; joints 2 to 4 work within it;
joint 5 tips the hand out of it and joint 6 twists the hand.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from sayso_kinematics.errors import BadInput
from sayso_kinematics.planar import Vec3
from sayso_kinematics.yam.rig import Span, rig

SHOULDER_FORWARD = 0.02
SHOULDER_HEIGHT = 0.1135
UPPER_ARM = 0.264
FOREARM = 0.245
FOREARM_OFFSET = 0.06  # the forearm runs this far above the elbow's axis
WRIST = 0.074  # joint 4 to joint 5
FLANGE = 0.0356  # joint 5 to the gripper's flange
GRIPPER = 0.1347  # the flange to the grasp point
JOINT_LIMITS = (
    (-2.61799, 3.14159),
    (0.0, 3.66519),
    (0.0, 3.14159),
    (-1.69297, 1.5708),
    (-1.5708, 1.5708),
    (-2.0944, 2.0944),
)
ROTOR_INERTIAS = (0.032,) * 3 + (0.0018,) * 3  # kg m^2, as each joint feels its motor's

INNER_RADIUS = 0.11  # nearer than this, the hand meets the arm's own base
JOINT_MARGIN = 0.03  # kept from each limit, so that sag can still be trimmed away
MAX_TWIST = JOINT_LIMITS[5][1] - 2 * JOINT_MARGIN

_HAND = FLANGE + GRIPPER
_ELBOW_TO_WRIST = math.hypot(FOREARM, FOREARM_OFFSET)
_FOREARM_RISE = math.atan2(FOREARM_OFFSET, FOREARM)
_LONGEST = 0.99 * (UPPER_ARM + _ELBOW_TO_WRIST)  # short of the straight elbow, which is singular
_SHORTEST = 0.07
_LEAN_STEP = 0.1
_BISECTIONS = 8
_SPAN_STEP = 0.002

Joints = tuple[float, ...]


class Pose(NamedTuple):
    """The grasp point and the hand's attitude.

    With all angles zero the hand points down and its fingers close along y. `yaw` turns it about its own axis and
    does not wrap. `pitch` swings the fingertips away from the base, and `roll` swings them to the arm's left.
    """

    x: float
    y: float
    z: float
    yaw: float = 0.0
    pitch: float = 0.0
    roll: float = 0.0

    @property
    def point(self) -> Vec3:
        return self.x, self.y, self.z

    @property
    def radius(self) -> float:
        return math.hypot(self.x, self.y)

    @property
    def azimuth(self) -> float:
        return math.atan2(self.y, self.x)

    def at_height(self, z: float) -> "Pose":
        return Pose(self.x, self.y, z, self.yaw, self.pitch, self.roll)


def elbow_and_wrist(joints: Sequence[float]) -> tuple[tuple[float, float], tuple[float, float]]:
    """Joints 3 and 4 in the arm's vertical plane, each as (distance from the base's axis, height)."""
    elbow = SHOULDER_FORWARD - UPPER_ARM * math.cos(joints[1]), SHOULDER_HEIGHT + UPPER_ARM * math.sin(joints[1])
    rise = _FOREARM_RISE + joints[2] - joints[1]
    return elbow, (elbow[0] + _ELBOW_TO_WRIST * math.cos(rise), elbow[1] + _ELBOW_TO_WRIST * math.sin(rise))


def forward(joints: Sequence[float]) -> Pose:
    """The pose of the hand at these six joint angles."""
    turn, shoulder, elbow, bend, tip, twist = joints
    pitch = math.pi / 2 - shoulder + elbow + bend
    wrist_out, wrist_up = elbow_and_wrist(joints)[1]
    length, aside = WRIST + _HAND * math.cos(tip), -_HAND * math.sin(tip)
    out = wrist_out + length * math.sin(pitch)
    cos, sin = math.cos(turn), math.sin(turn)
    z = wrist_up - length * math.cos(pitch)
    return Pose(out * cos - aside * sin, out * sin + aside * cos, z, turn - twist, pitch, -tip)


def inverse(pose: Pose) -> Joints | None:
    """The elbow-up joint angles that give this pose, or None where the arm can't take it."""
    x, y, z, yaw, pitch, roll = pose
    radius = math.hypot(x, y)
    length, aside = WRIST + _HAND * math.cos(roll), _HAND * math.sin(roll)
    if not radius >= max(INNER_RADIUS, abs(aside)):
        return None
    turn = math.atan2(y, x) - math.asin(aside / radius)

    out = math.sqrt(radius**2 - aside**2) - length * math.sin(pitch) - SHOULDER_FORWARD
    up = z + length * math.cos(pitch) - SHOULDER_HEIGHT
    span = math.hypot(out, up)
    if not _SHORTEST <= span <= _LONGEST:
        return None
    elevation = math.atan2(up, out)
    at_shoulder = math.acos((UPPER_ARM**2 + span**2 - _ELBOW_TO_WRIST**2) / (2 * UPPER_ARM * span))
    at_elbow = math.acos((UPPER_ARM**2 + _ELBOW_TO_WRIST**2 - span**2) / (2 * UPPER_ARM * _ELBOW_TO_WRIST))
    shoulder = math.pi - elevation - at_shoulder
    elbow = at_elbow - _FOREARM_RISE

    joints = turn, shoulder, elbow, pitch - math.pi / 2 + shoulder - elbow, -roll, turn - yaw
    for angle, (low, high) in zip(joints, JOINT_LIMITS, strict=True):
        if not low + JOINT_MARGIN <= angle <= high - JOINT_MARGIN:
            return None
    return joints


def reach(pose: Pose) -> Joints | None:
    """Like `inverse`, but the hand leans outward by as little as it must. That buys height and distance in transit."""
    joints = inverse(pose)
    too_little = enough = pose.pitch
    while joints is None:
        too_little, enough = enough, enough + _LEAN_STEP
        if not enough <= math.pi / 2:
            return None
        joints = inverse(pose._replace(pitch=enough))
    for _ in range(_BISECTIONS if enough > too_little else 0):
        middle = (too_little + enough) / 2
        if closer := inverse(pose._replace(pitch=middle)):
            joints, enough = closer, middle
        else:
            too_little = middle
    return joints


def equivalent_yaw(yaw: float, x: float, y: float) -> float:
    """The hand looks the same after half a turn: of those yaws, the one that twists the wrist least at (x, y)."""
    azimuth = math.atan2(y, x)
    return azimuth + math.remainder(yaw - azimuth, math.pi)


def tool_down_span(z: float) -> Span:
    """The least and greatest distance from the base at which the hand can point straight down at this height.

    It is worked out to the nearest 2 mm of height. Where there is none, the least is more than the greatest.
    """
    return _span(round(min(max(z, -1.0), 1.0) / _SPAN_STEP))


@cache
def _span(steps: int) -> Span:
    def edge(inside: float, outside: float) -> float:
        for _ in range(_BISECTIONS + 2):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if inverse(Pose(middle, 0.0, z)) else (inside, middle)
        return inside

    z = steps * _SPAN_STEP
    if inverse(Pose(UPPER_ARM, 0.0, z)) is None:
        return UPPER_ARM, 0.0
    return edge(UPPER_ARM, INNER_RADIUS), edge(UPPER_ARM, 2 * UPPER_ARM + SHOULDER_FORWARD)


def home_joints() -> Joints:
    """The joint angles of a parked arm."""
    joints = reach(Pose(*rig().home))
    if joints is None:
        raise BadInput(f"yam.yaml: home: {rig().home} is out of the arm's reach")
    return joints
