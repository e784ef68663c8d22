import pytest

from voice_agent.conversation.playhead import played


@pytest.mark.parametrize(
    ("position", "words"),
    [
        (0, ""),
        (0.5, "One two"),
        (1, "One two six ten. "),
        (3.6, "One two six ten. Slow"),
        (9, "One two six ten. Slow end."),
    ],
)
def test_the_words_played_follow_each_sentences_own_pace(position, words):
    assert played([(0.0, "One two six ten. "), (1.0, "Slow end.")], 5, position) == words
