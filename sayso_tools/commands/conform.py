"""Check that running drivers keep Sayso's promises. The robots move: start only their drivers, and stand clear."""

import argparse
from pathlib import Path

from sayso_tools import options

PATIENCE_S = 15.0


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("plan", type=Path, metavar="PLAN.json", help="one safe step of 5 s or more for each robot")
    options.add_scene(parser)
    options.add_network(parser)
    parser.add_argument("--brake-seconds", type=float, default=1.0, help="the time allowed to come to rest")


def run(args: argparse.Namespace) -> int:
    import asyncio

    from sayso_core.checker import check
    from sayso_core.errors import BadInput, PlanError
    from sayso_core.plan import read_plan
    from sayso_core.scene import load_scene
    from sayso_ros.loop import open_node
    from sayso_tools.conformance import Conformance
    from sayso_tools.network import joined

    scene = load_scene(args.scene)
    try:
        steps = check(scene, read_plan(args.plan)).steps
    except PlanError as error:
        raise BadInput(f"{args.plan}: {error}") from error
    if not steps or len({step.robot for step in steps}) < len(steps):
        raise BadInput(f"{args.plan}: give exactly one step for each robot to be checked")

    async def judge() -> int:
        broken = ""
        async with open_node("conformance", args.namespace) as node:
            async for finding in Conformance(node, scene, steps, PATIENCE_S, args.brake_seconds).findings():
                broken = finding.broken
                print(f"FAIL  {finding.promise}: {broken}" if broken else f"ok    {finding.promise}", flush=True)
        return 1 if broken else 0

    with joined(args.network):
        return asyncio.run(judge())
