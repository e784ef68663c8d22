import pytest

from benchmarks.rooms import legs

# A turn before, a transcription that was guessed too early, a reply that was dropped, and the one that was heard.
ARRIVALS = [
    *[("words", 4.25), ("chat", 4.3), ("tts", 4.7)],
    *[("words", 10.3), ("chat", 10.35), ("words", 10.65), ("chat", 10.7), ("tts", 11.3), ("tts", 11.4)],
    ("chat", 14.0),
]


def test_the_legs_are_those_of_the_reply_that_was_heard():
    assert legs.of_turn(ARRIVALS, 10, 1600) == pytest.approx((650, 50, 250, 100))


def test_a_sound_that_no_request_led_to_has_no_legs():
    assert legs.of_turn(ARRIVALS, 7, 1600) is None
