"""What a group of points shows: a thing's place, size and colour, and its picture. World frame, metres."""

from dataclasses import replace

import numpy as np
from PIL import Image
from scipy import ndimage

from sayso_core.kinds import kind_of, known_kind
from sayso_core.placing import surface_of
from sayso_core.world import Shape, Thing, World
from sayso_kinematics.pinhole import Points
from sayso_kinematics.planar import Vec3
from sayso_perception import fitting, segmentation
from sayso_perception.foreground import STRIDE, Mask
from sayso_perception.naming import MERE_SHAPES
from sayso_perception.segmentation import Group, indices_of, points_of

BACKDROP = 200
CROP_MARGIN = 0.12
THIN_SHARE = 0.5
ADJOINING_SHARE = 0.15
SLENDEREST, SAME_HEIGHT = 0.9, 0.25
"""As shares of a kind's usual size."""
TOP_PERCENTILE = 99.3
SINK_M = 0.006
"""How far above a thing's lowest visible point the surface that it stands on may seem to be."""


def shaped(world: World, group: Group, noun: str) -> Thing:
    """What these points show, measured as a thing of that kind."""
    kind, box = kind_of(noun, fixed=False), measure(world, group, "box")
    upright = kind.shape in ("sphere", "dish") or (kind.shape == "cylinder" and _is_upright(noun, box))
    thing = measure(world, group, kind.shape) if upright else box
    if known_kind(noun, fixed=False) and noun not in MERE_SHAPES and adjoins_another(group):
        thing = _completed(thing, kind.size)
    return replace(thing, kind=noun, mass=kind.mass)


def _completed(thing: Thing, usual: Vec3) -> Thing:
    """A thing whose sides may be hidden, made as wide as its kind is for that height, so that fingers clear it."""
    length, width, height = thing.size
    if abs(height - usual[2]) > SAME_HEIGHT * usual[2]:
        return thing
    scale = SLENDEREST * min(height / usual[2], 1.0)
    return replace(thing, size=(max(length, scale * max(usual[:2])), max(width, scale * min(usual[:2])), height))


def measure(world: World, group: Group, shape: Shape) -> Thing:
    """The place, size and colour of what these points show. It reaches down to the surface under it."""
    points = points_of(group)
    match shape:
        case "cylinder":
            camera = group[0].cloud.frame.view.position
            outline = fitting.column(_without_handles(group), camera, partly_hidden=adjoins_another(group))
        case "sphere":
            outline = fitting.ball(_without_handles(group))
        case "dish":
            outline = fitting.rim(points)
        case _:
            outline = fitting.rectangle(points)
    at, bottom = _surface_below(world, outline[:2], float(points[:, 2].min()) + SINK_M)
    height = max(float(np.percentile(points[:, 2], TOP_PERCENTILE)) - bottom, SINK_M)
    position, size = (outline.x, outline.y, bottom + height / 2), (outline.length, outline.width, height)
    color = segmentation.group_color(group)
    return Thing("", "", position, size, outline.yaw, shape, color, at=at)


def _surface_below(world: World, point: tuple[float, ...], height: float) -> tuple[str, float]:
    """As `World.surface_under`, with people's hands."""
    hands = (surface_of(thing) for thing in world.objects.values() if thing.is_person)
    return world.with_thing(*hands).surface_under((point[0], point[1]), height)


def crop(group: Group) -> Image.Image:
    """A square picture of these points alone, at the camera's full resolution, on a plain backdrop."""
    cloud, (blocks, top, left) = group[0].cloud, _silhouette(group)
    pixels = cloud.frame.color[STRIDE * top :, STRIDE * left :][: STRIDE * len(blocks), : STRIDE * blocks.shape[1]]
    mask = ndimage.uniform_filter(np.kron(blocks, np.ones((STRIDE, STRIDE))), 3)[: len(pixels), : pixels.shape[1], None]
    cutout = Image.fromarray((mask * pixels + (1 - mask) * BACKDROP).astype(np.uint8))
    side = round(max(cutout.size) * (1 + 2 * CROP_MARGIN))
    picture = Image.new("RGB", (side, side), (BACKDROP,) * 3)
    picture.paste(cutout, ((side - cutout.width) // 2, (side - cutout.height) // 2))
    return picture


def _silhouette(group: Group) -> tuple[Mask, int, int]:
    """The blocks that a group covers, with a border, and the row and column at which they begin."""
    cloud, indices = group[0].cloud, indices_of(group)
    rows, columns = cloud.rows[indices], cloud.columns[indices]
    top, left = max(int(rows.min()) - 1, 0), max(int(columns.min()) - 1, 0)
    blocks = np.zeros((int(rows.max()) - top + 2, int(columns.max()) - left + 2), bool)
    blocks[rows - top, columns - left] = True
    return blocks | ndimage.binary_closing(blocks), top, left


def adjoins_another(group: Group) -> bool:
    """Whether, in the picture, other loose things line a fair part of its edge."""
    cloud, (blocks, top, left) = group[0].cloud, _silhouette(group)
    edge = ndimage.binary_dilation(blocks) & ~blocks
    rows, columns = cloud.rows - top, cloud.columns - left
    near = (rows >= 0) & (rows < blocks.shape[0]) & (columns >= 0) & (columns < blocks.shape[1])
    return bool(edge[rows[near], columns[near]].sum() > ADJOINING_SHARE * edge.sum())


def _without_handles(group: Group) -> Points:
    """Its points, less those of parts that are thin in the picture, such as a handle or a spout."""
    cloud, indices, (blocks, top, left) = group[0].cloud, indices_of(group), _silhouette(group)
    inwards = ndimage.distance_transform_edt(blocks)
    radius = THIN_SHARE * inwards.max()
    thick = ndimage.distance_transform_edt(inwards < radius) <= radius + 1
    body: Points = cloud.points[indices[thick[cloud.rows[indices] - top, cloud.columns[indices] - left]]]
    return body[:: 1 + len(body) // segmentation.SAMPLED_POINTS]


def _is_upright(kind: str, box: Thing) -> bool:
    """Whether its height is nearer to that of its kind than to its kind's width."""
    width, _, height = kind_of(kind, fixed=False).size
    return abs(box.size[2] - height) <= abs(box.size[2] - width) + 2 * SINK_M
