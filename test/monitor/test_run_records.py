import asyncio
import json
import os
import random
import resource
import subprocess
import sys
from contextlib import contextmanager
from ctypes.util import find_library
from dataclasses import replace

import pytest
from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory
from PIL import Image
from rclpy.serialization import serialize_message
from sayso.msg import Hearing

from sayso_core.errors import BadInput
from sayso_core.reports import Event, Status
from sayso_core.scene import load_scene
from sayso_core.wire import to_json
from sayso_core.world import Robot
from sayso_tools.cli import main
from sayso_tools.console.replay import ReplayViewer
from sayso_tools.records import writing
from sayso_tools.records.node import definition
from sayso_tools.records.playback import MAX_GAP_S, Playback
from sayso_tools.records.reading import find_run, read
from sayso_tools.records.redaction import Redactor
from sayso_tools.records.thinning import BURST, WORLDS_PER_S, Thinner

WORDS = [("robot_speech", f"sentence {number}") for number in range(8)]
FAILURE = [
    ("planner/events", Event("c", "heard", "fetch \x1b[2Jit")),
    (
        "planner/events",
        Event("c", "model", "ok", {"seconds": 1.25, "tokens": {"prompt_tokens": 9, "completion_tokens": 2}}),
    ),
    ("robot_action_status", Status("p", 1, "pick_up_object", "running", cause="it slipped; trying again")),
    ("robot_action_status", "not JSON"),
    ("planner/events", Event("c", "said", "The cube fell.")),
    ("planner/events", Event("c", "outcome", "failed")),
    ("planner/events", Event("d", "heard", "again")),
]


def by_the_standard_reader(path):
    with path.open("rb") as file:
        reader = make_reader(file, validate_crcs=True, decoder_factories=[DecoderFactory()])
        return [(channel.topic[1:], message.data) for _, channel, _, message in reader.iter_decoded_messages()]


@contextmanager
def disk_full_at(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_the_standard_reader_opens_a_record_whether_or_not_it_was_closed(tmp_path, recorded):
    path, killed = tmp_path / "run.mcap", tmp_path / "killed.mcap"
    writer = recorded(path, WORDS)
    killed.write_bytes(path.read_bytes())
    assert read(path).ending == "recording"
    writer.close()
    assert by_the_standard_reader(killed) == by_the_standard_reader(path) == WORDS
    assert (read(killed).ending, read(path).ending) == ("cut short", "closed")
    assert path.stat().st_mode & 0o077 == 0


def test_a_damaged_record_gives_what_came_before_the_damage(tmp_path, recorded):
    recorded(tmp_path / "run.mcap", WORDS).close()
    whole, damaged, rng, counts = (
        (tmp_path / "run.mcap").read_bytes(),
        tmp_path / "damaged.mcap",
        random.Random(0),
        set(),
    )
    for length in range(200, len(whole), 37):
        damaged.write_bytes(whole[:length] + rng.randbytes(rng.choice([0, 64])))
        found = [(topic, value) for _, topic, value in read(damaged).messages]
        assert found == WORDS[: len(found)]
        counts.add(len(found))
    assert counts == set(range(len(WORDS) + 1))


@pytest.mark.parametrize("spare", [0, 1, 60])
def test_a_full_disk_leaves_a_readable_record_and_loses_nothing_once_it_clears(tmp_path, recorded, cdr, spare):
    path = tmp_path / "run.mcap"
    writer = recorded(path, WORDS)
    with disk_full_at(path.stat().st_size + spare):
        writer.write("/robot_speech", cdr("one more"), 1)
        writer.flush()
    assert writer.trouble
    assert by_the_standard_reader(path) == WORDS
    writer.close()
    assert not writer.trouble
    assert by_the_standard_reader(path) == [*WORDS, ("robot_speech", "one more")]


def test_a_home_that_cannot_be_written_costs_bounded_memory(tmp_path, recorded, monkeypatch):
    monkeypatch.setattr(writing, "MAX_BACKLOG_BYTES", 1000)
    (tmp_path / "file").touch()
    writer = recorded(tmp_path / "file" / "run.mcap", WORDS * 50)
    assert writer.given_up
    assert len(writer._backlog.waiting) < 2000
    writer.close()


def test_a_record_is_never_written_over(tmp_path, recorded):
    recorded(tmp_path / "run.mcap", WORDS).close()
    assert recorded(tmp_path / "run.mcap", WORDS[:1]).trouble
    assert by_the_standard_reader(tmp_path / "run.mcap") == WORDS


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("rejected hunter2hunter2.", "hunter2hunter2"),
        ("Incorrect key: sk-proj-abcdefgh12345678", "abcdefgh12345678"),
        ("Authorization: Bearer abcdefgh.12345678", "abcdefgh.12345678"),
        ("can't reach http://me:letmein@host/v1", "letmein"),
        ("can't reach http://host/v1?api_key=letmein&x=1", "letmein"),
    ],
)
def test_a_key_is_starred_out(text, secret):
    redacted = Redactor({"MY_API_KEY": "hunter2hunter2"})(text.encode()).decode()
    assert secret not in redacted
    assert len(redacted) == len(text)


def test_ordinary_words_are_left_alone():
    text = b"put none of the desk-lamp-in-the-living-room on the keyboard"
    assert Redactor({"OPENAI_API_KEY": "none", "KEYBOARD": "keyboard"})(text) == text


def test_an_idle_world_is_kept_once(cdr):
    world, thinner = load_scene("tabletop"), Thinner()
    offers = [thinner.offer(cdr(to_json(replace(world, revision=n, seen_at=n / 2))), n * 10**9) for n in range(200)]
    assert sum(map(bool, offers)) == 1


def test_a_flood_of_worlds_is_thinned_and_its_last_is_kept(cdr):
    thinner, seconds = Thinner(), 10
    kept = [thinner.offer(cdr(f'{{"x":{n}}}'), n * 10**6) for n in range(seconds * 1000)]
    assert BURST < sum(map(bool, kept)) <= BURST + seconds * WORLDS_PER_S
    assert thinner.release()[0] == cdr(f'{{"x":{seconds * 1000 - 1}}}')


def test_runs_lists_outcomes_and_sizes_and_survives_a_stray_file(home, recorded, capsys):
    recorded(home / "runs" / "one.mcap", FAILURE).close()
    (home / "runs" / "stray.mcap").write_text("something else")
    assert main(["runs", "--json"]) == 0
    one, stray = map(json.loads, capsys.readouterr().out.splitlines())
    assert (one["outcomes"], one["bytes"]) == ("1 failed, 1 unfinished", (home / "runs" / "one.mcap").stat().st_size)
    assert stray["ending"] == "unreadable"
    assert main(["runs"]) == 0
    assert "\x1b" not in capsys.readouterr().out


def test_replay_tells_why_a_run_failed(home, recorded, capsys):
    recorded(home / "runs" / "one.mcap", FAILURE).close()
    assert main(["replay", "--text"]) == 0
    told = capsys.readouterr().out
    for part in ("9 tokens in, 2 out", "Retry: it slipped", "0.40 s  Sayso: The cube fell.", "Outcome: failed"):
        assert part in told
    assert "\x1b" not in told


def test_a_wrong_run_is_refused(home, recorded, monkeypatch):
    with pytest.raises(BadInput, match="no runs"):
        find_run(None)
    recorded(home / "runs" / "run-a.mcap", WORDS).close()
    with monkeypatch.context() as later:
        later.setattr(writing, "FORMAT_VERSION", 2)
        recorded(home / "runs" / "run-b.mcap", WORDS).close()
    for name, complaint in (("zz", "choose from run-"), ("run-", "2 runs"), ("run-b", "format version 2")):
        with pytest.raises(BadInput, match=complaint):
            read(find_run(name))


def moving_cube():
    world = load_scene("tabletop")
    for seen_at, y in ((0.0, 0.2), (0.5, 0.1), (600.0, 0.0)):
        yield (
            "world",
            world.moved("red_cube", (0.3, y, 0.1), "").with_robot(replace(world.robots["arms"], seen_at=seen_at)),
        )


def test_playback_keeps_the_robots_pace_skips_idling_and_can_go_back(tmp_path, recorded):
    recorded(tmp_path / "run.mcap", list(moving_cube())).close()
    playback = Playback(read(tmp_path / "run.mcap"))
    assert [frame.clock for frame in playback.frames] == [0.0, 0.5, 0.5 + MAX_GAP_S, 0.5 + MAX_GAP_S]
    assert [playback.panel_at(frame).world.objects["red_cube"].position[1] for frame in (2, 0, 1)] == [0.0, 0.2, 0.1]


@pytest.mark.skipif(not (find_library("EGL") or find_library("OSMesa")), reason="nothing here can draw")
def test_a_replay_is_filmed_without_ros_being_loaded(tmp_path, recorded):
    recorded(tmp_path / "run.mcap", [*moving_cube(), *FAILURE]).close()
    script = (
        "import sys, sayso_tools.console.replay, sayso_tools.monitor.preview; from sayso_tools.cli import main;"
        "status = main(['replay', 'run.mcap', '--film', 'run.gif']);"
        "sys.exit('ROS' if 'rclpy' in sys.modules else status)"
    )
    environment = {name: value for name, value in os.environ.items() if name != "MUJOCO_GL"}
    ended = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert ended.returncode == 0, ended.stderr
    with Image.open(tmp_path / "run.gif") as film:
        first = film.convert("RGB").crop((0, 0, film.width, 400)).tobytes()
        film.seek(film.n_frames - 1)
        assert film.convert("RGB").crop((0, 0, film.width, 400)).tobytes() != first


def test_a_hearing_is_read_back_whole_from_a_record(tmp_path):
    writer = writing.RecordWriter(tmp_path / "run.mcap", {"scene": "test", "started": "0"})
    writer.add_topic("/voice_command/hearing", "sayso/msg/Hearing", definition(Hearing))
    writer.write("/voice_command/hearing", serialize_message(Hearing(text="cut", kind=1, alternatives=["put", "é"])), 1)
    writer.close()
    ((_, _, heard),) = read(tmp_path / "run.mcap").messages
    assert (heard.text, heard.kind, heard.alternatives) == ("cut", 1, ["put", "é"])


def test_a_robot_with_no_simulated_model_is_left_out_of_the_console_and_the_film(tmp_path, recorded):
    table = load_scene("tabletop")
    world = replace(table, robots={"cart": Robot("cart", "cart", (0.0, 0.0, 0.0))})
    recorded(tmp_path / "run.mcap", [("world", world)]).close()
    view = asyncio.run(ReplayViewer(read(tmp_path / "run.mcap")).view())
    assert set(view["poses"]) == {f"object:{name}" for name in table.objects}
    assert [each["name"] for each in view["health"]] == ["cart"]
    for objects in (table.objects, {}):
        path = tmp_path / f"{len(objects)}.mcap"
        recorded(path, [("world", replace(world, objects=objects))]).close()
        assert main(["replay", str(path), "--film", str(tmp_path / "run.gif")]) == 0
