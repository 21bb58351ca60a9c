"""Why a description or a step can't be grounded."""

from collections.abc import Sequence

from llm_planner.grounding.matching import is_everyday
from llm_planner.request import Description
from llm_planner.wording import description_words
from sayso_core.errors import Infeasible
from sayso_core.world import Thing


class Absent(Infeasible):
    """Nothing fits a description. It isn't `certain` when a word of it may simply not have been understood."""

    def __init__(self, description: Description, message: str = "", *, understood: bool = False) -> None:
        super().__init__(message or f"I don't see {description_words(description)}")
        self.certain = bool(message) or understood or is_everyday(description.noun)


class Ambiguous(Infeasible):
    """Several things fit a description of one. `doubts` counts the loose matches that came before it."""

    def __init__(self, description: Description, choices: Sequence[Thing], doubts: int = 0) -> None:
        super().__init__(f"{len(choices)} things could be {description_words(description)}")
        self.description, self.choices, self.doubts = description, choices, doubts


class Unsafe(Infeasible):
    """It could hurt someone."""
