"""Confirms a model's reading against the sentence, so that it needs no read-back.

The reading is put back into English. Both are then cut down to the words that carry meaning, and must be the same, in
the same order: every thing, number, direction and negation is accounted for, and so is every word that isn't known.
"""

from collections.abc import Sequence

from llm_planner.grounding.lexicon import digits, lexicon, singular
from llm_planner.phrasebook.parsers import table
from llm_planner.phrasebook.verbs import VERBS
from llm_planner.phrasebook.words import split
from llm_planner.request import Request, Task
from llm_planner.wording import steps_words

_meaning = table({
    "": ",|the|my|and|then|robot|sayso|hey|ok|okay|now|can you|could you|would you|will you|thanks|thank you|"
    "i want you to|i need you to|i would like you to|of the",
    "move": f"{VERBS['put']}|bring",
    "bring me": "bring me|get me|fetch me|give me|hand me|pass me|grab me",
    "pick up": "pick up|grab|lift",
    "go": "go|walk|drive|head|navigate",
    "to": "to|on|onto|on top of|in|into|inside|inside of|over to",
    "from": "from|off|out of|off of",
    "any": "a|an|any",
    "all": "all|every|each|all of",
    "except": "except|except for|apart from|other than|but not",
    "next to": "next to|beside",
    "left of": "left of|to the left of",
    "right of": "right of|to the right of",
})  # fmt: skip


def is_confirmed(text: str, readings: Sequence[Request]) -> bool:
    """Only a plain list of steps can be confirmed, and only if it can be read in one way."""
    task = readings[0]
    if len(readings) > 1 or not isinstance(task, Task) or task.avoid or task.instead:
        return False
    if any(step.do in ("if", "repeat", "wait", "call", "routine", "mention") for step in task.steps):
        return False
    nested = any(
        relation.kind != "from"
        for step in task.steps
        for thing in getattr(step, "things", ())
        for relation in thing.relations
    )
    return not nested and _bones(text) == _bones(steps_words(task.steps).replace("bring you", "bring me"))


def _bones(text: str) -> list[str]:
    words, index, kept = split(text), 0, []
    while index < len(words):
        match = _meaning(words, index)
        kept.append(match.value if match.status else digits(words[index]))
        index = match.index if match.status else index + 1
    plurals = [word for word in kept if singular(word) != word and not {"all", *map(str, range(100))} & set(kept)]
    return [*(word for part in " ".join(kept).split(" of ") for word in lexicon().canonical(part)), *plurals]
