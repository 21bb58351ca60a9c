"""List the run records, oldest first, with their sizes. Sayso never deletes one."""

import argparse
import json
from pathlib import Path
from typing import Any

from sayso_core.errors import BadInput

LATEST = 20
COMMAND_COLUMNS = 50


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help=f"every run, not just the latest {LATEST}")
    parser.add_argument("--json", action="store_true", help="print a JSON object a line")


def run(args: argparse.Namespace) -> int:
    from sayso_tools.records.reading import all_runs
    from sayso_tools.records.writing import runs_dir

    paths = all_runs()
    entries = [_entry(path) for path in (paths if args.all else paths[-LATEST:])]
    if args.json:
        print("".join(json.dumps(entry) + "\n" for entry in entries), end="")
    elif not paths:
        print(f"No runs in {runs_dir()} yet. `sayso run` and `sayso up` record them.")
    else:
        _print_table(entries)
        total, hidden = _size(sum(path.stat().st_size for path in paths)), len(paths) - len(entries)
        more = f" --all lists {hidden} more." if hidden else ""
        print(f"\n{len(paths)} run{'s' * (len(paths) > 1)}, {total}, in {runs_dir()}.{more}")
    return 0


def _entry(path: Path) -> dict[str, Any]:
    from sayso_tools.records.reading import read
    from sayso_tools.records.story import summary

    entry = {"run": path.stem, "path": str(path), "bytes": path.stat().st_size}
    try:
        record = read(path, skip=("world",))
    except (BadInput, OSError) as error:
        return {**entry, "ending": "unreadable", "error": str(error)}
    outcomes, command = summary(record)
    facts = {"scene": record.about.get("scene", ""), "seconds": round(record.seconds, 1), "ending": record.ending}
    return {**entry, **facts, "outcomes": outcomes, "command": command}


def _print_table(entries: list[dict[str, Any]]) -> None:
    from sayso_tools.monitor.lines import printable

    rows = [["RUN", "SCENE", "LENGTH", "SIZE", "OUTCOME", "FIRST COMMAND"]]
    for entry in entries:
        outcome = entry.get("outcomes", "") + ("" if entry["ending"] == "closed" else f" ({entry['ending']})")
        command = entry.get("command", "")
        command = command if len(command) <= COMMAND_COLUMNS else command[: COMMAND_COLUMNS - 3] + "..."
        length = f"{entry['seconds']:.0f} s" if "seconds" in entry else ""
        cells = [entry["run"], entry.get("scene", ""), length, _size(entry["bytes"]), outcome.strip(), command]
        rows.append([printable(cell) or "-" for cell in cells])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def _size(count: int) -> str:
    return f"{count / 1e6:.1f} MB" if count >= 1e6 else f"{count / 1e3:.0f} kB"
