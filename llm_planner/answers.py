"""Answers to questions about the world, and the words of a refusal. Code writes them: a model's words aren't spoken."""

from collections.abc import Sequence

from llm_planner.grounding import conditions
from llm_planner.grounding.jobs import Job
from llm_planner.grounding.selection import Selector
from llm_planner.grounding.troubles import Absent
from llm_planner.memory import Memory
from llm_planner.request import Question, Refusal
from llm_planner.wording import condition_words, goals_words, names_words
from sayso_core.goals import Goal, Held, On, RobotAt, is_on_a_rim
from sayso_core.names import listed, spoken
from sayso_core.skill import skills_of
from sayso_core.world import World


def answer(question: Question, selector: Selector) -> str:
    """Raises Infeasible."""
    world = selector.world
    if question.about == "skills":
        skills = {name.replace("_", " ") for robot in world.robots.values() for name in skills_of(robot.kind)}
        return f"my skills are {listed(sorted(skills))}; tell me what should end up where"
    if question.about == "memory":
        return _remembered(selector.memory)
    if question.about == "holding":
        held = [thing.name for thing in world.objects.values() if thing.at in world.robots]
        return f"I am holding {names_words(world, held) or 'nothing'}"
    if question.about == "where" and question.thing.pronoun == "here":
        facts = {name: RobotAt(robot.at, name).describe(world) for name, robot in world.robots.items()}
        return listed(
            fact.replace("I am", f"{spoken(name)} is") if len(facts) > 1 else fact for name, fact in facts.items()
        )
    caveat = "" if world.complete else ", as far as I have seen"
    if question.condition:
        condition, true = question.condition, conditions.holds(selector, question.condition)
        if condition.place or condition.state:
            fact = condition_words(condition.but(negated=condition.negated == true))
            return f"{'yes' if true else 'no'}, {fact}{caveat}"
        seen = names_words(world, [thing.name for thing in selector.exactly(condition.thing)])
        return f"{'yes' if true else 'no'}, I see {seen or 'none'}{caveat}"
    try:
        names = [thing.name for thing in selector.candidates(question.thing)]
    except Absent as absent:
        if not absent.certain:
            raise
        return f"{'I see none' if question.about in ('count', 'which') else absent}{caveat}"
    if question.about == "where":
        return whereabouts(world, names) or "that is a place, which I can take things to"
    if question.about == "color":
        return listed(
            f"{spoken(name)} is {selector.everything[name].color or 'of no colour that I know'}" for name in names
        )
    return f"I see {f'{len(names)}: ' * (question.about == 'count')}{names_words(world, names)}{caveat}"


def report(world: World, jobs: Sequence[Job], *, moved: bool) -> str:
    """What is true now that the jobs are done."""
    goals = dict.fromkeys(goal for job in jobs for goal in job.goals if goal.holds(world))
    facts = [goal for goal in goals if not isinstance(goal, RobotAt) or len(goals) == 1]
    calls = [call for job in jobs for call in job.calls]
    found = [str(call.params["object_name"]) for call in calls if call.action == "find_object"]
    words = goals_words(world, facts, as_order=False) or whereabouts(world, found)
    if not moved:
        return f"nothing to do: {words or 'the condition for it is not met'}"
    return words or ("" if all(call.action == "say_phrase" for call in calls) and not goals else "done")


def whereabouts(world: World, names: list[str]) -> str:
    things = sorted((world.objects[name] for name in names if name in world.objects), key=lambda thing: thing.at)
    perched = [each for each in things if is_on_a_rim(world, each)]
    facts: list[Goal] = [
        Held(each.name) if each.at in world.robots else On(each.name, each.at) for each in things if each not in perched
    ]
    rims = [f"{names_words(world, [each.name], located=False)} is on the rim of {spoken(each.at)}" for each in perched]
    centres = [
        f"{spoken(name)} is round ({room.position[0]:.1f}, {room.position[1]:.1f})"
        for name in names
        if (room := world.rooms.get(name))
    ]
    return listed(filter(None, [goals_words(world, facts, as_order=False), *rims])) or listed(centres)


def refusal_words(refusal: Refusal) -> str:
    if refusal.why == "no_request":
        return (
            "all right, I won't, so I am staying still"
            if refusal.detail == "negated"
            else "I hear nothing to do in that, so I am staying still"
        )
    return {
        "no_skill": "I have no skill for that; ask me what I can do",
        "absent": "I don't see the thing that you ask for",
        "unsafe": "I won't do that: it could hurt someone",
        "unclear": "I didn't understand that; try saying what should go where",
    }[refusal.why]


def _remembered(memory: Memory) -> str:
    groups = {"routines": list(memory.routines), "places": list(memory.places), "names": list(memory.aliases)}
    told = [f"{heading}: {listed(names)}" for heading, names in groups.items() if names]
    return f"I remember these {'; '.join(told)}" if told else "I have been asked to remember nothing"
