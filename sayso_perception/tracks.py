"""What all the views of one thing say that it is. No single view can overrule the rest."""

from collections import Counter
from dataclasses import dataclass, field

from sayso_perception.detection import Detection
from sayso_perception.naming import UNLABELLED, Label, Namer
from sayso_perception.settings import settings

MAX_VIEWS = 12


@dataclass
class Track:
    given: bool = False
    """Its name stands whatever it looks like: the scene gave it, or a hand has carried it under that name."""
    label: Label = UNLABELLED
    _labels: list[Label] = field(default_factory=list)
    _pixels: list[int] = field(default_factory=list)
    _colors: Counter[str] = field(default_factory=Counter)

    @property
    def firm(self) -> bool:
        return self.given or (self.label.convincing and self.label.particular)

    @property
    def settled(self) -> bool:
        """Whether it is from now on only recognised, and not named again."""
        return self.given or self.label.convincing or len(self._labels) > settings().tracking.second_looks

    @property
    def color(self) -> str:
        return self._colors.most_common(1)[0][0]

    def add(self, view: Detection, namer: Namer) -> None:
        """A view counts for as many pixels as it has."""
        self._labels, self._pixels = [*self._labels, view.label][-MAX_VIEWS:], [*self._pixels, view.pixels][-MAX_VIEWS:]
        self._colors[view.thing.color] += view.pixels
        self.label = namer.pooled(self._labels, self._pixels)
