"""Start the nodes and the simulator, handle each input in turn, and shut down."""

import argparse
import sys
from pathlib import Path

from sayso_tools import options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help="a sentence or an audio file")
    options.add_scene(parser)
    parser.add_argument("--speed", type=options.speed, default=0.0, help="1 is real time (default: as fast as it can)")
    parser.add_argument("--cameras", action="store_true", help="find loose objects by sight")
    options.add_film(parser.add_argument)
    parser.add_argument("--no-record", dest="record", action="store_false", help="leave no run record")
    options.add_answering(parser)
    options.add_model(parser)
    parser.set_defaults(speaker="none")


def run(args: argparse.Namespace) -> int:
    from sayso_core.scene import load_scene, scene_path
    from sayso_core.storage import write_atomically
    from sayso_tools.session import SILENT, give, simulated
    from sayso_tools.terminal import Progress, conclude

    inputs = [options.read_input(text) for text in args.inputs]
    load_scene(args.scene)
    settings = {"scene": scene_path(args.scene), "speed": args.speed, "cameras": args.cameras, "speaker": args.speaker}
    nodes = [*SILENT, "recorder"] if args.record else list(SILENT)
    if any(isinstance(given, Path) for given in inputs):
        from sayso_voice.models import prepare

        prepare()
        nodes.append("voice")
    if args.cameras:
        from sayso_perception import siglip

        siglip.prepare()
    progress = Progress(as_json=args.json)
    with simulated(settings | options.model_settings(args), nodes) as (client, launcher):
        for given in inputs:
            outcome = give(client, given, progress, yes=args.yes)
            if outcome.outcome == "stopped" and client.interrupted:
                break
        truth = client.truth(args.film.suffix.lower()[1:] if args.film else "")
        for complaint in launcher.log("recorder").splitlines():
            if not complaint.startswith("[INFO]"):
                print(complaint, file=sys.stderr)
    status = conclude(outcome, truth.world, as_json=args.json)
    if truth.picture:
        write_atomically(args.film, truth.picture)
        print(f"Wrote {args.film}", file=progress.stream)
    elif args.film:
        print(f"No picture was written: {truth.error}.", file=sys.stderr)
    return status
