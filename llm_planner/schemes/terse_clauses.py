"""Cuts a command into clauses, and tells those that may ask for something from those that only tell.

A small model drops all but one clause of a long command, and acts on any statement that names a thing. So it is given
one clause at a time, and never one that only tells.
"""

import re
from dataclasses import dataclass
from typing import Literal

from llm_planner.phrasebook.nouns import correction, next_clause, verb
from llm_planner.phrasebook.verbs import UNABLE
from llm_planner.phrasebook.words import COMMA, FUNCTION_WORDS, split, word_set

Mood = Literal["order", "wish", "statement", "denial"]

_JOINS = word_set(", and then but so because also now first second next finally afterwards")
_SOFTENERS = re.compile(
    r"\b(if you (do|would) not mind|(if|when|whenever) you (can|could|get a \w+)|if (possible|so)|right (now|away)|"
    r"why do not you|whatever you do)\b"
)
_WHAT_CAN_YOU = re.compile(r"\bwhat (?:can|could) you (\w+ me)\b")
_ONE_PIECE = re.compile(r"\b(if|unless|until|till|provided|in case|as soon as|(when|once) the|(before|after) you)\b")
_SUBJECT = re.compile(
    r"(i|we|you|he|she|they|there (is|are)|(it|this|that) (is|was|has|looks)|do not|never|did|does|is|are|"
    r"(can|could|would|will|do|have) you|(can|could|may|should|shall) (i|we)|how|what|where|why|who)\b"
)
_NOUN_SUBJECT = re.compile(r"(?!(\w+ )*(that|which) )(\w+ ){1,5}(is|are|was|were|has|had|will|looks|tastes|says?)\b")
_OBLIGED = r"should|must|ought|had better|belongs?|goes|go (in|on|into)|would (look|be)|(needs?|has|have) to (be|go)"
_ORDERS = re.compile(
    rf"\b((can|could|would|will|might) you|you (can|could|need to|have to|to|mind)|let us|{_OBLIGED}|"
    r"(how|what) about|how (would|could|can|do)(?! (i|you (feel|like|know)))|(too|so) (dark|bright))\b|"
    r"^(where(abouts)?|which|what (is|are)|how many)\b"
)
_WISHES = re.compile(
    r"\b(wants?|needs?|craving|fancy|would (\w+ )?(like|love|prefer)|could (\w+ )?(use|do with)|(can|could|may) (i|we)|"
    r"anything)\b|^(is there|are there|do (you|we) have|have (you|we) got)\b"
)
_ONLY_ASKS = re.compile(r"(did|why|who|should i|shall i|do you like|would you like)\b")
_BINDS_A_VERB = (FUNCTION_WORDS - word_set("it them me here there up down away out")) | word_set(
    "can could would will might did go come help he she they something anything"
)


@dataclass(frozen=True)
class Clause:
    text: str
    mood: Mood


def clauses(command: str) -> list[Clause]:
    """A command with a condition, or with steps told out of order, stays in one piece."""
    words = _as_corrected(split(_WHAT_CAN_YOU.sub(r"\1 something", _SOFTENERS.sub(" ", " ".join(split(command))))))
    if _ONE_PIECE.search(" ".join(words)):
        return [_clause(words)]
    starts = [index for index in range(1, len(words)) if _starts_clause(words, index)]
    pieces = [_trimmed(words[start:end]) for start, end in zip([0, *starts], [*starts, len(words)], strict=True)]
    return [_clause(piece) for piece in pieces if piece]


def head_verb(words: list[str]) -> int | None:
    """Where the clause's own verb stands, if it is one that the robot knows."""
    leads = word_set(", you to could can would mind about go robot please us")
    places = (index for index in range(len(words)) if index == 0 or words[index - 1] in leads)
    return next((index for index in places if verb(words, index).status), None)


def _as_corrected(words: list[str]) -> list[str]:
    """What is left of an order when "no" or "actually" brings another, or takes it back."""
    for index in reversed(range(1, len(words))):
        oops = correction(words, index)
        if oops.status and head_verb(words[:index]) is not None:
            rest = words[oops.index :]
            if (words[index] == COMMA and verb(rest, 0).status) or rest[:1] == ["never"] or rest == ["do", "not"]:
                return rest
    return words


def _starts_clause(words: list[str], index: int) -> bool:
    before, word, rest = words[index - 1], words[index], " ".join(words[index:])
    if word in _JOINS:
        return False
    if before not in _JOINS:  # Speech comes without punctuation.
        opens = next_clause(words, index).status or re.match(r"(it is|they are|do not|i (am|need|want))\b", rest)
        return bool(opens) and before not in _BINDS_A_VERB
    has_object = word not in FUNCTION_WORDS and re.match(r"\w+ (the|an?|my|it|them|me|some)\b", rest)
    has_verb = re.match(rf"(the|my) (\w+ ){{1,3}}(is|are|was|has|{_OBLIGED})\b", rest) and before != "and"
    commands = verb(words, index).status or re.match(rf"({UNABLE}) (up|down|off|out)\b", rest)
    return bool(_SUBJECT.match(rest) or has_object or has_verb or commands or word == "anything")


def _trimmed(words: list[str]) -> list[str]:
    kept = [index for index, word in enumerate(words) if word not in _JOINS]
    return words[kept[0] : kept[-1] + 1] if kept else []


def _clause(words: list[str]) -> Clause:
    mood = _mood(words)
    if mood == "order":
        words = [_bare(word) if words[index - 1 : index] in ([], ["mind"], ["about"]) else word
                 for index, word in enumerate(words)]  # fmt: skip
    return Clause(" ".join(words), mood)


def _mood(words: list[str]) -> Mood:
    text, head = " ".join(words), head_verb(words)
    if {"if", "unless"} & set(words[:2]):
        return "order"
    opening = " ".join(words[:head]).partition(COMMA)[0]
    if re.search(r"\b(not|never|no need)\b", re.split(r"\b(?:that|which|but)\b", opening)[0]):
        return "denial"
    if _ONLY_ASKS.match(text):
        return "statement"
    if head == 0 or _ORDERS.search(text):
        return "order"
    if _WISHES.search(text):
        return "wish"
    return "statement" if _SUBJECT.match(text) or _NOUN_SUBJECT.match(text) else "order"


def _bare(word: str) -> str:
    """A known verb without its ending: "putting" and "puts" are "put"."""
    stem = re.sub("(ing|s)$", "", word)
    return next((form for form in (word, stem, f"{stem}e", stem[:-1]) if stem != word and verb([form], 0).status), word)
