"""G.711 and G.722, to and from one rate, so that a call's codec may change."""

from typing import cast

import av

RATE = 16000
_CODECS = {"PCMU": ("pcm_mulaw", 8000), "PCMA": ("pcm_alaw", 8000), "G722": ("g722", 16000)}
_FRAME_BYTES = 2 * RATE // 50


class Encoder:
    def __init__(self, codec: str) -> None:
        self.codec = codec
        self._context = _context(codec, writes=True)
        self._resampler = _resampler(self._context.sample_rate)
        # The resampler keeps back a millisecond of its first frame. From then on, each fills a packet.
        self._resampler.resample(_frame(bytes(_FRAME_BYTES)))

    def encode(self, pcm: bytes) -> bytes:
        frames = self._resampler.resample(_frame(pcm))
        return b"".join(bytes(packet) for frame in frames for packet in self._context.encode(frame))


class Decoder:
    def __init__(self, codec: str) -> None:
        self.codec = codec
        self._context = _context(codec, writes=False)
        self._resampler = _resampler(RATE)

    def decode(self, payload: bytes) -> bytes:
        decoded = self._context.decode(av.Packet(payload))
        frames = [frame for part in decoded for frame in self._resampler.resample(part)]
        return b"".join(bytes(frame.planes[0])[: 2 * frame.samples] for frame in frames)


def _resampler(rate: int) -> av.AudioResampler:
    # Otherwise it starts a thread for each core, and those last until Python's next full collection.
    return av.AudioResampler("s16", "mono", rate, threads=1)


def _context(codec: str, *, writes: bool) -> av.AudioCodecContext:
    name, rate = _CODECS[codec]
    context = cast(av.AudioCodecContext, av.CodecContext.create(name, "w" if writes else "r"))
    context.sample_rate, context.layout, context.format = rate, "mono", "s16"
    return context


def _frame(pcm: bytes) -> av.AudioFrame:
    frame = av.AudioFrame("s16", "mono", len(pcm) // 2)
    frame.planes[0].update(pcm)
    frame.sample_rate = RATE
    return frame
