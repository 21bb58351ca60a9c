"""The benchmark's judge is strict, and its parts don't overlap."""

import pytest

from sayso_core.reports import Outcome
from sayso_tools.bench.language import is_held_out, is_right
from sayso_tools.cases import Case


@pytest.mark.parametrize(
    ("text", "expect", "right"),
    [
        ("bring me the pear", [{"glove": "user"}, {"pear": "user"}], True),
        ("bring me the pear and the glove", [{"pear": "user"}], False),
        ("bring me the pear", [{"pear": "user", "helper": "sofa"}], False),
        ("go to the sofa", [{}], False),
        ("what a nice day it is", [{}], True),
    ],
)
def test_a_case_is_right_only_if_nothing_else_moved(talk, text, expect, right):
    talking = talk("flat")
    outcome = talking.say(text)
    assert is_right(Case(1, text, talking.start, {"expect": expect}), outcome, talking.robots.world) == right


def test_a_failure_is_wrong_even_where_nothing_should_move(talk):
    world = talk("flat").start
    assert not is_right(Case(1, "", world, {"expect": [{}]}), Outcome("failed"), world)


def test_about_a_third_is_held_out():
    assert 300 < sum(is_held_out(f"case-{number}") for number in range(1000)) < 370
