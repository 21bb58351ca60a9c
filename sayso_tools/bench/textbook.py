"""The usual way to build a spoken robot, for comparison: wait for a pause, run Whisper, have a model write the plan."""

import asyncio
import importlib.util
import json
import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from faster_whisper import WhisperModel

from llm_planner.interpreter import Interpreter
from llm_planner.ports import Settings
from sayso_core.world import World
from sayso_voice.audio import Audio
from sayso_voice.models import converted
from sayso_voice.settings import VoiceSettings

TOKENS_AN_OBJECT = 48
"""What a right answer takes at most. A model that rambles on is cut off there, so that it can't flatter Sayso."""
INSTRUCTIONS = """You control a robot arm. Turn the command into a JSON array of actions, and reply with nothing else.
Actions: pick_up_object(object_name), place_object(object_name, target).
Objects: {objects}."""
EXAMPLES = {
    "Drop the banana into the bowl.": [("banana", "bowl")],
    "Move the orange and the banana to the bowl.": [("orange", "bowl"), ("banana", "bowl")],
}


def stock_whisper(settings: VoiceSettings) -> tuple[str, Callable[[Audio], str]]:
    """Whisper of the same size with its defaults and every core, and the name of the runtime."""
    cores = os.cpu_count() or 1
    if importlib.util.find_spec("whisper"):
        from sayso_voice.torch_whisper import TorchWhisper

        return "openai-whisper", TorchWhisper(replace(settings, threads=cores)).transcribe_as_stock
    model = WhisperModel(str(converted(settings.whisper_size)), device="cpu", compute_type="int8", cpu_threads=cores)

    def transcribe(audio: Audio) -> str:
        segments, _ = model.transcribe(audio, language=settings.language, beam_size=1)
        return "".join(segment.text for segment in segments).strip()

    return "faster-whisper, int8", transcribe


class PlanWriter:
    """The planner's model, given a short prompt whose fixed part is read once, ahead of time."""

    def __init__(self, settings: Settings, world: World) -> None:
        self.uncached_tokens: list[int] = []
        self.written_tokens: list[int] = []
        self._chat = Interpreter(settings).chat(self._count)
        self._messages = [{"role": "system", "content": INSTRUCTIONS.format(objects=", ".join(world.objects))}]
        for command, moves in EXAMPLES.items():
            self._messages += [
                {"role": "user", "content": command},
                {"role": "assistant", "content": json.dumps(steps_for(moves), separators=(",", ":"))},
            ]
        self.write("", max_tokens=1)

    def write(self, command: str, max_tokens: int) -> str:
        messages = [*self._messages, {"role": "user", "content": command}]
        return asyncio.run(self._chat.complete(messages, max_tokens=max_tokens)).text

    def _count(self, call: dict[str, Any]) -> None:
        usage = call["tokens"] or {}
        cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens", 0)
        self.uncached_tokens.append(usage.get("prompt_tokens", 0) - cached)
        self.written_tokens.append(usage.get("completion_tokens", 0))


def steps_for(moves: list[tuple[str, str]]) -> list[dict[str, Any]]:
    return [
        step
        for name, target in moves
        for step in (
            {"action": "pick_up_object", "params": {"object_name": name}},
            {"action": "place_object", "params": {"object_name": name, "target": target}},
        )
    ]
