"""Keeps a bounded record of a simulation's poses, to be rendered afterwards."""

import io

import mujoco
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sayso_core.errors import SaysoError
from sayso_sim.render import Camera, overview
from sayso_sim.simulation import Simulation

MAX_FRAMES = 120
FIRST_INTERVAL_S = 0.1
FRAME_MS, LAST_FRAME_MS = 100, 2000
FILM_SIZE, PICTURE_SIZE = (560, 420), (960, 720)
FILM_COLORS = 96

_FIELDS = ("qpos", "mocap_pos", "mocap_quat")


class Film:
    """However long the simulation runs, the frames stay few and evenly spaced."""

    def __init__(self, simulation: Simulation) -> None:
        self.simulation = simulation
        self._frames: list[tuple[NDArray[np.float64], ...]] = []
        self._interval, self._due = FIRST_INTERVAL_S, 0.0
        self.record()

    def record(self) -> None:
        """Call after each step."""
        if self.simulation.time >= self._due:
            self._frames.append(self._frame())
            if len(self._frames) > MAX_FRAMES:
                self._frames, self._interval = self._frames[::2], self._interval * 2
            self._due = self.simulation.time + self._interval

    def render(self, picture_format: str) -> bytes:
        """A "gif" of it all, or a "png" of the present moment. Raises SaysoError where nothing can draw."""
        model, animated = self.simulation.model, picture_format == "gif"
        camera = open_camera(model, FILM_SIZE if animated else PICTURE_SIZE, shadows=not animated)
        data, view, images = mujoco.MjData(model), overview(self.simulation.scene), []
        present = self._frame()
        colors = model.geom_rgba.copy()
        for *state, model.geom_rgba[:] in [*self._frames, present] if animated else [present]:
            for name, values in zip(_FIELDS, state, strict=True):
                getattr(data, name)[:] = values
            mujoco.mj_kinematics(model, data)
            mujoco.mj_camlight(model, data)
            images.append(Image.fromarray(camera.picture(data, view)))
        model.geom_rgba[:] = colors
        camera.close()
        return encode(images, picture_format)

    def _frame(self) -> tuple[NDArray[np.float64], ...]:
        return *(getattr(self.simulation.data, name).copy() for name in _FIELDS), self.simulation.model.geom_rgba.copy()


def open_camera(model: mujoco.MjModel, size: tuple[int, int], *, shadows: bool = False) -> Camera:
    """Raises SaysoError where nothing can draw."""
    try:
        return Camera(model, *size, shadows=shadows)
    except Exception as error:
        raise SaysoError(f"nothing here can draw ({error}); `sayso doctor` says what to install") from error


def encode(images: list[Image.Image], picture_format: str) -> bytes:
    file = io.BytesIO()
    if picture_format == "gif":
        palette = images[0].quantize(FILM_COLORS, Image.Quantize.MAXCOVERAGE)
        first, *rest = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images)
        durations = [FRAME_MS] * len(rest) + [LAST_FRAME_MS]
        first.save(file, "gif", save_all=True, append_images=rest, duration=durations, loop=0, optimize=True)
    else:
        images[-1].save(file, "png")
    return file.getvalue()
