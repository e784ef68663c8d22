import pytest

from voice_agent.language.noise import is_hallucinated


@pytest.mark.parametrize(
    ("text", "seconds", "clear", "made_up"),
    [
        ("Okay.", 0.3, 0.1, True),
        ("Thank you. Thank you.", 3, 0.3, True),
        ("I'm not sure if I can.", 0.2, 0.1, True),
        ("Thanks for watching!", 2, 2, True),
        ("Untertitel im Auftrag des ZDF, 2020", 2, 2, True),
        ("[BLANK_AUDIO]", 1, 1, True),
        ("Okay.", 0.4, 0.3, False),
        ("No.", 0.25, 0.06, False),
        ("Thanks for watching the dog.", 2, 1.5, False),
    ],
)
def test_what_recognisers_make_up_counts_only_if_it_was_clearly_speech(text, seconds, clear, made_up):
    assert is_hallucinated(text, seconds, clear) == made_up
