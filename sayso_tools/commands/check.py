"""Play a plan on a scene, and say which step can't work and why."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from sayso_tools import options

if TYPE_CHECKING:
    from sayso_core.world import World


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("plan", type=Path, metavar="PLAN.json", help='a JSON array of {"action", "params"}')
    options.add_scene(parser)
    parser.add_argument("--goal", metavar="SENTENCE", help="a plain command that the plan must leave nothing to do for")
    parser.add_argument("--json", action="store_true", help="print just a record, with the predicted world")


def run(args: argparse.Namespace) -> int:
    from sayso_core.checker import check
    from sayso_core.errors import BadCall, BadInput, PlanError
    from sayso_core.plan import read_plan
    from sayso_core.reports import Outcome
    from sayso_core.scene import load_scene
    from sayso_tools.monitor.lines import printable
    from sayso_tools.terminal import conclude

    world, steps = load_scene(args.scene), read_plan(args.plan)
    try:
        checked = check(world, steps)
        if args.goal and (left := _left_to_do(checked.after, args.goal)):
            raise PlanError(f"it stops before the goal; {left}", len(steps), steps[-1].action if steps else "")
    except PlanError as error:
        if isinstance(error.__cause__, BadCall):
            raise BadInput(f"{args.plan}: {error}") from error
        outcome = Outcome("refused", [f"The plan can't work: {error}."])
    else:
        verdict = f"The plan can work: {len(steps)} step{'s' * (len(steps) != 1)} checked."
        outcome, world = Outcome("done", [verdict], plan=checked.steps), checked.after
    if not args.json:
        print(printable(outcome.said[0]))
    return conclude(outcome, world, as_json=args.json)


def _left_to_do(world: "World", goal: str) -> str | None:
    """What the planner would still do for a command, once the plan has ended."""
    import asyncio
    from contextlib import closing

    from llm_planner.planner import Planner
    from llm_planner.ports import Command, Rehearsal, Settings

    with closing(Planner(Rehearsal(world), Settings(model="none"), lambda _: None, None)) as planner:
        outcome = asyncio.run(planner.handle(Command(goal, accept_read_back=True)))
    if outcome.outcome != "done":
        return f"asked for it then, I would say: {' '.join(outcome.said).rstrip('.')}"
    return f"it still takes {', '.join(step.action for step in outcome.plan)}" if outcome.plan else None
