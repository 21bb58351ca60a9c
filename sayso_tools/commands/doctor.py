"""Check the set-up without moving anything, and give the fix for each failure."""

import argparse
import os
from collections.abc import Iterator
from functools import partial

from sayso_tools import options, ros_names
from sayso_tools.doctor.finding import Check, Trouble


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_scene(parser)
    parser.add_argument("--hardware", action="store_true", help="check the scene's real robots too")
    parser.add_argument("--camera", action="append", default=[], metavar="PREFIX", help="check this depth camera too")
    parser.add_argument(
        "--remap", type=ros_names.remappings, default="", metavar="RULES", help="as the launch argument of that name"
    )
    parser.add_argument("--config", metavar="DIR", help="your configuration folder (default: $SAYSO_CONFIG)")
    parser.add_argument("--base-url", metavar="URL", help="check this endpoint in the embedded model's place")
    parser.add_argument("--model", metavar="NAME", default="", help="the model at that endpoint")
    options.add_network(parser)


def run(args: argparse.Namespace) -> int:
    from sayso_tools.network import joined

    if args.config:
        os.environ["SAYSO_CONFIG"] = args.config
    with joined(args.network):
        passed = [_report(name, check) for name, check in _checks(args)]
    print("Ready." if all(passed) else f"Not ready: {passed.count(False)} to fix.")
    return 0 if all(passed) else 1


def _checks(args: argparse.Namespace) -> Iterator[tuple[str, Check]]:
    from sayso_core.scene import load_scene
    from sayso_tools.doctor import machine

    scene = load_scene(args.scene)
    yield "ROS", machine.ros
    yield "network", partial(machine.reach, args.network)
    yield "configuration", machine.configuration
    yield "extensions", machine.extensions
    yield "data folder", machine.data_folder
    yield "speech model", partial(machine.model, "speech")
    language = (
        partial(machine.endpoint, args.base_url, args.model) if args.base_url else partial(machine.model, "language")
    )
    yield "language model", language
    yield "vision model", partial(machine.model, "vision")
    yield "microphone", partial(machine.sound, "input")
    yield "speaker", partial(machine.sound, "output")
    yield "spoken answers", machine.spoken_answers
    yield "pictures", machine.pictures
    if not (args.hardware or args.camera):
        return
    from sayso_tools.doctor import robots  # It needs a working ROS, which the checks above don't.

    graph = robots.Graph(args.namespace, args.remap)
    if args.hardware:
        yield from robots.checks(scene, graph)
    for camera in args.camera:
        yield camera, partial(robots.camera, camera, graph)


def _report(name: str, check: Check) -> bool:
    """Print one check's result, and say whether Sayso can work. A check that crashes doesn't hide the others."""
    try:
        print(f"ok    {name}: {check()}", flush=True)
    except Trouble as trouble:
        print(f"{'FAIL' if trouble.fatal else 'note'}  {name}: {trouble}\n      fix: {trouble.fix}", flush=True)
        return not trouble.fatal
    except Exception as error:
        print(f"FAIL  {name}: {error}", flush=True)
        return False
    return True
