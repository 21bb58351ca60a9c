"""The control loop of one arm: follows a track, brakes along it, and trims away sag."""

import math
from itertools import pairwise

from sayso_drivers.yam.body import ArmBody
from sayso_drivers.yam.fingers import Fingers
from sayso_drivers.yam.inertia import inertial_torques
from sayso_kinematics.yam.chain import JOINT_LIMITS, Joints, Pose, forward
from sayso_kinematics.yam.rig import rig
from sayso_kinematics.yam.track import Track


class ArmServo:
    """Turns "follow this track" and "brake" into one command to the body each period. It starts where the arm is."""

    def __init__(self, body: ArmBody, period: float) -> None:
        self._body, self._period = body, period
        self._motion, self._gains = rig().motion, rig().servo
        self.reading = body.read()
        self.setpoint: Joints = self.reading.joints
        self._due = self.setpoint
        """Where the joints should have been when they were last read. The setpoint is a period ahead."""
        self.speed_scale = 1.0
        """The share of the configured speeds at which tracks are played."""
        self.trimming = True
        """Off while feeling for contact, which would otherwise be taken for sag and pressed through."""
        self._trim = self._free_trim = [0.0] * len(self.setpoint)
        self._track: Track | None = None
        self._clock = self._rate = 0.0
        self._braking = False
        self.fingers = Fingers(self.reading.gripper, period)

    @property
    def moving(self) -> bool:
        return self._track is not None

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
        self._track, self._trim = None, self._free_trim
        self.setpoint = self._due = self.reading.joints

    def tick(self) -> None:
        self.reading = self._body.read()
        gripper = self.fingers.tick(self.reading.gripper)
        if self.trimming:
            self._trim_sag()
        past, self._due, self.setpoint = self._due, self.setpoint, self._advance()
        leading = self.setpoint if past == self._due == self.setpoint else self._leading_targets(past)
        targets = zip(leading, self._trim, JOINT_LIMITS, strict=True)
        self._body.command([min(max(angle + trim, low), high) for angle, trim, (low, high) in targets], gripper)

    def _leading_targets(self, past: Joints) -> list[float]:
        """Targets that lead the track by just enough for the motors' springs to overcome damping and inertia."""
        speeds = [(to - since) / self._period for since, to in zip(self._due, self.setpoint, strict=True)]
        upcoming = (
            self._track.at(self._clock + self._next_rate(self._track) * self._period) if self._track else self.setpoint
        )
        periods = pairwise((past, self._due, self.setpoint, upcoming))
        # A command holds for a whole period, so its torque is the one that is needed halfway through.
        before, now, after = ([(a + b) / 2 for a, b in zip(start, end, strict=True)] for start, end in periods)
        torques = inertial_torques(before, now, after, self._period)
        terms = zip(self._due, speeds, torques, self._gains.stiffness, self._gains.damping, strict=True)
        return [angle + speed * self._period / 2 + (kd * speed + torque) / kp for angle, speed, torque, kp, kd in terms]

    def _advance(self) -> Joints:
        if (track := self._track) is None:
            return self.setpoint
        self._rate = self._next_rate(track)
        self._clock += self._rate * self._period
        if self._clock >= track.duration or self._rate == 0.0:
            self._track = None
        return track.at(self._clock)

    def _next_rate(self, track: Track) -> float:
        """The share of full speed at which the track is played in the coming period."""
        if self._braking:
            return max(self._rate - self._period / self._motion.brake_time, 0.0)
        can_still_stop = math.sqrt(2 * (track.duration - self._clock) / self._motion.ramp_time)
        return min(self._rate + self._period / self._motion.ramp_time, self.speed_scale, can_still_stop)

    def _trim_sag(self) -> None:
        gain, limit = self._gains.sag_gain * self._period, self._gains.sag_limit
        errors = zip(self._trim, self.setpoint, self.reading.joints, strict=True)
        self._trim = [min(max(trim + gain * (wanted - angle), -limit), limit) for trim, wanted, angle in errors]
