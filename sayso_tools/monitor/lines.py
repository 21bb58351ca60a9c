"""The planner's events and the executor's retries, as lines for people."""

from dataclasses import dataclass
from typing import Literal

from sayso_core.reports import Event, Status

Tone = Literal["plain", "quiet", "person", "robot", "good", "warning", "bad"]

COLORS: dict[Tone, str] = {
    "plain": "#1d2430",
    "quiet": "#667085",
    "person": "#1d4ed8",
    "robot": "#1d2430",
    "good": "#15703a",
    "warning": "#a85a00",
    "bad": "#c01c1c",
}
"""For the rqt panel and films. The console's style sheet has a class for each tone."""
_KINDS: dict[str, tuple[str, Tone]] = {
    "heard": ("Heard", "person"),
    "understood": ("Understood", "plain"),
    "said": ("Sayso", "robot"),
    "plan": ("Plan", "quiet"),
    "replan": ("Replan", "warning"),
    "note": ("Note", "quiet"),
}
_STATES: dict[str, Tone] = {
    "waiting": "quiet",
    "done": "good",
    "answered": "good",
    "asked": "warning",
    "stopped": "warning",
    "failed": "bad",
    "refused": "bad",
}


@dataclass(frozen=True)
class Line:
    kind: str
    label: str
    text: str
    tone: Tone = "plain"

    def __str__(self) -> str:
        return printable(f"  {self.label} {self.text}" if self.kind == "step" else f"{self.label}: {self.text}")


def line_for(event: Event) -> Line | None:
    """None for an event that isn't worth a line."""
    if event.kind == "step":
        return _step_line(event)
    if event.kind == "model":
        return Line("model", "Model", _model_call(event), "quiet")
    if event.kind == "outcome":
        return Line("outcome", "Outcome", event.text, tone_of(event.text))
    label, tone = _KINDS[event.kind]
    return Line(event.kind, label, event.text.removeprefix("Replanning: "), tone)


def retry_line(status: Status) -> Line | None:
    """None unless the status tells of a step that is being tried again."""
    return Line("retry", "Retry", status.cause, "warning") if status.state == "running" and status.cause else None


def operator_line(text: str) -> Line:
    return Line("operator", "Operator", text, "person")


def tone_of(state: str) -> Tone:
    """For the state of a step or a plan, or an outcome."""
    return _STATES.get(state, "plain")


def printable(text: str) -> str:
    """Names and sentences stay text: a control character could otherwise command the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _step_line(event: Event) -> Line | None:
    state, cause = str(event.data.get("state")), event.data.get("cause", "")
    if state == "done":
        return None
    ending = "" if state == "running" else f" {state}: {cause}" if cause else f" {state}"
    return Line("step", f"[{event.data.get('step')}/{event.data.get('of')}]", event.text + ending, tone_of(state))


def _model_call(event: Event) -> str:
    """`tokens` is the endpoint's `usage`, which some leave out."""
    usage, seconds = event.data.get("tokens"), event.data.get("seconds")
    costs = [f"{seconds:.1f} s"] if isinstance(seconds, float) else []
    if isinstance(usage, dict):
        costs.append(f"{usage.get('prompt_tokens')} tokens in, {usage.get('completion_tokens')} out")
    return f"{event.text} ({', '.join(costs)})".lstrip() if costs else event.text
