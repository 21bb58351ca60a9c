"""Recordings, through the real gate and the real Whisper."""

from types import SimpleNamespace

import av
import numpy as np
import pytest

from sayso_core.errors import BadInput
from sayso_kinematics.resources import share_dir
from sayso_tools import cli
from sayso_tools.bench import sounds
from sayso_voice import convert, models
from sayso_voice.audio import RATE_HZ, Resampler, join, level_db, read_audio, resample, seconds, silence, write_flac
from sayso_voice.decoding import Decoded
from sayso_voice.files import hear_file, shared_recognizer
from sayso_voice.recognizer import Recognizer
from sayso_voice.settings import voice_settings
from sayso_voice.synthesis import synthesise
from sayso_voice.transcript import Transcript
from sayso_voice.words import words_of

RECORDING = share_dir() / "resource" / "audio" / "put_all_the_cubes_on_the_plate.flac"
SENTENCE = "Put all the cubes on the plate."


def save(path, samples, codec, rate_hz):
    """`samples` is (channels, time)."""
    layout = "mono" if len(samples) == 1 else "stereo"
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=rate_hz, layout=layout)
        frame = av.AudioFrame.from_ndarray(np.array(samples), format="fltp", layout=layout)
        frame.sample_rate = rate_hz
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


@pytest.mark.parametrize(
    ("name", "codec", "rate_hz", "channels"),
    [
        ("phone.wav", "pcm_s16le", 8_000, 1),
        ("studio.flac", "flac", 96_000, 2),
        ("a memo: été.mp3", "libmp3lame", 44_100, 1),
        ("memo.m4a", "aac", 48_000, 1),
        ("memo.ogg", "libopus", 48_000, 2),
    ],
)
def test_files_are_heard_as_people_record_them(tmp_path, name, codec, rate_hz, channels):
    audio = resample(read_audio(RECORDING, 10), RATE_HZ, rate_hz)
    path = save(tmp_path / name, [*[audio * 0] * (channels - 1), audio], codec, rate_hz)
    assert hear_file(path, ["red_cube", "plate"])[:2] == (SENTENCE, True)


def test_transcribe_prints_a_line_for_each_file(tmp_path, capsys):
    write_flac(tmp_path / "silence.flac", silence(1))
    assert cli.main(["transcribe", str(tmp_path / "silence.flac"), str(RECORDING)]) == 0
    assert capsys.readouterr().out == f"\n{SENTENCE}\n"
    assert cli.main(["transcribe", str(tmp_path / "absent.wav")]) == 2


def test_openai_whisper_hears_the_same():
    pytest.importorskip("whisper")
    assert hear_file(RECORDING, ["plate"], voice_settings(backend="openai-whisper"))[:2] == (SENTENCE, True)


@pytest.mark.parametrize("sound", [lambda duration_s, _: silence(duration_s), sounds.noise, sounds.music])
def test_nothing_is_heard_where_nobody_speaks(tmp_path, sound):
    write_flac(tmp_path / "room.flac", sound(10, np.random.default_rng(0)))
    assert hear_file(tmp_path / "room.flac", ["red_cube", "plate"]).text == ""


@pytest.mark.parametrize(
    ("text", "probability", "heard"),
    [
        ("Sayso, put it back.", 0.35, Transcript()),
        ("Sayso, put it back.", 0.9, Transcript("Sayso, put it back.")),
        ("Sayso, fetch the pear.", 0.35, Transcript("Sayso, fetch the pear.", sure=False)),
    ],
)
def test_a_doubtful_copy_of_the_prompt_was_never_said(text, probability, heard):
    backend = SimpleNamespace(decode=lambda *_: Decoded(text, ((text, probability),)))
    assert Recognizer(voice_settings(), backend).speech(silence(1)) == heard


def test_long_speech_is_heard_to_its_end():
    story = """Early in the morning the farmer walked down to the river, where the boats were waiting. He had brought
        bread and cheese for the journey, and a letter from his brother in the city. The weather was cold but clear, and
        the water moved slowly under the old stone bridge. Nobody spoke while they loaded the heavy boxes. By noon they
        had passed three villages, a church and a ruined castle on a hill."""
    audio = join([synthesise(story, "en-us", 125), read_audio(RECORDING, 10)])
    words = words_of(shared_recognizer(voice_settings()).speech(audio).text)
    assert seconds(audio) > 30
    assert {"morning", "bridge", "castle"} <= set(words)
    assert words[-1] == "plate"


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "no such file"), (b"", "damaged"), (b"RIFF" + bytes(99), "damaged"), (b"#EXTM3U\nother.wav\n", "damaged")],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "bad.wav").write_bytes(content)
    with pytest.raises(BadInput, match=f"bad.wav: {cause}"):
        hear_file(tmp_path / "bad.wav")


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.wav", "pcm_s16le"), ("a.mp3", "libmp3lame"), ("a.ogg", "libopus"), ("a.flac", "flac"), ("a.m4a", "aac")],
)
@pytest.mark.parametrize("rate_hz", [8_000, 48_000])
def test_a_file_that_has_lost_its_end_is_refused(tmp_path, name, codec, rate_hz):
    path = save(tmp_path / name, [resample(read_audio(RECORDING, 10), RATE_HZ, rate_hz)], codec, rate_hz)
    whole = path.read_bytes()
    assert seconds(read_audio(path, 10)) == pytest.approx(seconds(read_audio(RECORDING, 10)), abs=0.3)
    for share in np.random.default_rng(0).uniform(0.2, 0.8, 8):
        path.write_bytes(whole[: round(share * len(whole))])
        with pytest.raises(BadInput, match=r"end of the recording is missing|damaged"):
            read_audio(path, 10)


def test_a_wav_file_that_was_written_to_a_pipe_is_whole(tmp_path):
    path = save(tmp_path / "memo.wav", [read_audio(RECORDING, 10)], "pcm_s16le", RATE_HZ)
    whole = path.read_bytes()
    path.write_bytes(whole[:4] + b"\xff" * 4 + whole[8:])
    assert len(read_audio(path, 10)) == len(read_audio(RECORDING, 10))


def test_nan_and_excess_length_are_refused(tmp_path):
    with pytest.raises(BadInput, match="NaN"):
        hear_file(save(tmp_path / "nan.wav", [np.full(999, np.nan, np.float32)], "pcm_f32le", RATE_HZ))
    with pytest.raises(BadInput, match="limit of 120 s"):
        hear_file(save(tmp_path / "long.flac", [silence(121)], "flac", RATE_HZ))


@pytest.mark.parametrize(("rate_hz", "channels"), [(8_000, 1), (44_100, 2), (96_000, 6)])
def test_a_stream_keeps_its_pitch_and_length_at_any_rate(rate_hz, channels):
    tone = np.sin(2 * np.pi * 440 * np.arange(rate_hz) / rate_hz).astype(np.float32)
    resampler = Resampler(rate_hz)
    blocks = np.array_split(np.tile(tone[:, None], channels), 31)
    audio = join([*map(resampler.feed, blocks), resampler.flush()])
    assert seconds(audio) == pytest.approx(1, abs=0.002)
    assert np.abs(np.fft.rfft(audio)).argmax() == 440


def test_a_microphone_on_any_input_of_a_sound_card_keeps_its_level():
    rng, audio = np.random.default_rng(0), read_audio(RECORDING, 10)
    for channel in range(8):
        inputs = rng.normal(0, 1e-4, (len(audio), 8)).astype(np.float32)
        inputs[:, channel] += audio
        heard = join(list(map(Resampler(RATE_HZ).feed, np.array_split(inputs, 70))))
        assert level_db(heard) == pytest.approx(level_db(audio), abs=0.5)


def test_speech_that_silences_whisper_is_heard_again_with_no_prompt():
    said = Decoded("Fetch the pear.", (("Fetch", 0.9),))
    backend = SimpleNamespace(decode=lambda _, prompt: Decoded(".", ()) if prompt else said)
    assert Recognizer(voice_settings(), backend).speech(silence(3)) == Transcript("Fetch the pear.")


def test_likely_rivals_of_a_word_are_alternatives_but_other_spellings_of_it_are_not():
    vocabulary = [" Cut", " cut", " Put", " Shut", " it", " in", ","]
    odds = [[0.5, 0.2, 0.29, 0.01, 0, 0, 0], [0, 0, 0, 0, 0.9, 0.05, 0.05]]
    logits = np.log(np.array(odds) + 1e-9)
    decoded = Decoded.of([0, 4], logits, 0.0, lambda tokens: "".join(vocabulary[token] for token in tokens))
    assert (decoded.text, decoded.alternatives) == ("Cut it", ("Put it", "Cut in"))


def test_a_disputed_hearing_is_unsure_and_no_alternative_is_half_a_sentence():
    found = ("Fetch all but the pear.", "Fetch all but the pear!", "fetch all but the bear", "Fetch all.")
    first = Decoded("Fetch all but the bear.", (("Fetch", 0.5),), search=lambda: found)
    heard = Recognizer(voice_settings(), SimpleNamespace(decode=lambda *_: first)).speech(silence(3))
    assert (heard.text, heard.sure) == (found[0], False)
    assert list(map(words_of, heard.alternatives)) == [words_of(first.text)]


@pytest.mark.parametrize(
    ("first", "probability", "searched", "heard"),
    [
        ("Halt!", 0.3, "Salt!", "Halt!"),
        ("Salt!", 0.3, "Halt!", "Halt!"),
        ("Fetch the pear.", 0.9, "Fetch the bear.", "Fetch the pear."),
    ],
)
def test_a_search_overrules_neither_a_call_to_stop_nor_a_clear_hearing(first, probability, searched, heard):
    backend = SimpleNamespace(decode=lambda *_: Decoded(first, ((first, probability),), search=lambda: [searched]))
    assert Recognizer(voice_settings(), backend).speech(silence(3)).text == heard


def test_an_interrupted_conversion_leaves_nothing_behind(tmp_path, monkeypatch):
    def interrupted(_, destination):
        (destination / "model.bin").write_bytes(b"half")
        raise KeyboardInterrupt

    monkeypatch.setattr(models, "cache_dir", lambda: tmp_path)
    monkeypatch.setattr(convert, "convert", interrupted)
    with pytest.raises(KeyboardInterrupt):
        models.converted("base")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("first", "again", "probability", "length_s", "heard"),
    [
        ("Please.", "Freeze!", 0.95, 1, "Freeze!"),
        ("Three.", "Freeze!", 0.6, 1, "Three."),
        ("Yes.", "Yes!", 0.95, 1, "Yes."),
        ("Sayso.", "Freeze!", 0.95, 1, "Sayso."),
        ("Please.", "Freeze!", 0.95, 3, "Please."),
    ],
)
def test_a_lone_word_is_heard_again_as_a_call_to_stop(first, again, probability, length_s, heard):
    replies = iter([Decoded(first, ((first, 0.9),)), Decoded(again, ((again, probability),))])
    backend = SimpleNamespace(decode=lambda *_: next(replies))
    assert Recognizer(voice_settings(), backend).speech(silence(length_s)).text == heard
