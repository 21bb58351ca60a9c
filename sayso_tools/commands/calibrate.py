"""Find a fixed camera's pose from a printed marker. The tracker node then publishes it for each of its frames."""

import argparse
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sayso_core.errors import BadInput, SaysoError
from sayso_tools import options

PICTURES = 5
PATIENCE_S = 20.0


def configure(parser: argparse.ArgumentParser) -> None:
    job = parser.add_mutually_exclusive_group(required=True)
    job.add_argument("--sheet", type=Path, metavar="FILE.pdf", help="write the marker, to be printed")
    job.add_argument("--camera", metavar="PREFIX", help="the camera's topic prefix, such as arms/top_cam")
    parser.add_argument("--at", nargs=3, type=float, metavar=("X", "Y", "Z"), help="the marker's centre, in metres")
    parser.add_argument("--yaw", type=float, default=0.0, help="the heading of its x arrow, in degrees")
    parser.add_argument("--size", type=float, help="its black square's side in metres, if not as the sheet says")
    options.add_network(parser)


def run(args: argparse.Namespace) -> int:
    import asyncio

    from sayso_perception import calibration
    from sayso_tools.network import joined

    if args.sheet:
        calibration.marker_sheet().save(args.sheet, "PDF", resolution=calibration.PIXELS_A_MM * 25.4)
        print(f"Wrote {args.sheet}. Print it at 100%, and lay it flat in the camera's view.")
        return 0
    size = calibration.MARKER_M if args.size is None else args.size
    if not args.at or not all(map(math.isfinite, (*args.at, args.yaw, size))) or size <= 0:
        raise BadInput("give the marker's centre with --at X Y Z; every number must be finite, and --size positive")
    with joined(args.network):
        frames, distortion = asyncio.run(_watch(args.camera, args.namespace))
    pose = calibration.locate_camera(frames, tuple(args.at), math.radians(args.yaw), size, distortion)
    calibration.remember(args.camera, pose)
    place = ", ".join(f"{metres:.3f}" for metres in pose.position)
    print(f"{args.camera} is at [{place}]. Saved in {calibration.calibrations_path()}; restart Sayso to use it.")
    return 0


async def _watch(camera: str, namespace: str) -> tuple[list[Any], Sequence[float]]:
    """A few frames, and the lens's distortion. It reads depth too, so that a camera which passes is fit to use."""
    from geometry_msgs.msg import PoseStamped
    from rclpy.qos import qos_profile_sensor_data

    from sayso_ros import images
    from sayso_ros.loop import open_node, until

    got: dict[str, list[Any]] = {images.COLOR: [], images.DEPTH: [], images.INFO: []}
    async with open_node("calibration", namespace) as node:
        for part, messages in got.items():
            node.create_subscription(images.PARTS[part], f"{camera}/{part}", messages.append, qos_profile_sensor_data)
        await until(lambda: all(got.values()) and len(got[images.COLOR]) >= PICTURES, PATIENCE_S)
    for part in (part for part, messages in got.items() if not messages):
        raise SaysoError(f"Nothing arrived on {camera}/{part}.")
    rest = {part: messages[-1] for part, messages in got.items()} | {images.POSE: PoseStamped()}
    return [images.from_messages(rest | {images.COLOR: color}) for color in got[images.COLOR]], rest[images.INFO].d
