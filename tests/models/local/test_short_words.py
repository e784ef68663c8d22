import pytest

from voice_agent.models.local.short_words import hints_for


@pytest.mark.parametrize(
    ("word", "logprob", "tries"), [("Best.", -0.8, 1), ("Hero", -2.4, 2), ("Bye", -1.3, 0), ("No.", -1.5, 0)]
)
def test_only_an_unlikely_word_is_read_again_and_as_a_digit_only_in_doubt(word, logprob, tries):
    assert len(hints_for(word, logprob, "en")) == tries
