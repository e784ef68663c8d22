"""The sound that a caller hears on hold: four slow chords, plucked, within a telephone's band."""

import asyncio
import itertools
from collections.abc import AsyncGenerator
from functools import cache

import numpy as np
from livekit import rtc

from voice_agent.conversation.audio_track import SAMPLE_RATE
from voice_agent.runtime.audio import Samples

# In semitones from the A at 440 Hz: C, A minor, F and G.
_CHORDS = ((-2, 3, 7, 10), (0, 3, 7, 12), (-4, 0, 3, 8), (-2, 2, 5, 10))
_NOTE_SECONDS, _RING_SECONDS = 0.5, 1.5
_LEVEL = 2400
_FRAME = SAMPLE_RATE // 10


async def frames(source: rtc.AudioSource) -> AsyncGenerator[rtc.AudioFrame]:
    """Without end, each when the source is about to need it."""
    for part in itertools.cycle(_tune().reshape(-1, _FRAME)):
        yield rtc.AudioFrame(part.tobytes(), SAMPLE_RATE, 1, _FRAME)
        await asyncio.sleep(max(source.queued_duration - 0.08, 0.02))


@cache
def _tune() -> Samples:
    notes = [note for chord in _CHORDS for note in chord]
    step, at = round(_NOTE_SECONDS * SAMPLE_RATE), np.arange(round(_RING_SECONDS * SAMPLE_RATE)) / SAMPLE_RATE
    envelope = np.minimum(at / 0.02, 1) * np.exp(-2 * at) * (1 - at / _RING_SECONDS)
    tune = np.zeros(len(notes) * step)
    for place, note in enumerate(notes):
        phase = 2 * np.pi * 440 * 2 ** (note / 12) * at
        # The last notes ring on into the first, so that the loop has no seam.
        tune[(place * step + np.arange(len(at))) % len(tune)] += envelope * (
            np.sin(phase) + np.sin(2 * phase) / 4
        )
    return (_LEVEL * tune).astype(np.int16)
