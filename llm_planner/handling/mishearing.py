"""What else may have been said: the recogniser's runners-up, and words that it often takes for each other."""

import re
from collections.abc import Iterator
from itertools import combinations

from llm_planner.phrasebook.words import split
from llm_planner.ports import Command

CONFUSED = {"and": "in", "in": "and", "accept": "except"}
MAX_CONFUSED_WORDS = 3
MAX_ALTERNATIVES = 8


def other_hearings(command: Command) -> Iterator[str]:
    """The likeliest first."""
    yield from command.alternatives[:MAX_ALTERNATIVES]
    yield from _sound_alikes(command.text)


def _sound_alikes(text: str) -> Iterator[str]:
    if (placing := re.sub(r"^\W*please(?= (the|an?|all)\b)", "place", text, flags=re.IGNORECASE)) != text:
        yield placing
    words = split(text)
    places = [index for index, word in enumerate(words) if word in CONFUSED]
    for count in range(1, len(places) + 1 if len(places) <= MAX_CONFUSED_WORDS else 0):
        for swapped in combinations(places, count):
            yield " ".join(CONFUSED[word] if index in swapped else word for index, word in enumerate(words))
