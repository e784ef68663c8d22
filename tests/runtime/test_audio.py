import av
import numpy as np
import pytest

from policy.errors import InvalidInputError
from tests.rig.models import tone
from voice_agent.runtime import audio


def encoded(path, container, codec, rate, layout):
    with av.open(str(path), "w", format=container) as output:
        stream = output.add_stream(codec, rate=rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(tone(1)[None], format="s16", layout="mono")
        frame.sample_rate = 24000
        for packet in [*stream.encode(frame), *stream.encode(None)]:
            output.mux(packet)
    return path


@pytest.mark.parametrize(
    "kind",
    [
        ("wav", "pcm_s16le", 8000, "mono"),
        ("wav", "pcm_s24le", 96000, "stereo"),
        ("wav", "pcm_f32le", 44100, "5.1"),
        ("wav", "pcm_u8", 11025, "mono"),
        ("wav", "pcm_mulaw", 8000, "mono"),
        ("mp3", "mp3", 44100, "stereo"),
        ("ogg", "libopus", 48000, "stereo"),
        ("flac", "flac", 22050, "mono"),
        ("ipod", "aac", 44100, "mono"),
        ("webm", "libopus", 48000, "mono"),
    ],
)
def test_a_common_file_reads_as_the_same_sound_whatever_it_is_called(tmp_path, kind):
    samples = audio.read(encoded(tmp_path / "my: clip%d.TXT", *kind), 16000)

    assert len(samples) == pytest.approx(16000, rel=0.08)
    assert np.abs(np.fft.rfft(samples)).argmax() * 16000 / len(samples) == pytest.approx(440, abs=3)


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"", "is empty"),
        (b"Dear diary," * 100, "is not audio"),
        (b"RIFF\x24\0\0\0WAVEfmt ", "is not audio"),
        (b"ffconcat version 1.0\nfile other.wav\n", "is not audio"),
    ],
)
def test_a_broken_file_is_refused_by_name(tmp_path, content, problem):
    (tmp_path / "clip.wav").write_bytes(content)

    with pytest.raises(InvalidInputError, match=f"clip.wav {problem}"):
        audio.read(tmp_path / "clip.wav", 16000)


def test_a_file_with_no_samples_one_too_long_and_none_at_all_are_refused(tmp_path):
    audio.write_wav(tmp_path / "none.wav", tone(0), 24000)
    audio.write_wav(tmp_path / "long.wav", tone(3), 24000)

    for name, problem in [
        ("none.wav", "holds no audio"),
        ("long.wav", "limit of 2 seconds"),
        ("x", "No such file"),
    ]:
        with pytest.raises(InvalidInputError, match=problem):
            audio.read(tmp_path / name, 16000, most_seconds=2)
