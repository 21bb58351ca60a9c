"""The quadruped in MuJoCo. Nothing moves it but its twelve motors and what it touches."""

import math

import mujoco
from transforms3d.euler import euler2quat

from sayso_core.world import Robot, World
from sayso_drivers.quadruped.body import JOINTS, MotorCommand, Reading
from sayso_drivers.quadruped.driver import QuadrupedDriver
from sayso_drivers.quadruped.model import Model, quadruped_spec
from sayso_kinematics.quadruped import quadruped_body
from sayso_sim.simulation import Simulation


def add(spec: mujoco.MjSpec, robot: Robot, scene: World) -> None:
    x, y, ground = robot.position
    frame = spec.worldbody.add_frame(
        pos=(x, y, ground + quadruped_body().stand_height), quat=euler2quat(0, 0, robot.yaw)
    )
    frame.attach_body(quadruped_spec().body("trunk"), f"{robot.name}/")


def connect(simulation: Simulation, robot: Robot) -> QuadrupedDriver:
    return QuadrupedDriver(robot, SimulatedQuadruped(simulation, robot.name))


class SimulatedQuadruped:
    """A QuadrupedIO. Its readings, and its sight of objects, are the simulator's true state."""

    def __init__(self, simulation: Simulation, name: str) -> None:
        self._simulation = simulation
        model, data = simulation.model, simulation.data
        trunk, first_motor = model.joint(f"{name}/trunk"), model.actuator(f"{name}/{JOINTS[0]}").id
        motors = slice(first_motor, first_motor + len(JOINTS))
        self._reading = Reading(
            data.qpos[trunk.qposadr[0] :][: 7 + len(JOINTS)], data.qvel[trunk.dofadr[0] :][: 6 + len(JOINTS)]
        )
        self._ctrl, self._bias = data.ctrl[motors], model.actuator_biasprm[motors]
        self._reading.position[7:] = Model().standing_angles(quadruped_body().stand_height)

    def read(self) -> Reading:
        return self._reading

    def command(self, motors: MotorCommand) -> None:
        """An affine actuator gives ctrl + bias[1] * angle + bias[2] * speed at every physics step."""
        self._ctrl[:] = motors.torque + motors.stiffness * motors.angle + motors.damping * motors.speed
        self._bias[:, 1], self._bias[:, 2] = -motors.stiffness, -motors.damping

    def locate(self, name: str) -> tuple[float, float, float] | None:
        body = self._simulation.truth.bodies.get(name)
        if body is None:
            return None
        place, axes = self._simulation.data.xpos[body], self._simulation.data.xmat[body]
        level = round(abs(axes[6]))  # If it has toppled and its first axis stands up, take the second.
        return float(place[0]), float(place[1]), math.atan2(axes[3 + level], axes[level])
