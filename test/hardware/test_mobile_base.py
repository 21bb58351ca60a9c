import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from geometry_msgs.msg import PoseStamped
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from sensor_msgs.msg import JointState, LaserScan
from stand_ins import Base, eventually, on_loop
from std_msgs.msg import Float64MultiArray

from sayso_core.plan import Step
from sayso_core.scene import build_scene
from sayso_drivers.hardware.carrier import RealCarrier
from sayso_drivers.hardware.fittings import TopicJoint
from sayso_drivers.hardware.real_arm import RealArm
from sayso_drivers.hardware.shutdown import Stow
from sayso_drivers.hardware.velocity import Odometry
from sayso_drivers.hardware.wheels import Wheels
from sayso_drivers.host import Host, Job
from sayso_ros.loop import from_asyncio, until
from sayso_tools.client import Client
from sayso_tools.rig import Rig

CART = {"cart": {"kind": "carrier", "at": [0, 0]}}


def drive(x):
    return [Step("navigate_to_pose", {"x": x, "y": 0, "yaw_degrees": 0})]


class Nav2:
    """Carries the robot to its goal and tells the tracker, unless it is set to dawdle or to give up."""

    def __init__(self, node):
        from nav2_msgs.action import NavigateToPose

        self.node, self.action, self.mood, self.log = node, NavigateToPose, "arrive", []
        self.tracker = node.create_publisher(PoseStamped, "tracker/cart", 10)
        options = {"callback_group": ReentrantCallbackGroup(), "cancel_callback": lambda _: CancelResponse.ACCEPT}
        self.server = ActionServer(node, NavigateToPose, "navigate_to_pose", self._navigate, **options)

    async def _navigate(self, goal):
        self.log.append(goal.request.pose.pose.position.x)
        if self.mood == "dawdle":
            await from_asyncio(self.node, until(lambda: goal.is_cancel_requested, 60))
            self.log.append("cancelled")
            goal.canceled()
        elif self.mood == "give up":
            goal.abort()
        else:
            goal.request.pose.pose.position.x -= 0.1
            self.tracker.publish(goal.request.pose)
            await from_asyncio(self.node, asyncio.sleep(0.5))
            goal.succeed()
        return self.action.Result(error_msg="no path")


def test_nav2_is_handed_the_drive_and_cancelled_on_a_stop(peers, configure, lab):
    configure(velocity={"state_timeout": 30, "command_timeout": 30})
    with lab({"robots": CART}) as (client, _):
        base, nav2 = on_loop(client, Base), on_loop(client, Nav2)
        eventually(lambda: nav2.tracker.get_subscription_count() and not client.world.robots["cart"].fault)
        assert "can't" in client.run([Step("open_gripper")]).cause

        assert client.run(drive(5.0)).state == "done"
        assert nav2.log == [5.0]
        assert client.world.robots["cart"].position[0] == pytest.approx(5.0, abs=0.03)
        assert abs(base.x - 5.0) + abs(base.y + 3.0) < 0.3

        nav2.mood = "give up"
        assert "Nav2 gave up: no path" in client.run(drive(3.0)).cause

        nav2.mood = "dawdle"
        with ThreadPoolExecutor() as pool:
            pool.submit(lambda: eventually(lambda: nav2.log[-1] == 1.0) and client.stop())
            assert client.run(drive(1.0)).state == "stopped"
        eventually(lambda: nav2.log[-1] == "cancelled")


def test_the_wheels_stop_when_their_caller_stalls_and_the_scan_is_in_the_world_frame(configure):
    configure(base={"scanner": [0.2, 0.0, 0.0]})
    robot = build_scene({"robots": {"cart": {"kind": "carrier", "at": [1, 1], "yaw": 90}}}).robots["cart"]
    with Client() as client:
        base, wheels = on_loop(client, Base), on_loop(client, Wheels, Odometry(robot))
        lidar = client.node.create_publisher(LaserScan, "scan", 1)
        scan = LaserScan(angle_increment=1.0, range_min=0.1, range_max=5.0, ranges=[2.0, float("inf"), float("nan")])
        assert eventually(lambda: lidar.publish(scan) or wheels.scan()) == [pytest.approx((1.0, 3.2))]
        eventually(lambda: wheels.command(0.1, 0.0) or base.velocity[0] == 0.1)
        eventually(lambda: base.velocity[0] == 0.0)
        eventually(lambda: "lidar is silent" in wheels.fault)


def test_a_topic_joint_reads_its_own_state_and_commands_its_controller():
    with Client() as client:
        lift, commands = on_loop(client, TopicJoint, "lift"), []
        on_loop(client, lambda node: node.create_subscription(Float64MultiArray, "lift/commands", commands.append, 1))
        states = client.node.create_publisher(JointState, "measured_joint_states", 1)
        assert "lift" in lift.fault
        eventually(lambda: states.publish(JointState(name=["pan", "lift"], position=[1.0, 0.4])) or not lift.fault)
        assert lift.position() == 0.4
        assert list(eventually(lambda: lift.command(0.5) or commands)[0].data) == [0.5]


def test_stowing_sets_a_carriers_load_on_the_floor(configure):
    configure(base={"fitted": ["arm", "lift", "head"]})
    scene = build_scene({"robots": CART, "objects": {"cube": {"kind": "cube", "at": "cart"}}})
    rig = Rig(scene)
    body = rig.simulation.hosts["cart"].driver.body
    body.arm.fault = ""
    arm = RealArm(body.arm, RealCarrier.period)
    arm.holding = "cube"
    arm.servo.fingers.move_to(0.0)
    host = rig.simulation.hosts["cart"] = Host(RealCarrier(scene.robots["cart"], body, lambda: 0.0, arm, None))
    host.jobs.append(job := Job(Stow(), host.driver.stow()))
    while not job.ended:
        rig.simulation.step()
    assert job.failure is None
    assert host.driver.stowed
    assert rig.truth.objects["cube"].bottom == pytest.approx(0.0, abs=0.005)
