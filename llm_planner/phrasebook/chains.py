"""The readings of a noun phrase and the relations that follow it.

"the cube on the plate in the bowl" is parsed as a flat chain. Which link is the destination, and what each of the
others describes, depends on the world: a chain offers every reading, and grounding chooses.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, product
from typing import Any

from llm_planner.request import Description, Relation

MAX_READINGS = 24
DIRECTED = ("to", "into")


@dataclass(frozen=True)
class Chain:
    """A noun phrase and the relations that follow it."""

    head: Description
    links: tuple[Relation, ...] = ()

    def descriptions(self) -> list[Description]:
        """The chain as one description: each link describes the noun before it, or all describe the head."""
        if any(link.target is None for link in self.links) or self._destination() is not None:
            return []
        if self.head.pronoun in ("it", "them") and any(link.kind != "from" for link in self.links):
            return []
        nested: tuple[Relation, ...] = ()
        for link in reversed(self.links):
            assert link.target is not None
            nested = (link.but(target=_described(link.target, nested)),)
        return list(dict.fromkeys([_described(self.head, nested), _described(self.head, self.links)]))

    def placements(self) -> list[tuple[Description, Relation]]:
        """Every way to read the chain as a thing and where it is to go."""
        certain = self._destination()
        found = []
        for index, link in enumerate(self.links):
            if certain not in (None, index) or link.kind in ("from", "of", "closest_to", "farthest_from"):
                continue
            after = self.links[index + 1 :]
            source = tuple(later for later in after if later.kind == "from")
            things = Chain(self.head, self.links[:index] + source).descriptions()
            found += [(thing, place) for thing in things for place in places(link, after[: len(after) - len(source)])]
        above = self.top_as_direction()
        is_described = above != self and above.links[-1].kind != "above"
        return found + (above.placements() if is_described else [])

    def top_as_direction(self) -> "Chain":
        """Seen from above, the cube "to the top of the bowl" is the one beyond it."""
        for index, (link, owner) in enumerate(pairwise(self.links)):
            if link.target == Description(noun="top") and link.kind == "to" and owner.kind == "of":
                return Chain(self.head, (*self.links[:index], owner.but(kind="above"), *self.links[index + 2 :]))
        return self

    def _destination(self) -> int | None:
        """The index of the link that can only be the destination. In "the closest cube to the bowl", none is."""
        skip = 1 if self.head.noun.startswith(("closest", "nearest")) and len(self.links) > 1 else 0
        return next((index for index, link in enumerate(self.links) if link.kind in DIRECTED and index >= skip), None)


def places(first: Relation, later: Sequence[Relation]) -> list[Relation]:
    """Every way to read a run of relations as one place."""
    if first.target is None:
        return [] if later else [first]
    later = [link.but(kind="next_to") if link.kind == "to" else link for link in later]
    return [first.but(target=target) for target in Chain(first.target, tuple(later)).descriptions()]


def _described(head: Description, relations: tuple[Relation, ...]) -> Description:
    return head.but(relations=head.relations + relations)


def combinations(choices: Iterable[Sequence[Any]]) -> list[tuple[Any, ...]]:
    """The first ways to take one reading from each."""
    return list(islice(product(*choices), MAX_READINGS))


def descriptions(chains: Iterable[Chain]) -> list[tuple[Description, ...]]:
    """The readings of a list of chains that only say which things: every link is where they are."""
    return combinations(each.descriptions() for each in chains)
