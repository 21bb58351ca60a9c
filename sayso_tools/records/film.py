"""A film of a run record, with what was being said and done as its caption."""

import textwrap

import mujoco
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from transforms3d.quaternions import quat2mat

from sayso_core.errors import BadInput
from sayso_core.world import World
from sayso_sim.film import FILM_SIZE, MAX_FRAMES, encode, open_camera
from sayso_sim.render import overview
from sayso_sim.simulation import Simulation
from sayso_tools.monitor.figure import compose, parts
from sayso_tools.monitor.lines import COLORS, printable
from sayso_tools.monitor.panel import Panel
from sayso_tools.records.playback import Playback
from sayso_tools.records.reading import Record

FILM_STEP_S = 0.2
CAPTION_LINES, CAPTION_COLUMNS, LINE_PX = 4, 78, 18


def film(record: Record, picture_format: str) -> bytes:
    """A "gif" of the whole run, or a "png" of its end."""
    playback = Playback(record)
    ending = playback.panel_at(len(playback.frames) - 1).world
    if not ending.robots:
        raise BadInput(f"{record.path} has no world in it, so there is nothing to film")
    stage = Simulation(World())
    camera = open_camera(stage.model, FILM_SIZE)
    images, view, drawn = [], overview(ending), None
    for frame in _chosen(playback)[0 if picture_format == "gif" else -1 :]:
        panel = playback.panel_at(frame)
        if panel.world.robots:
            if panel.world is not drawn:
                camera.renderer.update_scene(stage.data, view)
                _add_solids(camera.renderer.scene, panel.world)
                picture, drawn = camera.renderer.render(), panel.world
            images.append(_captioned(Image.fromarray(picture), panel))
    camera.close()
    return encode(images, picture_format)


def _chosen(playback: Playback) -> list[int]:
    """Frames at even times, the last among them."""
    clocks = [frame.clock for frame in playback.frames]
    count = min(int(clocks[-1] / FILM_STEP_S) + 2, MAX_FRAMES)
    return [int(after) - 1 for after in np.searchsorted(clocks, np.linspace(clocks[0], clocks[-1], count), "right")]


def _add_solids(scene: mujoco.MjvScene, world: World) -> None:
    solids = [(solid, compose(part.pose, solid.pose)) for part in parts(world).values() for solid in part.solids]
    for solid, pose in solids[: scene.maxgeom - scene.ngeom]:
        shape = getattr(mujoco.mjtGeom, f"mjGEOM_{solid.shape.upper()}")
        geom, turn = scene.geoms[scene.ngeom], quat2mat(pose[3:]).ravel()
        mujoco.mjv_initGeom(geom, shape, np.array(solid.size), np.array(pose[:3]), turn, np.array(solid.rgba, "f"))
        geom.transparent = solid.rgba[3] < 1
        scene.ngeom += 1


def _captioned(picture: Image.Image, panel: Panel) -> Image.Image:
    """The last command; then the steps under way, or else the last thing said."""
    lines = [line for _, line in panel.lines if line.kind in ("heard", "said", "replan")]
    heard = [line for line in lines if line.kind == "heard"][-1:]
    doing = [row.text for plan in panel.plans for row in plan.rows.values() if row.state == "running"]
    told = [(str(line), line.tone) for line in heard + [line for line in lines[-1:] if line not in heard and not doing]]
    wrapped = [
        (piece, tone)
        for text, tone in told + [(printable(text), "quiet") for text in doing]
        for piece in textwrap.wrap(text, CAPTION_COLUMNS, max_lines=CAPTION_LINES - 1, placeholder="...")
    ]
    image = Image.new("RGB", (picture.width, picture.height + CAPTION_LINES * LINE_PX + 8), "white")
    image.paste(picture)
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(14)
    for row, (piece, tone) in enumerate(wrapped[:CAPTION_LINES]):
        draw.text((8, picture.height + 4 + row * LINE_PX), piece, COLORS[tone], font)
    return image
