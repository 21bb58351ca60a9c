"""A mobile base through ROS's usual topics: cmd_vel out; odom and, if there is one, scan in."""

import math
import time
from collections.abc import Sequence

from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry as OdometryMessage
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header
from transforms3d.euler import quat2euler

from sayso_drivers.hardware.settings import hardware_settings
from sayso_drivers.hardware.velocity import STOP_REPEATS, Deadman, Odometry
from sayso_kinematics import planar
from sayso_kinematics.carrier import BasePose
from sayso_kinematics.planar import Mount, Vec2

ODOMETRY_TOPIC = "odom"


class Wheels:
    """A BaseBody. At rest it publishes nothing, which leaves cmd_vel to Nav2 or a joystick."""

    def __init__(self, node: Node, odometry: Odometry) -> None:
        self.odometry, self._node, self._settings = odometry, node, hardware_settings().base
        self._publisher = node.create_publisher(TwistStamped if self._settings.stamped else Twist, "cmd_vel", 10)
        self._deadman = Deadman(lambda: self._publish(0.0, 0.0))
        self._stops_left = 0
        self._scan, self._scanned_from, self._scanned_at = LaserScan(), self.pose(), -math.inf
        node.create_subscription(OdometryMessage, ODOMETRY_TOPIC, self._take_odometry, qos_profile_sensor_data)
        node.create_subscription(LaserScan, "scan", self._take_scan, qos_profile_sensor_data)

    @property
    def fault(self) -> str:
        scan_lost = hardware_settings().velocity.state_timeout < time.monotonic() - self._scanned_at < math.inf
        return self.odometry.fault or ("its lidar is silent" if scan_lost else "")

    def pose(self) -> BasePose:
        x, y, _, yaw = self.odometry.pose
        return BasePose(x, y, yaw)

    def command(self, speed: float, turn_rate: float) -> None:
        if speed or turn_rate:
            self._deadman.feed()
            self._stops_left = STOP_REPEATS
            self._publish(speed, turn_rate)
        elif self._stops_left:
            self._deadman.disarm()
            self._stops_left -= 1
            self._publish(0.0, 0.0)

    def scan(self) -> Sequence[Vec2]:
        scan, base, (x, y, yaw) = self._scan, self._scanned_from, self._settings.scanner
        origin, first = planar.to_world(base, base.yaw, (x, y)), base.yaw + yaw + scan.angle_min
        return [
            planar.to_world(origin, first + index * scan.angle_increment, (reach, 0.0))
            for index, reach in enumerate(scan.ranges)
            if scan.range_min < reach < scan.range_max
        ]

    def _publish(self, speed: float, turn_rate: float) -> None:
        twist = Twist()
        twist.linear.x, twist.angular.z = float(speed), float(turn_rate)
        header = Header(stamp=self._node.get_clock().now().to_msg())
        self._publisher.publish(TwistStamped(header=header, twist=twist) if self._settings.stamped else twist)

    def _take_odometry(self, message: OdometryMessage) -> None:
        place, turn, twist = message.pose.pose.position, message.pose.pose.orientation, message.twist.twist
        yaw = quat2euler((turn.w, turn.x, turn.y, turn.z))[2]
        self.odometry.report(Mount(place.x, place.y, 0.0, yaw), twist.linear.x, twist.angular.z)

    def _take_scan(self, scan: LaserScan) -> None:
        self._scan, self._scanned_from, self._scanned_at = scan, self.pose(), time.monotonic()
