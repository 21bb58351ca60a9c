"""Resolves descriptions against the world."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from llm_planner.grounding import spatial
from llm_planner.grounding.lexicon import Words, canonical, is_plural, lexicon
from llm_planner.grounding.matching import RANKING, Grade, best_fits, fit, names_nothing
from llm_planner.grounding.nameable import REGIONS, nameable
from llm_planner.grounding.troubles import Absent, Ambiguous
from llm_planner.memory import Memory
from llm_planner.request import Description, Relation
from llm_planner.wording import description_words
from sayso_core.names import fold
from sayso_core.world import Thing, World
from sayso_kinematics import planar

_WITHIN = ("on", "in", "to", "into", "from", "of")
_DIRECTION_WORDS = ("left", "right", "close", "near", "far", "back", "front")
_SUPERLATIVES = {"to": {"closest", "nearest"}, "next_to": {"closest", "nearest"}, "from": {"farthest", "furthest"}}


@dataclass(frozen=True)
class Focus:
    """What the conversation has been about."""

    things: tuple[str, ...] = ()
    place: str = ""
    earlier: Mapping[str, Thing] = field(default_factory=dict)
    """Things as they were before they were last moved."""
    answers: Mapping[Description, tuple[str, ...]] = field(default_factory=dict)
    """What the user said that an ambiguous description meant."""


@dataclass
class Selector:
    """Picks things out by description, and keeps a note of each loose match."""

    world: World
    memory: Memory
    focus: Focus
    doubts: list[str] = field(default_factory=list)
    """Descriptions that fitted only loosely, which must therefore be read back."""

    @cached_property
    def everything(self) -> dict[str, Thing]:
        return nameable(self.world, self.memory)

    def choose(
        self, description: Description, *, movable: bool = False, suits: Callable[[Thing], bool] = lambda thing: True
    ) -> list[Thing]:
        """The things meant. Where the choice is free, those that `suits` accepts come first, and then the nearest."""
        if description in self.focus.answers:
            return [self.everything[name] for name in self.focus.answers[description] if name in self.everything]
        found = self.candidates(description, movable=movable)
        if description.count and len(found) < description.count:
            message = f"you asked for {description.count}, and I see only {len(found)}"
            raise Absent(description, message)
        if self.is_group(description) and not _each_is_plural(description, found):
            if description.count in (None, len(found)):
                return found
            found = [thing for thing in found if suits(thing)]
            if len(found) != description.count:
                raise Ambiguous(description, self.candidates(description, movable=movable))
            return found
        if description.quantity == "any" or description.count:
            robot = next(iter(self.world.robots.values())).position
            found.sort(
                key=lambda thing: (not suits(thing), self._buried(thing), planar.distance(thing.position, robot))
            )
            return found[: description.count or self._unnumbered(description, found)]
        for prefers in (self._in_focus_place, suits, lambda thing: movable and thing.at in self.world.robots):
            found = [thing for thing in found if prefers(thing)] or found
        if len(found) > 1 and movable and self._are_interchangeable(found):
            self._doubt(description)
            return found[:1]
        if len(found) > 1:
            raise Ambiguous(description, found, len(self.doubts))
        return found

    def candidates(
        self, description: Description, *, movable: bool = False, among: Sequence[Thing] | None = None
    ) -> list[Thing]:
        """Everything that fits, which is at least one thing."""
        try:
            found = self._fitting(description, movable, among)
        except Absent:
            if not description.alternatives:
                raise
            first, *others = description.alternatives
            shared = {"alternatives": tuple(others), "relations": first.relations or description.relations}
            return self.candidates(first.but(**shared), movable=movable, among=among)
        for excluded in every_one_of(description.excluding):
            left_out = self._excluded(excluded, found)
            found = [thing for thing in found if thing not in left_out]
        if not found:
            raise Absent(description, "that leaves nothing to move")
        return found

    def exactly(
        self, description: Description, *, among: Sequence[Thing] | None = None, lenient: bool = False
    ) -> list[Thing]:
        """Everything that fits beyond doubt, which may be nothing. Unless lenient, a strange noun raises Absent."""
        strict = Selector(self.world, self.memory, self.focus)
        try:
            found = strict.candidates(description, among=among)
        except Absent as absent:
            if absent.certain or lenient:
                return []
            raise
        return [] if strict.doubts else found

    def speaker(self) -> Thing | None:
        people = [thing for thing in self.world.objects.values() if thing.is_person]
        named = [person for person in people if fold(person.name) == "user"]
        return (named or people)[0] if len(named or people) == 1 else None

    def has_gone_to_focus(self) -> bool:
        """Whether a robot is at the place that was last spoken of."""
        return any(
            self.focus.place in (robot.at, *self.world.supports(robot.at)) for robot in self.world.robots.values()
        )

    def is_furniture(self, description: Description) -> bool:
        """Whether the noun names a fixed thing or a place, which needs no search."""
        fixed = (thing for thing in self.everything.values() if thing.fixed)
        return not names_nothing(description.noun) and any(
            fit(description.noun, each).grade >= Grade.QUALIFIED for each in fixed
        )

    def sided(self, relation: Relation) -> Relation:
        """ "On the left side of" furniture is on it, and of anything else, to its left."""
        side = relation.target if relation.kind == "on" else None
        if side is None or side.noun not in ("left side", "right side") or not side.relations:
            return relation
        owner, *others = side.relations
        if owner.kind != "of" or others or not owner.target or self.is_arms_table(owner.target):
            return relation
        if self.is_furniture(owner.target):
            self._doubt(side)
            return relation
        return relation.but(kind=side.noun.replace(" side", "_of"), target=owner.target)

    def _fitting(self, description: Description, movable: bool, among: Sequence[Thing] | None) -> list[Thing]:
        if description.pronoun not in (None, "other"):
            return self._referred_to(description)
        relations = [self.sided(each) for each in description.relations]
        whole = next((each.target for each in relations if each.kind == "of"), None)
        if whole and set(canonical(description.noun)) <= lexicon().parts | RANKING:
            if not self.is_arms_table(whole):
                return self.candidates(whole)
            relations = [each for each in relations if each.kind != "of"]
        if description.noun in lexicon().body and not self._is_label(canonical(description.noun)):
            return self._referred_to(Description(pronoun="me"))
        graded, ranking = self._named(description, movable, among)
        if description.pronoun == "other":
            graded = self._others(description, graded)
        found = [thing for thing, _ in graded]
        one = not self.is_group(description) and not description.count
        number = next((int(word) for word in ranking if word.isdigit()), -1 if "last" in ranking else 1)
        for relation in relations:
            edge = canonical(relation.target.noun) if relation.target and relation.kind in _WITHIN else ()
            superlative = _SUPERLATIVES.get(relation.kind, set()).intersection(ranking)
            if edge and set(edge) <= RANKING | {"side", "corner", "edge"} and not self._is_label(edge):
                ranking += edge
            elif relation.kind in ("closest_to", "farthest_from") or superlative:
                found, ranking = self._by_distance(found, relation, number), ()
            else:
                found = self._related(description, found, relation, one)
        best = max((grade for thing, grade in graded if thing in found), default=Grade.NONE)
        best = min(best, Grade.KIND) if not one or ranking else best
        found = [thing for thing, grade in graded if thing in found and grade >= best]
        if ranking:
            found = self._ranked(description, found, ranking, number, one)
        if not found:
            raise Absent(description, understood=True)
        if best < Grade.KIND:
            self._doubt(description)
        return found

    def _named(
        self, description: Description, movable: bool, among: Sequence[Thing] | None
    ) -> tuple[list[tuple[Thing, Grade]], Words]:
        """The things that the noun fits, how well, and the words that are left to rank them by."""
        noun = description.noun
        pool = list(self.everything.values() if among is None else among)
        if among is None and names_nothing(noun) and not self._is_label(canonical(noun), regions=not movable):
            pool = [thing for thing in pool if not thing.fixed]
            kinds = {self.everything[name].kind for name in self.focus.things if name in self.everything}
            alike = [thing for thing in pool if thing.kind in kinds and fit(noun, thing).grade >= Grade.KIND]
            pool = alike if alike and noun.endswith(("one", "ones")) else pool
        if among is None and movable and noun in _DIRECTION_WORDS and not self._is_label((noun,)):
            self._doubt(description)  # "Move right to the door" may name no thing at all.
        fits = best_fits(self.world, noun, pool, movable=movable)
        if not fits:
            raise Absent(description)
        ranking = min((each.ranking for _, each in fits), key=len)
        return [(thing, each.grade) for thing, each in fits if each.ranking == ranking], ranking

    def _related(self, description: Description, things: list[Thing], relation: Relation, one: bool) -> list[Thing]:
        world = self.world
        if relation.target is None:
            raise Absent(description)
        try:
            landmarks = [] if self.is_arms_table(relation.target) else self.candidates(relation.target)
        except Absent:
            if not world.complete and not all(thing.fixed for thing in things):
                raise
            return self._unverified(description, things)
        if not landmarks:
            return [thing for thing in things if thing.at not in world.objects or world.objects[thing.at].fixed]
        if relation.kind in _WITHIN:
            found = [thing for thing in things if any(spatial.is_on(world, thing, each) for each in landmarks)]
        elif relation.kind == "between" and relation.second:
            found = spatial.between(things, landmarks[0], self.candidates(relation.second)[-1])
        else:
            found = spatial.related(world, things, relation.kind, landmarks)
            found = spatial.clearly_nearest(found, landmarks) if one else found
        if not found and relation.kind == "next_to" and one and world.complete and not names_nothing(description.noun):
            return self._unverified(description, spatial.clearly_nearest(things, landmarks))
        only_one = len(things) == (description.count or 1) and description.noun and world.complete
        if not found and (all(thing.fixed for thing in things) or only_one):
            return self._unverified(description, things)
        return found

    def _unverified(self, description: Description, things: list[Thing]) -> list[Thing]:
        """The things are the only ones of their kind, but not where the user says."""
        if names_nothing(description.noun):
            raise Absent(description)
        self._doubt(description)
        return things

    def _by_distance(self, things: list[Thing], relation: Relation, number: int) -> list[Thing]:
        anchor = self.choose(relation.target or Description(pronoun="me"))[0]
        sign = -1 if relation.kind in ("farthest_from", "from") else 1
        others = [thing for thing in things if thing.name != anchor.name]
        return spatial.nth(others, lambda thing: sign * planar.distance(thing.position, anchor.position), number)

    def _ranked(
        self, description: Description, things: list[Thing], words: Words, number: int, one: bool
    ) -> list[Thing]:
        key = spatial.ranking_key(self.world, things, words)
        if key is None and things and all(thing.fixed for thing in things) and not any(map(str.isdigit, words)):
            return self._unverified(description, things)
        if key is None:  # "The second cube" doesn't say from where, and there may be no "third floor".
            return things if 0 < number <= len(things) > 1 else []
        if len(things) == 1 and any(word.isdigit() for word in words):
            return self._unverified(description, things) if things[0].fixed else []
        if one or not things:
            return spatial.nth(things, key, number)
        ordered = sorted(things, key=key)
        middle = (key(ordered[0]) + key(ordered[-1])) / 2
        if description.count is None and len(things) > 1:
            self._doubt(description)  # Where "the big ones" end is a guess.
        return ordered[: description.count] if description.count else [each for each in ordered if key(each) <= middle]

    def _excluded(self, description: Description, among: list[Thing]) -> list[Thing]:
        try:
            return self.candidates(description, among=among)
        except Absent:
            if not self.exactly(description):
                self._doubt(description)
            return []

    def _referred_to(self, description: Description) -> list[Thing]:
        if description.pronoun in ("me", "here"):
            if speaker := self.speaker():
                return [speaker]
            raise Absent(description, "I don't know where you are")
        names: Sequence[str] = [self.focus.place] if description.pronoun == "there" else self.focus.things
        held = [thing.name for thing in self.world.objects.values() if thing.at in self.world.robots]
        if found := [self.everything[name] for name in names or held if name in self.everything]:
            return found
        raise Absent(description, f'I don\'t know what "{description.pronoun}" refers to')

    def _others(self, description: Description, graded: list[tuple[Thing, Grade]]) -> list[tuple[Thing, Grade]]:
        mentioned = {*self.focus.things, self.focus.place}
        others = [(thing, grade) for thing, grade in graded if thing.name not in mentioned]
        if not self.focus.things and len(others) == len(graded) and description.quantity != "any":
            self.doubts.append("other")  # Other than what?
        kinds = {self.everything[name].kind for name in self.focus.things if name in self.everything}
        same_kind = [(thing, grade) for thing, grade in others if thing.kind in kinds]
        return same_kind if same_kind and names_nothing(description.noun) else others

    def is_group(self, description: Description) -> bool:
        if description.quantity == "all" or description.pronoun == "them":
            return True
        several = is_plural(description.noun) or description.noun in lexicon().collective
        return description.quantity == "the" and not description.count and several

    def _is_label(self, words: Words, regions: bool = False) -> bool:
        things = self.everything.values() if regions else self.world.objects.values()
        return any(words == canonical(label) for thing in things for label in (thing.name, *thing.aliases))

    def is_arms_table(self, description: Description) -> bool:
        """Whether it is "the table" that the arms stand on, which is often just the ground."""
        if canonical(description.noun) != ("table",) or REGIONS[0] not in self.everything:
            return False
        tables = {thing.name for thing in self.world.objects.values() if "table" in canonical(thing.kind)}
        return not tables or any(robot.at in tables for robot in self.world.robots.values() if robot.kind == "yam_pair")

    def _in_focus_place(self, thing: Thing) -> bool:
        """After "go to the kitchen", "the cup" is the one there."""
        place = self.everything.get(self.focus.place)
        return place is not None and self.has_gone_to_focus() and spatial.is_on(self.world, thing, place)

    def _unnumbered(self, description: Description, found: Sequence[Thing]) -> int:
        """How many "some" or "a pair of" is. Of things that are plural anyway, as scissors are, it is one."""
        vague = is_plural(description.noun) or description.noun.startswith(("pair of", "bunch of", "few ", "couple "))
        if not vague or len(found) == 1 or is_plural(found[0].kind):
            return 1
        self._doubt(description)
        return 2

    def _are_interchangeable(self, things: Sequence[Thing]) -> bool:
        """Whether they lie on one piece of furniture and differ only in their numbers, so that no answer could help."""
        looks = {
            (each.name.rstrip("0123456789"), each.kind, each.color, each.size, each.aliases, each.at) for each in things
        }
        support = self.world.objects.get(things[0].at)
        beneath_arms = any(
            robot.at == things[0].at and robot.kind == "yam_pair" for robot in self.world.robots.values()
        )
        return len(looks) == 1 and self.world.complete and support is not None and support.fixed and not beneath_arms

    def _buried(self, thing: Thing) -> bool:
        return not thing.fixed and bool(self.world.resting_on(thing.name))

    def _doubt(self, description: Description) -> None:
        self.doubts.append(description_words(description))


def _each_is_plural(description: Description, things: Sequence[Thing]) -> bool:
    """Whether "the scissors" is one of several sorts of scissors, and not all of them."""
    kinds = {thing.kind for thing in things}
    is_definite = description.quantity == "the" and not description.pronoun
    return is_definite and len(kinds) > 1 and all(is_plural(kind) and kind.endswith(description.noun) for kind in kinds)


def every_one_of(descriptions: Sequence[Description]) -> list[Description]:
    """What is ruled out by "not A or B": both."""
    return [
        each.but(alternatives=()) for description in descriptions for each in (description, *description.alternatives)
    ]
