import math
import time

import pytest
from rclpy.action import ActionServer
from sayso.action import Climb, Posture, Push, Touch
from sayso.msg import Verdict
from stand_ins import Go2, Tracker, eventually, on_loop

from sayso_core.checker import check
from sayso_core.errors import PlanError
from sayso_core.plan import Step
from sayso_core.primitives.quadruped import Walk
from sayso_core.scene import build_scene
from sayso_drivers.hardware import quadruped
from sayso_drivers.hardware.sport import SportLink
from sayso_drivers.hardware.velocity import Odometry
from sayso_drivers.host import Host
from sayso_kinematics import planar
from sayso_kinematics.planar import Mount
from sayso_tools.client import Client

SCENE = build_scene({"robots": {"dog": {"kind": "quadruped", "at": [1, 2], "yaw": 90}}})
DOG = SCENE.robots["dog"]
DOGLEG = Walk(((1.0, 3.0, 0.0), (1.0, 3.0, 0.0), (0.0, 3.2, 0.0)), (math.pi / 2, math.pi, -3.0))
STOP_MOVE, MOVE = 1003, 1008


class Firmware:
    """A SportLink with the robot behind it, in simulated time. It lags, and ignores Move for a while."""

    fault, nose_up = "", 0.0

    def __init__(self, deaf_s=0.0, wall_y=math.inf):
        self.odometry, self.deaf_s, self.wall_y = Odometry(DOG), deaf_s, wall_y
        self.pose, self.velocity, self.wanted, self.fastest = Mount(0, 0, 0, 0), [0.0] * 3, (0, 0, 0), 0.0

    def balance(self):
        pass

    def move(self, *velocity):
        self.wanted = velocity if self.deaf_s <= 0 else (0, 0, 0)
        self.fastest = max(self.fastest, velocity[0])

    def stop(self):
        self.wanted = (0, 0, 0)

    def run(self, primitive):
        host = Host(quadruped.SportDriver(DOG, self))
        job, period = host.start(primitive), host.driver.period
        while host.busy:
            self.odometry.report(self.pose, math.hypot(*self.velocity[:2]), self.velocity[2])
            host.tick()
            self.deaf_s -= period
            self.velocity = [
                now + (wanted - now) * 0.15 for now, wanted in zip(self.velocity, self.wanted, strict=True)
            ]
            x, y = planar.to_world(self.pose, self.pose.yaw, [each * period for each in self.velocity])
            self.pose = Mount(min(x, self.wall_y - DOG.position[1]), y, 0, self.pose.yaw + self.velocity[2] * period)
        return job, host.driver.state()


@pytest.mark.parametrize("deaf_s", [0, 10])
def test_it_arrives_by_measured_motion_even_if_move_is_ignored_at_first(deaf_s):
    firmware = Firmware(deaf_s)
    job, dog = firmware.run(DOGLEG)
    assert job.failure is None
    assert dog.position == pytest.approx(DOGLEG.path[-1], abs=0.04)
    assert planar.wrap(dog.yaw + 3.0) == pytest.approx(0, abs=0.08)
    assert firmware.fastest <= 0.4


@pytest.mark.parametrize(("trouble", "cause"), [({"deaf_s": 99}, "didn't respond"), ({"wall_y": 2.5}, "in my way")])
def test_no_headway_is_a_failure_and_ends_in_a_stop(trouble, cause):
    firmware = Firmware(**trouble)
    assert cause in str(firmware.run(DOGLEG)[0].failure)
    assert firmware.wanted == (0, 0, 0)


def test_what_the_firmware_lacks_is_refused_unless_the_lab_supplies_it(configure):
    def rear():
        return check(SCENE.with_robot(quadruped.SportDriver(DOG, Firmware()).state()), [Step("stand_up")])

    with pytest.raises(PlanError, match="can't posture"):
        rear()
    configure(go2={"supplied": ["posture"]})
    assert rear().after.robots["dog"].posture == "reared"


def serve(node, action, name, act):
    """A lab's own primitive, in the simplest form."""

    def execute(handle):
        act(handle.request)
        handle.succeed()
        return action.Result(verdict=Verdict(stamp=node.get_clock().now().nanoseconds / 1e9 + 0.3))

    return ActionServer(node, action, name, execute)


def test_a_labs_own_servers_climb_and_rear_it(peers, configure, lab):
    configure(go2={"supplied": ["climb", "posture"]})
    stair = {"kind": "platform", "size": [1, 1, 0.2], "at": [0.9, 0], "fixed": True}
    with lab({"robots": {"dog": {"kind": "quadruped"}}, "objects": {"stair": stair}}) as (client, _):
        go2 = on_loop(client, Go2)

        def climb(_):
            go2.x, go2.y = planar.to_world((go2.x, go2.y), go2.yaw, (0.7, 0.0))  # Its odometry's height stays.

        on_loop(client, serve, Climb, "dog/climb", climb)
        on_loop(client, serve, Posture, "dog/posture", lambda goal: setattr(go2, "pitch", -1.1 * goal.reared))
        eventually(lambda: not client.world.robots["dog"].fault)
        status = client.run([Step("climb_to_position", {"target_position": "stair"}), Step("stand_up")])
        assert status.state == "done", status.cause
        assert eventually(lambda: client.world.robots["dog"].posture) == "reared"
        assert client.world.robots["dog"].at == "stair"


def test_a_labs_own_servers_push_and_touch_and_its_tracker_judges_them(peers, configure, lab):
    configure(go2={"supplied": ["push", "posture", "touch"]})
    places = {"switch": (0.375, 0.1, 0.62), "box": (0.62, 3, 0.1)}
    objects = {
        "switch": {"kind": "button", "size": [0.01, 0.1, 0.1], "fixed": True, "controls": "lamp"},
        "box": {"kind": "box", "size": [0.4, 0.4, 0.2], "mass": 2},
    }
    objects = {name: {**entry, "at": list(places[name])} for name, entry in objects.items()}
    objects["lamp"] = {"kind": "light", "at": [0, -2, 2], "fixed": True, "state": "on"}
    nodes = ("hardware", "tracker", "world", "action_executor")
    with lab({"robots": {"dog": {"kind": "quadruped"}}, "objects": objects}, nodes) as (client, _):
        go2, tracker = on_loop(client, Go2), on_loop(client, Tracker, places, {"lamp": "on", "switch": None})
        touched, statuses = [], []

        def touch(goal):
            touched.append(list(goal.target))
            tracker.states.update(lamp="off", switch=tracker.states["switch"] and "down")

        def run(action, **params):
            status = client.run([Step(action, params)], on_status=statuses.append)
            return status.cause or status.state

        on_loop(client, serve, Touch, "dog/touch", touch)
        ends = iter([(0.9, 3, 0.1), (1.2, 3, 0.1)])
        on_loop(client, serve, Push, "dog/push", lambda _: places.update(box=next(ends)))
        on_loop(client, serve, Posture, "dog/posture", lambda goal: setattr(go2, "pitch", -1.1 * goal.reared))
        eventually(lambda: not client.world.robots["dog"].fault and client.world.objects["box"].is_observed)

        assert run("stand_up") == run("hand_touch_position", target_position="switch") == "done"
        assert touched == [pytest.approx([0.37, 0.1, 0.62])]
        assert any("nothing observes the switch" in status.detail for status in statuses), "a pose shows no press"
        tracker.states["switch"] = "up"
        eventually(lambda: client.world.objects["switch"].state == "up")
        assert run("hand_touch_position", target_position="switch") == "done"
        assert "didn't register" in run("hand_touch_position", target_position="switch")

        assert run("sit_down") == "done"
        go2.x, go2.y = planar.to_world((go2.x, go2.y), go2.yaw, (0.0, 3.0))
        eventually(lambda: client.world.robots["dog"].position[1] > 2.9)
        assert "0.30 m off its mark" in run("push_to_position", object_name="box", target_position=[1.2, 3, 0.1])
        go2.x, go2.y = planar.to_world((go2.x, go2.y), go2.yaw, (0.28, 0.0))
        eventually(lambda: client.world.robots["dog"].position[0] > 0.25)
        assert run("push_to_position", object_name="box", target_position=[1.2, 3, 0.1]) == "done"


def test_the_link_stops_a_robot_whose_caller_stalls_and_reports_its_faults(peers):
    with Client() as client:
        go2, link = on_loop(client, Go2), on_loop(client, SportLink, Odometry(DOG))
        eventually(lambda: not link.fault)
        assert link.odometry.pose == pytest.approx((1, 2, 0, math.pi / 2))
        eventually(lambda: link.move(0.2, 0.0, 0.0) or time.sleep(0.05) or link.odometry.pose.y > 2.05)
        eventually(lambda: go2.requests[-1] == STOP_MOVE)
        assert set(go2.requests) == {MOVE, STOP_MOVE}
        assert link.odometry.pose.x == pytest.approx(1, abs=1e-3)
        go2.mode = 5
        eventually(lambda: "lying down" in link.fault)
        go2.silent = True
        eventually(lambda: "silent" in link.fault)
