"""What the embedded model may write for one clause, as a GBNF grammar.

A small model's mistakes are valid and wrong, so it is offered only what the clause gives grounds for: the things that
it mentions, in the numbers that it says, and a verb, relation or condition only where it has a word for one.
"""

import json
import re
from collections.abc import Iterable
from itertools import pairwise, takewhile

from llm_planner.grounding.lexicon import ORDINALS, digits, is_plural, plural
from llm_planner.grounding.matching import ANYTHING, Grade
from llm_planner.grounding.mentions import Mention, mentions, strange_nouns
from llm_planner.grounding.ranking import RANKING
from llm_planner.phrasebook.nouns import preposition
from llm_planner.phrasebook.verbs import UNABLE, VERBS
from llm_planner.phrasebook.words import COMMA, DETERMINERS, FUNCTION_WORDS
from llm_planner.request import Description
from llm_planner.schemes.base import Situation
from llm_planner.schemes.terse_clauses import Clause, head_verb
from llm_planner.schemes.terse_names import VAGUE, labels
from sayso_core.names import listed

REFUSALS = ("cannot", "nothing")
_CUES = {
    "me": "me|us|here",
    "fetch": VERBS["fetch"],
    "put": f"{VERBS['put']}|{VERBS['lower']}|belongs?|where|home|needs|fill|stock",
    "to": "to|into|onto",
    "take": f"{VERBS['take']}|{VERBS['remove']}|get|collect|gather",
    "lower": f"{VERBS['lower']}|down|let go",
    "go": f"{VERBS['go']}|move|get|way|meet|be|you in|you at",
    "discard": "away|out|rid|throw|toss|chuck|dump|ditch|dispose|discard|recycle|trash|bin|garbage|rubbish",
    "switch": "on|off|out|dark|bright|light|lights",
    "except": "except|but|apart|besides|other than|excluding|not|save|bar|leave|leaving",
    "avoid": "not|never|without|alone|avoid|untouched",
    "if": "if|unless|provided|in case",
    "wait": "wait|when|once|until|soon as",
    "steps": "if|unless|when|once|until|before|after|then",
    "times": "times|twice",
    "stack": "stack|stacked|pile|piled|tower",
    "line": "line|row|lined",
    "swap": "swap|switch|exchange|trade|swapped",
    "push": VERBS["push"],
    "find": "find|look for|search|locate",
    "ask": "where|what|which|how many|whereabouts",
    "arm": "arm|left hand|right hand",
    "vague": "|".join(VAGUE),
    "everything": f"everything|{'|'.join(f'{word}s' for word in sorted(ANYTHING - {'one'}))}|stuff|clear",
    "pronoun": "it|them|that|those",
    "unable": rf"(^|(?<=you )|(?<=go ))({UNABLE})(?! to)",
    "doubtful": f"{UNABLE}|not|never",
}


class Offer:
    """With `has_it`, something has been spoken of that a pronoun may stand for."""

    def __init__(self, situation: Situation, clause: Clause, *, has_it: bool) -> None:
        self._situation, self._words, self._is_wish = situation, clause.text.split(), clause.mood == "wish"
        self._found = found = mentions(situation.selector, clause.text)
        taken = {index for mention in found if mention.things for index in mention.span}
        said = " ".join("*" if index in taken else word for index, word in enumerate(self._words))
        self._cued = {cue for cue, pattern in _CUES.items() if re.search(rf"\b({pattern})\b", said)}
        implied = {"pronoun"} if "put" in self._cued and "go" not in self._cued else set()  # As in "leave on the desk".
        self._cued = self._cued | implied if has_it else self._cued - {"pronoun"}
        self._knows_verb = head_verb(self._words) is not None
        self._loose = [each for each in found if any(not thing.fixed for thing in each.things)]
        self._fixed = [each for each in found if any(thing.fixed and not thing.is_person for thing in each.things)]
        self._people = [each for each in found if any(thing.is_person for thing in each.things)]
        self._moved = [each for each in self._loose if each.role == "thing"] or self._loose[
            : "pronoun" not in self._cued
        ]
        others = [each for each in self._loose if each not in self._moved[:1] and each not in self._whole_list()]
        others = self._loose if "steps" in self._cued else others
        self._targets = [each for each in self._fixed + others if each.role != "source"]

    def grammar(self) -> str:
        """The reply is one of the refusals, or orders."""
        cued, rules, steps = self._cued, self._noun_rules(), self._steps()
        named = bool(self._loose or self._fixed)
        arm = ' (" with the " ("left" | "right") " arm")?' * ("arm" in cued)
        more = 3 if "steps" in cued else max(min(len(self._moved), len(self._targets)) - 1, 0)
        counts = sorted({"2" if word == "twice" else digits(word) for word in self._words} - {"0", "1"})
        counts = [count for count in counts if count.isdigit()]
        rules["step"] = " | ".join(f"({step})" for step in steps) or _any([])
        rules["steps"] = f"step{arm}" + f' (("; " | " and ") step){{0,{more}}}' * bool(more)
        rules["state"] = '"on " landmark | "empty" | "open" | "on" | "off"'
        rules["test"] = '"there is " thing " on " landmark | landmark " is " "not "? state'
        orders = {
            "steps" + ' ("; do not touch " landmark)?' * ("avoid" in cued and named): steps,
            '"if " test ", " steps ("; otherwise " steps)?': steps and named and "if" in cued,
            '"wait until " test ("; " steps)?': steps and named and "wait" in cued,
            f'step " " ({_any(counts)}) " times"': steps and counts and "times" in cued,
            '"where is " landmark | "what is on " landmark': named and "ask" in cued,
        }
        replies = [order for order, offered in orders.items() if offered]
        replies += [] if steps and self._is_plain_order() else [_any(REFUSALS)]
        rules["root"] = f'" " ({" | ".join(replies)}) "\\n"'
        return "\n".join(f"{name} ::= {body}" for name, body in rules.items())

    def _noun_rules(self) -> dict[str, str]:
        cued, relations = self._cued, self._relations()
        source = f'" from " ({_any(f"the {name}" for each in self._fixed for name in _names(each))})'
        located = len(self._fixed) > (0 if cued & {"discard", "me"} else 1)
        kinds = {
            **{self._with_place(mention, relations): True for mention in self._moved},
            '"everything"' + source * located: "everything" in cued,
            f'"something" {source}': "vague" in cued and self._fixed,
            '"it" | "them"': "pronoun" in cued and not self._moved,
        }
        whole = listed(phrase(self._words, mention) for mention in self._whole_list())
        more = min(sum(word in ("and", COMMA) for word in self._words), len(self._moved) - 1)
        several = "thing" + f' ((", " | " and " | ", and ") thing){{0,{more}}}' * (more > 0)
        twins = any(len(each.things) > 1 for each in self._targets) and len(self._fixed) > 1
        return {
            "landmark": _any(f"the {name}" for each in self._fixed + self._loose for name in _names(each)),
            "thing": " | ".join(kind for kind, offered in kinds.items() if offered) or _any([]),
            "things": (_any([whole]) if whole else several)
            + ' (" except " landmark (" and " landmark)?)?' * ("except" in cued),
            "target": f"({_any(phrase(self._words, each) for each in self._targets)})" + ' (" in " landmark)?' * twins,
            "place": f'({_any(["on", "in", *relations])}) " " target',
        }

    def _with_place(self, mention: Mention, relations: list[str]) -> str:
        """A thing, and where it is if that tells it from others like it."""
        said = json.dumps(phrase(self._words, mention), ensure_ascii=False)
        others = [each for each in self._fixed + self._loose if each is not mention and each not in self._moved]
        sources = [each for each in others if each.role == "source"][:1]
        places = [f" from the {name}" for each in sources or others for name in _names(each)]
        places += [f" {kind} the {name}" for kind in relations for each in others for name in _names(each)]
        return f"{said} ({_any(places)}){'?' * (not sources)}" if places and len(mention.things) > 1 else said

    def _whole_list(self) -> list[Mention]:
        """Where the things to move are one list, it is offered only whole: a small model drops items."""
        gaps = [set(self._words[first.span.stop : second.span.start]) for first, second in pairwise(self._moved)]
        joins = {"and", COMMA}
        is_list = all(gap & joins and not (gap & FUNCTION_WORDS) - joins - DETERMINERS for gap in gaps)
        return self._moved if gaps and is_list else []

    def _is_plain_order(self) -> bool:
        """A small model is quick to refuse, so it isn't let where a known verb is said of things that are here."""
        complete = not self._lacks("thing") and (bool(self._targets) or not self._lacks("place"))
        return (self._knows_verb or self._is_wish) and complete and "doubtful" not in self._cued

    def _lacks(self, role: str) -> bool:
        """Whether a noun in that role matches nothing here."""
        absent = [each.role for each in self._found if not each.things]
        return role in absent + [each for _, each in strange_nouns(self._words, self._found)]

    def _steps(self) -> list[str]:
        cued, selector, targets = self._cued, self._situation.selector, bool(self._targets)
        movable = bool(self._moved or cued & {"everything", "pronoun"} or ("vague" in cued and self._fixed))
        travels = any(robot.kind != "yam_pair" for robot in selector.world.robots.values())
        switched = labels(thing for thing in self._situation.things if thing.state in ("on", "off"))
        buttons = labels(thing for thing in self._situation.things if thing.controls)
        has_bin = selector.is_furniture(Description(noun="trash can"))
        has_goal = any(each.role == "place" for each in self._targets)
        is_sent = "to" in cued and (has_goal or bool(self._people)) and "me" not in cued
        strange_verb = not (self._knows_verb or self._is_wish or self._words[0] in DETERMINERS)
        any_verb = strange_verb and not (has_goal or "me" in cued)
        goes = "go" in cued or (strange_verb and "to" in cued and not self._lacks("thing"))
        lacks_goal = "to" in cued and not has_goal and self._lacks("place")
        to_speaker = "me" in cued or ((self._is_wish or "fetch" in cued or any_verb) and not (is_sent or lacks_goal))
        people = _any(name for each in self._people for name in _names(each))
        offered = {
            '"put " things " " place': movable and targets and (has_goal or "put" in cued),
            '"bring me " things': movable and selector.speaker() and to_speaker,
            f'"bring " things " to " ({people})': movable and self._people and cued & {"fetch", "take"},
            '"pick up " things': movable and ("take" in cued or any_verb) and not (is_sent or lacks_goal),
            '"put down " things': movable and "lower" in cued and not has_goal,
            '"throw away " things': movable and has_bin and ("discard" in cued or any_verb) and not self._people,
            '"stack " things (" " place)?': movable and "stack" in cued,
            '"line up " things': movable and "line" in cued,
            '"swap " thing " and " landmark': self._moved and "swap" in cued,
            '"push " thing " to " target': movable and targets and travels and "push" in cued,
            '"find " thing': self._moved and "find" in cued,
            '"go to " target': travels and targets and goes and ("steps" in cued or not movable),
            f'"go to " ({people})': travels and self._people and "go" in cued and not movable,
            f'"turn " ("on" | "off") " the " ({_any(switched)})': switched and "switch" in cued,
            f'"press the " ({_any(buttons)})': buttons,
        }
        return [step for step, possible in offered.items() if possible and "unable" not in cued]

    def _relations(self) -> list[str]:
        words = self._words
        kinds = {match.value for index in range(len(words)) if (match := preposition(words, index)).status}
        return sorted(
            kind.replace("_", " ") for kind in kinds - {"on", "in", "to", "into", "of", "from", "above", "under"}
        )


def phrase(words: list[str], mention: Mention) -> str:
    """A mention in the phrasebook's words, with its number and its rank."""
    before = reversed(words[: mention.span.start])
    lead = list(takewhile(lambda word: word not in FUNCTION_WORDS - DETERMINERS - {"of"}, before))
    count = next((digits(word) for word in lead if digits(word).isdigit() and word not in ORDINALS), "1")
    ranks = [word for word in reversed(lead) if word in {*RANKING, *ORDINALS} and len(mention.things) > 1]
    name = " ".join([*ranks, _names(mention)[0]])
    if count != "1":
        return f"{count} {plural(name)}"
    if {"all", "every", "each", "both"} & set(lead):
        return f"all {plural(name)}"
    name = plural(name) if is_plural(mention.noun) else name
    return f"a {name}" if {"a", "an", "any", "some", "one", "another"} & set(lead) else f"the {name}"


def _names(mention: Mention) -> list[str]:
    """The clause's own word for a thing where that is exact, and otherwise the names of what it may be."""
    return [mention.noun] if mention.grade >= Grade.KIND else labels(mention.things) or [mention.noun]


def _any(options: Iterable[str]) -> str:
    return " | ".join(json.dumps(option, ensure_ascii=False) for option in dict.fromkeys(options)) or '"?"'
