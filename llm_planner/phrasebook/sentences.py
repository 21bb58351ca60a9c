"""Whole sentences: tasks, and everything that isn't one."""

import re
from functools import lru_cache
from typing import Any

from parsy import ParseError, alt, eof, seq, test_item

from llm_planner.phrasebook import tasks
from llm_planner.phrasebook.chains import Chain
from llm_planner.phrasebook.commands import saying
from llm_planner.phrasebook.nouns import chain, correction, described, heading, likeliest, phrase, relation, verb
from llm_planner.phrasebook.parsers import (
    Sentence,
    Vocabulary,
    any_word,
    known,
    maybe,
    pause,
    rest,
    say,
    some,
    table,
    unless,
)
from llm_planner.phrasebook.verbs import NO_SKILL, UNSAFE
from llm_planner.phrasebook.words import COMMA, FUNCTION_WORDS, split
from llm_planner.request import (
    Act,
    Answer,
    Arrange,
    Control,
    Description,
    Forget,
    Handle,
    If,
    Put,
    Question,
    Refusal,
    Remember,
    Repeat,
    Request,
    Task,
)

_SAY = re.compile(r"\s*(?:please\s+)?say[\s,:]+(?P<quote>[\"“])?(?P<words>[^\"“”]+)[\"”]?[.!]?\s*", re.IGNORECASE)
MAX_WORDS = 150


def parse(text: str, vocabulary: Vocabulary) -> list[Request]:
    """The readings of a sentence, likeliest first. There are none if any word is left unaccounted for."""
    readings = list(_readings(tuple(split(text)), vocabulary))
    if (spoken := _SAY.fullmatch(text)) and not re.search(r"\bthen\b", text):
        # Without quotes, "say hello and pick up the apple" may be two orders.
        orders = [each for each in readings if isinstance(each, Task) and len(each.steps) > 1 and not spoken["quote"]]
        return [*(each.but(tentative=True) for each in orders), Task(steps=(saying(spoken["words"].strip()),))]
    return readings


@lru_cache(maxsize=32)  # A spoken sentence is read as a draft, and again when it is final.
def _readings(words: tuple[str, ...], vocabulary: Vocabulary) -> list[Request]:
    try:
        readings = list(_utterance.parse(Sentence(words, vocabulary))) if len(words) <= MAX_WORDS else []
        unsure = readings and _corrects_from_afar(Sentence((word for word in words if word != COMMA), vocabulary))
    except (ParseError, ValueError):  # The second is a limit of the Request language.
        return []
    return [
        each.but(tentative=True) if isinstance(each, Task) and (unsure or _has_unclear_scope(words, each)) else each
        for each in readings
    ]


def _has_unclear_scope(words: tuple[str, ...], task: Task) -> bool:
    """Whether an arm, a count, an "if" or a "first" that went with one command may be meant for more."""
    named = [
        step
        for step in task.steps
        if isinstance(step, Put | Handle | Arrange) and step.things[0].pronoun not in ("it", "them")
    ]
    has_arm = any(isinstance(step, Act) and step.arm for step in task.steps)
    if has_arm and len({step.things for step in named}) > 1 and not all(step.arm for step in named):
        return True
    return any(
        isinstance(step, Repeat)
        or (isinstance(step, If) and any(isinstance(each, Act) and each.together for each in step.then[:1]))
        or words[-1] == "first"
        for step in task.steps[1:]
    )


def _corrects_from_afar(words: Sentence) -> bool:
    """Whether it may not be the nearest noun that is corrected: "the red cube on the plate, no, the blue cube"."""
    for index in range(1, len(words)):
        if (found := _replacement(words, index)).status:
            *earlier, last = ["", *(word for word in words[:index] if word not in FUNCTION_WORDS)]
            if found.value and found.value != last and found.value in earlier:
                return True
    return False


def is_stop(text: str) -> bool:
    return len(text) < 100 and parse(text, Vocabulary()) == [Control(type="stop")]


def _asking(about: Any, things: list[Description]) -> list[Request]:
    return [Question(about=about, thing=each.but(quantity="all") if about == "count" else each) for each in things]


_replacement = correction >> phrase.map(lambda description: description.noun.rpartition(" ")[2])
_topic = table({
    "holding": "what are you holding|what do you have|are you holding anything|what is in your hand",
    "doing": "what are you doing|what is happening|what is going on|are you done|are you busy|status",
    "why": "why|why not|why did you fail|why did it fail|why did that fail|why did you stop|"
           "what went wrong|what happened",
    "skills": "what can you do|help|what are your skills",
    "memory": "what do you remember|list your routines|list my routines|list routines|list your memory|"
              "what routines do you know",
    "which": "what do you see|what can you see|what is here|what is there",
})  # fmt: skip
_subject = alt(phrase, pause.result(Description())) << say("is|are|is there|are there|do you see|can you see")
_located = seq(_subject, relation.many().map(tuple)).combine(Chain).map(Chain.descriptions)
_whether = alt(
    say("is there|are there|do you see|can you see") >> described.map(tasks.holding),
    seq(say("is|are") >> phrase.times(1), tasks.negation, tasks.predicate).combine(tasks.holding),
)
_question = maybe("tell me|do you know") >> alt(
    _topic.map(lambda about: [Question(about=about)]) << tasks.closing << eof,
    say("where are you").result([Question(about="where", thing=Description(pronoun="here"))]),
    seq(table({"where": "where is|where are", "color": "what color is|what color are"}), described).combine(_asking),
    seq(say("where"), described << say("is|are")).combine(_asking),
    seq(table({"count": "how many", "which": "which|what"}), _located).combine(_asking),
    _whether.map(lambda test: [Question(about="whether", condition=test)]),
)

_keep, _name = say("remember|save"), unless(say("and|then|,") | relation) >> maybe("the|my") >> rest
_by_name = maybe("the") >> known("nouns").map(lambda noun: Description(noun=noun)) | phrase
_remember = alt(
    seq(what=_keep >> say("this place|this spot|this position|here").result("place") << say("as"), name=_name),
    seq(what=_keep >> say("where").result("place"), thing=phrase << say("is as"), name=_name),
    seq(what=_keep >> say("this|that|it").result("routine") << maybe("routine") << say("as"), name=rest),
    seq(what=_keep.result("alias"), thing=likeliest << say("as"), name=_name),
    seq(what=say("call|name").result("alias"), thing=_by_name, name=_name),
    seq(
        what=say("when i say").result("routine"),
        name=any_word.until(say(","), min=1).map(" ".join),
        task=tasks.task.map(lambda readings: readings[0]),
    ),
).combine_dict(Remember)
_forget = say("forget") >> unless(say("it|that")) >> maybe("about") >> maybe("the routine|the place|the name") >> rest

_yes = say("yes|yeah|yep|yup|sure|ok|okay|correct|right|that is right|exactly|go ahead|do it|confirm|all right|alright")
_no = say("no|nope|wrong|that is wrong|do not|cancel|cancel that|never mind|forget it|forget that|neither|none")
_reply = alt(
    (_yes << pause).at_least(1).result(Answer(yes=True)),
    (_no << pause).at_least(1).result(Answer(yes=False)),
    (say("wait|hold on|hold it|pause") << pause).at_least(1).result(Control(type="stop")),
    say("continue|resume|carry on|go on|keep going|try again").result(Control(type="continue")),
) << maybe("thanks|thank you") << eof  # fmt: skip
_choice = seq(
    yes=correction.result(False).optional(),
    preposition=heading.optional(),
    choice=unless(verb) >> likeliest,
).combine_dict(Answer)

# These move nothing, so the words after the first need no account.
_adverb = test_item(lambda word: word.endswith("ly"), "an adverb")
_unable = unless(known("nouns")) >> table({Refusal(why="unsafe"): UNSAFE, Refusal(why="no_skill"): NO_SKILL})
_states = alt(
    say("this is|that is|it is|there is|there are"), unless(verb) >> chain >> say("is|are|was|were|has|looks")
)
_asks_for_something = verb | say("you|should|must|need|needs|want|belongs|belong|goes|anything|something|help")
_inert = alt(
    (correction.optional() >> say("stop|halt|freeze|abort")).result(Control(type="stop")) << any_word.many(),
    tasks.clauses >> tasks.opening >> _adverb.many() >> _unable << any_word.many(),
    say("throw|toss|fling|hurl|lob|chuck") >> phrase >> say("at").result(Refusal(why="unsafe")) << rest,
    tasks.forbidding.map(lambda readings: readings[0]) << any_word.many(),
    say("do not|never").result(Refusal(why="no_request", detail="negated")) << rest,
    _states.result(Refusal(why="no_request")) << (unless(_asks_for_something) >> any_word).many(),
    say("thanks|thank you|good|great|well done|good morning|goodbye|bye|how are you").result(Refusal(why="no_request")),
)  # fmt: skip

_utterance = alt(
    _reply.times(1),
    tasks.courtesy.many() >> alt(_remember, _forget.map(lambda name: Forget(name=name))).times(1) << eof,
    tasks.task << eof,
    tasks.opening >> alt(_reply.times(1), some(_question) << tasks.closing << eof, _inert.times(1) << eof),
    _choice.times(1) << eof,
    tasks.courtesy.many().result([Refusal(why="no_request")]),
)
