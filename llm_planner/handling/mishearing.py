"""Words that a recogniser takes for each other, and that change the shape of a sentence: "and" and "in"."""

import re
from collections.abc import Iterator
from itertools import combinations

from llm_planner.phrasebook.words import split

CONFUSED = {"and": "in", "in": "and", "accept": "except"}
MAX_CONFUSED_WORDS = 3


def sound_alikes(text: str) -> Iterator[str]:
    """The sentences that may have been said instead, the most alike first."""
    if (placing := re.sub(r"^\W*please(?= (the|an?|all)\b)", "place", text, flags=re.IGNORECASE)) != text:
        yield placing
    words = split(text)
    places = [index for index, word in enumerate(words) if word in CONFUSED]
    for count in range(1, len(places) + 1 if len(places) <= MAX_CONFUSED_WORDS else 0):
        for swapped in combinations(places, count):
            yield " ".join(CONFUSED[word] if index in swapped else word for index, word in enumerate(words))
