"""Run a benchmark suite. Exit status 1 where it misses a target that it states.

A suite is a module in sayso_tools.bench with `run(args, report)`, and optionally `configure(parser)`.
"""

import argparse
import importlib
import sys
from pathlib import Path

from sayso_tools import options

SUITES = (
    "latency",
    "pick",
    "arms",
    "tabletop",
    "quadruped",
    "fetch",
    "language",
    "voice",
    "stop",
    "soak",
    "speed",
    "network",
)


def configure(parser: argparse.ArgumentParser) -> None:
    suites = parser.add_subparsers(title="suites", dest="suite", metavar="|".join(SUITES), required=True)
    for name in SUITES:
        suite = suites.add_parser(name)
        suite.add_argument("--seed", type=int, default=0, help="the same seed gives the same episodes (default: 0)")
        suite.add_argument("--episodes", type=_positive, metavar="N", help="how many (default: as the targets state)")
        suite.add_argument("--only", type=int, metavar="I", help="repeat just this episode")
        suite.add_argument("--report", type=Path, metavar="FILE", help="write JSON, with failures' pictures beside it")
        suite.add_argument("--traceback", action="store_true", help="show where an error came from")
        options.add_model(suite)
        if sys.argv[1:3] == ["bench", name]:
            module = importlib.import_module(f"sayso_tools.bench.{name}")
            suite.description, suite.formatter_class = module.__doc__, argparse.RawDescriptionHelpFormatter
            getattr(module, "configure", lambda _: None)(suite)


def run(args: argparse.Namespace) -> int:
    from sayso_tools.bench.report import Report

    report = Report(args.suite, args.seed, args.report, args.only, sys.argv[1:])
    try:
        with report.private_home():
            importlib.import_module(f"sayso_tools.bench.{args.suite}").run(args, report)
        report.complete = True
    finally:
        print(report.summary())
        report.save()
    return 0 if report.passed else 1


def _positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)
