"""Reading a transcript: its words, the wake word, and a call to stop."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from sayso_core.names import fold
from sayso_voice.settings import HearingSettings

GREETINGS = {"hey", "hi", "hello", "ok", "okay"}
WAKE_SIMILARITY = 0.85  # of the letters: Whisper spells a made-up name in several ways
WORD = re.compile(r"[^\W_]+(?:['\u2019][^\W_]+)?")


def words_of(text: str) -> list[str]:
    """Lower case, with no punctuation or accents."""
    return [fold(word).replace("_", "") for word in WORD.findall(text)]


def after_wake_word(text: str, wake_word: str, anywhere: bool = True) -> str | None:
    """What follows the wake word, or None. It must open `text` or, with `anywhere`, any sentence of it."""
    wanted = "".join(words_of(wake_word))
    for sentence in list(re.finditer(r"[^.!?]+", text))[: None if anywhere else 1]:
        found = list(WORD.finditer(text, sentence.start()))
        openings = [found, found[1:]] if found and fold(found[0][0]) in GREETINGS else [found]
        spans = [words[:count] for words in openings for count in range(1, len(words_of(wake_word)) + 2) if words]
        scores = [_similarity(wanted, "".join(words_of(" ".join(word[0] for word in span)))) for span in spans]
        if max(scores, default=0) >= WAKE_SIMILARITY:
            return text[spans[scores.index(max(scores))][-1].end() :].lstrip(" ,.:;!?-")
    return None


def without_wake_word(texts: Iterable[str], wake_word: str, anywhere: bool = True) -> tuple[str, ...]:
    """What follows the wake word in each text, or all of a text that has none."""
    return tuple(after_wake_word(text, wake_word, anywhere) or text for text in texts)


def calls_for_stop(text: str, settings: HearingSettings, wake_word: str) -> bool:
    """Whether some sentence says nothing but "stop", in any of its forms. "Wait until it opens" doesn't."""
    stop, filler = _any_of(settings.stop_phrases), _any_of(settings.stop_fillers)
    for sentence in re.split(r"[.!?]", text):
        addressed = after_wake_word(sentence, wake_word)
        said = " ".join(words_of(sentence if addressed is None else addressed))
        rest, stops = re.subn(stop, "", said)
        if stops and not re.sub(filler, "", rest).strip():
            return True
    return False


def _similarity(wanted: str, heard: str) -> float:
    return SequenceMatcher(None, wanted, heard).ratio() if heard.endswith(wanted[-1]) else 0.0


def _any_of(phrases: tuple[str, ...]) -> str:
    longest_first = sorted((" ".join(words_of(phrase)) for phrase in phrases), key=len, reverse=True)
    return rf"\b(?:{'|'.join(longest_first)})\b"
