"""What all the views of one thing say that it is. No single view can overrule the rest."""

from collections import Counter, deque
from dataclasses import dataclass, field

from sayso_perception.detection import Detection
from sayso_perception.naming import UNLABELLED, Label, Namer
from sayso_perception.settings import settings

MAX_VIEWS = 12
USUAL_MISFIT = 2.0


@dataclass
class Track:
    given: bool = False
    """Its name stands whatever it looks like: the scene gave it, or a hand has carried it under that name."""
    label: Label = UNLABELLED
    misfit: float = 0.0
    """How badly its size suited its kind, in the view that it was measured from."""
    _looks: int = 0
    _views: deque[tuple[Label, str, int]] = field(default_factory=lambda: deque(maxlen=MAX_VIEWS))
    """Each one's label, colour and number of pixels."""

    @property
    def settled(self) -> bool:
        """Whether it need only be recognised, and not detected afresh. An odd size may be that of a part, or of two."""
        confirmed = self.label.sure and self.label.plausible and len(self._views) > 1
        known = (self.given or self.label.convincing or confirmed) and self.misfit <= USUAL_MISFIT
        return known or self._looks > settings().tracking.second_looks

    @property
    def color(self) -> str:
        votes = Counter[str]()
        for _, color, pixels in self._views:
            votes[color] += pixels
        return votes.most_common(1)[0][0]

    def is_outdone_by(self, fuller_view: Label) -> bool:
        """Whether the views so far are better taken for those of a part."""
        return not self.given and fuller_view.plausible and fuller_view.likeness > self.label.likeness

    def add(self, view: Detection, namer: Namer) -> None:
        """A view counts for as many pixels as it has. One that looks like nothing can't outvote one that did."""
        self._looks += 1
        if self.label.plausible and not view.label.plausible:
            return
        if view.label.plausible and not self.label.plausible:
            self._views.clear()
        self._views.append((view.label, view.thing.color, view.pixels))
        labels, _, pixels = zip(*self._views, strict=True)
        self.label = namer.pooled(labels, pixels)
