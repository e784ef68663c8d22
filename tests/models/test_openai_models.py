import re
from datetime import date
from importlib.resources import files

import pytest

from voice_agent.models import openai_models

DEFAULTS = [model for models in openai_models.CURRENT.values() for model in models]


@pytest.mark.parametrize("model", DEFAULTS)
def test_the_installed_sdk_knows_each_default_and_marks_none_as_deprecated(model):
    """It reads every file of the SDK's types, so it does not rest on `shutdown_date` or on a date being given."""
    sources = [path.read_text("utf-8") for path in (files("openai") / "types").rglob("*.py")]
    lists = [found for text in sources for found in re.findall(r'Deprecated values:(.*?)"""', text, re.S)]

    assert any('"gpt-4.1-mini"' in one for one in lists), "The SDK words its deprecations another way."
    assert any(f'"{model}"' in text for text in sources)
    assert not any(f'"{model}"' in one for one in lists)


@pytest.mark.parametrize(
    ("model", "last_day"),
    [
        ("gpt-4o-mini-tts", date(2027, 1, 6)),
        ("gpt-4.1-mini", date(2027, 1, 14)),
        ("ft:gpt-4.1-mini-2025-04-14:org::id", date(2027, 1, 14)),
        ("gpt-realtime", date(2027, 1, 20)),
        ("gpt-4o-mini-transcribe", date(2027, 2, 26)),
        ("llama3.2", None),
    ],
)
def test_shutdown_dates_are_read_from_the_sdk(model, last_day):
    assert openai_models.shutdown_date(model) == last_day
