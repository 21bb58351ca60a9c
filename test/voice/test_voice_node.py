"""The voice node as a process, through real topics and services."""

import pytest

from sayso_core.errors import BadInput
from sayso_kinematics.resources import share_dir
from sayso_ros import topics
from sayso_ros.loop import until
from sayso_tools.bench import live, sounds
from sayso_tools.session import simulated
from sayso_voice.audio import join, read_audio, silence, write_flac
from sayso_voice.synthesis import synthesise

RECORDING = share_dir() / "resource/audio/put_all_the_cubes_on_the_plate.flac"
SENTENCE = "Put all the cubes on the plate."


@pytest.fixture(scope="module")
def client():
    with simulated({"microphone": "topic", "listen": "always"}, ["voice"]) as (client, _):
        yield client


def test_a_file_gives_its_words_or_nothing_or_an_error(client, tmp_path):
    write_flac(tmp_path / "silence.flac", silence(1))
    assert client.hear(RECORDING)[:2] == (SENTENCE, True)
    assert client.hear(tmp_path / "silence.flac").text == ""
    with pytest.raises(BadInput, match="no such file"):
        client.hear(tmp_path / "absent.wav")


def test_speech_becomes_a_draft_and_a_sentence_and_a_spoken_stop_raises_the_count(client):
    timeline = live.Timeline(client)
    client.follow(topics.STOP_COUNT, lambda _: timeline.note("stop"))
    timeline.wait_until_listening()
    read, written = (topics.TEXT, topics.HEARING, topics.STOP_COUNT), topics.AUDIO
    assert client.call(until(lambda: all(client.node.count_publishers(each.name) for each in read), 60))
    assert client.call(until(lambda: client.node.count_subscribers(written.name), 60))
    timeline.send(join([silence(0.5), read_audio(RECORDING, 10), silence(1.0)]))
    assert timeline.wait(["text"], 0, 60).text == timeline.wait(["draft"], 0, 60).text == SENTENCE
    assert not timeline.since(0, "stop")
    timeline.send(sounds.padded(synthesise("Stop!", "en-us", 150), 0.5, 1.0))
    assert timeline.wait(["stop"], 0, 60)
