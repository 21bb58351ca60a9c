"""Photographs a task's target and destination as they were set out."""

import io
import math

from PIL import Image, ImageDraw

from sayso_core.searching import facing_yaw
from sayso_sim.assembly import simulate
from sayso_sim.film import open_camera
from sayso_sim.render import overview
from sayso_tools.bench.homes.tasks import FetchTask

SIZE = (480, 360)
CAPTION_HEIGHT = 24
OBJECT_DISTANCE_M, FURNITURE_DISTANCE_M, ELEVATION_DEGREES = 0.7, 1.8, -40


def photograph(task: FetchTask, ending: bytes = b"") -> bytes:
    """A PNG: the instruction; the target and the destination, each in the middle; and a picture of how it ended."""
    simulation, view = simulate(task.scene), overview(task.scene)
    camera, pictures = open_camera(simulation.model, SIZE), []
    for thing in (task.scene.objects[name] for name in (task.target, task.destination) if name):
        view.lookat[:], view.elevation = (*thing.position[:2], thing.top), ELEVATION_DEGREES
        view.azimuth = math.degrees(facing_yaw(task.scene, thing))
        view.distance = FURNITURE_DISTANCE_M if thing.fixed else OBJECT_DISTANCE_M
        pictures.append(Image.fromarray(camera.picture(simulation.data, view)))
    camera.close()
    pictures += [Image.open(io.BytesIO(ending)).resize(SIZE)] if ending else []
    sheet, file = Image.new("RGB", (SIZE[0] * max(len(pictures), 2), SIZE[1] + CAPTION_HEIGHT), "white"), io.BytesIO()
    for number, picture in enumerate(pictures):
        sheet.paste(picture, (number * SIZE[0], CAPTION_HEIGHT))
    ImageDraw.Draw(sheet).text((6, 4), task.text, "black", font_size=14)
    sheet.save(file, "png")
    return file.getvalue()
