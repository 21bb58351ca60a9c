"""Shows a command's progress and its result in a terminal."""

import json
import sys
from typing import Any

from sayso_core.reports import Event, Outcome
from sayso_core.world import World
from sayso_tools.monitor.lines import line_for

NOTHING_HEARD = Outcome("refused", ["I heard no speech in that recording."])
_UNSHOWN = ("model", "outcome")
"""Kinds of line that would only repeat, in a terminal, what Sayso says."""


class Progress:
    """Prints one input's events: to standard error when standard output is kept for JSON."""

    def __init__(self, *, as_json: bool) -> None:
        self.stream = sys.stderr if as_json else sys.stdout
        self._said: list[str] = []

    def __call__(self, event: Event) -> None:
        if event.kind == "said":
            self._said.append(event.text)
        if (line := line_for(event)) and line.kind not in _UNSHOWN:
            print(line, file=self.stream, flush=True)

    def finish(self, outcome: Outcome) -> Outcome:
        """Print whatever was said that no event brought."""
        for sentence in [sentence for sentence in outcome.said if sentence not in self._said]:
            self(Event("", "said", sentence))
        self._said.clear()
        return outcome


def record(outcome: Outcome, world: World) -> dict[str, Any]:
    """What --json prints."""
    return {
        "outcome": outcome.outcome,
        "said": outcome.said,
        "read_back": outcome.read_back,
        "llm_calls": outcome.llm_calls,
        "plan": [step.as_dict() for step in outcome.plan],
        "objects": {
            name: {
                "position": _rounded(thing.position),
                "at": thing.at,
                **({"state": thing.state} if thing.state else {}),
            }
            for name, thing in world.objects.items()
        },
        "robots": {
            name: {"position": _rounded(robot.position), "at": robot.at} for name, robot in world.robots.items()
        },
    }


def conclude(outcome: Outcome, world: World, *, as_json: bool) -> int:
    """Print the record if it was asked for, and give the exit status."""
    if as_json:
        print(json.dumps(record(outcome, world)))
    return 0 if outcome.outcome in ("done", "answered") else 1


def _rounded(position: tuple[float, ...]) -> list[float]:
    return [round(float(coordinate), 4) for coordinate in position]
