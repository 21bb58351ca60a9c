"""A recogniser's runners-up are offered only where its first choice can't be done, and never simply obeyed."""

import pytest

MEANT = "put the lemon on the plate"


@pytest.mark.parametrize(
    "text",
    [
        "cut the lemon on the plate",
        "did you put the lemon on the plate",
        "put the demon on the plate",
        "with the lemon on the plate",
    ],
)
def test_the_first_alternative_that_can_be_done_is_read_back(talk, text):
    talking = talk()
    outcome = talking.say(text, alternatives=("put the melon on the piano", MEANT, "put the red cube on the plate"))
    assert (outcome.said, talking.moved) == ([f"Shall I {MEANT}?"], {})
    talking.say("yes")
    assert talking.moved == {"lemon": "plate"}


@pytest.mark.parametrize(
    "text",
    ["put the red cube on the plate", "don't put the lemon on the plate", "stop", "where is the lemon", "cut the man"],
)
def test_words_that_stand_are_not_second_guessed(talk, text):
    alternatives = (MEANT,) if "man" not in text else ("cut the van",)
    assert talk().say(text, alternatives=alternatives, accept_read_back=True) == talk().say(text, accept_read_back=True)


def test_a_typed_word_is_taken_at_its_word(talk):
    talking = talk()
    assert talking.say("cut the lemon on the plate", accept_read_back=True).outcome == "refused"
    assert talking.moved == {}
