"""Whether what came in is our own audio coming back, as from a speakerphone.

Each loud stretch of what was heard is looked for in what was sent, by normalised cross-correlation.
"""

from collections.abc import Iterator

import numpy as np
import numpy.typing as npt

from voice_agent.runtime.audio import Samples

_RATE = 8000
_LOWEST_HZ, _HIGHEST_HZ = 300, 3400
# Less than this cannot be judged.
SHORTEST_SECONDS = 0.2
_BLOCK = round(_RATE * SHORTEST_SECONDS)
# Of the loudest block's level. Fainter ones hold only the edge of a word, or the line's own noise.
_LOUD = 0.5
# Other people's speech reached 0.34 at most, and an echo with the reverberation of a room is about 0.6.
_ALIKE = 0.42
_MOST_BLOCKS = 20

_Signal = npt.NDArray[np.float32]


def is_echo(heard: Samples, heard_rate: int, sent: Samples, sent_rate: int) -> bool:
    blocks = _loud_blocks(_telephone_band(heard, heard_rate))
    if not (len(blocks) and sent.any()):
        return False
    return all(likeness >= _ALIKE for likeness in _likenesses(blocks, _telephone_band(sent, sent_rate)))


def level(samples: Samples, rate: int) -> float:
    """That of the loudest block."""
    size = round(rate * SHORTEST_SECONDS)
    return float(samples[: len(samples) // size * size].reshape(-1, size).std(axis=1).max(initial=0))


def _loud_blocks(heard: _Signal) -> _Signal:
    blocks = heard[: len(heard) // _BLOCK * _BLOCK].reshape(-1, _BLOCK)
    levels = np.linalg.norm(blocks, axis=1)
    loud: _Signal = blocks[levels > _LOUD * levels.max(initial=0)]
    return loud[:: len(loud) // _MOST_BLOCKS + 1]


def _likenesses(blocks: _Signal, sent: _Signal) -> Iterator[float]:
    """Of each block with the stretch of `sent` that is most like it, from 0 to 1."""
    sent = np.pad(sent, _BLOCK)
    size = 1 << len(sent).bit_length()
    spectrum, energy = np.fft.rfft(sent, size), np.cumsum(np.square(sent, dtype=np.float64))
    levels = np.sqrt(np.abs(energy[_BLOCK - 1 :] - np.pad(energy[:-_BLOCK], (1, 0))))
    # A floor, so that a stretch of near silence resembles nothing.
    levels = np.maximum(levels, 0.02 * levels.max() + 1)
    for block in blocks:
        # From one side of the spectrum comes the envelope, which a shift of phase does not change.
        products = 2 * np.fft.ifft(spectrum * np.conj(np.fft.rfft(block, size)), size)[: len(levels)]
        yield float(np.abs(products / levels).max() / np.linalg.norm(block))


def _telephone_band(samples: Samples, rate: int) -> _Signal:
    """At the telephone's rate. The low pitches are weakened: in them, any two vowels look alike."""
    seconds = len(samples) // rate + 1
    spectrum = np.fft.rfft(samples.astype(np.float32), seconds * rate)[: seconds * _RATE // 2 + 1]
    hertz = np.arange(len(spectrum)) / seconds
    weights = np.where((hertz > _LOWEST_HZ) & (hertz < _HIGHEST_HZ), hertz / _HIGHEST_HZ, 0)
    return np.fft.irfft(spectrum * weights)[: len(samples) * _RATE // rate].astype(np.float32)
