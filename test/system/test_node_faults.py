"""Nodes die, freeze and come back in mid-task. The robot stops, the outcome is true, and the next command works."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from std_msgs.msg import String

from action_executor.minder import LOST
from sayso_core.plan import Step
from sayso_ros import topics
from sayso_ros.loop import until
from sayso_ros.receipt import UNTAKEN, Receipts
from sayso_tools.bench.soak import recover
from sayso_tools.session import SILENT, simulated

COMMAND = "Put the cube on the plate."
SLOW_ENOUGH_TO_INTERRUPT = 3.0


@pytest.fixture(scope="module")
def system(inbox):
    settings = {"model": "none", "speed": SLOW_ENOUGH_TO_INTERRUPT, "action_executor.patience": 2.5}
    with simulated(settings, reversed(SILENT)) as (client, launcher), ThreadPoolExecutor(1) as pool:
        yield client, launcher, pool, inbox(client, "STATUS")


@pytest.fixture
def mid_task(system, one_cube):
    """The arm has the cube in the air."""
    client, launcher, pool, statuses = system
    client.load(one_cube)
    statuses.clear()
    outcome = pool.submit(client.say, COMMAND)
    statuses.wait(action="place_object", state="running")
    return client, launcher, outcome


def stays_still(client):
    before = client.truth().world
    time.sleep(0.5)
    after = client.truth().world
    arms = zip(before.robots["arms"].arms.values(), after.robots["arms"].arms.values(), strict=True)
    return all(old.position == pytest.approx(new.position, abs=1e-3) for old, new in arms)


def test_a_stop_keeps_the_load_and_continue_finishes(mid_task):
    client, _, outcome = mid_task
    assert client.stop()
    assert outcome.result().outcome == "stopped"
    assert stays_still(client)
    assert client.truth().world.objects["cube"].at == "arms"
    assert client.say("continue").outcome == "done"
    assert client.truth().world.objects["cube"].at == "plate"


@pytest.mark.parametrize(
    ("node", "how"),
    [
        ("action_executor", "kill"),
        ("action_executor", "freeze"),
        ("simulator", "kill"),
        ("simulator", "freeze"),
        ("world", "kill"),
    ],
)
def test_a_lost_node_ends_truthfully_and_nothing_resumes(mid_task, one_cube, node, how):
    client, launcher, outcome = mid_task
    getattr(launcher, how)(node)
    assert outcome.result().outcome in ("failed", "stopped")
    recover(client, launcher, node)
    assert stays_still(client)
    if (node, how) == ("simulator", "kill"):
        client.load(one_cube)
    assert client.say(COMMAND).outcome == "done"
    assert client.truth().world.objects["cube"].at == "plate"


def test_a_caller_who_loses_the_planner_stops_the_robots(mid_task, monkeypatch):
    client, launcher, outcome = mid_task
    monkeypatch.setattr("sayso_tools.client.SILENCE_S", 1.5)
    launcher.freeze("cognitive_planner")
    assert outcome.result().outcome == "failed"
    monkeypatch.undo()
    recover(client, launcher, "cognitive_planner")
    assert stays_still(client)


@pytest.mark.parametrize("how", ["kill", "freeze"])
def test_a_spoken_command_gets_one_outcome_though_the_planner_is_lost(system, inbox, one_cube, how, monkeypatch):
    client, launcher, _, statuses = system
    client.load(one_cube)
    statuses.clear()
    events, speech, sentence = inbox(client, "EVENTS"), [], f"Put the cube on the plate{'!' * len(how)}"
    client.follow(topics.SPEECH, speech.append)

    async def microphone():
        publisher, receipts = topics.TEXT.publisher(client.node), Receipts(client.node, speech.append)
        assert await until(publisher.get_subscription_count, 60)

        async def speak():
            publisher.publish(String(data=sentence))
            receipts.expect()

        return lambda: client.call(speak())

    speak = client.call(microphone())
    speak()
    command = events.wait(kind="heard", text=sentence)["command_id"]
    statuses.wait(action="pick_up_object", state="running")
    getattr(launcher, how)("cognitive_planner")
    time.sleep(0.2)
    speak()
    assert events.wait(command_id=command, kind="outcome")["text"] == "failed"
    assert client.call(until(lambda: len(speech) >= 2 and UNTAKEN in speech, 60))
    assert sorted(speech) == [LOST, UNTAKEN]
    monkeypatch.setattr("sayso_tools.client.SILENCE_S", 2.0)  # DDS goes on listing the dead planner.
    recover(client, launcher, "cognitive_planner")
    monkeypatch.undo()
    assert stays_still(client)
    assert [event["kind"] for event in events if event["command_id"] == command].count("outcome") == 1
    assert client.say(COMMAND).outcome == "done"


def test_a_goal_that_is_accepted_after_its_deadline_never_runs(system, one_cube):
    client, launcher, _, _ = system
    client.load(one_cube)
    before = client.truth().world.robots["arms"].arms["left"].position
    launcher.freeze("simulator")
    status = client.run([Step("pick_up_object", {"object_name": "cube"})])
    recover(client, launcher, "simulator")
    assert (status.state, status.lost) == ("failed", True)
    assert stays_still(client)
    assert client.truth().world.robots["arms"].arms["left"].position == pytest.approx(before, abs=1e-3)
