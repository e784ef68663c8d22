import numpy as np
import pytest

from benchmarks.rooms.streams import Stream

PHRASES = [(0, 0.4, "Call my"), (0.7, 1.0, "aunt.")]


def results(endpointing):
    """With the time of each, for speech that begins after half a second."""
    stream = Stream(1000, endpointing)
    stream.expect(PHRASES)
    audio = np.concatenate([np.zeros(500), np.full(1000, 5000), np.zeros(1000)])
    return [
        (pytest.approx(at / 100, abs=0.011), *result)
        for at, part in enumerate(audio.reshape(-1, 10), 1)
        for result in stream.hear(part)
    ]


def test_a_word_comes_once_its_audio_has_and_is_final_after_the_silence_that_was_asked_for():
    assert results(0.1) == [
        (0.77, "Call", False),
        (0.9, "Call my", False),
        (1.0, "Call my", True),
        (1.5, "aunt.", False),
        (1.6, "aunt.", True),
    ]


def test_a_shorter_pause_makes_nothing_final():
    assert [result for result in results(0.5) if result[2]] == [(2.0, "Call my aunt.", True)]
