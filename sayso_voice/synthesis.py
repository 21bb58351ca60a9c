"""Text to speech, by the `espeak-ng` program."""

import io
import re
import subprocess
import wave

import numpy as np

from sayso_core.errors import SaysoError
from sayso_voice.audio import Audio, from_pcm, resample, silence

TIMEOUT_S = 30.0


def synthesise(text: str, voice: str, words_per_minute: int) -> Audio:
    """`voice` is a language code, or any other of espeak-ng's voice names."""
    plain = re.sub(r"[\x00-\x1f\[\]_]", " ", text)  # espeak-ng would take some of these for commands
    if not plain.strip():
        return silence(0)
    command = ["espeak-ng", "--stdin", "--stdout", "-z", "-b", "1", "-v", voice, "-s", str(words_per_minute)]
    try:
        done = subprocess.run(command, input=plain.encode(), capture_output=True, check=True, timeout=TIMEOUT_S)
    except FileNotFoundError as error:
        raise SaysoError("espeak-ng isn't installed (on Debian or Ubuntu: apt install espeak-ng)") from error
    except subprocess.SubprocessError as error:
        raise SaysoError(f"espeak-ng couldn't speak in the voice {voice!r}") from error
    with wave.open(io.BytesIO(done.stdout)) as sound:
        samples = np.frombuffer(sound.readframes(sound.getnframes()), np.int16)
        return resample(from_pcm(samples), sound.getframerate())
