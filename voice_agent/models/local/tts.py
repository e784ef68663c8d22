"""Text to speech with a Piper voice."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray
from piper.config import PiperConfig, SynthesisConfig
from piper.voice import PiperVoice

from policy.errors import InvalidInputError
from voice_agent.models.local.onnx import open_session

# What OpenAI's `pcm` format means.
SAMPLE_RATE = 24_000

# Piper's memory grows with the square of a sentence's length.
_MAX_PHONEMES = 400
# The noise that makes a sentence lively garbles a word that is said alone: "No." comes out as "Now." or "Yeah."
_PHONEMES_OF_A_WORD, _NOISE_IN_A_WORD = 8, 0.2


class Voice:
    def __init__(self, folder: Path, threads: int) -> None:
        config = json.loads((folder / f"{folder.name}.onnx.json").read_bytes())
        if config.get("phoneme_type") == "pinyin":
            raise InvalidInputError(
                f"The voice {folder.name} would download a further model as it runs.", "Choose another voice."
            )
        session = open_session(folder / f"{folder.name}.onnx", threads)
        self._piper = PiperVoice(session=session, config=PiperConfig.from_dict(config))
        list(self.speak("Ready."))

    def speak(self, text: str, speed: float = 1.0) -> Iterator[bytes]:
        """Mono 16-bit samples, a sentence at a time."""
        settings = SynthesisConfig(length_scale=self._piper.config.length_scale / speed)
        steady = replace(settings, noise_scale=_NOISE_IN_A_WORD, noise_w_scale=_NOISE_IN_A_WORD)
        pieces = [piece for sentence in self._piper.phonemize(text) for piece in _pieces(sentence)]
        for phonemes in pieces:
            audio = self._piper.phoneme_ids_to_audio(
                self._piper.phonemes_to_ids(phonemes),
                steady if len(phonemes) <= _PHONEMES_OF_A_WORD else settings,
            )
            yield _to_pcm(np.asarray(audio, np.float32), self._piper.config.sample_rate)
        if not pieces:
            # LiveKit takes a reply without audio for a failure, and tries again.
            yield bytes(2 * SAMPLE_RATE // 20)


def _pieces(phonemes: list[str]) -> Iterator[list[str]]:
    while len(phonemes) > _MAX_PHONEMES:
        cut = next((at for at in range(_MAX_PHONEMES, 0, -1) if phonemes[at] == " "), _MAX_PHONEMES)
        yield phonemes[:cut]
        phonemes = phonemes[cut:]
    if phonemes:
        yield phonemes


def _to_pcm(audio: NDArray[np.float32], rate: int) -> bytes:
    # Voices differ in loudness. The floor keeps the near-silence of lone punctuation from becoming a hiss.
    levelled = audio * (0.9 / max(float(np.abs(audio).max()), 0.1))
    frame = av.AudioFrame.from_ndarray(levelled.reshape(1, -1), format="flt", layout="mono")
    frame.sample_rate = rate
    resampler = av.AudioResampler(format="s16", layout="mono", rate=SAMPLE_RATE, threads=1)
    frames = (*resampler.resample(frame), *resampler.resample(None))
    return b"".join(frame.to_ndarray().astype("<i2").tobytes() for frame in frames)
