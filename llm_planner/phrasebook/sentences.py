"""Whole sentences: commands joined by order, conditions and constraints, and everything that isn't a command."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from parsy import ParseError, Parser, alt, eof, peek, seq

from llm_planner.phrasebook.commands import changed, combinations, command, described, some
from llm_planner.phrasebook.nouns import Chain, chain, chains, correction, pause, phrase, places, relation, verb
from llm_planner.phrasebook.verbs import NO_SKILL, UNSAFE
from llm_planner.phrasebook.words import Sentence, Vocabulary, any_word, known, maybe, rest, say, table, unless, whole
from llm_planner.request import (
    Answer,
    Call,
    Condition,
    Control,
    Description,
    Forget,
    If,
    Question,
    Refusal,
    Remember,
    Repeat,
    Request,
    Task,
    Wait,
)  # fmt: skip

Tasks = list[Task]
_SAY = re.compile(r"\s*(?:please\s+)?say[\s,:]+[\"“]?([^\"“”]+)[\"”]?[.!]?\s*", re.IGNORECASE)


def parse(text: str, vocabulary: Vocabulary) -> list[Request]:
    """The readings of a sentence, likeliest first. None, if any word is left unaccounted for."""
    if (spoken := _SAY.fullmatch(text)) and not re.search(r"\bthen\b", text):
        return [Task(steps=(Call(action="say_phrase", params={"phrase": spoken[1].strip()}),))]
    try:
        return list(_utterance.parse(Sentence(text, vocabulary)))
    except (ParseError, ValueError):  # The second is a limit of the Request language.
        return []


def is_stop(text: str) -> bool:
    """Whether the words are an order to stop."""
    return len(text) < 100 and parse(text, Vocabulary()) == [Control(type="stop")]


def _joined(parts: Sequence[Tasks]) -> Tasks:
    return [
        Task(
            steps=tuple(step for task in tasks for step in task.steps),
            avoid=tuple(thing for task in tasks for thing in task.avoid),
            instead=any(task.instead for task in tasks),
        )
        for tasks in combinations(parts)
    ]


def _rewritten(tasks: Tasks, steps: Callable[[Task], Sequence[Any]]) -> Tasks:
    return [task.model_copy(update={"steps": tuple(steps(task))}) for task in tasks]


def _by(tasks: Tasks, choices: Sequence[dict[str, str]]) -> Tasks:
    """Give each step the chosen arm or robot."""
    chosen = {key: value for choice in choices for key, value in choice.items()}
    return _rewritten(tasks, lambda task: changed(task.steps, **chosen))


def _branch(test: Condition, then: Tasks, otherwise: Tasks) -> Tasks:
    return [
        Task(steps=(If(condition=test, then=yes.steps, otherwise=no.steps),), avoid=yes.avoid + no.avoid)
        for yes, no in combinations([then, otherwise])
    ]


def _avoiding(parsed: Sequence[Chain]) -> Tasks:
    return [Task(avoid=things) for things in combinations(each.descriptions() for each in parsed)]


def _negated(test: Condition) -> Condition:
    return test.model_copy(update={"negated": not test.negated})


def _exists(negated: object, things: list[Description]) -> Condition:
    return Condition(thing=things[0], negated=bool(negated))


_state = table({"on": "on|lit", "off": "off", "open": "open|opened", "closed": "closed|shut", "empty": "empty|clear"})
_where = some(seq(relation, relation.many()).combine(places)).map(lambda found: {"place": found[0]})
_predicate = seq(maybe("still|already") >> maybe("not"), _where | _state.map(lambda state: {"state": state})).combine(
    lambda negated, fields: {**fields, "negated": bool(negated)}
)
_event = table({"open": "opens", "closed": "closes", "on": "comes on|turns on", "off": "goes off|turns off"})
_condition = alt(
    seq(say("there is|there are|you see|you can see|you find") >> maybe("no|not"), described << maybe("left")).combine(_exists),
    seq(described, say("is|are") >> _predicate | _event.map(lambda state: {"state": state})).combine(
        lambda things, fields: Condition(thing=things[0], **fields)
    ),
)  # fmt: skip
_test = alt(say("if") >> _condition, say("unless") >> _condition.map(_negated))
_seconds = seq(whole, table({1: "second|seconds", 60: "minute|minutes"})).combine(lambda number, unit: number * unit)
_awaited = say("when|once|as soon as|after") >> _condition.map(lambda test: [Task(steps=(Wait(until=test),))])
_waiting = seq(
    say("wait until|wait till") >> _condition
    | seq(say("wait for") >> phrase, say("to open").result("open")).combine(lambda thing, state: Condition(thing=thing, state=state)),
    (pause >> say("for|for up to|for at most") >> _seconds).optional(),
).combine(lambda test, seconds: [Task(steps=(Wait(until=test, seconds=seconds),))])  # fmt: skip
_prohibition = some(alt(
    say("do not|never") >> say("touch|move|disturb|enter|go into|go through|go in") >> chains,
    say("without") >> say("touching|moving|disturbing|entering|going through") >> chains,
    say("avoid|avoiding|stay out of|keep out of|stay away from|keep away from") >> chains,
    say("leave|keep") >> alt(phrase.map(lambda thing: [Chain(thing)]) << say("where it is|where they are"), chains << say("alone")),
).map(_avoiding))  # fmt: skip

_arm = maybe("only") >> maybe("the|your") >> say("left|right").map(lambda arm: {"arm": arm}) << say("arm|hand|gripper")
_robot = maybe("the") >> known("robots").map(lambda name: {"robot": name})
_agent = alt(_arm, _robot)
_courtesy = say(
    "hey|hi|hello|ok|okay|so|well|now|next|first|finally|also|then|and|,|sayso|robot|can you|could you|would you|will you|"
    "would you mind|how would you|i want you to|i need you to|i would like you to|you should|you can|go ahead and|"
    "try to|let us|lets|to|after that|afterwards|go and"
)
_opening = alt(
    say("use|with|using|have|tell|ask|let") >> _agent,
    _courtesy.result({}),
    _agent << unless(say("is|are")),
    say("go") >> peek(verb | say(NO_SKILL)).result({}),
).many()
_closing = alt(
    pause >> say("with|using") >> _agent,
    pause >> say("for me|now|right now|right away|too|as well|again|first|thanks|thank you|robot|sayso|ok").result({}),
).many()
_action = command.map(lambda readings: [Task(steps=steps) for steps in readings])
_times = alt(say("twice").result(2), say("once").result(1) << unless(_condition), whole << say("times|more times"))
_repetition = alt(
    _times.map(lambda times: {"times": times}), say("until") >> _condition.map(lambda test: {"until": test})
)


def _repeated(tasks: Tasks, how: dict[str, Any] | None) -> Tasks:
    return _rewritten(tasks, lambda task: [Repeat(steps=task.steps, **how)]) if how else tasks


_simple = seq(
    _opening, _prohibition | _waiting | _action, _closing, (pause >> _repetition).optional(), _closing
).combine(lambda before, tasks, after, how, last: _repeated(_by(tasks, before + after + last), how))
_corrected = seq(_simple, (correction >> _simple).many()).combine(lambda first, later: later[-1] if later else first)
_nothing = [Task()]
_run_on = alt(
    (pause >> say("and") >> unless(pause >> say("then|after|afterwards|finally|next")) >> _corrected).map(
        lambda tasks: _rewritten(tasks, lambda task: changed(task.steps, together=True))
    ),
    pause >> maybe("but") >> _corrected,
)
_body = _run_on.at_least(1).map(_joined)
_otherwise = (pause >> say("otherwise|else|or else|if not") >> _body).optional(_nothing)
_qualifier = pause >> alt(
    seq(maybe("but only|only") >> _test << unless(pause >> maybe("then") >> verb), _otherwise).combine(
        lambda test, otherwise: lambda tasks: _branch(test, tasks, otherwise)
    ),
    (_awaited << unless(pause >> verb) | say("after you|but first") >> _corrected).map(
        lambda earlier: lambda tasks: _joined([earlier, tasks])
    ),
    (say("before you") >> _corrected << unless(pause >> verb)).map(lambda later: lambda tasks: _joined([tasks, later])),
)
_clause = _courtesy.many() >> alt(
    seq(_test, _body, _otherwise).combine(_branch),
    seq(say("before you") >> _corrected, _corrected).combine(lambda later, earlier: _joined([earlier, later])),
    say("after you") >> _corrected,
    _awaited,
    say("instead|forget that|cancel that|scratch that|never mind that").result([Task(instead=True)]),
)
_qualified = seq(_run_on, _qualifier.optional(lambda tasks: tasks)).combine(lambda tasks, qualify: qualify(tasks))
_change_of_mind = (correction | say("stop that and|stop and")).result([Task(instead=True)])
_task = some(
    seq(_change_of_mind.optional(_nothing), (_clause | _qualified).at_least(1).map(_joined))
    .map(_joined)
    .map(lambda tasks: [task for task in tasks if task.steps or task.avoid])
)


def _asking(about: Any, things: list[Description]) -> list[Request]:
    return [Question(about=about, thing=thing) for thing in things]


def _all(things: list[Description]) -> list[Description]:
    return [thing.model_copy(update={"quantity": "all"}) for thing in things]


_located = seq(phrase << say("is|are|is there|are there|do you see|can you see"), relation.many().map(tuple)).combine(
    Chain
)
_question = maybe("tell me|do you know") >> alt(
    table({
        "holding": "what are you holding|what do you have|are you holding anything|what is in your hand",
        "doing": "what are you doing|what is happening|what is going on|are you done|are you busy|status",
        "why": "why|why not|why did you fail|why did that fail|why did it fail|why did you stop|what went wrong|what happened|why can not you",
        "skills": "what can you do|help|what are your skills",
        "memory": "what do you remember|what have you remembered|list your routines|list routines|list your memory|what routines do you know",
        "which": "what do you see|what can you see|what is here|what is there",
    }).map(lambda about: [Question(about=about)]) << eof,
    say("where are you").result([Question(about="where", thing=Description(pronoun="here"))]),
    seq(table({"where": "where is|where are", "color": "what color is|what color are"}), described).combine(_asking),
    (say("where") >> described << say("is|are")).map(lambda things: _asking("where", things)),
    (say("what is|what are") >> relation.at_least(1)).map(lambda links: _asking("which", Chain(Description(quantity="all"), tuple(links)).descriptions())),
    seq(table({"count": "how many", "which": "which|what"}), _located.map(Chain.descriptions).map(_all)).combine(_asking),
    seq(say("is there|are there|do you see|can you see").result(None), described).combine(_exists).map(
        lambda test: [Question(about="whether", condition=test)]
    ),
    seq(say("is|are") >> phrase, _predicate).combine(
        lambda thing, fields: [Question(about="whether", condition=Condition(thing=thing, **fields))]
    ),
)  # fmt: skip

_name = maybe("the|my") >> rest
_named = maybe("the") >> known("nouns").map(lambda noun: Description(noun=noun)) | phrase
_keep = say("remember|save")
_memory = alt(
    (_keep >> say("this place|this spot|this position|this location|here") >> say("as") >> _name).map(
        lambda name: Remember(what="place", name=name)
    ),
    seq(_keep >> say("where") >> phrase << say("is as"), _name).combine(
        lambda thing, name: Remember(what="place", name=name, thing=thing)
    ),
    (_keep >> say("this|that|it") >> maybe("routine") >> say("as") >> rest).map(lambda name: Remember(what="routine", name=name)),
    seq(_keep >> chain << say("as") | say("call|name") >> _named.map(Chain), _name).combine(
        lambda thing, name: Remember(what="alias", name=name, thing=(thing.descriptions() or [thing.head])[0])
    ),
    seq(say("when i say") >> any_word.until(say(","), min=1).map(" ".join), _task).combine(
        lambda name, tasks: Remember(what="routine", name=name, task=tasks[0])
    ),
    (say("forget") >> unless(say("it|that")) >> maybe("about") >> maybe("the routine|the place|the name") >> rest).map(
        lambda name: Forget(name=name)
    ),
)  # fmt: skip

_yes = say("yes|yeah|yep|yup|sure|ok|okay|correct|right|that is right|exactly|go ahead|do it|confirm|all right|alright")
_no = say("no|nope|wrong|that is wrong|do not|cancel|cancel that|never mind|forget it|forget that|neither|none")
_thanks = (pause >> say("thanks|thank you")).optional()
_reply = alt(
    (_yes << pause).at_least(1).result(Answer(yes=True)) << _thanks << eof,
    (_no << pause).at_least(1).result(Answer(yes=False)) << _thanks << eof,
    (say("stop|halt|freeze|abort|hold on|hold it|wait|pause") << pause).at_least(1).result(Control(type="stop"))
    << maybe("it|that|now|moving|everything|right now") << eof,
    say("continue|resume|carry on|go on|keep going|try again").result(Control(type="continue")) << eof,
)  # fmt: skip
_choice = seq(correction.optional(), maybe("on|in|to|into|onto") >> unless(verb | say(f"{NO_SKILL}|{UNSAFE}")) >> described).combine(
    lambda corrects, things: Answer(yes=False if corrects else None, choice=things[0])
)  # fmt: skip

# These move nothing, so the words after the first need no account.
_asks_for_something = verb | say("you|should|must|need|needs|want|belongs|belong|goes")
_remark = unless(_asks_for_something) >> any_word
_refusal = alt(
    say(UNSAFE).map(lambda word: Refusal(why="unsafe", detail=word)) << rest,
    say("throw|toss|fling") >> phrase >> say("at").result(Refusal(why="unsafe")) << rest,
    say(NO_SKILL).map(lambda word: Refusal(why="no_skill", detail=word)) << any_word.many(),
    say("do not|never").result(Refusal(why="no_request", detail="negated")) << rest,
    alt(say("this is|that is|it is|there is|there are|these are"), unless(verb) >> chain >> say("is|are|was|were|has|looks"))
    .result(Refusal(why="no_request")) << _remark.many(),
    say("thanks|thank you|good|great|good job|well done|good morning|goodbye|bye|how are you").result(Refusal(why="no_request")),
)  # fmt: skip


def _alone(parser: Parser) -> Parser:
    return parser.map(lambda request: [request])


_utterance = alt(
    _alone(_reply),
    _courtesy.many() >> _alone(_memory) << eof,
    _task << eof,
    _opening >> alt(_alone(_reply), some(_question) << _closing << eof, _alone(_refusal) << eof),
    _alone(_choice) << eof,
    _courtesy.many().result([Refusal(why="no_request")]),
)
