"""The control loop of one arm: follows a track, brakes along it, trims away sag and paces the gripper."""

import math

from sayso_drivers.yam.body import ArmBody
from sayso_drivers.yam.inertia import inertial_torques
from sayso_kinematics.yam.chain import JOINT_LIMITS, Joints, Pose, forward
from sayso_kinematics.yam.rig import rig
from sayso_kinematics.yam.track import Track

_STILL_GRIPPER = 0.002  # strokes from one tick to the next
_STILL_TICKS = 3


class ArmServo:
    """Turns "follow this track" and "brake" into one command to the body each period. It starts where the arm is."""

    def __init__(self, body: ArmBody, period: float) -> None:
        self._body, self._period = body, period
        self._motion, self._gains = rig().motion, rig().servo
        self.reading = body.read()
        self.setpoint: Joints = self.reading.joints
        self._due = self.setpoint
        """Where the joints should have been when they were last read. The setpoint is a period ahead."""
        self._speeds = [0.0] * len(self.setpoint)
        self.speed_scale = 1.0
        """The share of the configured speeds at which tracks are played."""
        self.trimming = True
        """Off while feeling for contact, which would otherwise be taken for sag and pressed through."""
        self._trim = self._free_trim = [0.0] * len(self.setpoint)
        self._track: Track | None = None
        self._clock = self._rate = 0.0
        self._braking = False
        self._gripper = self.gripper_goal = self.reading.gripper
        self._gripper_still = _STILL_TICKS

    @property
    def moving(self) -> bool:
        return self._track is not None

    @property
    def gripper_settled(self) -> bool:
        return self._gripper_still >= _STILL_TICKS

    @property
    def progress(self) -> float:
        return min(self._clock / self._track.duration, 1.0) if self._track and self._track.duration else 1.0

    @property
    def measured(self) -> Pose:
        return forward(self.reading.joints)

    @property
    def commanded(self) -> Pose:
        return forward(self.setpoint)

    @property
    def shortfall(self) -> float:
        """How far (m) the grasp point is from where it should be by now."""
        return math.dist(self.measured.point, forward(self._due).point)

    @property
    def held_up(self) -> float:
        """How far (m) the grasp point is above where it should be by now."""
        return self.measured.z - forward(self._due).z

    def follow(self, track: Track) -> None:
        self._track, self._clock, self._rate, self._braking = track, 0.0, 0.0, False
        self._free_trim = self._trim

    def brake(self) -> None:
        """Slow to rest without leaving the track."""
        self._braking = True

    def give_way(self) -> None:
        """Stop at once where the arm really is, so that it no longer presses on what it met."""
        self._track, self.setpoint, self._trim = None, self.reading.joints, self._free_trim
        self._speeds = [0.0] * len(self.setpoint)

    def set_gripper(self, goal: float) -> None:
        if goal != self.gripper_goal:
            self._gripper, self.gripper_goal, self._gripper_still = self.reading.gripper, goal, 0

    def tick(self) -> None:
        before, self.reading = self.reading, self._body.read()
        self._pace_gripper(before.gripper)
        if self.trimming:
            self._trim_sag()
        self._due, self.setpoint = self.setpoint, self._advance()
        at_rest = self.setpoint == self._due and not any(self._speeds)
        targets = zip(self.setpoint if at_rest else self._leading_targets(), self._trim, JOINT_LIMITS, strict=True)
        self._body.command([min(max(angle + trim, low), high) for angle, trim, (low, high) in targets], self._gripper)

    def _leading_targets(self) -> list[float]:
        """Targets that lead the track by just enough for the motors' springs to overcome damping and inertia."""
        speeds = [(to - since) / self._period for since, to in zip(self._due, self.setpoint, strict=True)]
        accelerations = [(new - old) / self._period for old, new in zip(self._speeds, speeds, strict=True)]
        self._speeds = speeds
        torques = inertial_torques(self._due, accelerations)
        terms = zip(self._due, speeds, torques, self._gains.stiffness, self._gains.damping, strict=True)
        return [angle + speed * self._period / 2 + (kd * speed + torque) / kp for angle, speed, torque, kp, kd in terms]

    def _advance(self) -> Joints:
        track, motion = self._track, self._motion
        if track is None:
            return self.setpoint
        if self._braking:
            self._rate = max(self._rate - self._period / motion.brake_time, 0.0)
        else:
            can_still_stop = math.sqrt(2 * (track.duration - self._clock) / motion.ramp_time)
            self._rate = min(self._rate + self._period / motion.ramp_time, self.speed_scale, can_still_stop)
        self._clock += self._rate * self._period
        if self._clock >= track.duration or self._rate == 0.0:
            self._track = None
        return track.at(self._clock)

    def _trim_sag(self) -> None:
        gain, limit = self._gains.sag_gain * self._period, self._gains.sag_limit
        errors = zip(self._trim, self.setpoint, self.reading.joints, strict=True)
        self._trim = [min(max(trim + gain * (wanted - angle), -limit), limit) for trim, wanted, angle in errors]

    def _pace_gripper(self, last_reading: float) -> None:
        step = self._motion.gripper_speed * self._period
        self._gripper = min(max(self.gripper_goal, self._gripper - step), self._gripper + step)
        still = self._gripper == self.gripper_goal and abs(self.reading.gripper - last_reading) < _STILL_GRIPPER
        self._gripper_still = self._gripper_still + 1 if still else 0
