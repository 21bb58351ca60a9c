"""The robots' simulated depth cameras: what each sees, and from where."""

from __future__ import annotations

import copy
import math
from dataclasses import dataclass

import mujoco
import numpy as np
from numpy.typing import NDArray

from sayso_core.errors import SaysoError
from sayso_kinematics.carrier import carrier
from sayso_kinematics.pinhole import Frame, Pinhole
from sayso_sim.simulation import Simulation

HEAD, TOP = "head_cam", "top_cam"
SMALL, LARGE = (320, 240), (960, 720)
"""Pixels of any camera but a carrier's head. Only a top camera that perception reads is large."""
NEAREST_M, FARTHEST_M = 0.02, 12.0
NOISE_AT_1_M = 0.002
"""The standard deviation of a depth reading. It grows with the square of the distance, as a stereo camera's does."""
MAX_GEOMS = 20_000
_OPENGL_TO_OPTICAL = np.diag([1.0, -1.0, -1.0])


@dataclass(frozen=True)
class _Canvas:
    gl: mujoco.GLContext
    context: mujoco.MjrContext
    scene: mujoco.MjvScene


class Cameras:
    """Draws colour and depth in one pass, without shadows. Nothing is set up until the first picture is taken."""

    def __init__(self, simulation: Simulation, *, perceiving: bool = True) -> None:
        self._simulation, self._perceiving = simulation, perceiving
        self.names = [simulation.model.camera(index).name for index in range(simulation.model.ncam)]
        """Each is "<robot>/<camera>"."""
        self._noise = np.random.default_rng(0)
        self._canvas: _Canvas | None = None

    def take(self, name: str) -> Frame:
        """What a camera sees now. Raises SaysoError where nothing can draw."""
        model, data = self._simulation.model, self._simulation.data
        size = LARGE if self._perceiving and name.endswith(TOP) else SMALL
        width, height = carrier().head.image if name.endswith(HEAD) else size
        color, buffer = self._draw(name, width, height)
        depth = NEAREST_M / (1 - buffer * np.float32(1 - NEAREST_M / FARTHEST_M))
        depth += self._noise.standard_normal(depth.shape, np.float32) * NOISE_AT_1_M * depth**2
        depth[buffer >= 1] = 0.0
        focal = height / 2 / math.tan(math.radians(model.camera(name).fovy[0]) / 2)
        rotation = data.camera(name).xmat.reshape(3, 3) @ _OPENGL_TO_OPTICAL
        view = Pinhole(focal, focal, (width - 1) / 2, (height - 1) / 2, rotation, data.camera(name).xpos.copy())
        return Frame(self._simulation.time, color, depth.astype(np.float32, copy=False), view)

    def close(self) -> None:
        if self._canvas:
            self._canvas.gl.make_current()
            self._canvas.context.free()
            self._canvas.gl.free()
            self._canvas = None

    def _draw(self, name: str, width: int, height: int) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
        model, data = self._simulation.model, self._simulation.data
        canvas = self._canvas = self._canvas or self._open()
        view = mujoco.MjvCamera()
        view.type, view.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, model.camera(name).id
        mujoco.mjv_updateScene(model, data, mujoco.MjvOption(), None, view, mujoco.mjtCatBit.mjCAT_ALL, canvas.scene)
        for eye in canvas.scene.camera:
            eye.frustum_top *= NEAREST_M / eye.frustum_near
            eye.frustum_bottom, eye.frustum_near, eye.frustum_far = -eye.frustum_top, NEAREST_M, FARTHEST_M
        color, buffer = np.empty((height, width, 3), np.uint8), np.empty((height, width), np.float32)
        viewport = mujoco.MjrRect(0, 0, width, height)
        canvas.gl.make_current()
        mujoco.mjr_render(viewport, canvas.scene, canvas.context)
        mujoco.mjr_readPixels(color, buffer, viewport, canvas.context)
        return np.ascontiguousarray(color[::-1]), buffer[::-1]

    def _open(self) -> _Canvas:
        plain = copy.copy(self._simulation.model)
        plain.vis.quality.shadowsize = plain.vis.quality.offsamples = 0
        try:
            gl = mujoco.GLContext(plain.vis.global_.offwidth, plain.vis.global_.offheight)
            gl.make_current()
            context = mujoco.MjrContext(plain, mujoco.mjtFontScale.mjFONTSCALE_50)
        except Exception as error:
            raise SaysoError(f"nothing here can draw ({error}); `sayso doctor` says what to install") from error
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, context)
        scene = mujoco.MjvScene(plain, min(MAX_GEOMS, 2 * plain.ngeom + 100))
        scene.flags[mujoco.mjtRndFlag.mjRND_SHADOW] = False
        return _Canvas(gl, context, scene)
