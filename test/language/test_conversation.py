"""Questions, answers, corrections and memory."""

import json
import math
from dataclasses import replace

import pytest

from llm_planner import dialogue
from llm_planner.config import config

LOOSE = "put the shiny lemon on the plate"


def test_an_ambiguity_gets_a_question_with_the_choices(talk):
    talking = talk()
    outcome = talking.say("put the cube on the plate", accept_read_back=True)
    assert outcome.said == ["Which do you mean: the red cube, the green cube or the blue cube?"]
    assert (outcome.outcome, talking.planner.question) == ("asked", outcome.said[0])
    assert talking.say("yes").outcome == "asked"
    assert talking.say("the green one").outcome == "done"
    assert (talking.moved, talking.planner.question) == ({"green_cube": "plate"}, "")


def test_a_cube_on_the_rim_is_never_said_to_be_in_the_bowl(talk):
    world = talk().start
    bowl, cube = world.objects["blue_bowl"], world.objects["red_cube"]
    rim = (bowl.position[0] + bowl.size[0] / 2 - 0.006, bowl.position[1], bowl.top + cube.size[2] / 2)
    talking = talk(world.moved("red_cube", rim, "blue_bowl"))
    assert talking.say("where is the red cube").said == ["The red cube is on the rim of the blue bowl."]
    assert talking.say("is the red cube in the blue bowl").said[0].startswith("No")
    talking.say("if the red cube is in the blue bowl, put the lemon on the plate")
    assert talking.moved == {}


@pytest.mark.parametrize(("degrees_off", "moves"), [(0, False), (20, False), (38, True), (-38, True)])
def test_a_thing_that_lies_diagonally_is_not_yet_behind(talk, degrees_off, moves):
    world = talk().start
    cube, heading = world.objects["green_cube"], math.radians(degrees_off)
    spot = (cube.position[0] + 0.08 * math.cos(heading), cube.position[1] + 0.08 * math.sin(heading), cube.position[2])
    talking = talk(world.moved("blue_cube", spot, "floor"))
    assert talking.say("put the blue cube behind the green cube").outcome == "done"
    assert ("blue_cube" in talking.moved) == moves


def test_look_alikes_are_told_apart_by_where_they_are(talk):
    talking = talk("flat")
    assert "the mug from the sofa" in talking.say("bring me the mug").said[0]
    talking.say("the one on the sofa")
    assert talking.moved == {"mug_1": "user"}


@pytest.mark.parametrize(
    ("texts", "moved"),
    [
        (["put the lemon on the plate", "put it in the blue bowl"], {"lemon": "blue_bowl"}),
        (["where is the lemon", "put it on the plate"], {"lemon": "plate"}),
        (
            ["put the red cube on the plate", "put the other cubes there"],
            dict.fromkeys(["red_cube", "green_cube", "blue_cube"], "plate"),
        ),
        (["put the red cub on the plate", "no, the blue one", "yes"], {"blue_cube": "plate"}),
        (["put the shiny lemon in the red bowl", "no, the blue bowl", "yes"], {"lemon": "blue_bowl"}),
        (["don't touch the red cube", "put the cubes on the plate"], {"green_cube": "plate", "blue_cube": "plate"}),
        (["don't touch the red cube", "put the red cube on the plate"], {}),
        (["don't touch the red cube", "put the red cube on the plate", "yes"], {"red_cube": "plate"}),
        ([LOOSE, "yes"], {"lemon": "plate"}),
        ([LOOSE, "what is on the plate", "yes"], {"lemon": "plate"}),
        ([LOOSE, "no", "yes"], {}),
        ([LOOSE, "stop", "yes"], {}),
        ([LOOSE, "put the banana on the plate", "yes"], {}),
        (["yes", LOOSE], {}),
    ],
)
def test_a_conversation_ends_as_meant(talk, texts, moved):
    talking = talk()
    talking.say(*texts)
    assert talking.moved == moved


def test_put_it_back_goes_to_where_it_was_before_it_was_picked_up(talk):
    talking = talk()
    talking.say("pick up the lemon", "put it on the plate")
    assert talking.say("put it back").outcome == "done"
    assert talking.robots.world.objects["lemon"].position == pytest.approx(
        talking.start.objects["lemon"].position, abs=0.03
    )


def test_an_unsure_hearing_is_read_back(talk):
    outcome = talk().say("put the lemon on the plate", unsure=True)
    assert (outcome.outcome, outcome.read_back, outcome.plan) == ("asked", True, [])


def test_a_yes_expires(talk, monkeypatch):
    talking = talk()
    talking.say(LOOSE)
    monkeypatch.setattr(dialogue, "config", lambda: replace(config(), question_seconds=-1))
    assert (talking.planner.question, talking.say("yes").outcome, talking.moved) == ("", "refused", {})


def test_a_yes_confirms_the_objects_that_were_named(talk):
    talking = talk()
    talking.say("put the leftmost cube on the plate", unsure=True)
    talking.robots.world = talking.start.moved("red_cube", (0.25, 0.36, 0.02), "floor")
    outcome = talking.say("yes")
    assert (outcome.said, outcome.plan) == (["Things have changed: shall I put the red cube on the plate?"], [])


def test_only_a_real_answer_counts_without_the_wake_word(talk):
    talking = talk()
    assert not talking.planner.answers("yes")
    talking.say("put the cube on the plate")
    heard = ["the red one", "never mind", "lovely weather", "put the lemon on the plate"]
    assert [talking.planner.answers(text) for text in heard] == [True, True, False, False]


def test_another_scene_starts_another_conversation(talk):
    talking = talk()
    talking.say(LOOSE)
    talking.robots.world = replace(talking.start, scene_id="another")
    assert talking.say("yes").plan == []


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("where is the pear?", "The pear is on the table"),
        ("how many mugs are there", "I see 2"),
        ("what is on the sofa", "I see the mug"),
        ("is there any fruit in the den", "No"),
        ("is the glove in the den", "Yes"),
        ("what are you holding", "nothing"),
        ("where are you", "with you"),
    ],
)
def test_a_question_is_answered_from_the_world(talk, question, answer):
    outcome = talk("flat").say(question)
    assert (outcome.outcome, outcome.plan) == ("answered", [])
    assert answer in outcome.said[0]


def test_it_says_why_it_refused(talk):
    assert "banana" in talk().say("put the banana on the plate", "why not?").said[0]


def test_a_routine_survives_a_restart_and_is_grounded_afresh(talk, tmp_path):
    talk(home=tmp_path).say("put the leftmost cube on the plate", "remember this as tidy up")
    assert json.loads((tmp_path / "memory.json").read_text())["version"] == 1
    later = talk(home=tmp_path)
    later.say("put the green cube in the blue bowl", "tidy up")
    assert later.moved == {"green_cube": "blue_bowl", "red_cube": "plate"}
    assert "tidy up" in later.say("what do you remember").said[0]
    later.say("forget tidy up")
    assert talk(home=tmp_path).say("tidy up").outcome == "refused"


def test_places_and_aliases_survive_a_restart(talk, tmp_path):
    talk(home=tmp_path).say("call the blue cube Bob", "remember where the green cube is as the perch")
    later = talk(home=tmp_path)
    later.say("put the green cube on the plate", "put Bob on the perch")
    assert later.robots.world.objects["blue_cube"].position == pytest.approx(
        later.start.objects["green_cube"].position, abs=0.03
    )


@pytest.mark.parametrize("name", ["stop", "yes", "plate"])
def test_a_name_that_means_something_is_not_taken(talk, name):
    assert talk().say("put the lemon on the plate", f"remember this as {name}").outcome == "refused"


@pytest.mark.parametrize("content", ["{not json", '{"version": 2}'])
def test_memory_that_cannot_be_read_is_reported_and_kept(talk, tmp_path, content):
    (path := tmp_path / "memory.json").write_text(content)
    talking = talk(home=tmp_path)
    assert str(path) in talking.say("call the lemon Bob").said[0]
    assert (path.read_text(), talking.say("stop").outcome) == (content, "stopped")


@pytest.mark.parametrize(
    "later", [["no", "do that again"], ["no, the red cube"], ["remember this as tidy up", "tidy up"]]
)
def test_what_was_never_agreed_to_is_read_back_however_it_comes_up_again(talk, later):
    talking = talk()
    talking.say("put the green cube on the plate", unsure=True)
    assert (talking.say(*later).outcome, talking.moved) == ("asked", {})
