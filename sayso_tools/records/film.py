"""A film of a run record, with what was being said and done as its caption."""

import textwrap
from itertools import groupby

import sayso_sim  # noqa: F401  # It chooses MuJoCo's renderer, which must happen before MuJoCo is imported.

# isort: split
import mujoco
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sayso_core.errors import BadInput
from sayso_core.world import World
from sayso_sim.film import FILM_SIZE, MAX_FRAMES, encode, open_camera
from sayso_sim.render import overview
from sayso_sim.simulation import Simulation
from sayso_tools.monitor.figure import Part, Solid, parts
from sayso_tools.monitor.lines import COLORS, Tone, printable
from sayso_tools.monitor.panel import Panel
from sayso_tools.records.playback import Playback
from sayso_tools.records.reading import Record

FILM_STEP_S = 0.2
OUT_OF_SIGHT = (0.0, 0.0, -1000.0)
CAPTION_LINES, CAPTION_COLUMNS, LINE_PX = 4, 78, 18


def film(record: Record, picture_format: str) -> bytes:
    """A "gif" of the whole run, or a "png" of its end."""
    playback = Playback(record)
    ending = playback.panel_at(len(playback.frames) - 1).world
    if not ending.robots:
        raise BadInput(f"{record.path} has no world in it, so there is nothing to film")
    worlds = (playback.panel_at(frame).world for frame in range(len(playback.frames)))
    opening, shots = next(world for world in worlds if world.robots and world.scene_id == ending.scene_id), []
    for frame in _chosen(playback)[0 if picture_format == "gif" else -1 :]:
        panel = playback.panel_at(frame)
        if panel.world.robots:
            shots.append((parts(panel.world), _caption(panel)))
    stage = _Stage([posed for posed, _ in shots])
    camera, view = open_camera(stage.model, FILM_SIZE), overview(opening)
    images = []
    for posed, same in groupby(shots, key=lambda shot: shot[0]):
        picture = Image.fromarray(camera.picture(stage.arrange(posed), view))
        images += [_captioned(picture, caption) for _, caption in same]
    camera.close()
    return encode(images, picture_format)


class _Stage:
    """The simulator's empty scene, with a puppet for every part that is ever shown. The rest wait out of sight."""

    def __init__(self, shots: list[dict[str, Part]]) -> None:
        looks = dict.fromkeys((name, part.solids) for posed in shots for name, part in posed.items())
        self._puppets = {look: index for index, look in enumerate(looks)}
        empty = Simulation(World(), [self])  # type: ignore[list-item]  # It never steps, so `build` is all it calls.
        self.model, self._data = empty.model, empty.data

    def build(self, spec: mujoco.MjSpec, _: World) -> None:
        for _name, solids in self._puppets:
            body = spec.worldbody.add_body(mocap=True)
            for solid in solids:
                _add_solid(spec, body, solid)

    def arrange(self, posed: dict[str, Part]) -> mujoco.MjData:
        self._data.mocap_pos[:] = OUT_OF_SIGHT
        for name, part in posed.items():
            puppet = self._puppets[name, part.solids]
            self._data.mocap_pos[puppet], self._data.mocap_quat[puppet] = part.pose[:3], part.pose[3:]
        mujoco.mj_kinematics(self.model, self._data)
        mujoco.mj_camlight(self.model, self._data)
        return self._data


def _add_solid(spec: mujoco.MjSpec, body: mujoco.MjsBody, solid: Solid) -> None:
    geom = body.add_geom(size=solid.size, pos=solid.pose[:3], quat=solid.pose[3:], rgba=solid.rgba, mass=0)
    geom.type, geom.contype, geom.conaffinity = getattr(mujoco.mjtGeom, f"mjGEOM_{solid.shape.upper()}"), 0, 0
    if solid.points:
        mesh = spec.add_mesh(name=str(len(spec.meshes)), uservert=solid.points, userface=solid.triangles)
        mesh.inertia, geom.meshname = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL, mesh.name


def _chosen(playback: Playback) -> list[int]:
    """Frames at even times, the last among them."""
    clocks = [frame.clock for frame in playback.frames]
    count = min(int(clocks[-1] / FILM_STEP_S) + 2, MAX_FRAMES)
    return [int(after) - 1 for after in np.searchsorted(clocks, np.linspace(clocks[0], clocks[-1], count), "right")]


def _caption(panel: Panel) -> list[tuple[str, Tone]]:
    """The last command; then the steps under way, or else the last thing said."""
    lines = [line for _, line in panel.lines if line.kind in ("heard", "said", "replan")]
    heard = [line for line in lines if line.kind == "heard"][-1:]
    doing = [row.text for plan in panel.plans for row in plan.rows.values() if row.state == "running"]
    told = [(str(line), line.tone) for line in heard + [line for line in lines[-1:] if line not in heard and not doing]]
    return [
        (piece, tone)
        for text, tone in told + [(printable(text), "quiet") for text in doing]
        for piece in textwrap.wrap(text, CAPTION_COLUMNS, max_lines=CAPTION_LINES - 1, placeholder="...")
    ]


def _captioned(picture: Image.Image, caption: list[tuple[str, Tone]]) -> Image.Image:
    image = Image.new("RGB", (picture.width, picture.height + CAPTION_LINES * LINE_PX + 8), "white")
    image.paste(picture)
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(14)
    for row, (piece, tone) in enumerate(caption[:CAPTION_LINES]):
        draw.text((8, picture.height + 4 + row * LINE_PX), piece, COLORS[tone], font)
    return image
