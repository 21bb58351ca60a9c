"""The node's threads, on devices that come and go."""

import asyncio

from sayso_kinematics.resources import share_dir
from sayso_ros.loop import until
from sayso_voice import devices, room
from sayso_voice.attention import Kind
from sayso_voice.audio import read_audio, silence
from sayso_voice.settings import voice_settings

RECORDING = read_audio(share_dir() / "resource/audio/put_all_the_cubes_on_the_plate.flac", 10)


def test_it_says_once_what_is_missing_and_listens_again_when_the_microphone_is_back(monkeypatch, tmp_path):
    heard, states, warnings = [], [], []
    sessions = [[], [], [silence(0.5), RECORDING], [silence(1.0), RECORDING, silence(1.0)]]

    def record(_name):
        yield from sessions.pop(0) if sessions else []
        raise devices.NoDevice("unplugged")

    def play(_audio, name):
        raise devices.NoDevice("there is no speaker")

    async def live():
        settings = voice_settings(listen="always", record_to=str(tmp_path))
        here = room.Room(settings, heard.append, states.append, warnings.append)
        running = asyncio.create_task(here.run())
        assert await until(lambda: not sessions and list(tmp_path.glob("*.flac")) and not here.is_listening, 120)
        here.say("Hello.")
        here.say("Hello again.")
        assert await until(lambda: warnings, 60)
        running.cancel()
        await asyncio.wait([running])

    monkeypatch.setattr(devices, "record", record)
    monkeypatch.setattr(devices, "play", play)
    monkeypatch.setattr(room, "DEVICE_RETRY_S", 0.01)
    asyncio.run(live())
    assert [each.text for each in heard if each.kind is Kind.COMMAND] == ["Put all the cubes on the plate."]
    assert [state == room.LISTENING for state in states] == [False, False, True, False, True, False]
    assert warnings == ["Not speaking aloud: there is no speaker. Answers still go to robot_speech."]
    assert len(list(tmp_path.iterdir())) == 1
