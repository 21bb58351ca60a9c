"""What the embedded model may write for one command, as a GBNF grammar.

A small model's mistakes are valid and wrong, so it is offered only what the command gives grounds for: the things that
it mentions, and a verb, number, relation or condition only where it has a word for one. Where a noun matches nothing,
or the request is indirect, it chooses among all the world's names.
"""

import json
import re
from collections.abc import Iterable, Sequence

from llm_planner.grounding.lexicon import canonical, digits, lexicon, plural
from llm_planner.grounding.matching import ANYTHING, RANKING, Grade
from llm_planner.grounding.mentions import Mention, mentions, strange_nouns
from llm_planner.grounding.vocabulary import plain
from llm_planner.phrasebook.nouns import preposition, verb
from llm_planner.phrasebook.verbs import VERBS
from llm_planner.phrasebook.words import split
from llm_planner.request import Description
from llm_planner.schemes.base import Situation
from sayso_core.world import Thing

LONGEST_NAME = 40
_CUES = {
    "speaker": f"me|i|us|we|here|{VERBS['fetch']}",
    "take": f"{VERBS['take']}|{VERBS['remove']}|{VERBS['fetch']}",
    "go": f"{VERBS['go']}|move|get|way|meet|be|you in|you at",
    "discard": "away|out|rid|throw|toss|chuck|dump|ditch|dispose|discard|recycle|trash|bin|garbage|rubbish",
    "switch": "on|off|out|dark|bright|light|lights",
    "except": "except|but|apart|besides|other than|excluding|not|save|bar|leave|leaving",
    "avoid": "not|never|without|alone|avoid|untouched",
    "if": "if|unless|provided|in case",
    "wait": "wait|when|once|until|soon as",
    "times": "times|twice",
    "stack": "stack|stacked|pile|piled|tower",
    "line": "line|row|lined",
    "swap": "swap|switch|exchange|trade|swapped",
    "push": VERBS["push"],
    "find": "find|look for|search|locate",
    "ask": "where|what|which|how many|whereabouts",
    "arm": "arm|left hand|right hand",
    "vague": "something|anything|whatever",
    "everything": f"everything|{'|'.join(f'{word}s' for word in ANYTHING - {'one'})}|stuff|clear",
    "belong": "belong|belongs|where|home|needs|load|fill|stock",
    "pronoun": "it|them|that|those",
}


class Offer:
    """`hints` are the names on offer that the command doesn't itself say."""

    def __init__(self, situation: Situation) -> None:
        self._situation, self._words = situation, split(situation.text)
        said, selector = " ".join(self._words), situation.selector
        self._cued = {cue for cue, pattern in _CUES.items() if re.search(rf"\b({pattern})\b", said)}
        self._mentions = found = mentions(selector, situation.text)
        strange = strange_nouns(self._words, found)
        self._things = things = situation.things
        loose = [thing for thing in things if not thing.fixed]
        places = [thing for thing in things if (thing.fixed or thing.is_container) and not thing.is_person]
        places += [selector.everything[name] for name in list(situation.world.rooms)[:20]]

        self._orders = any(verb(self._words, index).status for index in range(len(self._words)))
        self._loose = _nouns(found, fixed=False)
        goals = [mention for mention in found if mention.role != "source"]
        self._targets = _nouns(goals, fixed=True) + (_nouns(goals, fixed=False) if len(self._loose) > 1 else [])
        self._has_goal = "place" in strange or "belong" in self._cued or any(each.role == "place" for each in found)
        absent = self._orders and any(not mention.things and mention.role == "thing" for mention in found)
        vague = "vague" in self._cued or any(_is_narrowed(mention) for mention in found)
        vague |= "thing" in strange and not absent
        if vague or not (self._loose or absent or self._targets):
            self._loose += _labels(loose)
        if "place" in strange:
            self._targets += _labels(places)
        self._most = 1 + sum(word in ("and", ",") for word in self._words)
        self.hints = [name for name in dict.fromkeys(self._loose + self._targets) if name not in said]

    def grammar(self, refusals: Sequence[str]) -> str:
        """The reply is one of the refusals, or orders."""
        cued, rules, steps = self._cued, self._noun_rules(), self._steps()
        named = any(mention.things for mention in self._mentions)
        arm = ' (" with the " ("left" | "right") " arm")?' * ("arm" in cued)
        rules["step"] = " | ".join(f"({step})" for step in steps) or _any([])
        rules["steps"] = f'step{arm} (("; " | " and ") step){{0,3}}'
        rules["state"] = '"on " target | "empty" | "open" | "on" | "off"'
        rules["test"] = '"there is " one " on " target | landmark " is " "not "? state'
        orders = {
            "steps" + ' ("; do not touch " landmark)?' * ("avoid" in cued and named): steps,
            '"if " test ", " steps ("; otherwise " steps)?': steps and named and "if" in cued,
            '"wait until " test ("; " steps)?': steps and named and "wait" in cued,
            f'step " " ({_any(self._counts())}) " times"': steps and self._counts() and "times" in cued,
            '"where is " landmark | "what is on " landmark': named and "ask" in cued,
        }
        replies = [_any(refusals), *(order for order, offered in orders.items() if offered)]
        rules["root"] = f'" " ({" | ".join(replies)}) "\\n"'
        return "\n".join(f"{name} ::= {body}" for name, body in rules.items())

    def _noun_rules(self) -> dict[str, str]:
        cued, found, relations = self._cued, self._mentions, self._relations()
        furniture = _nouns(found, fixed=True)
        landmarks = furniture + _nouns(found, fixed=False)
        alike = {thing.fixed for mention in found if len(mention.things) > 1 for thing in mention.things}
        adjectives = sorted(RANKING.intersection(self._words) - {word for noun in landmarks for word in noun.split()})
        located = len(furniture) > (0 if cued & {"discard", "speaker"} else 1)
        source = f'" from the " ({_any(furniture)})'
        kinds = {
            "one | several": self._loose,
            '"everything"' + (source if located else ""): "everything" in cued,
            f'"something" {source}': "vague" in cued and furniture,
            '"it" | "them"': "pronoun" in cued and self._situation.selector.focus.things,
        }
        quantities = _any(["all ", "the ", *(f"{count} " for count in self._counts())])
        more = min(self._most, len(self._loose) or 1) - 1
        exceptions = ' (" except " thing (" and " thing)?)?' * ("except" in cued)
        return {
            "landmark": f'"the " ({_any(landmarks)})',
            "adjective": f"({_any(f'{word} ' for word in adjectives)})?" if adjectives and False in alike else '""',
            "where": f'(" " ({_any(["from", "in", *relations])}) " " landmark)?' if landmarks else '""',
            "one": f'("the " | "a " | "an ") adjective ({_any(self._loose)}) where',
            "several": f"({quantities}) ({_any(map(plural, self._loose))}) where",
            "thing": " | ".join(kind for kind, offered in kinds.items() if offered) or _any([]),
            "things": f'thing ((", " | " and " | ", and ") thing){{0,{more}}}{exceptions}',
            "target": f'("the " | "a ") ({_any(self._targets)})' + ' (" in " landmark)?' * (True in alike),
            "place": f'({_any(["on", "in", *relations])}) " " target',
        }

    def _counts(self) -> list[str]:
        numbers = {"2" if word in ("both", "couple", "twice") else digits(word) for word in self._words}
        return sorted(number for number in numbers if number.isdigit() and number not in ("0", "1"))

    def _steps(self) -> list[str]:
        movable = bool(self._loose) or "everything" in self._cued
        cued, selector, targets = self._cued, self._situation.selector, bool(self._targets)
        travels = any(robot.kind != "yam_pair" for robot in selector.world.robots.values())
        switched = _labels(thing for thing in self._things if thing.state in ("on", "off"))
        buttons = _labels(thing for thing in self._things if thing.controls)
        has_bin = selector.is_furniture(Description(noun="trash can"))
        offered = {
            '"put " things " " place': movable and targets and self._has_goal,
            '"bring me " things': movable and selector.speaker() and "speaker" in cued,
            '"pick up " things': movable and "take" in cued,
            '"throw away " things': movable and has_bin and ("discard" in cued or not self._orders),
            '"stack " things (" " place)?': movable and "stack" in cued,
            '"line up " things': movable and "line" in cued,
            '"swap " one " and " one': self._loose and "swap" in cued,
            '"push " one " to " target': self._loose and targets and travels and "push" in cued,
            '"find " one': self._loose and "find" in cued,
            '"go to " target': travels and targets and "go" in cued,
            f'"turn " ("on" | "off") " the " ({_any(switched)})': switched and "switch" in cued,
            f'"press the " ({_any(buttons)})': buttons,
        }
        return [step for step, possible in offered.items() if possible]

    def _relations(self) -> list[str]:
        words = self._words
        kinds = {match.value for index in range(len(words)) if (match := preposition(words, index)).status}
        return sorted(
            kind.replace("_", " ") for kind in kinds - {"on", "in", "to", "into", "of", "from", "above", "under"}
        )


def _is_narrowed(mention: Mention) -> bool:
    """Whether it is a category with a word before it that only the model can judge, as in "a warm snack"."""
    return mention.qualified and mention.role == "thing" and canonical(mention.noun) in lexicon().categories


def _nouns(found: Sequence[Mention], *, fixed: bool) -> list[str]:
    """The command's own word for a thing where that is exact, and otherwise the names of what it may be."""
    nouns = []
    for mention in found:
        things = [thing for thing in mention.things if thing.fixed == fixed and not thing.is_person]
        exact = mention.grade >= Grade.KIND and not _is_narrowed(mention)
        nouns += [mention.noun] if things and exact else _labels(things)
    return list(dict.fromkeys(nouns))


def _labels(things: Iterable[Thing]) -> list[str]:
    """Names without their numbers, which say nothing to a model: "mug 1" and "mug 2" are both "mug"."""
    return list(
        dict.fromkeys(filter(None, (re.sub(r" \d+$", "", plain(thing.name)[:LONGEST_NAME]) for thing in things)))
    )


def _any(options: Iterable[str]) -> str:
    return " | ".join(json.dumps(option, ensure_ascii=False) for option in dict.fromkeys(options)) or '"?"'
