"""The embedded model's form of the default scheme: it restates the command as terse orders, which the phrasebook reads.

A small model continues a list of examples far better than it chats, and restates far better than it writes JSON, in a
fifth of the tokens. Only the last line of a prompt changes, so the server reads little more than the clause.
"""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace

from llm_planner.grounding.jobs import Grounder
from llm_planner.grounding.lexicon import lexicon
from llm_planner.grounding.mentions import mentions
from llm_planner.grounding.troubles import Absent
from llm_planner.grounding.vocabulary import vocabulary
from llm_planner.models.chat import Chat
from llm_planner.phrasebook.sentences import parse
from llm_planner.phrasebook.verbs import VERBS
from llm_planner.phrasebook.words import DETERMINERS
from llm_planner.request import Answer, Arrange, Go, Handle, Put, Refusal, Request, Task
from llm_planner.schemes.base import Situation, examples
from llm_planner.schemes.terse_clauses import Clause, clauses
from llm_planner.schemes.terse_grammar import Offer, phrase
from llm_planner.schemes.terse_names import Namer
from sayso_core.errors import Infeasible

MAX_REPLY_TOKENS = 96
MAX_CLAUSES = 12
_PRONOUN = re.compile(
    r"\b(?:(it|them|that|those)|(?:another |a \w+ )?one|some|another)"
    r"(?=$| (?:to|on|in|into|for|from|away|out|up|back|here|over)\b)"
)
_FETCHES = re.compile(rf"\b({VERBS['fetch']})\b")
_AIM = re.compile(r"\b(?:(?<!you )need to|help me(?: to)?) (?!go|leave|think)(.+)")
_LOST = re.compile(r"\bnot (find|see|reach|know|remember)\b")
_OVER = re.compile(r"\b(already|yesterday|earlier|had|was|were|no longer)\b")


async def interpret(chat: Chat, situation: Situation) -> Sequence[Request]:
    parts = clauses(situation.text)
    if len(parts) > MAX_CLAUSES:
        return [Refusal(why="unclear")]
    namer = Namer(chat, situation, " , ".join(part.text for part in parts))
    orders: list[str] = []
    topic = ""
    for index, clause in enumerate(parts):
        plain = next(iter(_parsed(clause.text, situation)), None)
        if plain == Answer(yes=False):
            orders = []
        elif clause.mood == "denial":
            orders += [clause.text] * isinstance(plain, Task)
            topic = clause.text if _LOST.search(clause.text) else topic
        elif clause.mood == "statement" or _is_explained(clause, parts[index + 1 :]):
            topic = clause.text if "something" in clause.text or await _subject(clause.text, situation) else topic
        else:
            text = await namer.named(clause.text)
            if topic and _PRONOUN.search(text):
                text, topic = _referring(text, await _subject(await namer.named(topic), situation)), ""
            order = await _order(chat, situation, replace(clause, text=text), has_it=bool(orders))
            if isinstance(order, Refusal) and (orders or len(parts) == 1 or not _needs(parts)):
                return [order]
            orders += [order] if order and isinstance(order, str) else []
    if not orders and (need := _needs(parts)):
        remedy = await namer.remedy(need)
        return (_parsed(f"bring me a {remedy}", situation) if remedy else []) or [Refusal(why="absent")]
    if not orders:
        return [Refusal(why="no_request", detail="negated" * any(part.mood == "denial" for part in parts))]
    return _parsed(", then ".join(orders), situation) or [Refusal(why="unclear")]


async def _order(chat: Chat, situation: Situation, clause: Clause, *, has_it: bool) -> str | Refusal:
    """The clause in words that the phrasebook reads; "" if it asks for nothing."""
    readings = _parsed(clause.text, situation) if situation.phrasebook else []
    if readings and isinstance(readings[0], Refusal):
        return "" if readings[0].why == "no_request" else readings[0]
    if any(isinstance(each, Task) and _is_understood(each, situation) for each in readings):
        return clause.text
    offer = await asyncio.to_thread(Offer, situation, clause, has_it=has_it or bool(situation.selector.focus.things))
    said = re.sub(r"[^\w\s,]", "", clause.text).replace(" ,", ",")
    prompt = f"{examples('terse')}Said: {said}\nOrder:"
    reply = await chat.complete(prompt, grammar=offer.grammar(), max_tokens=MAX_REPLY_TOKENS)
    if reply.cut_off or reply.text == "cannot":
        return Refusal(why="unclear" if reply.cut_off else "no_skill")
    return "" if reply.text == "nothing" else reply.text.replace(";", ", and")


def _parsed(text: str, situation: Situation) -> list[Request]:
    return parse(text, vocabulary(situation.selector))


def _is_understood(task: Task, situation: Situation) -> bool:
    """Whether each noun means something, though the thing may be absent."""
    for step in task.steps:
        try:
            if isinstance(step, Put | Handle | Arrange | Go):
                Grounder(replace(situation.selector, doubts=[])).ground(step)
        except Infeasible as trouble:
            if isinstance(trouble, Absent) and not trouble.certain:
                return False
    return True


def _is_explained(clause: Clause, later: Sequence[Clause]) -> bool:
    """Whether it is a wish for a thing, and an order follows to say what to do about it."""
    orders = [each.text for each in later if each.mood == "order"]
    is_bare = clause.mood == "wish" and not re.search(r"\b(on|in|into|to) the\b", clause.text)
    return is_bare and any(_PRONOUN.search(text) or _FETCHES.search(text) for text in orders)


async def _subject(text: str, situation: Situation) -> str:
    """The thing that a statement is about, and where it is, as a noun phrase. "" if it is about none."""
    found = await asyncio.to_thread(mentions, situation.selector, text)
    words = text.split()
    things = [phrase(words, each) for each in found if not any(thing.fixed for thing in each.things)]
    places = [
        phrase(words, each) for each in found if any(thing.fixed and not thing.is_person for thing in each.things)
    ]
    things += ["something"] * (bool(places) and "something" in words)
    return " from ".join([things[0], *places[:1]]) if things else ""


def _referring(text: str, subject: str) -> str:
    """The text with the subject in place of its first pronoun. "One" and "another" are any thing of that kind."""
    another = re.sub("^the ", "a ", subject.partition(" from ")[0])
    return _PRONOUN.sub(lambda match: (subject if match[1] else another) or match[0], text, count=1)


def _needs(parts: Sequence[Clause]) -> str:
    """What would meet a present need that is told of, such as hunger or a spill, as a description; or ""."""
    for part in parts:
        if part.mood == "denial" or _OVER.search(part.text):
            continue
        if (aim := _AIM.search(part.text)) and not DETERMINERS.intersection(aim[1].split()):
            return f"something to help me {aim[1]}"
        if (part.mood != "order" or "help" in part.text) and lexicon().needs.keys() & part.text.split():
            return f"something because {part.text}"
    return ""
