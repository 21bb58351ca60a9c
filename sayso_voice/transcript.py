"""What was heard."""

from typing import NamedTuple


class Transcript(NamedTuple):
    """`text` is empty when nothing was said. Unless `sure`, it should be read back before anything moves."""

    text: str = ""
    sure: bool = True
    alternatives: tuple[str, ...] = ()
    """What else may have been said, the likeliest first."""
