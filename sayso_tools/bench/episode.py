"""One episode through the real nodes: load a scene, give a command, and ask the simulator what came of it."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sayso_core.reports import Event, Outcome
from sayso_core.world import World
from sayso_tools.bench.report import Report
from sayso_tools.client import Client


@dataclass(frozen=True)
class Episode:
    outcome: Outcome
    truth: World
    """The simulator's state afterwards, at rest. Judge by this, never by the outcome."""
    tally: dict[str, float]
    """The simulator's counts. "seconds" is the simulated time in which anything moved."""
    wall_seconds: float
    events: list[Event] = field(default_factory=list)

    @property
    def account(self) -> str:
        """The robot's own word, to explain a failure with."""
        replans = [event.text for event in self.events if event.kind == "replan"]
        return " ".join([f"[{self.outcome.outcome}]", *replans, *self.outcome.said])


def play(client: Client, scene: World, text: str, faults: Sequence[Mapping[str, Any]] = ()) -> Episode:
    """Read-backs are accepted."""
    client.load(scene, faults)
    events: list[Event] = []
    began = time.monotonic()
    outcome = client.say(text, yes=True, on_event=events.append)
    truth = client.truth()
    return Episode(outcome, truth.world, truth.tally, time.monotonic() - began, events)


def score(report: Report, client: Client, name: str, cause: str | None, at_least: float | None = None) -> None:
    """Count a success where there is no `cause` of failure; otherwise keep the cause, and a picture."""
    report.count(name, not cause, at_least=at_least)
    if cause:
        report.fail(name, cause, client.truth("png").picture if report.path else b"")
