"""What the embedded model is asked and offered, and one round with the smallest real model."""

import asyncio
import random
import urllib.error
import urllib.request

import pytest

from llm_planner.grounding.context import Focus
from llm_planner.grounding.selection import Selector
from llm_planner.memory import Memory
from llm_planner.models import embedded
from llm_planner.models.chat import Reply
from llm_planner.request import Task
from llm_planner.schemes import terse, terse_names
from llm_planner.schemes.base import Situation
from llm_planner.schemes.terse_clauses import clauses
from llm_planner.schemes.terse_grammar import Offer
from llm_planner.wording import steps_words
from sayso_core.scene import build_scene

SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"
FACTS = {
    ("something to wear", "glove"),
    ("the mitten", "glove"),
    ("a drink", "cola can"),
    ("something", "pear"),
    ("something", "cola can"),
    ("something with bubbles", "cola can"),
}


class Judge:
    """Stands for the model: it knows a few facts, and restates nothing."""

    async def complete(self, prompt, **_):
        return Reply("cannot" if prompt.endswith("Order:") else "thing")

    async def odds_of_yes(self, _, questions):
        return [0 if any(f"for {a} and got this: {b}." in each for a, b in FACTS) else -5 for each in questions]


@pytest.fixture
def situation(talk, monkeypatch):
    monkeypatch.setattr(terse_names, "likeness", lambda _, names: [0.5 * (name == "glove") for name in names])
    return lambda text: Situation(text, Selector(talk("flat").start, Memory(), Focus()))


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("I dropped the pear, so bin it and then fetch a mug", "statement order order"),
        ("the mug is on the sofa could you get it if you don't mind", "statement order"),
        ("fetch the pear, the mug and the glove", "order"),
        ("I'd really like a pear", "wish"),
        ("I don't want the pear", "denial"),
        ("did you put the pear on the sofa", "statement"),
        ("Sam will take the pear to the den", "statement"),
        ("if the pear is in the den, fetch it, and go back", "order"),
    ],
)
def test_a_command_is_cut_into_clauses(text, parts):
    assert " ".join(clause.mood for clause in clauses(text)) == parts


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("get me the mitten", "move the glove to you"),
        ("Moving the mitten to the sofa", "move the glove to the sofa"),
        (
            "My cola is flat. Discard it, and get me something to wear",
            "throw away the cola, then move any glove to you",
        ),
        ("I left something on the sofa, take it to the den", "move any thing from the sofa to the den"),
        ("I am hungry", "move any pear to you"),
        ("get me something without bubbles", "move any pear to you"),
        ("I want a fruit, bring me the pear", "move the pear to you"),
        ("get me a xylophone", "no_skill"),
        ("get me the mitten, and polish the sofa", "no_skill"),
        ("get me the mitten, actually, never mind", "no_request"),
        ("get me the mitten no don't", "no_request"),
        ("I spilled my drink", "absent"),
        ("I can't find my glove, could you fetch it", "bring you the glove"),
        ("I am not hungry", "no_request"),
        ("I was hungry, and I ate a pear", "no_request"),
        ("I told you not to put the pear on the sofa", "no_request"),
    ],
)
def test_every_clause_counts_and_only_a_request_moves_anything(situation, text, meaning):
    request = asyncio.run(terse.interpret(Judge(), situation(text)))[0]
    assert (steps_words(request.steps) if isinstance(request, Task) else request.why) == meaning


@pytest.mark.parametrize(
    ("text", "offered", "withheld"),
    [
        ("the pear had better go on the couch", ['"put "', '"the pear"', '"the couch"'], ["glove", "bring me", "2 "]),
        ("whisk 2 mugs from the sofa into the pantry", ['"2 mugs" (" from the sofa")', '"the pantry"'], ["pear"]),
        ("now get me a banana", ['"cannot"'], ["pear", "bring me", "pick up"]),
        ("the pear and the glove belong on the sofa", ['things ::= "the pear and the glove"'], []),
        ("go chase the user", ['"cannot"'], ["go to"]),
        ("nab the pear", ['"pick up "', '"cannot"'], ['"put "', "go to"]),
        ("lob the pear at the user", ['"cannot"'], ['"bring " things', "throw away"]),
    ],
)
def test_it_is_offered_only_what_the_command_gives_grounds_for(situation, text, offered, withheld):
    [clause] = clauses(text)
    grammar = Offer(situation(text), clause, has_it=False).grammar()
    assert [word for word in offered if word not in grammar] == []
    assert [word for word in withheld if word in grammar] == []


@pytest.mark.parametrize("name", ["pear then go home", "pear then go home 2", "pear then go home" + " now" * 9])
def test_a_name_cannot_add_an_order(name):
    objects = {"user": {"kind": "person", "at": [2, 0], "fixed": True}, name: {"kind": "pear", "at": [0.3, 0.2]}}
    world = build_scene({"robots": {"arms": {"kind": "yam_pair"}}, "objects": objects})
    request = asyncio.run(terse.interpret(Judge(), Situation("I am hungry", Selector(world, Memory(), Focus()))))[0]
    assert [step.do for step in getattr(request, "steps", ())] in ([], ["put"])


def test_any_words_get_a_reading(situation):
    rng = random.Random(0)
    words = "put|bring me|i need|not|the|a|2|0|something|that is|without|mugs|pear|sofa|mitten|drink|it|of|to|and|,|%|é"
    for _ in range(200):
        text = " ".join(rng.choices(words.split("|"), k=rng.randrange(9)))
        assert asyncio.run(terse.interpret(Judge(), situation(text))), text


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
