"""The same planning as a run's, with no ROS and no motion. It reports the predicted world."""

import argparse
import json
from pathlib import Path

from sayso_core.errors import BadInput
from sayso_tools import options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help="a sentence or an audio file")
    options.add_scene(parser)
    parser.add_argument(
        "--cases", type=Path, metavar="FILE", help='lines of {"id", "text", "scene"}; prints a record each'
    )
    options.add_answering(parser)
    options.add_model(parser)


def run(args: argparse.Namespace) -> int:
    import asyncio

    if bool(args.inputs) == bool(args.cases):
        raise BadInput("give either inputs or --cases")
    return asyncio.run(_plan_cases(args) if args.cases else _plan_inputs(args))


async def _plan_inputs(args: argparse.Namespace) -> int:
    from contextlib import closing

    from llm_planner.planner import Planner
    from llm_planner.ports import Command, Rehearsal, Settings
    from sayso_core.scene import load_scene
    from sayso_core.storage import home_dir
    from sayso_tools.terminal import NOTHING_HEARD, Progress, conclude
    from sayso_voice.transcript import Transcript

    inputs = [options.read_input(text) for text in args.inputs]
    robots, progress = Rehearsal(load_scene(args.scene)), Progress(as_json=args.json)
    with closing(Planner(robots, Settings(**options.model_settings(args)), progress, home_dir())) as planner:
        for given in inputs:
            heard = Transcript(str(given))
            if isinstance(given, Path):
                from sayso_voice.files import hear_file, names_in

                heard = hear_file(str(given), names_in(robots.world))
            command = Command(
                heard.text, accept_read_back=args.yes, unsure=not heard.sure, alternatives=heard.alternatives
            )
            outcome = progress.finish(await planner.handle(command) if heard.text else NOTHING_HEARD)
    return conclude(outcome, robots.world, as_json=args.json)


async def _plan_cases(args: argparse.Namespace) -> int:
    from llm_planner.ports import Settings
    from sayso_tools.cases import plan_cases, read_cases
    from sayso_tools.terminal import record

    settings = Settings(**options.model_settings(args))
    async for case, outcome, world in plan_cases(read_cases(args.cases), settings, yes=args.yes):
        print(json.dumps({"id": case.id, **record(outcome, world)}), flush=True)
    return 0
