"""A conversation with a planner whose robots only predict, and a model's endpoint that follows a script."""

import asyncio
from functools import cache

import pytest
from scripted import scripted_model

from llm_planner.planner import Planner
from llm_planner.ports import Command, Rehearsal, Settings
from sayso_core.scene import build_scene, load_scene

TABLE = {
    "robots": {"arms": {"kind": "yam_pair", "at": [0, 0]}},
    "objects": {
        "plate": {"kind": "plate", "at": [0.27, 0.0]},
        "blue_bowl": {"kind": "bowl", "color": "blue", "at": [0.36, -0.24]},
        "red_bowl": {"kind": "bowl", "color": "red", "at": [0.42, 0.38]},
        "red_cube": {"kind": "cube", "color": "red", "at": [0.3, 0.2]},
        "green_cube": {"kind": "cube", "color": "green", "at": [0.2, 0.3]},
        "blue_cube": {"kind": "cube", "color": "blue", "at": [0.19, -0.21]},
        "lemon": {"kind": "lemon", "at": [0.2, -0.35]},
    },
}
FLAT = {
    "robots": {"helper": {"kind": "carrier", "at": "user"}},
    "rooms": {"den": {}, "pantry": {}},
    "objects": {
        "user": {"kind": "person", "at": "den", "fixed": True},
        "sofa": {"kind": "sofa", "at": "den", "fixed": True},
        "table_1": {"kind": "table", "at": "den", "fixed": True},
        "table_2": {"kind": "table", "at": "pantry", "fixed": True},
        "trash_can": {"kind": "trash can", "at": "pantry", "fixed": True},
        "mug_1": {"kind": "mug", "at": "sofa"},
        "mug_2": {"kind": "mug", "at": "table_2"},
        "pear": {"kind": "pear", "at": "table_2"},
        "cola_can": {"kind": "cola can", "at": "table_1"},
        "glove": {"kind": "glove", "at": "table_1"},
    },
}


@cache
def named_world(name):
    return build_scene({"table": TABLE, "flat": FLAT}[name]) if name in ("table", "flat") else load_scene(name)


class Talk:
    def __init__(self, runner, world, home=None, robots=Rehearsal, **settings):
        self.start = named_world(world) if isinstance(world, str) else world
        self.run, self.robots, self.events = runner.run, robots(self.start), []
        self.planner = Planner(self.robots, Settings(**{"model": "none", **settings}), self.events.append, home)

    def say(self, *texts, **options):
        """The outcome of the last."""
        return [self.run(self.planner.handle(Command(text, **options))) for text in texts][-1]

    @property
    def moved(self):
        """What each object that has moved now rests on."""
        now = self.robots.world.objects
        return {
            name: now[name].at for name, thing in self.start.objects.items() if now[name].position != thing.position
        }


@pytest.fixture
def talk():
    with asyncio.Runner() as runner:
        yield lambda world="table", **options: Talk(runner, world, **options)


@pytest.fixture
def model(monkeypatch):
    """Set `replies`, and give `settings` to a Talk. Clear `answering` to make it think."""
    for variable in ("SAYSO_API_KEY", "OPENAI_API_KEY"):
        monkeypatch.delenv(variable, raising=False)
    with scripted_model() as server:
        yield server
