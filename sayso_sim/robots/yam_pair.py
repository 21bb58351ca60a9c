"""Two YAM arms side by side, with their fences and three cameras: `<robot>/top_cam`, `left_cam` and `right_cam`."""

import math

import mujoco
from transforms3d.euler import euler2quat

from sayso_core.manipulation.routes import parking_pose
from sayso_core.manipulation.station import pair_station
from sayso_core.world import Robot, World
from sayso_drivers.yam.pair import PairDriver
from sayso_kinematics.yam import chain
from sayso_kinematics.yam.rig import SIDES, rig
from sayso_sim.robots.yam_arm import SimulatedArm, add_arm
from sayso_sim.simulation import Simulation

_TOP_CAMERA_AT = (-0.33, 0.0, 0.72)
_TOP_CAMERA_TILT = math.radians(42)  # from straight down
_TOP_CAMERA_FOVY = 58.0
_ALUMINIUM = (0.6, 0.62, 0.65, 1.0)


def add(spec: mujoco.MjSpec, robot: Robot, scene: World) -> None:
    if all(other.kind == robot.kind for other in scene.robots.values()):
        # On a table most things lie still, and leaving them out until they are touched halves the cost of a step.
        spec.option.enableflags |= mujoco.mjtEnableBit.mjENBL_SLEEP
    stand = spec.worldbody.add_body(name=f"{robot.name}/stand", pos=robot.position, quat=euler2quat(0, 0, robot.yaw))
    for index, side in enumerate(SIDES):
        add_arm(spec, stand, f"{robot.name}/{side}", (0.0, rig().base_y(side), 0.0), index)
        centre, size = rig().fence_box(side)
        stand.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, pos=centre, size=[each / 2 for each in size], rgba=_ALUMINIUM)
    far_is_up = euler2quat(-math.pi / 2, -_TOP_CAMERA_TILT, 0, "szyx")
    stand.add_camera(name=f"{robot.name}/top_cam", pos=_TOP_CAMERA_AT, quat=far_is_up, fovy=_TOP_CAMERA_FOVY)


def connect(simulation: Simulation, robot: Robot) -> PairDriver:
    bodies = {}
    for side in SIDES:
        parked = chain.reach(parking_pose(simulation.scene, pair_station(robot, side)))
        bodies[side] = SimulatedArm(simulation.model, simulation.data, f"{robot.name}/{side}", parked)
    return PairDriver(robot, bodies)
