"""Speech to text: biases Whisper towards the world's names, handles any length, and says how sure it is."""

from collections.abc import Iterable, Sequence

import numpy as np

from sayso_core.errors import BadInput
from sayso_voice.audio import RATE_HZ, Audio, join, seconds
from sayso_voice.decoding import Backend, Decoded, repeats_itself
from sayso_voice.gate import FRAME, phrases_in
from sayso_voice.settings import VoiceSettings
from sayso_voice.transcript import Transcript
from sayso_voice.words import after_wake_word, calls_for_stop, words_of

PIECE_S = (18.0, 27.0)  # long speech is cut at its quietest moment in this range, to fit Whisper's window
QUIET_SAMPLES = 4 * FRAME  # longer than the hush inside a word
MAX_NAME_CHARACTERS = 40
MAX_ALTERNATIVES = 6
# Shows Whisper what commands sound like. It leans towards whatever it is shown, so this asks for nothing in particular.
STYLE = (
    "{0}, put it in the box. {0}, please move this one and that one onto the tray. "
    "{0}, place them on the shelf, except the last. {0}, could you put it back?"
)
LONE_WORD_S = 1.5  # a phrase this short is easily misheard, for lack of context
SHOUTS = "The robot was about to crash, so we all shouted. Halt! Freeze! Abort! Wait! Hold on!"
SHOUT_PROBABILITY = 0.8  # shown those, Whisper also hears "three" as "freeze", but is less sure of it


class Recognizer:
    """Making one loads the model, and downloads it the first time."""

    def __init__(self, settings: VoiceSettings, backend: Backend | None = None) -> None:
        self._settings = settings
        self._backend = backend or load_backend(settings)

    def recording(self, audio: Audio, names: Sequence[str] = ()) -> Transcript:
        """A whole recording is one input, whatever its pauses."""
        return self.speech(join([phrase.audio for phrase in phrases_in(audio, self._settings.gate)]), names)

    def speech(self, audio: Audio, names: Sequence[str] = ()) -> Transcript:
        """`audio` must have passed the gate."""
        prompt = self.prompt(names)
        parts = [self._decode(piece, prompt) for piece in _pieces(audio)]
        text = " ".join(part.text for part in parts if part.pieces)
        sure = all(map(self._is_sure, parts))
        if not sure and set(words_of(text)) <= set(words_of(STYLE.format(self._settings.wake_word))):
            return Transcript()  # given no words to hear, Whisper copies its prompt
        if seconds(audio) <= LONE_WORD_S and (shout := self._as_a_shout(audio, text)):
            return Transcript(shout)
        return Transcript(text, sure, _distinct_alternatives(parts[0]) if len(parts) == 1 else ())

    def _decode(self, audio: Audio, prompt: str) -> Decoded:
        """A call to stop waits for no second opinion, and none can overrule it."""
        decoded = self._backend.decode(audio, prompt)
        if not decoded.pieces and seconds(audio) > LONE_WORD_S:
            decoded = self._backend.decode(audio, "")  # Whisper may fall silent at speech that is unlike its prompt.
        return decoded if self._calls_for_stop(decoded.text) else decoded.reconsidered()

    def _calls_for_stop(self, text: str) -> bool:
        return calls_for_stop(text, self._settings.hearing, self._settings.wake_word)

    def _as_a_shout(self, audio: Audio, text: str) -> str:
        """A word or two, heard again with the calls to stop in mind: a lone "Freeze!" is often taken for "Please"."""
        understood = self._calls_for_stop(text) or after_wake_word(text, self._settings.wake_word) is not None
        if understood or self._settings.language != "en" or not 0 < len(words_of(text)) <= 2:
            return ""
        again = self._backend.decode(audio, SHOUTS)
        clear = again.least_probability >= SHOUT_PROBABILITY
        return again.text if clear and self._calls_for_stop(again.text) else ""

    def _is_sure(self, part: Decoded) -> bool:
        """A part with no words may be a lost part of the sentence."""
        likely = part.least_probability >= self._settings.hearing.sure_probability
        return likely and not part.disputed and not repeats_itself(part.text)

    def prompt(self, names: Sequence[str]) -> str:
        """Text for Whisper to take as what was said just before, so that it expects these words."""
        settings = self._settings
        plain = dict.fromkeys(" ".join(words_of(name[:MAX_NAME_CHARACTERS])) for name in names)
        known = [name for name in plain if name][: settings.hearing.max_names]
        if settings.language != "en":
            return f"{', '.join([settings.wake_word, *known])}."
        return STYLE.format(settings.wake_word) + (f" I see the {', the '.join(known)}." if known else "")


def load_backend(settings: VoiceSettings) -> Backend:
    if settings.backend == "ctranslate2":
        from sayso_voice.fast_whisper import FastWhisper

        return FastWhisper(settings)
    try:
        from sayso_voice.torch_whisper import TorchWhisper
    except ModuleNotFoundError as error:
        raise BadInput(f"The openai-whisper back end lacks {error.name}: pip install openai-whisper") from error
    return TorchWhisper(settings)


def _distinct_alternatives(decoded: Decoded) -> tuple[str, ...]:
    """Those with other words, and about as many: one that ends early would be half a sentence."""
    words = tuple(words_of(decoded.text))
    texts = {tuple(words_of(text)): text for text in decoded.alternatives}
    alike = [text for other, text in texts.items() if other != words and abs(len(other) - len(words)) <= 1]
    return tuple(alike[:MAX_ALTERNATIVES])


def _pieces(audio: Audio) -> Iterable[Audio]:
    shortest, longest = (int(limit_s * RATE_HZ) // QUIET_SAMPLES * QUIET_SAMPLES for limit_s in PIECE_S)
    while seconds(audio) > PIECE_S[1]:
        loudness = np.square(audio[shortest:longest]).reshape(-1, QUIET_SAMPLES).mean(axis=1)
        cut = shortest + int(loudness.argmin()) * QUIET_SAMPLES + QUIET_SAMPLES // 2
        yield audio[:cut]
        audio = audio[cut:]
    if len(audio):
        yield audio
