"""Names as people write them, and as they are compared and spoken."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """The form in which names are compared: "Café Mug", "cafe-mug" and "cafe_mug" are one name."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    return "_".join(re.findall(r"[^\W_]+", plain))


def spoken(name: str) -> str:
    """A name within a sentence: "red_cube" is "the red cube"."""
    return "you" if fold(name) == "user" else "the " + name.replace("_", " ")


def listed(phrases: Iterable[str], conjunction: str = "and") -> str:
    """Join phrases as "a, b and c"."""
    *first, last = list(phrases) or [""]
    return f"{', '.join(first)} {conjunction} {last}" if first else last
