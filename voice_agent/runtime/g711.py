"""Audio as it is after a telephone line."""

import io

import av

from voice_agent.runtime import audio

SAMPLE_RATE = 8000


def transmitted(samples: audio.Samples, sample_rate: int) -> audio.Samples:
    """Takes samples at 8 kHz through the mu-law codec, and returns them at `sample_rate`."""
    frame = av.AudioFrame.from_ndarray(samples[None], format="s16", layout="mono")
    frame.sample_rate = SAMPLE_RATE
    with av.open(file := io.BytesIO(), "w", format="wav") as container:
        stream = container.add_stream("pcm_mulaw", rate=SAMPLE_RATE, layout="mono")
        assert isinstance(stream, av.AudioStream)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return audio.decode(file.getvalue(), "The clip", sample_rate)
