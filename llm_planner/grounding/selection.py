"""Finds the things that fit a description: by its noun, where it says that they are, and their rank."""

from collections.abc import Callable, Sequence

from llm_planner.grounding import choice, spatial
from llm_planner.grounding.context import Context
from llm_planner.grounding.lexicon import Words, canonical, lexicon
from llm_planner.grounding.matching import Grade, best_fits, fit, names_nothing
from llm_planner.grounding.ranking import FARTHEST, NEAREST, RANKING, nth, ranking_key
from llm_planner.grounding.troubles import Absent
from llm_planner.request import ONTO, Description, Relation
from sayso_core.world import Thing
from sayso_kinematics import planar

_WITHIN = (*ONTO, "from", "of")
_DIRECTION_WORDS = ("left", "right", "close", "near", "far", "back", "front")
_SUPERLATIVES = {"to": NEAREST, "next_to": NEAREST, "from": FARTHEST}


class Selector(Context):
    """Picks things out by description."""

    def choose(
        self, description: Description, *, movable: bool = False, suits: Callable[[Thing], bool] = lambda thing: True
    ) -> list[Thing]:
        """The things meant. Where the choice is free, those that `suits` accepts come first, and then the nearest."""
        if description in self.focus.answers:
            return [self.everything[name] for name in self.focus.answers[description] if name in self.everything]
        return choice.chosen(self, description, self.candidates(description, movable=movable), movable, suits)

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

    def sided(self, relation: Relation) -> Relation:
        """ "On the left side of" furniture is on it, and of anything else, to its left."""
        side = relation.target if relation.kind == "on" else None
        if side is None or side.noun not in ("left side", "right side") or not side.relations:
            return relation
        owner, *others = side.relations
        if owner.kind != "of" or others or not owner.target or self.is_arms_table(owner.target):
            return relation
        if self.is_furniture(owner.target):
            self.doubt(side)
            return relation
        return relation.but(kind=side.noun.replace(" side", "_of"), target=owner.target)

    def _fitting(self, description: Description, movable: bool, among: Sequence[Thing] | None) -> list[Thing]:
        if description.pronoun not in (None, "other"):
            if any(relation.kind != "from" for relation in description.relations):
                self.doubt(description)  # Nothing checks the last words of "put it there next to the mug".
            return self.referred_to(description)
        relations = [self.sided(each) for each in description.relations]
        whole = next((each.target for each in relations if each.kind == "of"), None)
        if whole and set(canonical(description.noun)) <= lexicon().parts | RANKING:
            if description.pronoun == "other":
                self.doubt(description)  # No goal tells "the other side" from this one.
            if not self.is_arms_table(whole):
                return self.candidates(whole)
            relations = [each for each in relations if each.kind != "of"]
        if description.noun in lexicon().body and not self.is_label(canonical(description.noun)):
            return self.referred_to(Description(pronoun="me"))
        graded, ranking = self._named(description, movable, among)
        if description.pronoun == "other":
            graded = self.others(description, graded)
        found = [thing for thing, _ in graded]
        one = not choice.is_group(description) and not description.count
        number = next((int(word) for word in ranking if word.isdigit()), -1 if "last" in ranking else 1)
        for relation in relations:
            edge = canonical(relation.target.noun) if relation.target and relation.kind in _WITHIN else ()
            superlative = _SUPERLATIVES.get(relation.kind, set()).intersection(ranking)
            if edge and set(edge) <= RANKING | {"side", "corner", "edge"} and not self.is_label(edge):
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
            self.doubt(description)
        return found

    def _named(
        self, description: Description, movable: bool, among: Sequence[Thing] | None
    ) -> tuple[list[tuple[Thing, Grade]], Words]:
        """The things that the noun fits, how well, and the words that are left to rank them by."""
        noun = description.noun
        pool = list(self.everything.values() if among is None else among)
        if among is None and names_nothing(noun) and not self.is_label(canonical(noun), regions=not movable):
            pool = [thing for thing in pool if not thing.fixed]
            kinds = self.focus_kinds()
            alike = [thing for thing in pool if thing.kind in kinds and fit(noun, thing).grade >= Grade.KIND]
            pool = alike if alike and noun.endswith(("one", "ones")) else pool
        if among is None and noun in _DIRECTION_WORDS and not self.is_label((noun,), regions=not movable):
            self.doubt(description)  # "Move right to the door" may name no thing at all.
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
        self.doubt(description)
        return things

    def _by_distance(self, things: list[Thing], relation: Relation, number: int) -> list[Thing]:
        anchor = self.choose(relation.target or Description(pronoun="me"))[0]
        sign = -1 if relation.kind in ("farthest_from", "from") else 1
        others = [thing for thing in things if thing.name != anchor.name]
        return nth(others, lambda thing: sign * planar.distance(thing.position, anchor.position), number)

    def _ranked(
        self, description: Description, things: list[Thing], words: Words, number: int, one: bool
    ) -> list[Thing]:
        key = ranking_key(self.world, things, words)
        if key is None and things and all(thing.fixed for thing in things) and not any(map(str.isdigit, words)):
            return self._unverified(description, things)
        if key is None:  # "The second cube" doesn't say from where, and there may be no "third floor".
            if "most" in words:
                self.doubt(description)
            return things if 0 < number <= len(things) > 1 else []
        if len(things) == 1 and any(word.isdigit() for word in words):
            return self._unverified(description, things) if things[0].fixed else []
        if one or not things:
            return nth(things, key, number)
        ordered = sorted(things, key=key)
        middle = (key(ordered[0]) + key(ordered[-1])) / 2
        if description.count is None and len(things) > 1:
            self.doubt(description)  # Where "the big ones" end is a guess.
        return ordered[: description.count] if description.count else [each for each in ordered if key(each) <= middle]

    def _excluded(self, description: Description, among: list[Thing]) -> list[Thing]:
        try:
            return self.candidates(description, among=among)
        except Absent:
            if not self.exactly(description):
                self.doubt(description)
            return []


def every_one_of(descriptions: Sequence[Description]) -> list[Description]:
    """What is ruled out by "not A or B": both."""
    return [
        each.but(alternatives=()) for description in descriptions for each in (description, *description.alternatives)
    ]
