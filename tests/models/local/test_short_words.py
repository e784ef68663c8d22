import pytest

from voice_agent.models.local.short_words import hints_for


@pytest.mark.parametrize(
    ("word", "logprob", "tries"), [("Best.", -0.8, 1), ("Hero", -2.4, 3), ("Bye", -1.3, 0), ("No.", -1.5, 0)]
)
def test_only_an_unlikely_word_is_read_again_and_as_a_digit_only_in_doubt(word, logprob, tries):
    assert len(hints_for(word, logprob, "en")) == tries


@pytest.mark.parametrize(("word", "language", "no"), [("Now.", "en", "No."), ("Nom", "fr", "Non.")])
def test_a_word_that_sounds_like_no_is_read_again_however_sure_with_a_hint_that_has_no_yes(
    word, language, no
):
    hint, *_ = hints_for(word, -0.1, language)
    assert (set(hint.prompt.split()), hint.must_improve) == ({no}, False)
