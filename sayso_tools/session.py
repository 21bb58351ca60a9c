"""A private simulated system with a client on it, for `run`, `demo`, benchmarks and tests."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sayso_core.reports import Outcome
from sayso_ros.loop import until
from sayso_tools.client import Client
from sayso_tools.launcher import Launcher
from sayso_tools.terminal import NOTHING_HEARD, Progress
from sayso_voice.transcript import Transcript

SILENT = ("simulator", "world", "action_executor", "cognitive_planner")
"""Every node but the voice."""
QUIET_AND_FAST = {"speed": 0.0, "microphone": "none", "speaker": "none"}
START_S = 120.0


@contextmanager
def simulated(settings: Mapping[str, Any], nodes: Iterable[str] = SILENT) -> Iterator[tuple[Client, Launcher]]:
    """Start nodes on a DDS domain of their own. Unless the settings say otherwise, at full speed and without sound."""
    with (
        Launcher(nodes, {**QUIET_AND_FAST, **settings}) as launcher,
        Client(patience=START_S, check=launcher.check) as client,
    ):
        if "recorder" in launcher.specs:
            client.call(until(lambda: _has_joined(client, launcher, "recorder"), START_S))
        yield client, launcher


def _has_joined(client: Client, launcher: Launcher, node: str) -> bool:
    """Or never will. A short run could otherwise be over before it was recorded."""
    launcher.check()
    return node in client.node.get_node_names() or launcher.processes[node].poll() is not None


def give(client: Client, given: str | Path, progress: Progress, *, yes: bool) -> Outcome:
    """Hand over a sentence or an audio file, and show how it goes."""
    heard = client.hear(given) if isinstance(given, Path) else Transcript(given)
    if not heard.text:
        return progress.finish(NOTHING_HEARD)
    return progress.finish(
        client.say(heard.text, yes=yes, unsure=not heard.sure, alternatives=heard.alternatives, on_event=progress)
    )
