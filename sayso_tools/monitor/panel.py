"""The state behind a panel, folded from messages: live ones, or a record's."""

from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from sayso_core.names import spoken
from sayso_core.plan import Step
from sayso_core.reports import Event, Status
from sayso_core.wire import from_json
from sayso_core.world import FLOOR, Robot, World
from sayso_tools.monitor.lines import Line, Tone, line_for, operator_line, retry_line, tone_of

MAX_LINES = 300
MAX_PLANS = 20


@dataclass
class StepRow:
    number: int
    text: str
    state: str = "waiting"
    progress: float = 0.0
    note: str = ""
    """Why it failed or is being tried again, or what the driver added."""
    tone: Tone = "quiet"


@dataclass
class Plan:
    id: str
    steps: tuple[Step, ...] = ()
    start: str = ""
    """The world in which it was accepted, as JSON."""
    rows: dict[int, StepRow] = field(default_factory=dict)
    state: str = "running"
    cause: str = ""

    @property
    def verdict(self) -> str:
        """Its state, with the cause unless a row shows that."""
        shown = not self.cause or any(row.note == self.cause for row in self.rows.values())
        return self.state if shown else f"{self.state}: {self.cause}"


@dataclass(frozen=True)
class Health:
    name: str
    text: str
    tone: Tone


class Panel:
    """Messages that it can't read are passed over: anyone may publish on these topics."""

    def __init__(self) -> None:
        self.lines: deque[tuple[float, Line]] = deque(maxlen=MAX_LINES)
        """Each with its time, in seconds since the epoch."""
        self.question = ""
        self.voice = ""
        self._plans: dict[str, Plan] = {}
        self._world_text = ""
        self._world: World | None = World()

    def take(self, topic: str, value: Any, time: float) -> None:
        """Fold in one message. `topic` is its name in sayso_ros.topics."""
        with suppress(ValidationError):
            match topic:
                case "world":
                    self._world_text, self._world = value, None
                case "planner/events":
                    self._take_event(from_json(Event, value), time)
                case "robot_action_status":
                    self._take_status(from_json(Status, value), time)
                case "planner/question":
                    self.question = value
                case "planner/operator":
                    self.lines.append((time, operator_line(value)))
                case "voice/state":
                    self.voice = value

    @property
    def world(self) -> World:
        """Parsed only when it is read."""
        if self._world is None:
            self._world = parse_world(self._world_text)
        return self._world

    @property
    def plans(self) -> list[Plan]:
        """Those under way, or else the last one."""
        plans = list(self._plans.values())
        return [plan for plan in plans if plan.state == "running"] or plans[-1:]

    def health(self, *, stale: bool = False) -> list[Health]:
        """`stale` says that the world is no longer being published."""
        robots = [_health(robot, stale) for robot in self.world.robots.values()]
        return robots + [Health("voice", self.voice, "good" if self.voice == "listening" else "quiet")] * bool(
            self.voice
        )

    def _take_event(self, event: Event, time: float) -> None:
        line = line_for(event)
        if line and (line.kind != "step" or line.tone == "bad"):  # Steps that go well are in the plan's rows.
            self.lines.append((time, line))

    def _take_status(self, status: Status, time: float) -> None:
        plan = self._plans.setdefault(status.plan_id, Plan(status.plan_id))
        if len(self._plans) > MAX_PLANS:
            del self._plans[next(iter(self._plans))]
        if status.state == "accepted":
            plan.steps, plan.start = status.steps, self._world_text
            several = len({step.robot for step in status.steps}) > 1
            for number, step in enumerate(status.steps, 1):
                plan.rows[number] = StepRow(number, f"{step.robot}: " * several + step.describe())
        if status.step is not None:
            self._update_row(plan, status.step, status, time)
        if status.final:
            plan.state, plan.cause = status.state, status.cause

    def _update_row(self, plan: Plan, number: int, status: Status, time: float) -> None:
        row = plan.rows.setdefault(number, StepRow(number, status.action))
        if retry := retry_line(status):
            self.lines.append((time, retry))
        row.state, row.tone, row.note = status.state, tone_of(status.state), status.cause or status.detail or row.note
        if status.state in ("running", "done"):
            row.progress = status.progress


def parse_world(text: str) -> World:
    """Empty where the text is no world."""
    try:
        return from_json(World, text)
    except ValidationError:
        return World()


def _health(robot: Robot, stale: bool) -> Health:
    if stale or robot.fault:
        return Health(robot.name, "no news from it" if stale else robot.fault, "bad")
    facts = [robot.posture, f"at {spoken(robot.at)}" * (robot.at != FLOOR)]
    facts += [f"holding {spoken(arm.holding)}" for arm in robot.arms.values() if arm.holding]
    return Health(robot.name, ", ".join(filter(None, ["OK", *facts])), "good")
