"""Commands joined by order, conditions and constraints. Each parser gives a list of readings."""

from collections.abc import Callable
from typing import Any

from parsy import alt, peek, seq

from llm_planner.phrasebook.chains import Chain, combinations, descriptions
from llm_planner.phrasebook.commands import changed, command
from llm_planner.phrasebook.nouns import chains, correction, described, phrase, place, verb
from llm_planner.phrasebook.parsers import known, maybe, pause, say, some, table, unless, whole
from llm_planner.phrasebook.verbs import NO_SKILL
from llm_planner.request import Arrange, Condition, Description, Handle, If, Put, Relation, Repeat, Task, Wait

Tasks = list[Task]


def _joined(*parts: Tasks) -> Tasks:
    joined = []
    for tasks in combinations(parts):
        steps, avoid = (sum((getattr(task, key) for task in tasks), ()) for key in ("steps", "avoid"))
        flags = {key: any(getattr(task, key) for task in tasks) for key in ("instead", "tentative")}
        joined.append(Task(steps=steps, avoid=avoid).but(**flags))
    return joined


def _adjusted(before: list[Any], tasks: Tasks, after: list[Any]) -> Tasks:
    """Apply what stands round a command: the arm or robot, and how often."""
    chosen = {key: value for choice in before + after for key, value in choice.items()}
    how = {key: chosen.pop(key) for key in ("times", "until") if key in chosen}
    tasks = [task.but(steps=changed(task.steps, **chosen)) for task in tasks]
    return [task.but(steps=(Repeat(steps=task.steps, **how),)) for task in tasks] if how else tasks


def _branch(test: Condition, then: Tasks, otherwise: Tasks) -> Tasks:
    return [
        Task(steps=(If(condition=test, then=yes.steps, otherwise=no.steps),), avoid=yes.avoid + no.avoid)
        for yes, no in combinations([then, otherwise])
    ]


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
_prohibition = alt(
    say("do not|never") >> say("touch|move|disturb|enter|go into|go through|go in") >> chains,
    say("without") >> say("touching|moving|disturbing|entering|going through") >> chains,
    say("avoid|avoiding|stay out of|keep out of|stay away from|keep away from") >> chains,
    say("leave|keep") >> phrase.map(Chain).times(1) << say("where it is|where they are"),
    say("leave") >> chains << say("alone"),
)
_action = alt(
    some(_prohibition.map(lambda parsed: [Task(avoid=things) for things in descriptions(parsed)])),
    _waiting.map(lambda wait: [Task(steps=(wait,))]),
    command.map(lambda readings: [Task(steps=steps) for steps in readings]),
)

_arm = maybe("only") >> maybe("the|your") >> say("left|right").map(_field("arm")) << say("arm|hand|gripper")
_agent = _arm | maybe("the") >> known("robots").map(_field("robot"))
courtesy = say(
    "hey|hi|hello|ok|okay|so|well|now|next|first|finally|also|then|and|,|sayso|robot|can you|could you|would you|"
    "will you|i want you|i need you|i would like you|you should|you can|go ahead and|try|let us|lets|to|after that"
)
_times = alt(say("twice").result(2), say("once").result(1) << unless(_condition), whole << say("times|more times"))
opening = alt(
    say("repeat") >> _times.map(_field("times")) << peek(pause >> verb),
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
_corrected = seq(_simple, (correction >> _simple).many()).combine(lambda first, later: later[-1] if later else first)
_alongside = say("and") >> unless(pause >> say("then|after|finally|next")) >> _corrected
_run_on = pause >> alt(
    _alongside.map(lambda tasks: _adjusted([{"together": True}], tasks, [])), maybe("but") >> _corrected
)
_body = _run_on.at_least(1).combine(_joined)
_otherwise = (pause >> say("otherwise|else|or else|if not") >> _body).optional([Task()])
_ends = unless(pause >> maybe("then") >> verb)
_qualifier = pause >> alt(
    seq(maybe("but only|only") >> _test << _ends, _otherwise)
    .combine(lambda test, no: lambda yes: _branch(test, yes, no)),
    alt(_awaited, say("after you|but first") >> _corrected).map(lambda first: lambda it: _joined(first, it)) << _ends,
    (say("before you") >> _corrected << _ends).map(lambda later: lambda it: _joined(it, later)),
)  # fmt: skip
_clause = courtesy.many() >> alt(
    seq(_test, _body, _otherwise).combine(_branch),
    seq(say("before you") >> _corrected, _corrected).combine(lambda later, earlier: _joined(earlier, later)),
    say("after you") >> _corrected,
    _awaited,
    some(seq(peek(say("in|from|on|at")) >> place, _corrected).combine(_set_in)),
    say("instead").result([Task(instead=True)]),
    # Asked how it would do something, it offers to.
    (say("how") >> say("do|can|could|would|will|might") >> say("you")).result([Task(tentative=True)]),
)
_qualified = seq(_run_on, _qualifier.optional(lambda tasks: tasks)).combine(lambda tasks, qualify: qualify(tasks))
# Only at the start: after a command, these take it back.
_dropping = courtesy.many() >> say("forget that|cancel that|scratch that|never mind that|stop|stop that")
clauses = (_dropping.result([Task(instead=True)]).many() + (_clause | _qualified).many()).combine(_joined)
_anew = correction.result([Task(instead=True)]).optional([Task()])
task = some(
    seq(_anew, clauses).combine(_joined).map(lambda tasks: [each for each in tasks if each.steps or each.avoid])
)
