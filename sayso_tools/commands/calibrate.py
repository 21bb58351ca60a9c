"""Find a fixed camera's pose from a printed marker. The tracker node then publishes it for each of its frames."""

import argparse
import math
from pathlib import Path

from sayso_core.errors import BadInput
from sayso_tools import options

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
    from sayso_tools.camera_samples import sample_frames
    from sayso_tools.network import joined

    if args.sheet:
        calibration.marker_sheet().save(args.sheet, "PDF", resolution=calibration.PIXELS_A_MM * 25.4)
        print(f"Wrote {args.sheet}. Print it at 100%, and lay it flat in the camera's view.")
        return 0
    size = calibration.MARKER_M if args.size is None else args.size
    if not args.at or not all(map(math.isfinite, (*args.at, args.yaw, size))) or size <= 0:
        raise BadInput("give the marker's centre with --at X Y Z; every number must be finite, and --size positive")
    with joined(args.network):
        frames, distortion = asyncio.run(sample_frames(args.camera, args.namespace, PATIENCE_S))
    pose = calibration.locate_camera(frames, tuple(args.at), math.radians(args.yaw), size, distortion)
    calibration.remember(args.camera, pose)
    place = ", ".join(f"{metres:.3f}" for metres in pose.position)
    print(f"{args.camera} is at [{place}]. Saved in {calibration.calibrations_path()}; restart Sayso to use it.")
    return 0
