"""Utterances that carry their own transcript, so that a scripted model needs no memory.

Each is real speech, for the real voice detector, with one band replaced by tones that spell a number.
"""

import re
from datetime import UTC, datetime, timedelta
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from benchmarks.chaos.record import Errand
from voice_agent.client.microphones import SAMPLE_RATE
from voice_agent.runtime import audio

MARKER = re.compile(r"zq\d{4}t\d")
MOST_NUMBERS = 2**11
# Five octal digits, all within what a telephone carries.
_HERTZ = 1800 + 40 * np.arange(40).reshape(5, 8)
_SECONDS = 1.1
_FRAME_SECONDS = 0.1
_TODAY = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)


class Utterance(NamedTuple):
    number: int
    turn: int
    uses_tool: bool = False

    @property
    def marker(self):
        return f"zq{self.number:04d}t{self.turn}"

    @property
    def text(self):
        said = f"Please {'write' if self.uses_tool else 'note'} {self.marker}."
        if self.turn != Errand.BOOKING:
            return said
        start = slot_of(self.number)
        return f"{said} This is Ann Smith, I'd like a haircut on {start:%B %-d at %-I:%M %p}."

    def samples(self):
        code = self.number << 4 | self.turn << 1 | self.uses_tool
        times = np.arange(len(_carrier())) / SAMPLE_RATE
        tones = sum(
            np.sin(2 * np.pi * row[code >> 3 * place & 7] * times) for place, row in enumerate(_HERTZ)
        )
        return (_carrier() + 300 * tones).astype(np.int16)


def slot_of(number):
    """No two callers want the same."""
    days, place = divmod(number, 16)
    return _TODAY + timedelta(days=3 + days, hours=9, minutes=30 * place)


def message_of(number):
    """It has no marker, since a confirmed message is kept without consent."""
    return f"The parcel {number:04d} is here."


def number_in(marker):
    return int(marker[2:6])


def transcript(samples):
    """Of samples at SAMPLE_RATE. Half an utterance or less reads differently, so two halves are not a double."""
    size = round(_FRAME_SECONDS * SAMPLE_RATE)
    frames = samples[: len(samples) // size * size].reshape(-1, size) * np.hanning(size)
    power = (np.abs(np.fft.rfft(frames)) ** 2)[:, (_HERTZ * _FRAME_SECONDS).round().astype(int)]
    digits = power.sum(axis=0).argmax(axis=1)
    # Counted in frames in which every chosen tone is the loudest of its row.
    seconds = (power.argmax(axis=2) == digits)[power.max(axis=(1, 2)) > 1e8].all(
        axis=1
    ).sum() * _FRAME_SECONDS
    if seconds < 2 * _FRAME_SECONDS:
        return ""
    code = sum(int(digit) << 3 * place for place, digit in enumerate(digits))
    said = Utterance(code >> 4, code >> 1 & 7, bool(code & 1))
    return said.text if seconds > 0.6 * _SECONDS else said.text.replace("Please", "Partly")


@cache
def _carrier():
    recording = audio.read(files("voice_agent.worker") / "apology.ogg", SAMPLE_RATE)
    # Its last words, which sound like the end of a turn.
    end = np.flatnonzero(np.abs(recording) > 1000)[-1]
    speech = recording[end - round(_SECONDS * SAMPLE_RATE) : end]
    spectrum, hertz = np.fft.rfft(speech), np.fft.rfftfreq(len(speech), 1 / SAMPLE_RATE)
    spectrum[(hertz > _HERTZ.min() - 60) & (hertz < _HERTZ.max() + 60)] = 0
    without = np.fft.irfft(spectrum, len(speech))
    return without * 20000 / np.abs(without).max()
