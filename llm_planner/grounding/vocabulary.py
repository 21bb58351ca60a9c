"""The words that the world and memory lend to the phrasebook."""

from functools import lru_cache

from llm_planner.grounding.selection import Selector
from llm_planner.phrasebook.parsers import Vocabulary
from llm_planner.phrasebook.words import FUNCTION_WORDS, split

_CALLED = {
    "yam_pair": ("arms", "robot arms"),
    "quadruped": ("quadruped", "dog", "robot dog"),
    "carrier": ("carrier",),
}


def vocabulary(selector: Selector) -> Vocabulary:
    world, memory = selector.world, selector.memory
    labels = [label for thing in world.objects.values() for label in (thing.name, thing.kind, *thing.aliases)]
    labels += [label for room in world.rooms.values() for label in (room.name, *room.aliases)]
    nouns = {plain(label) for label in (*labels, *memory.places, *memory.aliases)}
    robots = {
        plain(label): robot.name
        for labels_of in (lambda each: _CALLED.get(each.kind, ()), lambda each: (each.name, *each.aliases))
        for robot in world.robots.values()
        for label in labels_of(robot)
    }
    usable = {noun for noun in nouns if not FUNCTION_WORDS.issuperset(noun.split())}
    return Vocabulary(
        frozenset(usable),
        frozenset((label, name) for label, name in robots.items() if label not in nouns | {"", "robot"}),
        frozenset(memory.routines),
    )


@lru_cache(maxsize=4096)
def plain(label: str) -> str:
    """A name as it would be said, in letters and digits alone."""
    return " ".join(word for word in split(label.replace("_", " ")) if word.isalnum())
