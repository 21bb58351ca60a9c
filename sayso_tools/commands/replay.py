"""Tell what happened in a recorded run, and show it in the console or as a film. It can never move a robot."""

import argparse
import contextlib
from typing import TYPE_CHECKING

from sayso_tools import options

if TYPE_CHECKING:
    from sayso_tools.records.reading import Record


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "record", nargs="?", metavar="RUN", help="a file, or part of a run's name (default: the latest)"
    )
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--text", action="store_true", help="just print the story; serve no console")
    options.add_film(instead.add_argument)


def run(args: argparse.Namespace) -> int:
    from sayso_tools.monitor.lines import printable
    from sayso_tools.records import story
    from sayso_tools.records.reading import find_run, read

    record = read(find_run(args.record), skip=("world",) if args.text else ())
    ending = "" if record.ending == "closed" else f" ({record.ending})"
    print(printable(f"Run {record.path.stem}, scene {record.about.get('scene')}{ending}"))
    for seconds, line in story.lines(record):
        print(f"{seconds:8.2f} s  {line}")
    if args.film:
        from sayso_core.storage import write_atomically
        from sayso_tools.records.film import film

        write_atomically(args.film, film(record, args.film.suffix.lower()[1:]))
        print(f"Wrote {args.film}")
    elif not args.text:
        import asyncio

        with contextlib.suppress(KeyboardInterrupt):
            asyncio.run(_serve(record))
    return 0


async def _serve(record: "Record") -> None:
    import asyncio

    from sayso_tools.console.replay import ReplayViewer
    from sayso_tools.console.server import serving

    async with serving(lambda: ReplayViewer(record), port=0) as address:
        print(f"Console: {address}\nCtrl-C ends the replay.", flush=True)
        await asyncio.Event().wait()
