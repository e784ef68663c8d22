"""Finds an answering machine's beep: one steady tone, which neither a voice nor a key makes."""

import numpy as np
from livekit import rtc

_WINDOW_SECONDS = 0.04
_WINDOWS = 4
# Above the ringing and busy tones of most networks.
_LOWEST_HZ, _HIGHEST_HZ = 500, 2500
_SHARE_OF_ENERGY = 0.97
_QUIETEST = 150


class BeepDetector:
    def __init__(self) -> None:
        self._samples = np.empty(0, np.int16)
        self._peak = self._windows = 0

    def ends_in(self, frame: rtc.AudioFrame) -> bool:
        size, ended = round(_WINDOW_SECONDS * frame.sample_rate), False
        self._samples = np.concatenate([self._samples, np.frombuffer(frame.data, np.int16)])
        while len(self._samples) >= size:
            window, self._samples = self._samples[:size], self._samples[size:]
            energy = np.abs(np.fft.rfft(window * np.hanning(size))) ** 2
            peak = int(energy.argmax())
            tone = (
                _LOWEST_HZ <= peak / _WINDOW_SECONDS <= _HIGHEST_HZ
                and window.std() > _QUIETEST
                and energy[peak - 1 : peak + 2].sum() > _SHARE_OF_ENERGY * energy.sum()
            )
            if tone and self._windows and abs(peak - self._peak) <= 1:
                self._windows += 1
            else:
                ended |= self._windows >= _WINDOWS
                self._peak, self._windows = peak, int(tone)
        return ended
