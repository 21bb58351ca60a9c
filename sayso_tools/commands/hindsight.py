"""List or delete the lessons that camera-guided trials have left."""

import argparse


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--delete", nargs="+", default=[], metavar="ID", help="delete these lessons")


def run(args: argparse.Namespace) -> int:
    from llm_planner.guided.hindsight import Hindsight
    from sayso_core.errors import BadInput, unknown
    from sayso_core.storage import home_dir
    from sayso_tools.monitor.lines import printable

    kept = Hindsight(home_dir())
    for lesson_id in set(args.delete) - set(kept.ids()):
        raise BadInput(unknown("lesson", lesson_id, kept.ids()))
    for lesson_id in set(args.delete):
        kept.delete(lesson_id)
    for lesson_id in kept.ids():
        lesson = kept.read(lesson_id)
        print(printable(f'{lesson_id}  {lesson.rig}  "{lesson.task}" ({lesson.verdict}): {lesson.text}'))
    if not kept.ids():
        print("No hindsight is kept.")
    return 0
