"""Commands joined by order, conditions and constraints. Each parser gives a list of readings."""

from collections.abc import Callable
from typing import Any

from parsy import Parser, alt, peek, seq

from llm_planner.phrasebook.chains import Chain, combinations, descriptions
from llm_planner.phrasebook.commands import changed, command
from llm_planner.phrasebook.nouns import chains, correction, described, phrase, place, verb
from llm_planner.phrasebook.parsers import known, maybe, pause, say, some, table, unless, whole
from llm_planner.phrasebook.verbs import HANDLING, KEEP_OFF, NO_SKILL, VERBS, WITHOUT
from llm_planner.request import Arrange, Condition, Description, Handle, If, Put, Relation, Repeat, Task, Wait

Tasks = list[Task]
_NOTHING, _A_GUESS = [Task()], [Task(tentative=True)]


def _joined(*parts: Tasks) -> Tasks:
    joined = []
    for tasks in combinations(parts):
        steps, avoid = (sum((getattr(task, key) for task in tasks), ()) for key in ("steps", "avoid"))
        flags = {key: any(getattr(task, key) for task in tasks) for key in ("instead", "tentative")}
        joined.append(Task(steps=steps, avoid=avoid).but(**flags))
    return joined


def _guess_before(words: Parser) -> Parser:
    """Takes no words. Joined to a task, it has that read back if these words come next."""
    return peek(words).result(_A_GUESS).optional(_NOTHING)


def _adjusted(before: list[Any], tasks: Tasks, after: list[Any]) -> Tasks:
    """Apply what stands round a command: the arm or robot, and how often."""
    chosen = {key: value for choice in before + after for key, value in choice.items()}
    how = {key: chosen.pop(key) for key in ("times", "until") if key in chosen}
    tasks = [task.but(steps=changed(task.steps, **chosen)) for task in tasks]
    return [task.but(steps=(Repeat(steps=task.steps, **how),)) for task in tasks] if how else tasks


def _branch(test: Condition, then: Tasks, otherwise: Tasks) -> Tasks:
    """A prohibition holds whatever the condition."""
    found = []
    for yes, no in combinations([then, otherwise]):
        both = _joined([yes], [no])[0]
        found.append(both.but(steps=(If(condition=test, then=yes.steps, otherwise=no.steps),)) if both.steps else both)
    return found


def _ruling_out(verbs: str) -> Parser:
    """As in "touch or move A", and "touch A or move B"."""
    either = say("or|nor|, or|, nor")
    any_verb = say(verbs).sep_by(either, min=1)
    return seq(any_verb >> chains, (either >> any_verb.optional() >> chains).many()).combine(
        lambda first, more: sum(more, first)
    )


def _avoiding(things: Parser) -> Parser:
    return some(things.map(lambda parsed: [Task(avoid=each) for each in descriptions(parsed)]))


def _set_in(where: list[Relation], tasks: Tasks) -> Tasks:
    """In "In the attic, find the lamp", the place is where the first things are."""
    found = []
    for task in tasks:
        if task.steps and isinstance(step := task.steps[0], Put | Handle | Arrange):
            things = tuple(each.but(relations=(*each.relations, where[0])) for each in step.things)
            found.append(task.but(steps=(step.but(things=things), *task.steps[1:])))
    return found


def _field(key: str) -> Callable[[object], dict[str, object]]:
    return lambda value: {key: value}


def holding(things: list[Description], negated: object = None, fields: dict[str, Any] | None = None) -> Condition:
    return Condition(thing=things[0], negated=bool(negated), **fields or {})


_state = table({"on": "on|lit", "off": "off", "open": "open|opened", "closed": "closed|shut", "empty": "empty|clear"})
_event = table({"open": "opens|to open", "closed": "closes", "on": "comes on|turns on", "off": "goes off|turns off"})
negation = maybe("still|already") >> maybe("not")
predicate = place.map(lambda found: {"place": found[0]}) | _state.map(_field("state"))
_condition = alt(
    seq(negated=say("there is|there are|you see|you find") >> maybe("no|not"), things=described << maybe("left")),
    seq(things=described, negated=say("is|are") >> negation, fields=predicate),
    seq(things=described, fields=_event.map(_field("state"))),
    seq(things=phrase.times(1), fields=_event.map(_field("state"))),
).combine_dict(holding)
_test = say("if") >> _condition | say("unless") >> _condition.map(lambda test: test.but(negated=not test.negated))
_seconds = seq(whole, table({1: "second|seconds", 60: "minute|minutes"})).combine(lambda number, unit: number * unit)
_awaited = say("when|once|as soon as|after") >> _condition.map(lambda test: [Task(steps=(Wait(until=test),))])
_waiting = seq(
    until=say("wait until|wait till|wait for") >> _condition,
    seconds=(pause >> say("for|for up to|for at most") >> _seconds).optional(),
).combine_dict(Wait)
forbidding = _avoiding(say("do not|never") >> maybe("ever") >> _ruling_out(HANDLING))
_keeping_off = alt(
    say("without") >> _ruling_out(WITHOUT),
    say("avoid|avoiding|stay out of|keep out of|stay away from|keep away from") >> chains,
    say("leave|keep") >> phrase.map(Chain).times(1) << say("where it is|where they are"),
    say("leave") >> chains << say("alone"),
)
# "Walk the duck" needn't mean "walk to the duck", nor "go down the stair" "go to the stair".
_intransitive = say("walk|drive|ride|head|navigate|travel|step|come") | say(VERBS["go"]) >> say("down")
_no_preposition = _intransitive >> maybe("down") >> unless(place | say("the lift")) >> phrase
_action = alt(
    # In "don't touch A and move B", the "don't" may cover both.
    seq(peek(say("do not|never") >> say(KEEP_OFF)) >> forbidding, _guess_before(say("and") >> verb)).combine(_joined),
    _avoiding(_keeping_off),
    _waiting.map(lambda wait: [Task(steps=(wait,))]),
    seq(_guess_before(_no_preposition), command.map(lambda found: [Task(steps=each) for each in found])).combine(
        _joined
    ),
)

_arm = maybe("only") >> maybe("the|your") >> say("left|right").map(_field("arm")) << say("arm|hand|gripper")
_agent = _arm | maybe("the") >> known("robots").map(_field("robot"))
courtesy = say(
    "hey|hi|hello|ok|okay|so|well|now|next|first|finally|also|then|and|,|sayso|robot|can you|could you|would you|"
    "will you|i want you|i need you|i would like you|you should|you can|go ahead and|try|let us|lets|to|after that"
)
_times = alt(say("twice").result(2), say("once").result(1) << unless(_condition), whole << say("times|more times"))
opening = alt(
    maybe("use|with|using|have|tell|ask|let") >> _agent << unless(say("is|are")),
    courtesy.result({}),
    say("go|go and") >> unless(place) >> peek(verb | say(NO_SKILL)).result({}),
).many()
_afterthought = alt(
    say("with|using") >> _agent,
    _times.map(_field("times")),
    say("and stop|then stop|and then stop").result({}),
    say("until") >> _condition.map(_field("until")),
    say("for me|now|right now|right away|too|as well|anywhere|again|first|thanks|thank you|robot|sayso|ok").result({}),
)
closing = (pause >> _afterthought).many()

_simple = seq(opening, _action, closing).combine(_adjusted)
# "A, wait, B" may add to A, and "A and B, no, C" may take back both.
_corrected = seq(_simple, (correction >> _simple).many()).combine(
    lambda first, later: _joined(later[-1], _A_GUESS) if later else first
)
_alongside = say("and") >> unless(pause >> say("then|after|finally|next")) >> _corrected
_run_on = pause >> alt(
    _alongside.map(lambda tasks: _adjusted([{"together": True}], tasks, [])), maybe("but") >> _corrected
)
_else = pause >> say("otherwise|else|or else|if not")
# Unless "otherwise" closes it, only a plain "and" shows that a branch goes on.
_open_body = seq(_run_on, (peek(say("and") >> verb) >> _run_on).many(), _guess_before(_run_on), _run_on.many()).combine(
    lambda first, joined, guess, rest: _joined(first, *joined, guess, *rest)
)
_body = _run_on.at_least(1).combine(_joined) << peek(_else) | _open_body
_otherwise = (_else >> _body).optional(_NOTHING)
_ends = unless(pause >> maybe("then") >> verb)
_qualifier = pause >> alt(
    seq(maybe("but only|only") >> _test << _ends, _otherwise)
    .combine(lambda test, no: lambda yes: _branch(test, yes, no)),
    alt(_awaited, say("after you|but first") >> _corrected).map(lambda first: lambda it: _joined(first, it)) << _ends,
    (say("before you") >> _corrected << _ends).map(lambda later: lambda it: _joined(it, later)),
)  # fmt: skip
_clause = courtesy.many() >> alt(
    seq(_test, _body, _otherwise).combine(_branch),
    seq(say("repeat") >> _times << peek(pause >> verb), _body).combine(
        lambda times, body: _adjusted([{"times": times}], body, [])
    ),
    seq(say("before you") >> _corrected, _corrected).combine(lambda later, earlier: _joined(earlier, later)),
    say("after you") >> _corrected,
    _awaited,
    some(seq(peek(say("in|from|on|at")) >> place, _corrected).combine(_set_in)),
    say("instead").result([Task(instead=True)]),
    # Asked how it would do something, it offers to.
    (say("how") >> say("do|can|could|would|will|might") >> say("you")).result(_A_GUESS),
)
_qualified = seq(_run_on, _qualifier.optional(lambda tasks: tasks)).combine(lambda tasks, qualify: qualify(tasks))
# Only at the start: after a command, these take it back.
_dropping = courtesy.many() >> say("forget that|cancel that|scratch that|never mind that|stop|stop that")
clauses = (_dropping.result([Task(instead=True)]).many() + (_clause | _qualified).many()).combine(_joined)
_anew = correction.result([Task(instead=True)]).optional(_NOTHING)
task = some(
    seq(_anew, clauses).combine(_joined).map(lambda tasks: [each for each in tasks if each.steps or each.avoid])
)
