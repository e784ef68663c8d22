import numpy as np
import pytest

from tests.rig.owner import RECORDING, SAMPLE_RATE
from voice_agent.models.echo import is_echo

SENT, OTHER = RECORDING[: 2 * SAMPLE_RATE], RECORDING[3 * SAMPLE_RATE : 5 * SAMPLE_RATE]


def through_a_room(samples, seed):
    chance, length = np.random.default_rng(seed), SAMPLE_RATE // 10
    reflections = chance.normal(0, 1, length) * np.exp(-7 * np.arange(length) / length)
    response = np.concatenate(
        [np.zeros(chance.integers(SAMPLE_RATE // 2)), [2], reflections / np.linalg.norm(reflections)]
    )
    size = len(samples) + len(response)
    heard = np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(response, size))
    return (0.1 * heard + chance.normal(0, 10, len(heard))).astype(np.int16)


@pytest.mark.parametrize("seed", range(5))
def test_our_own_audio_is_known_late_faint_and_reverberant_and_other_words_in_our_voice_are_not(seed):
    ours, other = through_a_room(SENT, seed), through_a_room(OTHER, seed)
    both = np.concatenate([ours, other])

    assert [is_echo(heard, SAMPLE_RATE, SENT, SAMPLE_RATE) for heard in (ours, other, both)] == [
        True,
        False,
        False,
    ]


def test_silence_is_no_echo_and_has_none():
    silence = np.zeros(SAMPLE_RATE, np.int16)

    assert not any(
        is_echo(heard, SAMPLE_RATE, sent, SAMPLE_RATE)
        for heard, sent in ((silence, SENT), (SENT, silence), (SENT[:9], SENT))
    )
