"""A depth camera's geometry. Its optical frame has x to the right, y down and z ahead; lengths are in metres."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.floating]


@dataclass(frozen=True)
class Pinhole:
    """Focal lengths and principal point in pixels, and the optical frame's pose in the world."""

    fx: float
    fy: float
    cx: float
    cy: float
    rotation: Points
    position: Points

    def to_world(self, columns: Points, rows: Points, depths: Points) -> Points:
        """The points (..., 3) that these pixels show, at these depths."""
        optical = np.stack([(columns - self.cx) / self.fx * depths, (rows - self.cy) / self.fy * depths, depths], -1)
        return np.asarray(optical @ self.rotation.T.astype(depths.dtype) + self.position.astype(depths.dtype))

    def to_pixels(self, points: Points) -> tuple[Points, Points, Points]:
        """The columns, rows and depths of points in the world. Only those with a positive depth are ahead."""
        x, y, depths = ((points - self.position) @ self.rotation).T
        ahead = np.maximum(depths, 1e-6)
        return self.cx + self.fx * x / ahead, self.cy + self.fy * y / ahead, depths


@dataclass(frozen=True)
class Frame:
    """RGB and depth of one size, pixel for pixel, taken at ROS time `stamp`. A depth of 0 is no reading."""

    stamp: float
    color: NDArray[np.uint8]
    depth: NDArray[np.float32]
    view: Pinhole
