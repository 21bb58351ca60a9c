"""Hands a drive to Nav2's NavigateToPose, whose goals are in the tracker's world frame."""

from collections.abc import Generator
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from rclpy.node import Node
from transforms3d.euler import euler2quat

from sayso_core.errors import Failed
from sayso_drivers.hardware.device import require
from sayso_drivers.hardware.velocity import Deadman
from sayso_kinematics.carrier import BasePose
from sayso_ros.tracking import tracker_settings


class Nav2:
    """One goal at a time. It is cancelled when its motion is closed, or when the control loop stalls."""

    def __init__(self, node: Node) -> None:
        self._action = require("nav2_msgs.action", "Nav2").NavigateToPose
        self._client: Any = ActionClient(node, self._action, "navigate_to_pose")
        self._deadman = Deadman(self.cancel)
        self._handle: Any = None
        self._wanted = False
        self._ending: Any = None
        self._busy = False

    @property
    def available(self) -> bool:
        return bool(self._client.server_is_ready())

    @property
    def busy(self) -> bool:
        """Whether Nav2 may still be driving."""
        return self._busy and self.available

    def drive(self, goal: BasePose) -> Generator[float, None, None]:
        request = self._action.Goal()
        request.pose.header.frame_id = tracker_settings().world_frame
        place, turn = request.pose.pose.position, request.pose.pose.orientation
        place.x, place.y = float(goal.x), float(goal.y)
        turn.w, turn.x, turn.y, turn.z = euler2quat(0.0, 0.0, goal.yaw).tolist()
        self._handle, self._ending, self._wanted, self._busy = None, None, True, True
        self._client.send_goal_async(request).add_done_callback(self._take_answer)
        try:
            while self.busy:
                self._deadman.feed()
                yield 0.5
        finally:
            self._deadman.disarm()
            self.cancel()
        if self._ending is None:
            raise Failed("Nav2 rejected the goal, or went away")
        if self._ending.status != GoalStatus.STATUS_SUCCEEDED:
            raise Failed(f"Nav2 gave up: {self._ending.result.error_msg or 'it gave no reason'}")

    def cancel(self) -> None:
        """A goal that hasn't been accepted yet is cancelled as soon as it is."""
        self._wanted = False
        if self._busy and self._handle:
            self._handle.cancel_goal_async()

    def _take_answer(self, answer: Any) -> None:
        self._busy = answer.result().accepted
        if self._busy:
            self._handle = answer.result()
            self._handle.get_result_async().add_done_callback(self._take_ending)
        if not self._wanted:
            self.cancel()

    def _take_ending(self, ending: Any) -> None:
        self._ending, self._busy = ending.result(), False
