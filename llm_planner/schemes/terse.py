"""The embedded model's form of the default scheme: it restates the command as terse orders, which the phrasebook reads.

A small model restates far better than it writes JSON, and in a fifth of the tokens. A grammar holds it to the world's
own names, and offers a number, a relation or a condition only where the command has a word for one.
"""

import json
import re
from collections.abc import Iterable, Sequence
from functools import cache

import yaml

from llm_planner.grounding.lexicon import digits, singular
from llm_planner.grounding.matching import RANKING, Grade
from llm_planner.grounding.mentions import Mention, mentions
from llm_planner.grounding.vocabulary import plain, vocabulary
from llm_planner.models.chat import Chat, Message, Reply
from llm_planner.phrasebook.nouns import preposition, verb
from llm_planner.phrasebook.sentences import parse
from llm_planner.phrasebook.words import split
from llm_planner.request import Description, Refusal, Request
from llm_planner.schemes.base import Situation
from sayso_core.world import FLOOR, Thing
from sayso_kinematics.resources import share_dir

MAX_REPLY_TOKENS = 96
LONGEST_NAME = 40
_REFUSALS = {"cannot": Refusal(why="no_skill"), "nothing": Refusal(why="no_request")}
_CUES = {
    "except": "except|but|apart|besides|other than|excluding|not|save|bar|leave|leaving",
    "avoid": "not|never|without|alone|avoid|leave|leaving|untouched",
    "if": "if|unless|provided|in case",
    "wait": "wait|when|once|until|soon as",
    "times": "times|twice",
    "stack": "stack|stacked|pile|piled|tower",
    "line": "line|row|lined",
    "swap": "swap|switch|exchange|trade|swapped",
    "push": "push|shove|slide|nudge",
    "find": "find|look|search|locate",
    "ask": "where|what|which|how many|whereabouts",
    "arm": "arm|hand",
    "open": "something|anything|whatever",
}


async def interpret(chat: Chat, situation: Situation) -> Sequence[Request]:
    def read(reply: Reply) -> Sequence[Request]:
        if reply.text in _REFUSALS:
            return [_REFUSALS[reply.text]]
        if readings := parse(reply.text.replace(";", ", and"), vocabulary(situation.selector)):
            return readings
        raise ValueError("it is not an order")

    return await chat.ask(messages(situation), read, grammar=grammar(situation), max_tokens=MAX_REPLY_TOKENS)


@cache
def fixed_messages() -> list[Message]:
    prompt = yaml.load((share_dir() / "resource" / "prompts" / "terse.yaml").read_bytes(), yaml.CSafeLoader)
    fixed = [{"role": "system", "content": prompt["system"]}]
    for scene in prompt["scenes"]:
        for index, (said, order) in enumerate(scene["examples"]):
            listing = "" if index else _listing(scene["things"], scene["places"])
            fixed += [{"role": "user", "content": listing + said}, {"role": "assistant", "content": order}]
    return fixed


def messages(situation: Situation) -> list[Message]:
    """The scene comes before the words and holds no positions, so it stays in the server's cache as things move."""
    things = situation.things()
    loose = _labels(thing for thing in things if not thing.fixed)
    places = _labels([*(thing for thing in things if thing.fixed and not thing.is_person), *_rooms(situation)])
    said = " ".join(re.sub(r"[^\w\s,.?!']", " ", situation.text).split())
    return [*fixed_messages(), {"role": "user", "content": _listing(loose, places) + said}]


def grammar(situation: Situation) -> str:
    """GBNF for the orders that this command could mean in this world."""
    words, selector = split(situation.text), situation.selector
    found = mentions(selector, situation.text)
    cued = {cue for cue, pattern in _CUES.items() if re.search(rf"\b({pattern})\b", " ".join(words))}
    things = situation.things()
    zones = [
        thing for mention in found for thing in mention.things if thing.shape == "zone" and mention.grade >= Grade.KIND
    ]
    places = [*(thing for thing in things if thing.fixed and not thing.is_person), *_rooms(situation), *zones]
    mentioned = [thing for mention in found for thing in mention.things]
    targets = [*places, *(each for each in things if not each.fixed and (each in mentioned or each.is_container))]
    loose = _movable(things, found, words, cued)
    numbers = {"2" if word == "both" else digits(word) for word in words}
    counts = sorted(number for number in numbers if number.isdigit() and number not in ("0", "1"))
    relations = _relations(words)
    adjectives = sorted(RANKING.intersection(words) - {word for label in _labels(mentioned) for word in label.split()})
    rules = {
        "name": _any(_labels(loose) + _kinds(loose)),
        "names": _any(map(_plural, _kinds(loose) + _labels(loose))),
        "landmark": _any(f"the {label}" for label in _labels(mentioned)),
        "adjective": f"({_any(f'{word} ' for word in adjectives)})?" if adjectives else '""',
        "where": f'(" " ({_any(relations)}) " " landmark)?' if mentioned and _has_look_alikes(found) else '""',
        "one": '("the " | "a ") adjective name where',
        "several": f"({_any(['all ', 'the ', *(f'{count} ' for count in counts)])}) names where",
        "thing": "one | several" + ' | "it" | "them"' * bool(selector.focus.things),
        "things": 'thing ((", " | " and ") thing){0,5}' + ' (" except " thing (" and " thing)?)?' * ("except" in cued),
        "target": f'"the " ({_any(_labels(targets))})',
        "place": f'({_any(["on", *(each for each in relations if each not in ("from", "in"))])}) " " target',
        "test": '("there is " one " on " target) | (landmark " is " "not "? ("on " target | "empty" | "open" | "on" | "off"))',
    }
    steps = _steps(situation, things, cued, movable=bool(loose), targets=bool(targets))
    rules["step"] = " | ".join(f"({step})" for step in steps) or '"cannot"'
    rules["steps"] = "step" + ' (" with the " ("left" | "right") " arm")?' * ("arm" in cued) + ' ("; " step){0,4}'
    orders = ["steps" + ' ("; do not touch " landmark)?' * ("avoid" in cued and bool(mentioned))]
    if loose and targets and mentioned:
        orders += ['"if " test ", " steps ("; otherwise " steps)?'] * ("if" in cued)
        orders += ['"wait until " test ("; " steps)?'] * ("wait" in cued)
        orders += [f'step " " ({_any(counts or ["2"])}) " times"'] * ("times" in cued)
        orders += ['"where is " one | "what is on " target | "how many " names " are there"'] * ("ask" in cued)
    rules["root"] = " | ".join([_any(_REFUSALS), *orders])
    return "\n".join(f"{name} ::= {body}" for name, body in rules.items())


def _steps(situation: Situation, things: list[Thing], cued: set[str], *, movable: bool, targets: bool) -> list[str]:
    world = situation.world
    travels = any(robot.kind != "yam_pair" for robot in world.robots.values())
    switched = _labels(thing for thing in things if thing.state in ("on", "off"))
    buttons = _labels(thing for thing in things if thing.controls)
    offered = {
        '"put " things " " place': movable and targets,
        '"bring me " things': movable and situation.selector.speaker(),
        '"pick up " things': movable,
        '"throw away " things': movable and situation.selector.is_furniture(Description(noun="trash can")),
        '"stack " things (" " place)?': movable and "stack" in cued,
        '"line up " things': movable and "line" in cued,
        '"swap " one " and " one': movable and "swap" in cued,
        '"push " one " to " target': movable and targets and travels and "push" in cued,
        '"find " one': movable and "find" in cued,
        '"go to " target': travels and targets,
        f'"turn " ("on" | "off") " the " ({_any(switched)})': switched,
        f'"press the " ({_any(buttons)})': buttons,
    }
    return [step for step, possible in offered.items() if possible]


def _movable(things: list[Thing], found: list[Mention], words: list[str], cued: set[str]) -> list[Thing]:
    """Any loose thing, unless the command plainly asks for one that is absent and names none that is here."""
    loose = [thing for thing in things if not thing.fixed]
    named = [thing for mention in found for thing in mention.things if not thing.fixed]
    absent = any(not mention.things for mention in found)
    orders = any(verb(words, index).status for index in range(len(words)))
    return [] if absent and orders and not named and "open" not in cued else loose


def _relations(words: list[str]) -> list[str]:
    kinds = {match.value for index in range(len(words)) if (match := preposition(words, index)).status}
    spatial = kinds - {"on", "in", "to", "into", "of", "from", "above", "under"}
    return ["from", "in", *sorted(kind.replace("_", " ") for kind in spatial)]


def _has_look_alikes(found: list[Mention]) -> bool:
    return any(len(mention.things) > 1 for mention in found)


def _rooms(situation: Situation) -> list[Thing]:
    return [situation.selector.everything[name] for name in list(situation.world.rooms)[:20] if name != FLOOR]


def _labels(things: Iterable[Thing]) -> list[str]:
    """Names without their numbers, which say nothing to a model: "mug 1" and "mug 2" are both "mug"."""
    labels = (
        plain(thing.name)[:LONGEST_NAME]
        if thing.kind == FLOOR
        else re.sub(r" \d+$", "", plain(thing.name)[:LONGEST_NAME])
        for thing in things
    )
    return list(dict.fromkeys(filter(None, labels)))


def _kinds(things: Iterable[Thing]) -> list[str]:
    return list(dict.fromkeys(filter(None, (plain(thing.kind)[:LONGEST_NAME] for thing in things))))


def _plural(noun: str) -> str:
    if singular(noun.rpartition(" ")[2]) != noun.rpartition(" ")[2]:
        return noun
    return noun + "es" if noun.endswith(("ss", "sh", "ch", "x")) else noun + "s"


def _any(options: Iterable[str]) -> str:
    return " | ".join(json.dumps(option, ensure_ascii=False) for option in dict.fromkeys(options)) or '"?"'


def _listing(things: Sequence[str], places: Sequence[str]) -> str:
    return f"Things: {', '.join(things)}\nPlaces: {', '.join(places)}\n\n"
