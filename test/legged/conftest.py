"""Scenes that are written as a few changes to a shipped one, or from nothing."""

import pytest
import yaml

from sayso_core.scene import build_scene, scene_path


@pytest.fixture
def scene():
    def build(base=None, dog=None, rooms=None, **changes):
        """Each change adds an object, changes some of its keys, or with None removes it."""
        data = yaml.safe_load(scene_path(base).read_text()) if base else {"robots": {"dog": {"kind": "quadruped"}}}
        objects = data.setdefault("objects", {})
        data["robots"]["dog"] |= dog or {}
        data["rooms"] = data.get("rooms", {}) | (rooms or {})
        for name, change in changes.items():
            objects[name] = change and objects.get(name, {}) | change
        return build_scene(data | {"objects": {name: entry for name, entry in objects.items() if entry}})

    return build
