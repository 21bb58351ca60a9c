"""What the embedded model may write for one command, as a GBNF grammar.

A small model's mistakes are valid and wrong, so it is offered only what the command gives grounds for: the things that
it mentions, and a verb, number, relation or condition only where it has a word for one. Where a noun matches nothing,
or the request is indirect, it chooses among all the world's names.
"""

import json
import re
from collections.abc import Iterable, Sequence

from llm_planner.grounding.lexicon import canonical, digits, lexicon, singular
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
        self._things = things = situation.things()
        loose = [thing for thing in things if not thing.fixed]
        places = [thing for thing in things if (thing.fixed or thing.is_container) and not thing.is_person]
        places += [selector.everything[name] for name in list(situation.world.rooms)[:20]]

        self._loose = _nouns(found, fixed=False)
        self._targets = _nouns(found, fixed=True) + (self._loose if len(self._loose) > 1 else [])
        self._orders = any(verb(self._words, index).status for index in range(len(self._words)))
        asks_for_absent = self._orders and any(not mention.things and not mention.after_place_word for mention in found)
        categories = any(
            canonical(mention.noun) in lexicon().categories
            for mention in found
            if mention.things and not mention.things[0].fixed
        )
        if (
            "vague" in self._cued
            or "thing" in strange
            or categories
            or not (self._loose or asks_for_absent or self._targets)
        ):
            self._loose += _labels(loose)
        if "place" in strange:
            self._targets += _labels(places)
        self.hints = [name for name in dict.fromkeys(self._loose + self._targets) if name not in said]

    def grammar(self, refusals: Sequence[str]) -> str:
        cued, landmarks = self._cued, _nouns(self._mentions, fixed=True) + _nouns(self._mentions, fixed=False)
        numbers = {"2" if word in ("both", "couple", "twice") else digits(word) for word in self._words}
        counts = sorted(number for number in numbers if number.isdigit() and number not in ("0", "1"))
        adjectives = sorted(RANKING.intersection(self._words) - {word for noun in landmarks for word in noun.split()})
        relations = self._relations()
        look_alikes = {thing.fixed for mention in self._mentions if len(mention.things) > 1 for thing in mention.things}
        where = f'(" " ({_any(["from", "in", *relations])}) " " landmark)?'
        things = ["one", "several"] * bool(self._loose)
        things += ['"everything" (" from " landmark)?'] * ("everything" in cued)
        things += ['"something from " landmark'] * ("vague" in cued and bool(landmarks))
        things += ['"it" | "them"'] * ("pronoun" in cued and bool(self._situation.selector.focus.things))
        rules = {
            "landmark": f'"the " ({_any(landmarks)})',
            "adjective": f"({_any(f'{word} ' for word in adjectives)})?"
            if adjectives and False in look_alikes
            else '""',
            "where": where if landmarks else '""',
            "one": f'("the " | "a " | "an ") adjective ({_any(self._loose)}) where',
            "several": f"({_any(['all ', 'the ', *(f'{count} ' for count in counts)])}) ({_any(map(_plural, self._loose))}) where",
            "thing": " | ".join(things) or '"?"',
            "things": 'thing ((", " | " and ") thing){0,5}'
            + ' (" except " thing (" and " thing)?)?' * ("except" in cued),
            "target": f'("the " | "a ") ({_any(self._targets)})' + ' (" in " landmark)?' * (True in look_alikes),
            "place": f'({_any(["on", "in", *relations])}) " " target',
            "test": '"there is " one " on " target | landmark " is " "not "? ("on " target | "empty" | "open" | "on" | "off")',
        }
        steps = self._steps(movable=bool(things))
        rules["step"] = " | ".join(f"({step})" for step in steps) or '"?"'
        rules["steps"] = "step" + ' (" with the " ("left" | "right") " arm")?' * ("arm" in cued) + ' ("; " step){0,4}'
        orders = {
            "steps" + ' ("; do not touch " landmark)?' * ("avoid" in cued and bool(landmarks)): steps,
            '"if " test ", " steps ("; otherwise " steps)?': steps and landmarks and "if" in cued,
            '"wait until " test ("; " steps)?': steps and landmarks and "wait" in cued,
            f'step " " ({_any(counts)}) " times"': steps and counts and "times" in cued,
            '"where is " landmark | "what is on " landmark': landmarks and "ask" in cued,
        }
        rules["root"] = (
            f'" " ({" | ".join([_any(refusals), *(order for order, offered in orders.items() if offered)])}) "\\n"'
        )
        return "\n".join(f"{name} ::= {body}" for name, body in rules.items())

    def _steps(self, *, movable: bool) -> list[str]:
        cued, selector, targets = self._cued, self._situation.selector, bool(self._targets)
        travels = any(robot.kind != "yam_pair" for robot in selector.world.robots.values())
        switched = _labels(thing for thing in self._things if thing.state in ("on", "off"))
        buttons = _labels(thing for thing in self._things if thing.controls)
        has_bin = selector.is_furniture(Description(noun="trash can"))
        offered = {
            '"put " things " " place': movable and targets,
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


def _nouns(found: Sequence[Mention], *, fixed: bool) -> list[str]:
    """The command's own word for a thing where that is exact, and otherwise the names of what it may be."""
    nouns = []
    for mention in found:
        things = [thing for thing in mention.things if thing.fixed == fixed and not thing.is_person]
        exact = mention.grade >= Grade.KIND and not (
            mention.qualified and canonical(mention.noun) in lexicon().categories
        )
        nouns += [mention.noun] if things and exact else _labels(things)
    return list(dict.fromkeys(nouns))


def _labels(things: Iterable[Thing]) -> list[str]:
    """Names without their numbers, which say nothing to a model: "mug 1" and "mug 2" are both "mug"."""
    return list(
        dict.fromkeys(filter(None, (re.sub(r" \d+$", "", plain(thing.name)[:LONGEST_NAME]) for thing in things)))
    )


def _plural(noun: str) -> str:
    if any(singular(word) != word for word in noun.split()):
        return noun
    return noun + "es" if noun.endswith(("ss", "sh", "ch", "x")) else noun + "s"


def _any(options: Iterable[str]) -> str:
    return " | ".join(json.dumps(option, ensure_ascii=False) for option in dict.fromkeys(options)) or '"?"'
