import pytest

from voice_agent.language.foreign import seems_foreign
from voice_agent.language.phrases import LANGUAGES


@pytest.mark.parametrize(
    ("said", "language", "foreign"),
    [
        ("Je ne veux pas être enregistré.", "en", True),
        ("Ich möchte bitte einen Termin.", "en", True),
        ("Не записывайте.", "en", True),  # noqa: RUF001
        ("I would like to book a table.", "de", True),
        ("I would like to book a table at El Patio.", "en", False),
        ("Tuesday.", "en", False),
    ],
)
def test_another_language_is_noticed(said, language, foreign):
    assert seems_foreign(said, LANGUAGES[language]) is foreign
