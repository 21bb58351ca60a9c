"""Plot benchmark reports side by side: rates with their 95% intervals, other figures, and the targets."""

import argparse
from pathlib import Path

from sayso_core.errors import BadInput

SUFFIXES = (".png", ".svg", ".pdf")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("reports", nargs="+", type=Path, metavar="REPORT", help="written by `sayso bench --report`")
    parser.add_argument("-o", "--output", type=Path, default=Path("plot.png"), metavar="FILE", help="default: plot.png")
    parser.add_argument("--labels", metavar="A,B", help="a name for each report (default: its file's)")
    parser.add_argument("--measure", default="", metavar="TEXT", help="only the measures with this in their name")


def run(args: argparse.Namespace) -> int:
    from sayso_core.storage import write_atomically
    from sayso_tools.monitor.plots import plot, read_report

    if args.output.suffix.lower() not in SUFFIXES:
        raise BadInput(f"{args.output}: the name must end in one of {', '.join(SUFFIXES)}")
    stems = [path.stem for path in args.reports]
    labels = args.labels.split(",") if args.labels else stems if len(set(stems)) == len(stems) else args.reports
    if not len(args.reports) == len(labels) == len(set(labels)):
        raise BadInput("each report needs a label of its own")
    reports = {str(label): read_report(path) for label, path in zip(labels, args.reports, strict=True)}
    write_atomically(args.output, plot(reports, args.measure, args.output.suffix.lower()[1:]))
    print(f"Wrote {args.output}")
    return 0
