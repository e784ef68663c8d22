"""Audio files, as mono 16-bit samples."""

import io
import wave
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from policy.errors import InvalidInputError

Samples = NDArray[np.int16]

_FORMATS = "Give a WAV, MP3, Ogg, FLAC or M4A file."
# Playlists are left out: FFmpeg would open the files and addresses that they name.
_CONTAINERS = "wav,w64,mp3,ogg,flac,mov,aac,matroska,aiff,caf,au,amr,asf,ac3,wv,avi,mpegts,nistsphere"


def read(path: Path, sample_rate: int, most_seconds: float = float("inf")) -> Samples:
    """The content decides the format, whatever the file is called."""
    try:
        with path.open("rb") as file:
            if not file.peek(1):
                raise InvalidInputError(f"{path} is empty.", _FORMATS)
            return _decode(file, str(path), sample_rate, most_seconds)
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be read: {error.strerror}.", "Check the path.") from error


def decode(content: bytes, what: str, sample_rate: int) -> Samples:
    return _decode(io.BytesIO(content), what, sample_rate, float("inf"))


def write_wav(path: Path, samples: Samples, sample_rate: int) -> None:
    path.write_bytes(as_wav(samples, sample_rate))


def as_wav(samples: Samples, sample_rate: int) -> bytes:
    with wave.open(file := io.BytesIO(), "wb") as wav:
        wav.setparams((1, 2, sample_rate, 0, "NONE", ""))
        wav.writeframes(samples.tobytes())
    return file.getvalue()


def _decode(file: io.BufferedIOBase, what: str, sample_rate: int, most_seconds: float) -> Samples:
    resampler = av.AudioResampler("s16", "mono", sample_rate, threads=1)
    parts: list[Samples] = []
    length = 0
    try:
        with av.open(_Nameless(file), "r", options={"format_whitelist": _CONTAINERS}) as container:
            if not container.streams.audio:
                raise InvalidInputError(f"{what} has no audio track.", _FORMATS)
            for frame in container.decode(audio=0):
                frame.pts = None
                parts += [_samples(part) for part in resampler.resample(frame)]
                length += frame.samples * sample_rate // frame.sample_rate
                if length > most_seconds * sample_rate:
                    raise InvalidInputError(
                        f"{what} is longer than the limit of {most_seconds:g} seconds.",
                        "Cut it, or raise VOICE_AGENT_AUDIO_SECONDS.",
                    )
            parts += [_samples(part) for part in resampler.resample(None)]
    except (av.FFmpegError, ValueError) as error:
        problem = "is damaged part of the way through" if length else "is not audio that can be read"
        raise InvalidInputError(f"{what} {problem}.", _FORMATS) from error
    if not length:
        raise InvalidInputError(f"{what} holds no audio.", "Record it again.")
    return np.concatenate(parts)


def _samples(frame: av.AudioFrame) -> Samples:
    return frame.to_ndarray().reshape(-1).astype(np.int16, copy=False)


class _Nameless:
    """A file without its name, from which FFmpeg would guess the format."""

    def __init__(self, file: io.BufferedIOBase) -> None:
        self.read = file.read
        if file.seekable():
            self.seek, self.tell = file.seek, file.tell
