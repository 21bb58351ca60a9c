"""The embedded model's form of the default scheme: it restates the command as terse orders, which the phrasebook reads.

A small model continues a list of examples far better than it chats, and restates far better than it writes JSON, in a
fifth of the tokens. Only the last lines of the prompt change, so the server reads little more than the command.
"""

import asyncio
from collections.abc import Sequence
from functools import cache

from llm_planner.grounding.vocabulary import vocabulary
from llm_planner.models.chat import Chat
from llm_planner.models.endpoint import ModelError
from llm_planner.models.likeness import likeness
from llm_planner.phrasebook.sentences import parse
from llm_planner.request import Refusal, Request
from llm_planner.schemes.base import Situation
from llm_planner.schemes.terse_grammar import Offer
from sayso_kinematics.resources import share_dir

MAX_REPLY_TOKENS = 96
_REFUSALS = {"cannot": Refusal(why="no_skill"), "nothing": Refusal(why="no_request")}


async def interpret(chat: Chat, situation: Situation) -> Sequence[Request]:
    offer = await asyncio.to_thread(Offer, situation, likeness)
    hint = f"Here: {', '.join(offer.hints)}\n" if offer.hints else ""
    prompt = f"{fixed_prompt()}Said: {situation.one_line}\n{hint}Order:"
    reply = await chat.complete(prompt, grammar=offer.grammar(list(_REFUSALS)), max_tokens=MAX_REPLY_TOKENS)
    if reply.text in _REFUSALS:
        return [_REFUSALS[reply.text]]
    readings = [] if reply.cut_off else parse(reply.text.replace(";", ", and"), vocabulary(situation.selector))
    if not readings:
        raise ModelError("the embedded model gave no usable reply")
    return readings


@cache
def fixed_prompt() -> str:
    """Its examples were written by a model, and are about no shipped scene."""
    return (share_dir() / "resource" / "prompts" / "terse.txt").read_text().rstrip() + "\n\n"
