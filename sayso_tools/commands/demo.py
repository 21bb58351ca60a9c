"""`sayso run` on the shipped recording, with the answer spoken aloud and a film left behind."""

import argparse

from sayso_tools import options
from sayso_tools.commands import run as run_command

RECORDING = "resource/audio/put_all_the_cubes_on_the_plate.flac"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--film", type=options.picture, default="demo.gif", metavar="FILE", help="default: demo.gif")


def run(args: argparse.Namespace) -> int:
    from sayso_kinematics.resources import share_dir

    parser = argparse.ArgumentParser()
    run_command.configure(parser)
    parser.set_defaults(speaker="default", film=args.film)
    print("Starting the ROS 2 nodes and the simulator, and playing them a recording.", flush=True)
    return run_command.run(parser.parse_args([str(share_dir() / RECORDING), "--model", "none"]))
