"""Names colours from pixels. A model accepts wrong colours too readily to be asked."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from sayso_core.kinds import rgb
from sayso_kinematics.pinhole import Points
from sayso_perception.settings import settings

BLACK, PALE = 0, 1
"""The classes with no hue. Shade makes white look gray, so only a whole object tells those two apart."""
DARKEST = 0.16
LEAST_SATURATION = 0.22
WHITE_FROM = 0.63
COLORFUL_SHARE = 0.3
"""An object with this much of one hue is called by it, whatever gray or white parts it has."""


def classes_of(pixels: NDArray[np.uint8]) -> NDArray[np.intp]:
    """For each RGB pixel, BLACK, PALE, or 2 plus the index of the nearest named colour, however brightly it is lit."""
    brightness = pixels.max(axis=1).astype(np.float32)
    tints = pixels / np.maximum(brightness, 1.0)[:, None]
    nearest = ((_palette() ** 2).sum(axis=1) - 2 * tints @ _palette().T).argmin(axis=1)
    hueless = tints.min(axis=1) > 1 - LEAST_SATURATION
    return np.select([brightness < 255 * DARKEST, hueless], [BLACK, PALE], nearest + 2)


def color_of(pixels: NDArray[np.uint8], heights: Points) -> str:
    """The one word for an object's pixels. The higher count for more: a plant isn't called after its pot."""
    classes, names = classes_of(pixels), settings().naming.colors
    weights = 0.5 + (heights - heights.min()) / (np.ptp(heights) or 1.0)
    counts = np.bincount(classes, weights, len(names) + 2)
    hue = int(counts[2:].argmax())
    if counts[hue + 2] >= min(COLORFUL_SHARE * counts.sum(), counts[:2].max()):
        return names[hue]
    if counts[BLACK] > counts[PALE]:
        return "black"
    return "white" if np.percentile(pixels[classes == PALE].max(axis=1), 95) > 255 * WHITE_FROM else "gray"


def share_of(color: str, pixels: NDArray[np.uint8]) -> float:
    """How many of the pixels could be of a named colour. Any could, where it is one that is never read."""
    classes = {"black": BLACK, "gray": PALE, "white": PALE} | {c: k + 2 for k, c in enumerate(settings().naming.colors)}
    return float((classes_of(pixels) == classes[color]).mean()) if color in classes else 1.0


@cache
def _palette() -> NDArray[np.float64]:
    colors = np.array([rgb(name) for name in settings().naming.colors])
    return np.asarray(colors / colors.max(axis=1, keepdims=True))
