"""Local nodes that speak for robots which aren't here. They move at once as commanded, with no physics."""

import json
import math
import time

from geometry_msgs.msg import PoseStamped, Twist
from nav_msgs.msg import Odometry
from std_msgs.msg import String

from sayso_kinematics import planar

PERIOD_S = 0.02


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def on_loop(client, make, *arguments, **options):
    """Make something on the client's node."""

    async def call():
        return make(client.node, *arguments, **options)

    return client.call(call())


class Rover:
    """Keeps its last velocity until it is told another, and its odometry starts somewhere arbitrary."""

    def __init__(self, node):
        self.x, self.y, self.yaw = 5.0, -3.0, 1.0
        self.velocity = (0.0, 0.0, 0.0)
        self.silent = False
        node.create_timer(PERIOD_S, self._step)

    def take(self, forward, left, turn):
        self.velocity = forward, left, turn

    def _step(self):
        forward, left, turn = self.velocity
        self.x, self.y = planar.to_world((self.x, self.y), self.yaw, (forward * PERIOD_S, left * PERIOD_S))
        self.yaw = planar.wrap(self.yaw + turn * PERIOD_S)
        if not self.silent:
            self.report()


class Go2(Rover):
    def __init__(self, node):
        from unitree_api.msg import Request
        from unitree_go.msg import SportModeState

        self.pitch = 0.0
        self.mode, self.requests, self._state = 1, [], SportModeState
        self._publisher = node.create_publisher(SportModeState, "sportmodestate", 10)
        node.create_subscription(Request, "api/sport/request", self._receive, 10)
        super().__init__(node)

    def report(self):
        state = self._state(mode=self.mode, body_height=0.32, yaw_speed=self.velocity[2])
        state.position[:], state.velocity[:2] = (self.x, self.y, 0.32), self.velocity[:2]
        state.imu_state.rpy[1:] = self.pitch, self.yaw
        self._publisher.publish(state)

    def _receive(self, request):
        self.requests.append(request.header.identity.api_id)
        if self.requests[-1] == 1008:
            self.take(*(float(json.loads(request.parameter)[axis]) for axis in "xyz"))
        elif self.requests[-1] == 1003:
            self.take(0.0, 0.0, 0.0)


class Base(Rover):
    def __init__(self, node):
        self._publisher = node.create_publisher(Odometry, "odom", 10)
        node.create_subscription(Twist, "cmd_vel", lambda twist: self.take(twist.linear.x, 0.0, twist.angular.z), 10)
        super().__init__(node)

    def report(self):
        message = Odometry()
        pose, twist = message.pose.pose, message.twist.twist
        pose.position.x, pose.position.y = self.x, self.y
        pose.orientation.z, pose.orientation.w = math.sin(self.yaw / 2), math.cos(self.yaw / 2)
        twist.linear.x, _, twist.angular.z = self.velocity
        self._publisher.publish(message)


class Tracker:
    """Keeps on reporting the places and the states that it holds."""

    def __init__(self, node, places, states):
        self.places, self.states = places, states
        self._poses = {name: node.create_publisher(PoseStamped, f"tracker/{name}", 10) for name in places}
        self._states = {name: node.create_publisher(String, f"tracker/{name}/state", 10) for name in states}
        node.create_timer(5 * PERIOD_S, self._report)

    def _report(self):
        for name, publisher in self._poses.items():
            message = PoseStamped()
            place = message.pose.position
            place.x, place.y, place.z = map(float, self.places[name])
            publisher.publish(message)
        for name, publisher in self._states.items():
            if self.states[name]:
                publisher.publish(String(data=self.states[name]))
