"""What words are said against: the world, memory and the conversation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from llm_planner.grounding import spatial
from llm_planner.grounding.lexicon import Words, canonical, is_plural
from llm_planner.grounding.matching import Grade, fit, names_nothing
from llm_planner.grounding.nameable import REGIONS, nameable
from llm_planner.grounding.troubles import Absent
from llm_planner.memory import Memory
from llm_planner.request import Description
from llm_planner.wording import description_words
from sayso_core.names import fold
from sayso_core.world import Thing, World


@dataclass(frozen=True)
class Focus:
    """What the conversation has been about."""

    things: tuple[str, ...] = ()
    place: str = ""
    named: tuple[str, ...] = ()
    """All that the latest command was about, of which `things` came last."""
    placed: frozenset[str] = frozenset()
    """What the command under way has already put in place."""
    earlier: Mapping[str, Thing] = field(default_factory=dict)
    """Things as they were before they were last moved."""
    answers: Mapping[Description, tuple[str, ...]] = field(default_factory=dict)
    """What the user said that an ambiguous description meant."""


@dataclass
class Context:
    """All that words can refer to, and a note of each loose match."""

    world: World
    memory: Memory
    focus: Focus
    doubts: list[str] = field(default_factory=list)
    """Descriptions that fitted only loosely, which must therefore be read back."""

    @cached_property
    def everything(self) -> dict[str, Thing]:
        return nameable(self.world, self.memory)

    def doubt(self, description: Description) -> None:
        self.doubts.append(description_words(description))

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

    def referred_to(self, description: Description) -> list[Thing]:
        if description.pronoun in ("me", "here"):
            if speaker := self.speaker():
                return [speaker]
            raise Absent(description, "I don't know where you are")
        names: Sequence[str] = [self.focus.place] if description.pronoun == "there" else self.focus.things
        held = [thing.name for thing in self.world.objects.values() if thing.at in self.world.robots]
        if description.pronoun == "them" and len(names) == 1 and names[0] in self.world.objects:
            names = self._with_companions(self.world.objects[names[0]], held)
        if found := [self.everything[name] for name in names or held if name in self.everything]:
            return found
        raise Absent(description, f'I don\'t know what "{description.pronoun}" refers to')

    def _with_companions(self, last: Thing, held: Sequence[str]) -> Sequence[str]:
        """What "them" may be when one thing was spoken of last: also what was named, or is held, along with it."""
        groups = [each for each in (self.focus.named, held) if len(each) > 1 and last.name in each]
        if is_plural(last.kind) or not (groups or len(self.focus.earlier) > 1):
            return [last.name]
        self.doubts.append("them")
        return groups[0] if groups else [last.name]

    def others(self, description: Description, graded: list[tuple[Thing, Grade]]) -> list[tuple[Thing, Grade]]:
        mentioned = {*self.focus.things, self.focus.place}
        others = [(thing, grade) for thing, grade in graded if thing.name not in mentioned]
        if not self.focus.things and len(others) == len(graded) and description.quantity != "any":
            self.doubts.append("other")  # Other than what?
        kinds = self.focus_kinds()
        same_kind = [(thing, grade) for thing, grade in others if thing.kind in kinds]
        return same_kind if same_kind and names_nothing(description.noun) else others

    def is_label(self, words: Words, regions: bool = False) -> bool:
        things = self.everything.values() if regions else self.world.objects.values()
        return any(words == canonical(label) for thing in things for label in (thing.name, *thing.aliases))

    def is_arms_table(self, description: Description) -> bool:
        """Whether it is "the table" that the arms stand on, which is often just the ground."""
        if canonical(description.noun) != ("table",) or REGIONS[0] not in self.everything:
            return False
        tables = {thing.name for thing in self.world.objects.values() if "table" in canonical(thing.kind)}
        return not tables or any(robot.at in tables for robot in self.world.robots.values() if robot.kind == "yam_pair")

    def in_focus_place(self, thing: Thing) -> bool:
        """After "go to the kitchen", "the cup" is the one there."""
        place = self.everything.get(self.focus.place)
        return place is not None and self.has_gone_to_focus() and spatial.is_on(self.world, thing, place)

    def focus_kinds(self) -> set[str]:
        """What "the blue one" and "the rest" are most likely to be."""
        return {self.everything[name].kind for name in self.focus.things if name in self.everything}
