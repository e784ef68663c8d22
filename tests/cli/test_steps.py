import numpy as np
import pytest

from policy.errors import InvalidInputError
from voice_agent.client import steps
from voice_agent.runtime import audio
from voice_agent.runtime.settings import Settings


@pytest.mark.parametrize(("written", "seconds"), [("1.5", 1.5), ("0", 0), (".25", 0.25)])
def test_over_takes_seconds_and_a_file_whose_name_may_have_a_colon(tmp_path, written, seconds):
    audio.write_wav(clip := tmp_path / "at 9:30.wav", np.ones(2400, np.int16), 24000)

    step = steps.read("over", f"{written}:{clip}", Settings())

    assert (step.seconds, len(step.clip.samples)) == (seconds, 2400)


@pytest.mark.parametrize(
    "value", ["clip.wav", "1.5", "1.5:", "-1:clip.wav", "nan:clip.wav", "1,5:clip.wav", "clip.wav:1"]
)
def test_over_says_how_it_is_written(value):
    with pytest.raises(InvalidInputError, match=r"like 1\.5:clip\.wav"):
        steps.read("over", value, Settings())
