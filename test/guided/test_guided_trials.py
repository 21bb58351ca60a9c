"""The camera-guided loop through the real nodes and physics, against a scripted endpoint."""

import base64
import io
import json

import pytest
from PIL import Image
from scripted import scripted_model

from sayso_core.scene import build_scene
from sayso_ros import topics
from sayso_ros.loop import until
from sayso_tools.cli import main
from sayso_tools.session import simulated

SCENE = {
    "robots": {"arms": {"kind": "yam_pair"}},
    "objects": {"cube": {"kind": "cube", "at": [0.3, 0.325]}, "plate": {"kind": "plate", "at": [0.28, 0.15]}},
}
MAX_CALLS = 10
TASK = "Put the cube on the plate."


def call(name, **arguments):
    tool = {"id": "call", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return {"message": {"content": None, "tool_calls": [tool]}, "finish_reason": "stop"}


def move(note="", **targets):
    return call("move_to", targets=targets, note=note)


PICK_AND_PLACE = [
    move("hover", left_x=0.3, left_y=0.0, left_z=0.12, left_gripper=1),
    move("descend and close", left_z=0.02, left_gripper=0),
    move("lift", left_z=0.07),
    move("carry", left_x=0.28, left_y=-0.175),
    move("set down", left_z=0.028, left_gripper=1),
    move("rise", left_z=0.12),
]


@pytest.fixture(scope="module")
def system(tmp_path_factory):
    folder = tmp_path_factory.mktemp("config")
    (folder / "guided.yaml").write_text(json.dumps({"max_calls": MAX_CALLS, "max_steps": 250}))
    with (
        scripted_model() as endpoint,
        simulated({"scheme": "guided", "config": folder, **endpoint.settings}) as (client, _),
    ):
        yield client, endpoint


@pytest.fixture
def trial(system):
    client, endpoint = system

    def run(replies, text=TASK, **options):
        client.load(build_scene(SCENE))
        endpoint.replies, endpoint.requests = replies, []
        return client.say(text, **{"yes": True, **options}), endpoint.requests

    return run


def results(request):
    return [message["content"] for message in request["messages"] if message["role"] == "tool"]


def test_a_scripted_model_picks_and_places_within_the_budget(system, trial):
    events = []
    outcome, requests = trial([*PICK_AND_PLACE, call("done", summary="placed")], on_event=events.append)
    assert (outcome.outcome, outcome.llm_calls) == ("done", 7)
    assert system[0].truth().world.objects["cube"].at == "plate"
    assert [event.text for event in events if event.kind == "note"][:2] == ["hover", "descend and close"]
    assert all("steps" in result and "target" in result for result in results(requests[-1]))

    *history, present = requests[-1]["messages"]
    urls = [part["image_url"]["url"] for part in present["content"] if part["type"] == "image_url"]
    assert [max(Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))).size) for url in urls] == [224] * 3
    assert len(json.loads(present["content"][0]["text"])["efforts"]) == 14
    assert "image_url" not in json.dumps(history)
    assert history[: len(requests[3]["messages"]) - 1] == requests[3]["messages"][:-1]


def test_nothing_is_steered_before_a_yes(trial):
    outcome, requests = trial(PICK_AND_PLACE, yes=False)
    assert (outcome.outcome, requests) == ("asked", [])


def test_the_scorer_overrules_the_model(trial):
    outcome, _ = trial([call("done", summary="all fine")])
    assert outcome.outcome == "failed"
    assert "Not done: the cube is not on the plate" in outcome.said[-1]


def test_without_a_scorer_success_is_only_the_models_word(trial):
    outcome, _ = trial([call("done", summary="waved")], "Conduct an imaginary orchestra.")
    assert outcome.outcome == "answered"
    assert "only the model's word" in outcome.said[-1]


def test_guards_and_mistakes_are_explained_to_the_model(trial):
    into_the_table = move(left_z=-0.02, left_gripper=0)
    in_text = '{"name": "move_to", "arguments": {"targets": {"left_y": 0.4}}}'
    replies = [move(left_w=1), call("dance"), in_text, into_the_table, into_the_table, call("give_up", reason="no")]
    outcome, requests = trial(replies)
    wrong_target, wrong_tool, stalled, resent = results(requests[-1])
    assert outcome.outcome == "failed"
    assert "no target 'left_w'" in wrong_target
    assert "no tool 'dance'" in wrong_tool
    assert "left_y was clamped" in json.dumps(requests[3]["messages"])
    assert stalled.startswith("Stalled")
    assert resent.startswith("Nothing moved")


def test_the_call_budget_ends_a_trial(trial):
    outcome, _ = trial(["Let me think."])
    assert (outcome.outcome, outcome.llm_calls, outcome.plan) == ("failed", MAX_CALLS, [])


def test_the_step_budget_ends_a_trial(trial):
    outcome, _ = trial([move(left_x=0.45, left_y=-0.2), move(left_x=0.15, left_y=0.0)] * 20)
    assert "steps ran out" in outcome.said[-1]


def test_the_operator_can_add_a_line(system, trial):
    client = system[0]

    async def type_a_line():
        publisher = topics.OPERATOR.publisher(client.node)
        assert await until(publisher.get_subscription_count, 30)
        publisher.publish(topics.OPERATOR.type(data="a little to the left"))

    def first_reply():
        client.call(type_a_line())
        return move(left_z=0.1)

    _, requests = trial([first_reply, move(left_z=0.15), call("give_up", reason="enough")])
    assert {"role": "user", "content": '{"operator":"a little to the left"}'} in requests[-1]["messages"]


def test_hindsight_is_offered_later_until_it_is_deleted(trial, capsys):
    trial([call("give_up", reason="too far", hindsight="mind the fence")])
    assert "mind the fence" in json.dumps(trial([call("give_up", reason="x")])[1][0]["messages"])
    assert main(["hindsight"]) == 0
    assert main(["hindsight", "--delete", capsys.readouterr().out.split()[0]]) == 0
    assert "mind the fence" not in json.dumps(trial([call("give_up", reason="x")])[1][0]["messages"])
