"""A depth camera's four topics, and its frames as standard messages."""

import array
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion
from numpy.typing import NDArray
from rclpy.time import Time
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from transforms3d.quaternions import mat2quat, quat2mat

from sayso_core.errors import BadInput
from sayso_kinematics.pinhole import Frame, Pinhole

COLOR, DEPTH, INFO, POSE = "image_raw", "depth/image_raw", "camera_info", "pose"
PARTS: dict[str, Any] = {COLOR: Image, DEPTH: Image, INFO: CameraInfo, POSE: PoseStamped}
"""Each topic under a camera's name, and its type. Depth is aligned to colour; the pose is the optical frame's."""
METRES_A_MILLIMETRE = 0.001
_COLOR_CHANNELS = {
    "rgb8": (3, [0, 1, 2]),
    "bgr8": (3, [2, 1, 0]),
    "rgba8": (4, [0, 1, 2]),
    "bgra8": (4, [2, 1, 0]),
    "mono8": (1, [0, 0, 0]),
}
"""For each encoding, its channels, and which of them are red, green and blue."""
_DEPTH_UNITS = {"16UC1": ("u2", METRES_A_MILLIMETRE), "32FC1": ("f4", 1.0)}


def to_messages(frame: Frame, camera: str) -> dict[str, Any]:
    stamp, view = Time(nanoseconds=round(frame.stamp * 1e9)).to_msg(), frame.view
    header, (height, width) = Header(stamp=stamp, frame_id=f"{camera}_optical"), frame.depth.shape
    intrinsics = [view.fx, 0.0, view.cx, 0.0, view.fy, view.cy, 0.0, 0.0, 1.0]
    projection = np.pad(np.reshape(intrinsics, (3, 3)), ((0, 0), (0, 1))).ravel()
    return {
        COLOR: _image(header, frame.color, "rgb8"),
        DEPTH: _image(header, np.rint(frame.depth / METRES_A_MILLIMETRE).astype("<u2"), "16UC1"),
        INFO: CameraInfo(header=header, width=width, height=height, k=intrinsics, r=np.eye(3).ravel(), p=projection),
        POSE: pose_message(stamp, view.position, view.rotation),
    }


def pose_message(stamp: Any, position: NDArray[Any], rotation: NDArray[Any]) -> PoseStamped:
    """An optical frame's pose in the world, from its position and its rotation matrix."""
    point = Point(**dict(zip("xyz", position.tolist(), strict=True)))
    turn = Quaternion(**dict(zip("wxyz", mat2quat(rotation).tolist(), strict=True)))
    return PoseStamped(header=Header(stamp=stamp, frame_id="world"), pose=Pose(position=point, orientation=turn))


def from_messages(messages: dict[str, Any]) -> Frame:
    """Raises BadInput where they don't make a frame."""
    color, depth, info, pose = (messages[part] for part in PARTS)
    if depth.encoding not in _DEPTH_UNITS:
        raise BadInput(f"depth in {depth.encoding!r} can't be read; use {' or '.join(_DEPTH_UNITS)}")
    if len({(each.width, each.height) for each in (color, depth, info)}) > 1:
        raise BadInput("colour, depth and camera info differ in size; use depth that is aligned to colour")
    at, turn = pose.pose.position, pose.pose.orientation
    fx, _, cx, _, fy, cy = map(float, info.k[:6])
    if min(fx, fy) <= 0 or not np.isfinite([fx, fy, cx, cy, at.x, at.y, at.z, turn.w, turn.x, turn.y, turn.z]).all():
        raise BadInput("the camera's calibration or pose is missing")
    number, unit = _DEPTH_UNITS[depth.encoding]
    metres = np.nan_to_num(_pixels(depth, number, 1)[..., 0].astype(np.float32) * np.float32(unit), posinf=0, neginf=0)
    view = Pinhole(fx, fy, cx, cy, quat2mat((turn.w, turn.x, turn.y, turn.z)), np.array([at.x, at.y, at.z]))
    return Frame(stamp_of(depth), color_pixels(color), metres, view)


def color_pixels(image: Any) -> NDArray[np.uint8]:
    """Rows of red, green and blue. Raises BadInput."""
    if image.encoding not in _COLOR_CHANNELS:
        raise BadInput(f"pictures in {image.encoding!r} can't be read; use one of {', '.join(_COLOR_CHANNELS)}")
    channels, order = _COLOR_CHANNELS[image.encoding]
    return _pixels(image, "u1", channels)[..., order]


def stamp_of(message: Any) -> float:
    """In seconds, and never before the instant that was rounded to make it."""
    return float(message.header.stamp.sec + (message.header.stamp.nanosec + 1) * 1e-9)


def _image(header: Header, pixels: NDArray[Any], encoding: str) -> Image:
    height, width = pixels.shape[:2]
    data = array.array("B", pixels.tobytes())
    return Image(header=header, height=height, width=width, encoding=encoding, step=len(data) // height, data=data)


def _pixels(image: Any, number: str, channels: int) -> NDArray[Any]:
    dtype = np.dtype((">" if image.is_bigendian else "<") + number)
    used = image.width * channels * dtype.itemsize
    if not 0 < used <= image.step or not 0 < len(image.data) == image.step * image.height:
        raise BadInput("an image's data doesn't match its size")
    rows = np.frombuffer(image.data, np.uint8).reshape(image.height, image.step)[:, :used]
    return np.ascontiguousarray(rows).view(dtype).reshape(image.height, image.width, channels)
