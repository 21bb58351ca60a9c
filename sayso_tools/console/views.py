"""A panel as the sections of the console's page."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from typing import Any

from sayso_core.plan import Step
from sayso_core.world import World
from sayso_tools.monitor.panel import Health, Panel

_DRAWING = ThreadPoolExecutor(1)
"""Off the event loop, so that a stop never waits for a drawing; and one thread, because robots' models are shared."""


class Views:
    """Draws each world, and previews each plan, once."""

    def __init__(self) -> None:
        self._world: World | None = None
        self._scene: dict[str, Any] = {}
        self._previews: dict[tuple[str, str], list[dict[str, Any]]] = {}

    async def view(self, panel: Panel, health: Sequence[Health]) -> dict[str, Any]:
        plans, world, loop = panel.plans, panel.world, asyncio.get_running_loop()
        words = {
            "lines": [{"time": time, **vars(line)} for time, line in panel.lines],
            "question": panel.question,
            "health": [asdict(each) for each in health],
            "plans": [{"verdict": p.verdict, "rows": [dict(vars(row)) for row in p.rows.values()]} for p in plans],
        }
        if world is not self._world:
            self._scene, self._world = await loop.run_in_executor(_DRAWING, _scene, world), world
        previews, intents = {}, []
        for plan in [plan for plan in plans if plan.state == "running"]:
            key = plan.id, plan.start
            if key not in self._previews:
                self._previews[key] = await loop.run_in_executor(_DRAWING, _intents, plan.start, plan.steps)
            previews[key] = self._previews[key]
            intents += [each for each in previews[key] if plan.rows[each["number"]].state != "done"]
        self._previews = previews
        return {**words, **self._scene, "intents": intents}


def _scene(world: World) -> dict[str, Any]:
    """Each part's solids are a section of their own, so that they are sent once."""
    from sayso_tools.monitor.figure import parts  # MuJoCo is loaded only once a browser is looking.

    posed = parts(world)
    things = [thing for thing in world.objects.values() if thing.kind != "wall"]
    labels = [(f"{t.name}: {t.state}" if t.state else t.name, (*t.position[:2], t.top), "thing") for t in things]
    labels += [(room.name, (*room.position, 0.0), "room") for room in world.rooms.values()]
    return {
        **{f"solids:{name}": part.solids for name, part in posed.items()},
        "poses": {name: part.pose for name, part in posed.items()},
        "labels": [(text, [round(each, 3) for each in point], kind) for text, point, kind in labels],
        "rooms": [(room.position, room.size) for room in world.rooms.values()],
        "scene": {"id": world.scene_id, "tabletop": all(robot.kind == "yam_pair" for robot in world.robots.values())},
    }


def _intents(start: str, steps: Sequence[Step]) -> list[dict[str, Any]]:
    from sayso_tools.monitor.figure import thing_part
    from sayso_tools.monitor.panel import parse_world
    from sayso_tools.monitor.preview import preview

    world = parse_world(start)
    return [
        {"number": intent.number, "paths": intent.paths, "placed": [thing_part(thing) for thing in intent.placed]}
        for intent in (preview(world, steps) if world.robots else [])
    ]
