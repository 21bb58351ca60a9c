"""Play a plan on a scene, and say which step can't work and why."""

import argparse
from pathlib import Path

from sayso_tools import options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("plan", type=Path, metavar="PLAN.json", help='a JSON array of {"action", "params"}')
    options.add_scene(parser)
    parser.add_argument("--json", action="store_true", help="print just a record, with the predicted world")


def run(args: argparse.Namespace) -> int:
    from sayso_core.checker import check
    from sayso_core.document import read_bytes
    from sayso_core.errors import BadInput, PlanError
    from sayso_core.plan import MAX_PLAN_BYTES, parse_plan
    from sayso_core.reports import Outcome
    from sayso_core.scene import load_scene
    from sayso_tools.monitor.lines import printable
    from sayso_tools.terminal import conclude

    world = load_scene(args.scene)
    try:
        steps = parse_plan(read_bytes(args.plan, MAX_PLAN_BYTES))
    except PlanError as error:
        raise BadInput(f"{args.plan}: {error}") from error
    try:
        checked = check(world, steps)
    except PlanError as error:
        outcome = Outcome("refused", [f"The plan can't work: {error}."])
    else:
        verdict = f"The plan can work: {len(steps)} step{'s' * (len(steps) != 1)} checked."
        outcome, world = Outcome("done", [verdict], plan=checked.steps), checked.after
    if not args.json:
        print(printable(outcome.said[0]))
    return conclude(outcome, world, as_json=args.json)
