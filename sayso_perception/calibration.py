"""Finds a fixed camera's pose from a printed marker that lies flat at a known place, and remembers it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
from PIL import Image, ImageDraw
from pydantic import ValidationError
from transforms3d.euler import euler2mat
from transforms3d.quaternions import mat2quat

from sayso_core.errors import BadInput, SaysoError
from sayso_core.storage import home_dir, write_atomically
from sayso_core.wire import from_json, to_json
from sayso_kinematics.document import first_mistake
from sayso_kinematics.pinhole import Frame
from sayso_kinematics.planar import Vec3

MARKER_ID, MARKER_M = 7, 0.16
"""An ArUco marker of the 4 x 4 dictionary, and the side of its black square as printed."""
MAX_ERROR_PX = 1.5
MIN_SIDE_PX = 40.0
CLEARLY_BETTER = 2.0
"""A flat marker has two poses that nearly fit. The wrong one's error must be this many times the right one's."""
A4_MM, PIXELS_A_MM = (210, 297), 6


@dataclass(frozen=True)
class CameraPose:
    """The optical frame (z forward, y down) in the world: metres, and a quaternion (w, x, y, z)."""

    position: Vec3
    rotation: tuple[float, float, float, float]


@dataclass(frozen=True)
class Calibrations:
    cameras: dict[str, CameraPose] = field(default_factory=dict)
    format_version: Literal[1] = 1


def calibrations_path() -> Path:
    return home_dir() / "cameras.json"


def calibrated_cameras() -> dict[str, CameraPose]:
    """By topic prefix."""
    path = calibrations_path()
    try:
        return from_json(Calibrations, path.read_bytes()).cameras if path.exists() else {}
    except ValidationError as error:
        cause = f"{path} is damaged or from a newer Sayso ({first_mistake(error)})"
        raise BadInput(f"{cause}; move it away, and calibrate again") from error


def remember(camera: str, pose: CameraPose) -> None:
    write_atomically(calibrations_path(), to_json(Calibrations(calibrated_cameras() | {camera: pose})).encode())


def marker_sheet() -> Image.Image:
    """An A4 page with the marker in its middle. The marker's x axis points right, and its y axis up the page."""
    cv2 = _opencv()
    side = round(MARKER_M * 1000 * PIXELS_A_MM)
    sheet = Image.new("L", (A4_MM[0] * PIXELS_A_MM, A4_MM[1] * PIXELS_A_MM), "white")
    marker = cv2.aruco.generateImageMarker(cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50), MARKER_ID, side)
    sheet.paste(Image.fromarray(marker), ((sheet.width - side) // 2, (sheet.height - side) // 2))
    caption = f"x points right -->\nPrint at 100%: the black square is {MARKER_M * 1000:g} mm wide."
    where = sheet.width / 2, (sheet.height + side) / 2 + 30 * PIXELS_A_MM
    ImageDraw.Draw(sheet).text(where, caption, "black", anchor="mm", align="center", font_size=6 * PIXELS_A_MM)
    return sheet


def locate_camera(
    frames: Sequence[Frame], centre: Vec3, yaw: float, side: float = MARKER_M, distortion: Sequence[float] = ()
) -> CameraPose:
    """From pictures of the marker, whose x axis has heading `yaw` (rad). Raises SaysoError rather than guess."""
    cv2, view = _opencv(), frames[0].view
    corners = np.median([_corners(frame) for frame in frames], axis=0)
    if (shortest := np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1).min()) < MIN_SIDE_PX:
        raise SaysoError(f"The marker is only {shortest:.0f} pixels wide; bring it nearer, or print it larger.")
    square = np.array([(-1, 1, 0), (1, 1, 0), (1, -1, 0), (-1, -1, 0)]) * side / 2
    lens = np.array([(view.fx, 0, view.cx), (0, view.fy, view.cy), (0, 0, 1)]), np.array(distortion, float)
    _, turns, shifts, errors = cv2.solvePnPGeneric(square, corners, *lens, flags=cv2.SOLVEPNP_IPPE_SQUARE)
    best, other = errors.ravel()
    if not best < MAX_ERROR_PX:
        raise SaysoError("The marker's picture isn't that of a flat square; flatten it, and check camera_info.")
    if other < CLEARLY_BETTER * best:
        raise SaysoError("Two poses fit the marker equally well; move it to where the camera sees it at a slant.")
    turn, shift = cv2.solvePnPRefineLM(square, corners, *lens, turns[0], shifts[0])
    rotation = euler2mat(0.0, 0.0, yaw) @ cv2.Rodrigues(turn)[0].T
    x, y, z = (np.array(centre) - rotation @ shift.ravel()).tolist()
    w, i, j, k = mat2quat(rotation).tolist()
    return CameraPose((x, y, z), (w, i, j, k))


def _corners(frame: Frame) -> Any:
    """Clockwise from the marker's top left, in pixels."""
    aruco = _opencv().aruco
    parameters = aruco.DetectorParameters()
    parameters.cornerRefinementMethod = aruco.CORNER_REFINE_SUBPIX
    detector = aruco.ArucoDetector(aruco.getPredefinedDictionary(aruco.DICT_4X4_50), parameters)
    corners, ids, _ = detector.detectMarkers(np.ascontiguousarray(frame.color))
    found = [
        each for each, number in zip(corners, () if ids is None else ids.ravel(), strict=True) if number == MARKER_ID
    ]
    if len(found) != 1:
        raise SaysoError(f"The camera sees {len(found) or 'no'} markers; it must see exactly one, whole.")
    return found[0].reshape(4, 2).astype(float)


def _opencv() -> Any:
    try:
        import cv2
    except ImportError as error:
        raise SaysoError("Calibration needs OpenCV: pip install opencv-python-headless") from error
    return cv2
