"""Background noise for a played microphone. The same seed gives the same samples."""

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from voice_agent.runtime.audio import Samples

FULL_SCALE = 32768
_LOOP_SECONDS = 20
# Lower sounds would count for the level, and no telephone carries them.
_LOWEST_HZ = 100
_MAINS_HZ = 50
_SWELL_HZ = 0.2


class Kind(StrEnum):
    WHITE = "white"
    PINK = "pink"
    HUM = "hum"
    # A rumble that swells and fades.
    TRAFFIC = "traffic"


@dataclass(frozen=True)
class Noise:
    # In dBFS: its root mean square, against the largest sample there can be.
    level: float
    kind: Kind = Kind.PINK
    seed: int = 1
    # The user's own, in place of a kind, at the microphone's rate.
    recording: Samples | None = field(default=None, compare=False)

    def samples(self, rate: int) -> Samples:
        """To be played in a loop."""
        wave = self._made(rate) if self.recording is None else self.recording.astype(np.float64)
        wave -= wave.mean()
        return clipped(wave * FULL_SCALE * 10 ** (self.level / 20) / np.sqrt(np.mean(wave**2)))

    def _made(self, rate: int) -> NDArray[np.float64]:
        """From its spectrum, so that its end runs into its start without a click."""
        length, random = _LOOP_SECONDS * rate, np.random.default_rng(self.seed)
        hertz = np.arange(length // 2 + 1) / _LOOP_SECONDS
        slope = {Kind.WHITE: 0.0, Kind.PINK: 0.5}.get(self.kind, 1.0)
        strength = (hertz >= _LOWEST_HZ) / np.maximum(hertz, _LOWEST_HZ) ** slope
        if self.kind is Kind.HUM:
            strength *= hertz % _MAINS_HZ == 0

        def wave(spectrum: NDArray[np.float64]) -> NDArray[np.float64]:
            return np.fft.irfft(spectrum * np.exp(2j * np.pi * random.random(len(hertz))), length)

        sound = wave(strength)
        if self.kind is Kind.TRAFFIC:
            swell = wave(((hertz > 0) & (hertz <= _SWELL_HZ)).astype(np.float64))
            sound *= np.exp(0.7 * swell / swell.std())
        return sound


def clipped(wave: NDArray[np.float64] | NDArray[np.int32]) -> Samples:
    return np.clip(np.rint(wave), -FULL_SCALE, FULL_SCALE - 1).astype(np.int16)
