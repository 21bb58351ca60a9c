"""A record in words: a summary for `sayso runs`, and the whole story for `sayso replay`."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from pydantic import ValidationError

from sayso_core.reports import Event, Status
from sayso_core.wire import from_json
from sayso_tools.monitor.lines import Line, line_for, operator_line, retry_line, tone_of
from sayso_tools.records.reading import Record


def lines(record: Record) -> Iterator[tuple[float, Line]]:
    """With seconds from the start. The executor adds its retries, and how plans that weren't the planner's ended."""
    commands: set[str] = set()
    refused = False  # A refusal is published as an empty plan, whose status may come after the outcome.
    for time, topic, value in record.messages:
        line = None
        with suppress(ValidationError):
            if topic == "planner/events":
                event = from_json(Event, value)
                (commands.discard if event.kind == "outcome" else commands.add)(event.command_id)
                line, refused = line_for(event), (event.kind, event.text) == ("outcome", "refused")
            elif topic == "robot_action_status":
                line = _status_line(from_json(Status, value), commanded=bool(commands) or refused)
                refused = False
            elif topic == "planner/operator":
                line = operator_line(value)
        if line:
            yield max(time - record.started, 0.0), line


def summary(record: Record) -> tuple[str, str]:
    """The outcomes, such as "2 done, 1 failed", and the first thing that was asked."""
    told = [line for _, line in lines(record)]
    heard = [line.text for line in told if line.kind == "heard"]
    outcomes = Counter(line.text for line in told if line.kind == "outcome")
    outcomes["unfinished"] = len(heard) - outcomes.total()
    counts = [f"{count} {name}" if len(heard) > 1 else name for name, count in (+outcomes).items()]
    return ", ".join(counts), next(iter(heard), "")


def _status_line(status: Status, *, commanded: bool) -> Line | None:
    if retry := retry_line(status):
        return retry
    if status.final and not commanded:
        text = f"{status.state}: {status.cause}" if status.cause else status.state
        return Line("plan", "Executor", text, tone_of(status.state))
    return None
