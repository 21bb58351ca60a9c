"""Tables to plan for, and to run in physics without ROS."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pytest

from llm_planner.task import Task
from sayso_core.goals import Constraints, Goal
from sayso_core.reports import Event
from sayso_core.scene import build_scene
from sayso_core.world import World
from sayso_tools.rig import Rig


@pytest.fixture(scope="session")
def table() -> Callable[..., World]:
    """Each keyword is an object: its scene entry, or just where it is. Its kind is the last word of its name."""

    def build(**objects: Any) -> World:
        entries = {name: entry if isinstance(entry, dict) else {"at": entry} for name, entry in objects.items()}
        kinds = {name: {"kind": name.rpartition("_")[2], **entry} for name, entry in entries.items()}
        return build_scene({"robots": {"arms": {"kind": "yam_pair", "at": [0, 0]}}, "objects": kinds})

    return build


@pytest.fixture(scope="session")
def achieve() -> Callable[..., list[Event]]:
    """Runs the task loop on a rig, and gives its replans."""

    def run(rig: Rig, goals: Sequence[Goal], **constraints: Mapping[str, Any]) -> list[Event]:
        events: list[Event] = []
        asyncio.run(Task(rig, "test", events.append).achieve(goals, Constraints(**constraints)))
        return [event for event in events if event.kind == "replan"]

    return run
