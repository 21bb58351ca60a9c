"""The contract's topics and services, on the real nodes."""

import asyncio
import json
import time

import pytest
from sayso.msg import Hearing

from sayso_core.plan import Step
from sayso_ros import topics
from sayso_ros.loop import until
from sayso_tools.session import simulated

PICK = {"action": "pick_up_object", "params": {"object_name": "cube"}}
PLACE = {"action": "place_object", "params": {"object_name": "cube", "target": "plate"}}


@pytest.fixture(scope="module")
def system(inbox):
    with simulated({"model": "none"}) as (client, _):
        assert client.world.robots

        async def connect():
            publishers = {topic: topic.publisher(client.node) for topic in (topics.TEXT, topics.SEQUENCE)}
            assert await until(lambda: all(each.get_subscription_count() for each in publishers.values()), 60)
            return lambda topic, text: publishers[topic].publish(topic.type(data=text))

        yield client, client.call(connect()), inbox(client, "STATUS"), inbox(client, "EVENTS")


@pytest.fixture
def fresh(system, one_cube):
    client, _, statuses, events = system
    client.load(one_cube)
    assert client.say("where is the cube?").outcome == "answered"
    statuses.clear()
    events.clear()
    return system


def test_a_sentence_on_the_topic_moves_the_cube(fresh):
    client, publish, statuses, events = fresh
    publish(topics.TEXT, "Put the cube on the plate.")
    assert events.wait(kind="outcome")["text"] == "done", events
    assert client.truth().world.objects["cube"].at == "plate"
    assert {"plan_id", "step", "action", "state", "progress", "cause"} <= statuses.wait(step=1, state="done").keys()


def test_other_hearings_reach_the_planner_with_a_goal_or_with_the_draft_of_a_sentence(fresh):
    client, publish, _, events = fresh
    text, meant = "cut the cube on the plate", "put the cube on the plate"

    async def draft():
        publisher = topics.HEARING.publisher(client.node)
        assert await until(publisher.get_subscription_count, 60)
        publisher.publish(Hearing(text=text, kind=Hearing.DRAFT, alternatives=[meant]))
        await asyncio.sleep(1)  # as the pause does

    client.call(draft())
    publish(topics.TEXT, text)
    assert events.wait(kind="said")["text"] == f"Shall I {meant}?"
    assert client.say(text, alternatives=[meant]).said == [f"Shall I {meant}?"]
    assert client.say(text).outcome == "refused"


def test_a_hand_written_sequence_moves_the_cube(fresh):
    client, publish, statuses, _ = fresh
    publish(topics.SEQUENCE, json.dumps([PICK, PLACE]))
    assert statuses.wait(final=True)["state"] == "done"
    assert client.truth().world.objects["cube"].at == "plate"


@pytest.mark.parametrize(
    ("text", "step", "cause"),
    [
        ("[]", None, "empty"),
        ('[{"action": ', None, "not valid JSON"),
        (json.dumps([PICK, {"action": "juggle"}]), 2, "no action 'juggle'"),
        (json.dumps([PICK, {"action": "place_object", "params": {"where": 1}}]), 2, "no parameter 'where'"),
        (json.dumps([PICK, {"action": "move_to_point", "params": {"target": [3, 0, 0.2]}}]), 2, "reach"),
    ],
)
def test_a_bad_sequence_is_refused_and_nothing_moves(fresh, text, step, cause):
    client, publish, statuses, _ = fresh
    publish(topics.SEQUENCE, text)
    status = statuses.wait(final=True)
    assert (status["state"], status["step"]) == ("refused", step)
    assert cause in status["cause"]
    assert client.truth().world.objects["cube"].at == "floor"
    assert not [each for each in statuses if each["state"] == "running"]


def test_a_second_plan_is_refused_while_the_robot_is_busy(fresh):
    client, publish, statuses, _ = fresh
    forever = {"action": "wait_until", "params": {"condition": "cube is on plate", "timeout": 3600}, "plan_id": "a"}
    publish(topics.SEQUENCE, json.dumps([forever]))
    statuses.wait(plan_id="a", state="running")
    assert "busy" in client.run([Step(**PICK)]).cause
    assert client.stop()
    assert statuses.wait(plan_id="a", final=True)["state"] == "stopped"


def test_a_plan_made_before_a_stop_never_runs_and_none_can_outbid_one(fresh):
    client, publish, statuses, _ = fresh
    assert client.stop()
    publish(topics.SEQUENCE, json.dumps([{**PICK, "stop_count": 0, "plan_id": "old"}]))
    assert statuses.wait(plan_id="old", final=True)["state"] == "stopped"
    forever = {"action": "wait_until", "params": {"condition": "cube is on plate", "timeout": 3600}}
    publish(topics.SEQUENCE, json.dumps([{**forever, "stop_count": 2**62, "plan_id": "greedy"}]))
    statuses.wait(plan_id="greedy", state="running")
    assert client.stop()
    assert statuses.wait(plan_id="greedy", final=True)["state"] == "stopped"
    assert client.truth().world.objects["cube"].at == "floor"


def test_time_stands_still_while_there_is_no_work(fresh):
    client = fresh[0]
    before = client.truth().world.seen_at
    time.sleep(0.3)
    assert client.truth().world.seen_at == before
