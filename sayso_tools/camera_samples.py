"""Takes a few frames from a depth camera, to calibrate it or to check it."""

from collections.abc import Sequence
from typing import Any

from geometry_msgs.msg import PoseStamped
from rclpy.qos import qos_profile_sensor_data

from sayso_core.errors import SaysoError
from sayso_kinematics.pinhole import Frame
from sayso_ros import images
from sayso_ros.loop import open_node, until

PICTURES = 5


async def sample_frames(
    camera: str, namespace: str, seconds: float, args: list[str] | None = None
) -> tuple[list[Frame], Sequence[float]]:
    """A few frames, and the lens's distortion. It reads depth too, so that a camera which passes is fit to use."""
    got: dict[str, list[Any]] = {images.COLOR: [], images.DEPTH: [], images.INFO: []}
    async with open_node("camera_sampler", namespace, args) as node:
        for part, messages in got.items():
            node.create_subscription(images.PARTS[part], f"{camera}/{part}", messages.append, qos_profile_sensor_data)
        await until(lambda: all(got.values()) and len(got[images.COLOR]) >= PICTURES, seconds)
    for part in (part for part, messages in got.items() if not messages):
        raise SaysoError(f"Nothing arrived on {camera}/{part}.")
    rest = {part: messages[-1] for part, messages in got.items()} | {images.POSE: PoseStamped()}
    return [images.from_messages(rest | {images.COLOR: color}) for color in got[images.COLOR]], rest[images.INFO].d
