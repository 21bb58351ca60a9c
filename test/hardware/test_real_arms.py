"""The YAM's hardware driver: on MuJoCo bodies where physics matters, and on i2rt wherever that is installed."""

import asyncio
import random
import signal
import threading
import time
from types import SimpleNamespace

import mujoco
import numpy as np
import pytest
from stand_ins import eventually

from sayso_core.errors import SaysoError
from sayso_core.plan import Step
from sayso_core.primitives.arm import MoveArm
from sayso_core.scene import build_scene
from sayso_drivers.hardware import shutdown
from sayso_drivers.hardware.i2rt_arm import I2rtArm, connect_arm
from sayso_drivers.hardware.shutdown import SAME_PRESS_S, Shutdown, Stow
from sayso_drivers.hardware.yam_pair import RealPair, connect
from sayso_drivers.host import Host, Job
from sayso_kinematics.yam.chain import GRIPPER, JOINT_LIMITS, forward
from sayso_sim.robots import yam_pair
from sayso_sim.robots.yam_arm import SimulatedArm
from sayso_tools.rig import Rig

SCENE = {
    "robots": {"arms": {"kind": "yam_pair", "at": [0, 0]}},
    "objects": {"cube": {"kind": "cube", "at": [0.3, 0.2]}},
}
ARMS = build_scene(SCENE).robots["arms"]
MOVE = MoveArm("left", ((0.3, -0.1, 0.15),), (0.0,))


def finish(host, job):
    while not job.ended:
        host.tick()
    return job


STEERED = [
    Step("move_to_point", {"target": [0.3, 0.2, 0.07]}),
    Step("move_to", {"targets": {"left_z": 0.02, "left_gripper": 0}}),
    Step("move_to", {"targets": {"left_z": 0.08}}),
]


@pytest.mark.parametrize(
    "steps", [[Step("pick_up_object", {"object_name": "cube"})], STEERED], ids=["picked", "steered"]
)
def test_stowing_sets_the_load_down_gently_and_folds_clear_of_the_table(monkeypatch, steps):
    class Body(SimulatedArm):
        fault = ""

    def real_pair(simulation, robot):
        return RealPair(
            robot, {side: Body(simulation.model, simulation.data, f"arms/{side}") for side in ("left", "right")}
        )

    monkeypatch.setattr(yam_pair, "connect", real_pair)
    rig = Rig(build_scene(SCENE))
    assert asyncio.run(rig.run(steps)).state == "done"
    assert rig.truth.objects["cube"].at == "arms"
    host, cube = rig.simulation.hosts["arms"], rig.simulation.body("cube")
    host.jobs.append(job := Job(Stow(), host.driver.stow()))
    fastest_fall = 0.0
    while not job.ended:
        rig.simulation.step()
        fastest_fall = max(fastest_fall, -rig.simulation.data.cvel[cube][5])
    assert job.failure is None
    assert host.driver.stowed
    assert rig.truth.objects["cube"].at == "floor"
    assert fastest_fall < 0.15


def test_our_kinematics_agree_with_the_makers_model(i2rt):
    model = mujoco.MjModel.from_xml_path(i2rt.get_yam_robot(sim=True).xml_path)
    data, rng = mujoco.MjData(model), random.Random(0)
    for _ in range(50):
        data.qpos[:6] = [rng.uniform(*limits) for limits in JOINT_LIMITS]
        mujoco.mj_kinematics(model, data)
        site = model.site("grasp_site")  # Builds of i2rt differ in how far down the fingers they put it.
        flange = data.xpos[site.bodyid[0]]
        grasp_point = flange + (data.site_xpos[site.id] - flange) * GRIPPER / np.linalg.norm(site.pos)
        assert forward(data.qpos[:6]).point == pytest.approx(grasp_point, abs=0.0005)


def test_it_holds_the_measured_pose_then_unfolds_slowly_and_parks(i2rt):
    host = Host(connect(None, ARMS))
    left = host.driver.arms["left"].servo
    for _ in range(20):
        host.tick()
    assert left.reading.joints == pytest.approx([0] * 6)
    assert host.driver.stowed

    job, fastest = host.start(MOVE), 0.0
    while not job.ended:
        before = left.setpoint
        host.tick()
        fastest = max(fastest, np.abs(np.subtract(left.setpoint, before)).max() / host.driver.period)
    assert job.failure is None
    assert left.measured.point == pytest.approx(MOVE.waypoints[0], abs=0.003)
    assert fastest <= 0.3 * 3.0 + 1e-6
    assert not host.driver.stowed

    host.jobs.append(stowing := Job(Stow(), host.driver.stow()))
    assert finish(host, stowing).failure is None
    assert left.reading.joints == pytest.approx([0] * 6, abs=0.05)


class MotorChain:
    """Stands in for the CAN bus, under the maker's real MotorChainRobot."""

    same_bus_device_driver = None

    def __init__(self):
        self.running, self.frozen, self.commanded = True, False, threading.Event()
        self.set_commands(None, pos=np.zeros(7))

    def __len__(self):
        return 7

    def set_commands(self, _torques, pos, **_):
        if not self.frozen:
            rest = {"vel": 0.0, "eff": 0.0, "temp_mos": 30, "temp_rotor": 30, "timestamp": 0.0}
            self.state = [SimpleNamespace(pos=angle, **rest) for angle in pos]
        return self.state

    def read_states(self):
        return self.state

    def close(self):
        self.running = False


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
@pytest.mark.parametrize(("flag", "value", "cause"), [("frozen", True, "frozen"), ("running", False, "control thread")])
def test_a_dead_bus_fails_the_motion_and_stays_a_fault(i2rt, flag, value, cause):
    chain = MotorChain()
    gains = {"kp": [10.0] * 7, "kd": [1.0] * 7, "joint_limits": np.array(JOINT_LIMITS)}
    robot = i2rt.MotorChainRobot(
        chain, use_gravity_comp=False, gripper_index=6, gripper_limits=np.array([0, 1.0]), **gains
    )
    try:
        host = Host(RealPair(ARMS, {"left": I2rtArm(robot, "can0"), "right": connect_arm("can1")}))
        assert host.driver.state().fault == ""
        setattr(chain, flag, value)
        eventually(lambda: host.tick() or host.driver.state().fault)
        assert cause in str(finish(host, host.start(MOVE)).failure)
        setattr(chain, flag, not value)
        host.tick()
        assert "can0" in host.driver.state().fault
    finally:
        robot.close()


def test_two_arms_on_one_channel_are_refused(configure):
    configure(yam={"channels": {"left": "can0", "right": "can0"}})
    with pytest.raises(SaysoError, match="channel of their own"):
        connect(None, ARMS)


def test_a_double_press_only_holds_and_a_third_press_stops_the_parking(i2rt, monkeypatch):
    host, stop = Host(connect(None, ARMS)), SimpleNamespace(count=0, stop=lambda: None)
    finish(host, host.start(MOVE))
    ending = Shutdown({"arms": host}, SimpleNamespace(stop=stop, serve=lambda _: None), print)
    ending.interrupt()
    ending.interrupt()
    assert not host.jobs
    monkeypatch.setattr(shutdown, "SAME_PRESS_S", 0.0)
    for interrupt in (ending.interrupt, lambda: setattr(stop, "count", 1)):
        ending.interrupt()
        assert host.jobs
        interrupt()
        assert not ending.finished()
        assert not host.jobs
    ending.terminate()
    while not ending.finished():
        host.tick()
    assert host.driver.stowed


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGHUP], ids=["a second one", "a lost terminal"])
def test_ctrl_c_holds_and_what_follows_parks(i2rt, configure, lab, ending):
    configure(yam={"simulate": True, "speed_scale": 1.0})
    with lab(SCENE) as (client, launcher):
        assert client.run([Step("go_home", {"arm": "left"})]).state == "done"
        hardware = launcher.processes["hardware"]
        hardware.send_signal(signal.SIGINT)
        eventually(lambda: "holding" in launcher.log("hardware"))
        time.sleep(SAME_PRESS_S)
        assert client.run([Step("move_to_point", {"target": [0.3, 0.3, 0.1]})]).state != "done"
        assert client.world.robots["arms"].arms["left"].position == pytest.approx((0.2, 0.325, 0.19), abs=0.01)
        hardware.send_signal(ending)
        assert hardware.wait(60) == 0
        assert "Parking arms" in launcher.log("hardware")
