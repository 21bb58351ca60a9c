"""The quadruped's primitives in contact physics, judged from the simulator's own state."""

import math
import random
from collections.abc import Callable, Sequence
from typing import Any

import mujoco
import numpy as np
import pytest
import shapely

from sayso_core.primitives.base import Primitive, Wait
from sayso_core.primitives.quadruped import Climb, Posture, Push, Touch, Walk
from sayso_core.scene import build_scene
from sayso_core.world import World
from sayso_drivers.host import Job
from sayso_drivers.quadruped.body import JOINTS, LEGS
from sayso_drivers.quadruped.model import Model
from sayso_drivers.quadruped.settings import load_settings
from sayso_drivers.quadruped.timetable import timetable
from sayso_kinematics import planar
from sayso_kinematics.quadruped import Stance, quadruped_body
from sayso_sim.objects import body_name
from sayso_sim.simulation import Simulation

BODY = quadruped_body()
ORIGIN = Stance(0.0, 0.0, 0.0)
RIM = BODY.climb_foot
PAW_TARGET = (BODY.touch_standoff, BODY.touch_offset, 0.62)


class Dog:
    """One quadruped among some objects."""

    def __init__(self, at: Stance = ORIGIN, processes: Sequence[Any] = (), **objects: dict[str, Any]) -> None:
        robot = {"kind": "quadruped", "at": [at.x, at.y], "yaw": math.degrees(at.heading)}
        self.simulation = Simulation(build_scene({"robots": {"dog": robot}, "objects": objects}), processes)
        self.host = self.simulation.hosts["dog"]
        self.trunk = self.simulation.data.body("dog/trunk")
        self.watch: Callable[[], object] = lambda: None

    @property
    def place(self) -> list[float]:
        return list(self.trunk.xpos)

    @property
    def posture(self) -> str:
        return self.host.driver.state().posture

    def run(self, seconds: float, until: Callable[[], bool] = lambda: False) -> None:
        end = self.simulation.time + seconds
        while self.simulation.time < end and not until():
            self.simulation.step()
            self.watch()

    def settle(self) -> None:
        self.run(60, until=lambda: not self.host.busy)
        assert not self.host.busy

    def attempt(self, primitive: Primitive) -> str:
        """The cause of its failure, if any."""
        job = self.host.start(primitive)
        self.settle()
        return str(job.failure or "")

    def do(self, *primitives: Primitive) -> None:
        for primitive in primitives:
            assert self.attempt(primitive) == ""

    def interrupt(self, primitive: Primitive, after: float) -> Job:
        job = self.host.start(primitive)
        self.run(after)
        assert not job.ended
        return job

    def shove(self, x: float, y: float) -> None:
        """A force in newtons, for a tenth of a second."""
        self.trunk.xfrc_applied[:2] = x, y
        self.run(0.095)
        self.trunk.xfrc_applied[:2] = 0.0

    def touching(self, part: str) -> set[str]:
        """The bodies that one of its geoms touches."""
        model, geom = self.simulation.model, self.simulation.model.geom(f"dog/{part}").id
        pairs = [pair for pair in self.simulation.data.contact.geom.tolist() if geom in pair]
        return {model.body(model.geom_bodyid[sum(pair) - geom]).name.removeprefix("object:") for pair in pairs}

    def stands_on(self) -> set[str]:
        """What is under its feet, given that it is at rest on all four."""
        self.run(0.5)
        under = [self.touching(f"{leg}_foot") for leg in LEGS]
        assert all(under) and self.posture == ""
        assert np.abs(self.trunk.cvel).max() < 0.02
        return set().union(*under)


class Lift:
    """Moves the object "car" up or down, reaching 0.6 m/s in 1.5 s."""

    busy = False

    def __init__(self, way: int) -> None:
        self.way, self.departure = way, math.inf

    def build(self, spec: mujoco.MjSpec, scene: World) -> None:
        spec.delete(spec.geom("floor"))
        spec.body(body_name("car")).add_joint(name="car", type=mujoco.mjtJoint.mjJNT_SLIDE, armature=1e6)

    def tick(self, simulation: Simulation) -> None:
        simulation.data.joint("car").qvel = self.way * np.clip(0.4 * (simulation.time - self.departure), 0.0, 0.6)


def walk(*stances: Stance, height: float = 0.0) -> Walk:
    return Walk(tuple((x, y, height) for x, y, _ in stances), tuple(stance.heading for stance in stances))


def block(x: float, height: float, y: float = 0.0, **more: Any) -> dict[str, Any]:
    return {"kind": "box", "size": [0.8, 1.0, height], "at": [x, y], "fixed": "mass" not in more, **more}


def wall(face: float) -> dict[str, Any]:
    return {"kind": "wall", "size": [0.1, 3, 2], "at": [face + 0.05, 0], "fixed": True}


def climb(rise: float, *, down: bool = False) -> Climb:
    return Climb((RIM, 0.0, rise), 0.0, rise, 0.0, down)


def random_path(rng: random.Random) -> list[Stance]:
    path = [ORIGIN]
    for _ in range(3):
        x, y, heading = path[-1].moved(rng.choice([1.0, 0.0, -0.5]), rng.choice([0.0, 0.0, 0.4, -0.4]))
        path.append(Stance(x, y, heading + rng.choice([0.0, rng.uniform(-3, 3)])))
    return path


def test_leg_angles_put_each_foot_where_it_was_asked() -> None:
    model, rng = Model(), np.random.default_rng(0)
    for _ in range(50):
        feet = model.hips + rng.uniform((-0.15, -0.1, -0.32), (0.15, 0.1, -0.14), (4, 3))
        angles = np.ravel([model.leg_angles(leg, foot) for leg, foot in enumerate(feet)])
        model.update((np.array([0, 0, 0, 1, 0, 0, 0, *angles]), np.zeros(18)))
        assert model.feet == pytest.approx(feet)


@pytest.mark.parametrize("seed", range(10))
def test_a_timetable_goes_from_rest_to_rest_within_its_limits(seed: int) -> None:
    path, settings = [*random_path(random.Random(seed)), Stance(3, 3, 0)], load_settings()
    stances = timetable(path, settings.walk, settings.period, BODY.turning_radius)
    speeds = np.hypot(*np.diff(stances[:, :2], axis=0).T) / settings.period
    assert stances[-1, :2] == pytest.approx(path[-1][:2])
    assert speeds.max() <= settings.walk.forward_speed + 1e-6
    assert max(speeds[0], speeds[-1]) < 0.05
    line = shapely.LineString([stance[:2] for stance in path])
    assert shapely.distance(line, shapely.points(stances[:, :2])).max() <= settings.walk.corner_cut + 0.002


@pytest.mark.parametrize("seed", range(3))
def test_it_keeps_to_a_path_whichever_way_it_faces(seed: int) -> None:
    dog, path, trail = Dog(), random_path(random.Random(seed)), []
    dog.watch = lambda: trail.append(dog.place[:2])
    dog.do(walk(*path[1:]))
    line = shapely.LineString([stance[:2] for stance in path])
    assert shapely.distance(line, shapely.points(trail)).max() < BODY.path_error
    assert planar.distance(dog.place, path[-1]) < 0.015
    assert abs(planar.wrap(math.atan2(dog.trunk.xmat[3], dog.trunk.xmat[0]) - path[-1].heading)) < 0.02
    assert dog.stands_on() == {"world"}


def test_only_its_motors_move_it() -> None:
    dog = Dog()
    model, data = dog.simulation.model, dog.simulation.data
    assert (model.nu, model.neq, model.nmocap, model.body_gravcomp.any()) == (12, 0, 0, False)
    dog.interrupt(walk(Stance(2, 0, 0)), after=1.0)
    assert not data.xfrc_applied.any() and not data.qfrc_applied.any() and not data.qfrc_actuator[:6].any()
    model.actuator_forcerange[:] = -0.01, 0.01
    dog.settle()
    assert dog.posture == "fallen"


def test_a_wall_in_the_way_is_reported() -> None:
    dog = Dog(wall=wall(0.8))
    assert "in my way" in dog.attempt(walk(Stance(2, 0, 0)))
    assert dog.stands_on() == {"world"}


@pytest.mark.parametrize("step", [block(0.8, BODY.max_step), block(0.8, BODY.max_step, mass=4), block(0.8, 0.05)])
def test_it_climbs_up_and_down_without_shifting_the_step(step: dict[str, Any]) -> None:
    dog, rise = Dog(Stance(-0.08, 0.06, 0.2), step=step), step["size"][2]
    dog.do(climb(rise))
    assert dog.stands_on() == {"step"}
    assert dog.place == pytest.approx([RIM + BODY.climb_top, 0, rise + BODY.stand_height], abs=0.015)
    dog.do(climb(rise, down=True))
    assert dog.stands_on() == {"world"}
    assert dog.place == pytest.approx([0, 0, BODY.stand_height], abs=0.015)
    assert planar.distance(dog.simulation.world().objects["step"].position, step["at"]) < 0.005


def test_it_crosses_a_gap_between_two_loose_boxes() -> None:
    dog = Dog(near=block(0, 0.2, mass=4), far=block(0.8 + BODY.max_gap, 0.2, mass=4))
    dog.do(Climb((0.4 + BODY.max_gap, 0, 0.2), 0.0, 0.0, BODY.max_gap, False))
    assert dog.stands_on() == {"far"}


@pytest.mark.parametrize(("mass", "drift", "skew"), [(BODY.push_max_mass, 0.1, 0), (4, -0.05, -8)])
def test_it_steers_a_box_square_against_a_stair(mass: float, drift: float, skew: float) -> None:
    start = BODY.push_stance((0, drift), 0.0, 0.8)
    dog = Dog(start, box=block(0, 0.2, drift, mass=mass, yaw=skew), stair=block(2.1, 0.4))
    dog.do(Push("box", (0.8, 1.0, 0.2), (1.3, 0, 0.1), 0.0, True))
    box = dog.simulation.world().objects["box"]
    assert box.position[:2] == pytest.approx((1.3, 0), abs=0.015)
    assert abs(box.yaw) < 0.01
    assert planar.distance(dog.place, BODY.push_stance(box.position, 0.0, 0.8)) < 0.02


@pytest.mark.parametrize("distance", [0.2, 1.0])
def test_a_loaded_tray_stops_on_its_mark_with_its_load(distance: float) -> None:
    tray = {"kind": "tray", "size": [0.3, 0.3, BODY.push_min_height], "mass": 1.5, "at": [0, 0.01]}
    dog = Dog(BODY.push_stance((0, 0), 0.0, 0.3), tray=tray, cube={"kind": "cube", "at": [0.05, 0.08]})
    dog.do(Push("tray", (0.3, 0.3, BODY.push_min_height), (distance, 0, 0), 0.0, False))
    world = dog.simulation.world()
    assert planar.distance(world.objects["tray"].position, (distance, 0)) < 0.015
    assert world.objects["cube"].at == "tray"


def test_a_box_that_is_too_heavy_is_reported() -> None:
    dog = Dog(BODY.push_stance((0, 0), 0.0, 0.8), box=block(0, 0.2, mass=60))
    assert "box won't move" in dog.attempt(Push("box", (0.8, 1.0, 0.2), (1, 0, 0), 0.0, False))
    assert dog.stands_on() == {"world"}


@pytest.mark.parametrize("height", [BODY.reach_low, BODY.reach_high])
@pytest.mark.parametrize("side", [-1, 1])
def test_its_left_paw_presses_a_wall_button_and_nothing_else(height: float, side: int) -> None:
    x, y = BODY.touch_standoff + side * 0.01, BODY.touch_offset + side * BODY.touch_tolerance
    button = {"kind": "block", "size": [0.01, 0.06, 0.06], "at": [x + 0.005, y, height], "fixed": True}
    dog, pressed = Dog(wall=wall(x + 0.01), button=button), set()
    dog.watch = lambda: pressed.update(dog.touching("FL_foot") | dog.touching("chin"))
    dog.do(Posture(True))
    assert dog.posture == "reared" and not dog.touching("FL_foot") | dog.touching("FR_foot")
    dog.do(Touch((x, y, height)), Posture(False))
    assert pressed == {"world", "button"}
    assert dog.stands_on() == {"world"}
    assert planar.distance(dog.place, ORIGIN) < 0.015


def test_rearing_again_and_again_leaves_its_feet_in_place() -> None:
    dog = Dog(wall=wall(BODY.touch_standoff))
    feet = [dog.simulation.data.geom(f"dog/{leg}_foot").xpos for leg in LEGS]
    start = np.array(feet)
    for _ in range(4):
        dog.do(Posture(True), Touch(PAW_TARGET), Posture(False))
        assert np.array(feet) == pytest.approx(start, abs=0.025)


@pytest.mark.parametrize("down", [False, True])
@pytest.mark.parametrize("after", [2.4, 3.7, 5.1])
def test_a_stop_in_mid_climb_ends_on_four_feet_and_it_can_go_on(after: float, down: bool) -> None:
    lower, upper = BODY.climb_stances((RIM, 0), 0.0)
    dog = Dog(upper if down else lower, step=block(0.8, BODY.max_step))
    job = dog.interrupt(climb(BODY.max_step, down=down), after)
    dog.host.cancel(job, "stop")
    dog.run(1.0)
    assert not dog.host.busy and dog.stands_on()
    level = dog.simulation.world().robots["dog"].position[2]
    dog.do(walk(upper if level > 0.1 else lower, height=level))
    assert dog.stands_on() == {"step" if level > 0.1 else "world"}


@pytest.mark.parametrize(
    ("before", "stopped", "after"),
    [
        ((), Posture(True), 1.2),
        ((), Posture(True), 3.5),
        ((Posture(True),), Touch(PAW_TARGET), 0.8),
        ((), walk(Stance(4, 0, 0)), 1.5),
    ],
)
def test_a_stop_ends_on_four_feet_nearby(before: tuple[Primitive, ...], stopped: Primitive, after: float) -> None:
    dog = Dog()
    dog.do(*before)
    job = dog.interrupt(stopped, after)
    stopped_at = dog.place
    dog.host.cancel(job, "stop")
    dog.settle()
    assert dog.stands_on() == {"world"}
    assert planar.distance(dog.place, stopped_at) < 0.3


@pytest.mark.parametrize("force", [(150, 0), (0, 150), (-100, -100)])
def test_it_steps_to_keep_its_feet_when_shoved(force: tuple[float, float]) -> None:
    dog = Dog()
    dog.shove(*force)
    assert dog.host.busy
    dog.settle()
    assert dog.stands_on() == {"world"}


@pytest.mark.parametrize("way", [1, -1])
def test_it_sits_down_and_takes_a_shove_in_a_moving_lift(way: int) -> None:
    lift = Lift(way)
    dog = Dog(processes=[lift], car={"kind": "platform", "size": [3, 3, 8], "at": [0, 0], "fixed": True})
    dog.do(Posture(True))
    lift.departure = dog.simulation.time
    dog.do(Posture(False))
    dog.shove(0, 100)
    dog.settle()
    dog.do(Wait(0.3))
    floor = dog.simulation.world().objects["car"].top
    assert way * (floor - 8) > 2
    assert dog.posture == "" and all(dog.touching(f"{leg}_foot") == {"car"} for leg in LEGS)
    assert dog.place[2] - floor == pytest.approx(BODY.stand_height, abs=0.015)
    assert dog.host.driver.state().position[2] == pytest.approx(floor, abs=0.015)


def test_a_shove_doesnt_spoil_a_walk() -> None:
    dog = Dog()
    job = dog.interrupt(walk(Stance(2, 0, 0)), after=1.0)
    dog.shove(0, 120)
    dog.settle()
    assert job.failure is None and planar.distance(dog.place, (2, 0)) < 0.015


def test_a_fall_is_reported_and_nothing_more_is_tried() -> None:
    dog = Dog()
    job = dog.interrupt(walk(Stance(2, 0, 0)), after=1.0)
    dog.trunk.xfrc_applied[3] = 60.0
    dog.run(0.2)
    dog.trunk.xfrc_applied[3] = 0.0
    dog.settle()
    assert "fallen" in str(job.failure) and dog.posture == "fallen" and dog.host.driver.state().fault
    assert "fallen" in dog.attempt(Posture(False))
    dog.run(1.0)
    assert np.abs(dog.trunk.cvel[3:]).max() < 0.05
    assert dog.host.driver.state().position == pytest.approx((*dog.place[:2], 0.0), abs=0.06)


@pytest.mark.parametrize(
    ("before", "refused", "cause"),
    [
        (Wait(0.1), Walk((), ()), "heading for each point"),
        (Wait(0.1), walk(Stance(math.nan, 0, 0)), "finite"),
        (Wait(0.1), walk(Stance(1e9, 0, 0)), "long"),
        (Wait(0.1), walk(Stance(1, 0, 0), height=0.2), "one level"),
        (Wait(0.1), climb(0.4), "0.40 m"),
        (Wait(0.1), Climb((2, 0, 0.2), 0.0, 0.2, 0.0, False), "1.60 m from"),
        (Wait(0.1), Push("ghost", (0.3, 0.3, 0.2), (1, 0, 0), 0.0, False), "can't see ghost"),
        (Wait(0.1), Push("coin", (0.3, 0.3, 0.01), (1, 0, 0), 0.0, False), "0.01 m high"),
        (Wait(0.1), Touch(PAW_TARGET), "stand up"),
        (Posture(True), walk(Stance(1, 0, 0)), "sit down"),
        (Posture(True), Touch((*PAW_TARGET[:2], 1.0)), "1.00 m up"),
        (Posture(True), Touch((0.6, *PAW_TARGET[1:])), "from where I could touch"),
    ],
)
def test_a_bad_goal_is_refused_and_nothing_moves(before: Primitive, refused: Primitive, cause: str) -> None:
    dog = Dog()
    dog.do(before, Wait(0.5))
    place = dog.place
    assert cause in dog.attempt(refused)
    dog.run(0.3)
    assert dog.place == pytest.approx(place, abs=0.005)


def misplace_feet(dog: Dog, ahead: float, left: float) -> None:
    """As the last step of a trot can leave them: one diagonal pair this far from under the hips, the other opposite."""
    control = dog.host.driver._control
    model = control.model
    feet = model.feet + np.outer([1, -1, -1, 1], [ahead, left, 0.0])
    angles = np.ravel(
        [model.leg_angles(leg, (foot - model.position) @ model.rotation) for leg, foot in enumerate(feet)]
    )
    for joint, angle in zip(JOINTS, angles, strict=True):
        dog.simulation.data.joint(f"dog/{joint}").qpos = angle
    control.set_joints(angles, control.settings.balance.hold)
    dog.run(0.3)


@pytest.mark.parametrize("off", [(0.0, -0.045), (0.035, -0.035), (-0.035, -0.035)])
@pytest.mark.parametrize("moves", [(Posture(True), Posture(False)), (climb(BODY.max_step),)], ids=["rear", "climb"])
def test_it_stays_level_wherever_a_trot_left_its_feet(off: planar.Vec2, moves: Sequence[Primitive]) -> None:
    dog, rolls = Dog(step=block(0.8, BODY.max_step)), []
    misplace_feet(dog, *off)
    dog.watch = lambda: rolls.append(abs(dog.trunk.xmat[7]))
    dog.do(*moves)
    assert max(rolls) < 0.06
