"""Whisper on CTranslate2: the default back end, with no torch."""

import math
from dataclasses import replace

import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.tokenizer import Tokenizer

from sayso_core.errors import BadInput, unknown
from sayso_voice.audio import Audio, join, seconds, silence
from sayso_voice.decoding import BEAMS, FULL_WINDOW_S, MAX_PROMPT_TOKENS, Decoded, max_tokens, repeats_itself
from sayso_voice.models import converted
from sayso_voice.settings import VoiceSettings

# The encoder's cost grows with its window, and a short one is as accurate. But a window that is cut close to the
# speech makes the decoder loop, or drop the end.
WINDOW_STEP_S = 10.0
WINDOW_MARGIN_S = 2.0


class FastWhisper:
    def __init__(self, settings: VoiceSettings) -> None:
        folder = str(converted(settings.whisper_size))
        self._whisper = WhisperModel(folder, device="cpu", compute_type="int8", cpu_threads=settings.threads)
        if settings.language not in self._whisper.supported_languages:
            raise BadInput(unknown("Whisper language", settings.language, self._whisper.supported_languages))
        self._tokenizer = Tokenizer(self._whisper.hf_tokenizer, True, "transcribe", settings.language)

    def decode(self, audio: Audio, prompt: str) -> Decoded:
        window_s = min(math.ceil((seconds(audio) + WINDOW_MARGIN_S) / WINDOW_STEP_S) * WINDOW_STEP_S, FULL_WINDOW_S)
        decoded = self._decode_in(window_s, audio, prompt)
        if window_s < FULL_WINDOW_S and repeats_itself(decoded.text):
            return self._decode_in(FULL_WINDOW_S, audio, prompt)
        return decoded

    def _decode_in(self, window_s: float, audio: Audio, prompt: str) -> Decoded:
        model, tokenizer = self._whisper.model, self._tokenizer
        features = self._whisper.feature_extractor(join([audio, silence(window_s - seconds(audio))]), padding=0)
        encoded = self._whisper.encode(features)
        start = self._whisper.get_prompt(
            tokenizer, tokenizer.encode(f" {prompt}")[-MAX_PROMPT_TOKENS:] if prompt else [], without_timestamps=True
        )
        # CTranslate2 generates at most half of `max_length`.
        max_length = min(2 * max(len(start), max_tokens(audio)), self._whisper.max_length)
        (result,) = model.generate(
            encoded, [start], beam_size=1, max_length=max_length, return_logits_vocab=True, return_no_speech_prob=True
        )
        tokens = [token for token in result.sequences_ids[0] if token < tokenizer.eot]
        logits = [np.array(step).ravel() for step in result.logits[0]]

        def search() -> list[str]:
            (found,) = model.generate(encoded, [start], beam_size=BEAMS, num_hypotheses=BEAMS, max_length=max_length)
            return list(map(tokenizer.decode, found.sequences_ids))

        return replace(Decoded.of(tokens, logits, result.no_speech_prob, tokenizer.decode), search=search)
