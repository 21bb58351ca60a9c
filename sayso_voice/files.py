"""Hearing a recording without ROS, as the voice node would."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from sayso_core.world import World
from sayso_voice.audio import read_audio
from sayso_voice.recognizer import Recognizer
from sayso_voice.settings import VoiceSettings, voice_settings
from sayso_voice.transcript import Transcript
from sayso_voice.words import without_wake_word


def hear_file(path: str | Path, names: Sequence[str] = (), settings: VoiceSettings | None = None) -> Transcript:
    """The command in a recording, which may open with the wake word and needn't. A bad file raises BadInput."""
    settings = settings or voice_settings()
    audio = read_audio(Path(path), settings.hearing.max_audio_s)
    heard = shared_recognizer(settings).recording(audio, names)
    text, *alternatives = without_wake_word([heard.text, *heard.alternatives], settings.wake_word, anywhere=False)
    return Transcript(text, heard.sure, tuple(alternatives))


@cache
def shared_recognizer(settings: VoiceSettings) -> Recognizer:
    return Recognizer(settings)


def names_in(world: World) -> list[str]:
    """What people may call the things in a world, for recognition to expect."""
    names = [*world.objects, *world.rooms]
    aliases = [alias for name in (*names, *world.robots) for alias in world.find(name).aliases]
    return [*names, *aliases, *(thing.kind for thing in world.objects.values()), *world.robots]
