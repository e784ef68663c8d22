import pytest

from policy.errors import InvalidInputError
from voice_agent.models.local import catalog


@pytest.mark.parametrize(
    ("stage", "model"),
    [*catalog.DEFAULTS.items(), ("tts", "de_DE-eva_k-x_low"), ("llm", "/models/mine.gguf")],
)
def test_defaults_piper_voices_and_gguf_paths_are_accepted(stage, model):
    catalog.check(stage, model)


@pytest.mark.parametrize(
    ("stage", "model"),
    [("stt", "whisper-huge"), ("llm", "mine.gguf"), ("tts", "../x"), ("stt", "/a/mine.gguf")],
)
def test_another_name_is_refused_with_the_choices(stage, model):
    with pytest.raises(InvalidInputError, match=catalog.DEFAULTS[stage]):
        catalog.check(stage, model)
