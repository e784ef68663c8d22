"""G.711, as tables that FFmpeg's codecs fill. Each sample is coded alone, so a look-up is all that a frame needs."""

from functools import cache
from typing import Literal

import av
import numpy as np
from numpy.typing import NDArray

Law = Literal["pcm_mulaw", "pcm_alaw"]
SAMPLE_RATE = 8000


def decode(coded: bytes, law: Law) -> bytes:
    return _samples(law)[np.frombuffer(coded, np.uint8)].tobytes()


def encode(pcm: bytes) -> bytes:
    """To mu-law."""
    return _codes()[np.frombuffer(pcm, np.uint16)].tobytes()


@cache
def _samples(law: Law) -> NDArray[np.int16]:
    codec = av.AudioCodecContext.create(law, "r")
    assert isinstance(codec, av.AudioCodecContext)
    codec.sample_rate, codec.layout = SAMPLE_RATE, "mono"
    (frame,) = codec.decode(av.Packet(bytes(range(256))))
    return np.asarray(frame.to_ndarray()[0], np.int16)


@cache
def _codes() -> NDArray[np.uint8]:
    codec = av.AudioCodecContext.create("pcm_mulaw", "w")
    assert isinstance(codec, av.AudioCodecContext)
    codec.sample_rate, codec.layout, codec.format = SAMPLE_RATE, "mono", "s16"
    every = np.arange(2**16, dtype=np.uint16).view(np.int16)
    frame = av.AudioFrame.from_ndarray(every[None], format="s16", layout="mono")
    frame.sample_rate = SAMPLE_RATE
    return np.frombuffer(b"".join(map(bytes, codec.encode(frame))), np.uint8)
