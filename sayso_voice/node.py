"""The voice node: publishes what it hears, raises a spoken stop, hears files on request, and speaks."""

import asyncio
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from rclpy.node import Node
from sayso.msg import Hearing
from sayso.srv import Hear
from std_srvs.srv import SetBool

from sayso_core.errors import SaysoError
from sayso_ros import topics
from sayso_ros.loop import from_asyncio, run_node
from sayso_ros.parameters import declare
from sayso_ros.receipt import Receipts
from sayso_ros.stop import StopState
from sayso_ros.world_feed import WorldFeed
from sayso_voice.attention import Heard, Kind
from sayso_voice.files import names_in
from sayso_voice.room import Room
from sayso_voice.settings import voice_settings

HEARING_KINDS = {Kind.DRAFT: Hearing.DRAFT, Kind.UNSURE: Hearing.UNSURE, Kind.ANSWER: Hearing.ANSWER}
NAMES_PERIOD_S = 0.5
WORLD_PATIENCE_S = 2.0


@dataclass(frozen=True)
class Parameters:
    """Each text is as in config/voice.yaml when left empty."""

    microphone: str = ""
    """Part of a device's name, `default`, `none`, or `topic` for 16 kHz mono on voice/audio."""
    speaker: str = ""
    """Part of a device's name, `default` or `none`."""
    listen: str = ""
    """`wake_word`, `push_to_talk` or `always`."""
    wake_word: str = ""
    """The name by which the robot is addressed."""
    language: str = ""
    """A Whisper language code."""
    whisper_size: str = ""
    """tiny, base, small, ..."""
    backend: str = ""
    """`ctranslate2` or `openai-whisper`."""
    record_to: str = ""
    """A folder in which to keep the audio of each command."""
    read_back: bool = False
    """Take every command as unsure, so that it is read back before anything moves."""


class Voice:
    def __init__(self, node: Node) -> None:
        self.node = node
        given = asdict(declare(node, Parameters))
        self.read_back = given.pop("read_back")
        self.settings = voice_settings(**{name: value or None for name, value in given.items()})
        self.room = Room(self.settings, self._publish, self._show_state, node.get_logger().warning)
        self.feed = WorldFeed(node)
        self.stop = StopState(node, self.room.listener.stopped)
        self._text, self._speech = topics.TEXT.writer(node), topics.SPEECH.writer(node)
        self._hearing, self._state = topics.HEARING.publisher(node), topics.VOICE_STATE.writer(node)
        self._receipts = Receipts(node, self._speech)
        topics.SPEECH.read(node, self.room.say)
        self._hint_is_due = False
        topics.QUESTION.read(node, self._note_question)
        if self.settings.microphone == "topic":
            topics.AUDIO.read(node, self.room.receive)
        node.create_service(Hear, topics.HEAR_SERVICE, self._serve_hear)
        node.create_service(SetBool, topics.TALK_SERVICE, self._serve_talk)

    async def follow_names(self) -> None:
        while True:
            self.room.listener.expect(names_in(self.feed.world))
            await asyncio.sleep(NAMES_PERIOD_S)

    def _note_question(self, question: str) -> None:
        self._hint_is_due = bool(question)
        self.room.listener.question(bool(question))

    def _publish(self, heard: Heard) -> None:
        if heard.kind is Kind.COMMAND and self.read_back:
            heard = replace(heard, kind=Kind.UNSURE)
        if heard.kind is Kind.STOP:
            self.stop.stop()
        elif heard.kind is Kind.COMMAND:
            self._text(heard.text)
        elif heard.kind is Kind.TOO_LONG:
            self._speech(f"That was too long: I can follow {self.settings.hearing.max_audio_s:g} seconds of speech.")
        elif heard.kind is Kind.DOUBTED_ANSWER:
            self._hint()
        else:
            kind = HEARING_KINDS[heard.kind]
            self._hearing.publish(Hearing(text=heard.text, kind=kind, alternatives=heard.alternatives))
        if heard.kind in (Kind.COMMAND, Kind.UNSURE):
            self._receipts.expect()
        if heard.kind is not Kind.DRAFT:
            self.node.get_logger().info(f"Heard ({heard.kind.name.lower()}) {heard.text}")

    def _hint(self) -> None:
        """Once for each question, so as not to butt in on a conversation."""
        if self._hint_is_due:
            self._hint_is_due = False
            self._speech(f"If that was for me, say it again after my name, {self.settings.wake_word}.")

    def _show_state(self, state: str) -> None:
        self._state(state)
        self.node.get_logger().info(f"Voice: {state}")

    async def _serve_hear(self, request: Any, response: Any) -> Any:
        return await from_asyncio(self.node, self._hear(Path(request.path), response))

    async def _hear(self, path: Path, response: Any) -> Any:
        await self.feed.wait(lambda _: self.feed.fresh, WORLD_PATIENCE_S)
        try:
            heard = await self.room.hear_file(path, names_in(self.feed.world))
            response.text, response.sure = heard.text, heard.sure and not self.read_back
            response.alternatives = heard.alternatives
        except SaysoError as error:
            response.error = str(error)
        return response

    def _serve_talk(self, request: Any, response: Any) -> Any:
        self.room.listener.button_down = request.data
        response.success, response.message = self.room.is_listening, self.room.state
        return response


async def serve(node: Node) -> None:
    voice = Voice(node)
    await voice.feed.wait(lambda _: voice.feed.fresh, WORLD_PATIENCE_S)  # The other nodes' start comes first.
    await asyncio.gather(voice.room.run(), voice.follow_names())


def main() -> None:
    run_node("voice", serve)


if __name__ == "__main__":
    main()
