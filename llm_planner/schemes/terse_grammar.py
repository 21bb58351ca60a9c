"""What the embedded model may write for one command, as a GBNF grammar.

A small model's mistakes are valid and wrong, so it is offered only what the command gives grounds for: the things that
it could mean, and a verb, number, relation or condition only where it has a word for one.
"""

import json
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from llm_planner.grounding.lexicon import digits, plural
from llm_planner.grounding.matching import ANYTHING, RANKING
from llm_planner.phrasebook.nouns import preposition, verb
from llm_planner.phrasebook.verbs import NO_SKILL, UNSAFE, VERBS
from llm_planner.phrasebook.words import split
from llm_planner.request import Description
from llm_planner.schemes.base import Situation
from llm_planner.schemes.shortlist import Likeness, labels, nouns, shortlist
from sayso_core.names import listed

_CUES = {
    "me": "me|us|here",
    "speaker": f"i|my|we|{VERBS['fetch']}",
    "to": "to|into|onto",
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

    def __init__(self, situation: Situation, likeness: Likeness) -> None:
        self._situation, self._words = situation, split(situation.text)
        said = " ".join(self._words)
        self._cued = {cue for cue, pattern in _CUES.items() if re.search(rf"\b({pattern})\b", said)}
        self._names = names = shortlist(situation, likeness)
        self.hints = [name for name in dict.fromkeys(names.things + names.targets) if name not in said]

    def grammar(self, refusals: Sequence[str]) -> str:
        """The reply is one of the refusals, or orders."""
        cued, rules, steps = self._cued, self._noun_rules(), self._steps()
        named = any(mention.things for mention in self._names.mentions)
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
        replies = [order for order, offered in orders.items() if offered]
        replies += [] if steps and self._is_plain_order() else [_any(refusals)]
        rules["root"] = f'" " ({" | ".join(replies)}) "\\n"'
        return "\n".join(f"{name} ::= {body}" for name, body in rules.items())

    def _noun_rules(self) -> dict[str, str]:
        cued, found, relations = self._cued, self._names.mentions, self._relations()
        furniture = nouns(found, fixed=True)
        landmarks = furniture + nouns(found, fixed=False)
        alike = {thing.fixed for mention in found if len(mention.things) > 1 for thing in mention.things}
        adjectives = sorted(RANKING.intersection(self._words) - {word for noun in landmarks for word in noun.split()})
        located = len(furniture) > (0 if cued & {"discard", "speaker"} else 1)
        source = f'" from the " ({_any(furniture)})'
        kinds = {
            "one | several": self._names.things,
            '"everything"' + (source if located else ""): "everything" in cued,
            f'"something" {source}': "vague" in cued and furniture,
            '"it" | "them"': "pronoun" in cued and self._situation.selector.focus.things,
        }
        quantities = _any(["all ", "the ", *(f"{count} " for count in self._counts())])
        more = min(sum(word in ("and", ",") for word in self._words), max(len(self._names.things) - 1, 0))
        exceptions = ' (" except " thing (" and " thing)?)?' * ("except" in cued)
        return {
            "landmark": f'"the " ({_any(landmarks)})',
            "adjective": f"({_any(f'{word} ' for word in adjectives)})?" if adjectives and False in alike else '""',
            "where": f'(" " ({_any(["from", "in", *relations])}) " " landmark)?' if landmarks else '""',
            "one": f'("the " | "a " | "an ") adjective ({_any(self._names.things)}) where',
            "several": f"({quantities}) ({_any(map(plural, self._names.things))}) where",
            "thing": " | ".join(kind for kind, offered in kinds.items() if offered) or _any([]),
            "things": (self._whole_list() or f'thing ((", " | " and " | ", and ") thing){{0,{more}}}') + exceptions,
            "target": f'("the " | "a ") ({_any(self._names.targets)})' + ' (" in " landmark)?' * (True in alike),
            "place": f'({_any(["on", "in", *relations])}) " " target',
        }

    def _whole_list(self) -> str:
        """Where the things to move are one list, it is offered only whole: a small model drops items."""
        found = [each for each in self._names.mentions if each.role == "thing" and nouns([each], fixed=False)]
        gaps = [set(self._words[first.span.stop : second.span.start]) for first, second in pairwise(found)]
        joined = all(gap & {"and", ","} and gap <= {"and", ",", "the", "a", "an", "my"} for gap in gaps)
        exact = all(nouns([each], fixed=False) == [each.noun] and len(each.things) == 1 for each in found)
        if not (gaps and joined and exact and self._names.complete):
            return ""
        return _any([listed(f"the {each.noun}" for each in found)])

    def _is_plain_order(self) -> bool:
        """A small model is quick to refuse, so it isn't let where a known verb is said of things that are here."""
        words = self._words
        starts = [index for index in range(len(words)) if words[index - 1 : index] in ([], ["you"], [","])]
        start = next((index for index in starts if verb(words, index).status), None)
        doubtful = re.search(rf"\b({NO_SKILL}|{UNSAFE})\b", " ".join(words[start:])) or {"not", "never"} & set(words)
        return start is not None and self._names.complete and not doubtful

    def _counts(self) -> list[str]:
        numbers = {"2" if word in ("both", "couple", "twice") else digits(word) for word in self._words}
        return sorted(number for number in numbers if number.isdigit() and number not in ("0", "1"))

    def _steps(self) -> list[str]:
        movable = bool(
            self._names.things or "everything" in self._cued or ("vague" in self._cued and self._names.mentions)
        )
        cued, selector, targets = self._cued, self._situation.selector, bool(self._names.targets)
        travels = any(robot.kind != "yam_pair" for robot in selector.world.robots.values())
        switched = labels(thing for thing in self._situation.things if thing.state in ("on", "off"))
        buttons = labels(thing for thing in self._situation.things if thing.controls)
        has_bin = selector.is_furniture(Description(noun="trash can"))
        to_speaker = "me" in cued or (
            "speaker" in cued and not ("to" in cued and self._names.has_goal and self._names.complete)
        )
        offered = {
            '"put " things " " place': movable and targets and (self._names.has_goal or "belong" in cued),
            '"bring me " things': movable and selector.speaker() and to_speaker,
            '"pick up " things': movable and "take" in cued,
            '"throw away " things': movable
            and has_bin
            and ("discard" in cued or not (self._names.has_verb or "speaker" in cued)),
            '"stack " things (" " place)?': movable and "stack" in cued,
            '"line up " things': movable and "line" in cued,
            '"swap " one " and " one': self._names.things and "swap" in cued,
            '"push " one " to " target': self._names.things and targets and travels and "push" in cued,
            '"find " one': self._names.things and "find" in cued,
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


def _any(options: Iterable[str]) -> str:
    return " | ".join(json.dumps(option, ensure_ascii=False) for option in dict.fromkeys(options)) or '"?"'
