"""What the embedded model is offered, and one round with the smallest real model."""

import urllib.error
import urllib.request

import pytest

from llm_planner.grounding.selection import Focus, Selector
from llm_planner.memory import Memory
from llm_planner.models import embedded
from llm_planner.schemes.base import Situation
from llm_planner.schemes.terse_grammar import Offer

SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"


def scripted_likeness(phrase, names):
    return [0.7 if (phrase, name) == ("mitten", "glove") else 0.2 for name in names]


@pytest.mark.parametrize(
    ("text", "offered", "withheld"),
    [
        (
            "the pear had better go on the couch",
            ['"put "', '"pear"', '"couch"'],
            ["glove", "bring me", "except", '"2 "'],
        ),
        ("whisk 2 mugs from the sofa into the pantry", ['"2 "', '"pantry"'], ['"3 "', "pear"]),
        ("I want something to wear", ['"glove"', '"bring me "'], ['"put "']),
        ("be a dear and get me a banana", [], ["pear", "bring me", "pick up"]),
        ("get me a xylophone", ['"cannot"'], ["pear", "glove"]),
        ("get me the mitten", ['"glove"'], ["pear"]),
        ("I think the pear and the glove go on the sofa", ['things ::= "the pear and the glove"'], []),
        ("I am hungry", ['"pear"', '"bring me "'], ["glove", "cola"]),
        ("what a comfortable sofa", [], ['"put "', "go to", "bring me"]),
    ],
)
def test_it_is_offered_only_what_the_command_gives_grounds_for(talk, text, offered, withheld):
    situation = Situation(text, Selector(talk("flat").start, Memory(), Focus()))
    grammar = Offer(situation, scripted_likeness).grammar(["cannot"])
    assert [word for word in offered if word not in grammar] == []
    assert [word for word in withheld if word in grammar] == []


def test_a_real_model_is_served_on_loopback_behind_a_key_and_moves_nothing_unasked(talk):
    try:
        talking = talk(model=SMALLEST)
        outcome = talking.say("the lemon would look nicer over on the plate")
        assert (outcome.said, outcome.llm_calls) == (["Shall I put the lemon on the plate?"], 1)
        assert (talking.say("yes").outcome, talking.moved) == ("done", {"lemon": "plate"})

        server = embedded.server(SMALLEST)
        endpoint = server.ready.result()
        assert endpoint.base_url.startswith("http://127.0.0.1:")
        with pytest.raises(urllib.error.HTTPError, match="401"):
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{endpoint.base_url}/completions", b"{}")
    finally:
        embedded.shut_down()
    assert server.process.returncode == 0


def test_a_model_that_cannot_start_is_reported(talk, tmp_path):
    outcome = talk(model=str(tmp_path / "missing.gguf")).say("the lemon would look nicer over on the plate")
    embedded.shut_down()
    assert outcome.outcome == "failed"
    assert "missing.gguf" in outcome.said[0]
