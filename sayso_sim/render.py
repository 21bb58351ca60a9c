"""Pictures of a simulation, with no screen needed."""

import math

import mujoco
import numpy as np
from numpy.typing import NDArray

from sayso_core.world import World

Picture = NDArray[np.uint8]
STOREYS_M = 3.0
"""A scene that is taller than this is seen from the side, so that its floors don't hide each other."""


def overview(scene: World) -> mujoco.MjvCamera:
    """A camera that looks down on the whole scene, from in front of the arms or from the side."""
    points = np.array(
        [thing.position for thing in scene.objects.values()] + [r.position for r in scene.robots.values()]
    )
    low, high = points.min(axis=0), points.max(axis=0)
    first = next(iter(scene.robots.values()))
    tabletop = all(robot.kind == "yam_pair" for robot in scene.robots.values())
    camera = mujoco.MjvCamera()
    camera.lookat[:] = (low + high) / 2 + (0, 0, 0.05 if tabletop else -(high[2] - low[2]) / 4)
    camera.distance = max(1.25, float(np.linalg.norm(high - low)) * 1.1 + (0.0 if tabletop else 1.5))
    camera.azimuth, camera.elevation = math.degrees(first.yaw) + (165 if tabletop else 60), -38
    if high[2] - low[2] > STOREYS_M:
        camera.lookat[2], camera.distance, camera.elevation = (low[2] + high[2]) / 2, camera.distance * 1.05, -14
    return camera


class Camera:
    """Renders one simulation at one size. Shadows cost several times the rest."""

    def __init__(self, model: mujoco.MjModel, width: int = 640, height: int = 480, *, shadows: bool = False) -> None:
        self.renderer = mujoco.Renderer(model, height, width)
        self.renderer.scene.flags[mujoco.mjtRndFlag.mjRND_SHADOW] = shadows

    def picture(self, data: mujoco.MjData, view: str | mujoco.MjvCamera) -> Picture:
        """RGB rows, from a camera of the model or a free one."""
        self.renderer.update_scene(data, view)
        pixels: Picture = self.renderer.render()
        return pixels

    def close(self) -> None:
        self.renderer.close()
