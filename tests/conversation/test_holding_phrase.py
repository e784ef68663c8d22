from types import SimpleNamespace

import pytest

from voice_agent.conversation import holding_phrase


@pytest.fixture
def wait(monkeypatch):
    """Waits so long for an answer, some time after the last, and gives the seconds at which the phrase came."""
    clock = SimpleNamespace(now=1000.0, time=lambda: clock.now)
    monkeypatch.setattr(holding_phrase, "time", clock)
    holding = holding_phrase.HoldingPhrase("One moment.", 2.5, SimpleNamespace(send=lambda event: None))

    def wait(seconds, after=10):
        clock.now += after
        began, said = clock.now, []
        holding.wait_from(began)
        while clock.now + holding.remaining < began + seconds:
            clock.now += holding.remaining
            holding.said()
            said.append(clock.now - began)
        clock.now = began + seconds
        holding.over()
        return said

    return wait


def test_in_one_long_wait_the_phrase_comes_ever_less_often(wait):
    assert wait(90) == [2.5, 17.5, 47.5]


def test_answers_that_are_all_a_little_slow_do_not_each_begin_with_it(wait):
    assert [wait(4), wait(4), wait(6), wait(4), wait(4, after=60)] == [[2.5], [], [], [], [2.5]]


def test_a_long_wait_is_never_left_silent(wait):
    assert [wait(12), wait(20), wait(4), wait(12)] == [[2.5], [2.5, 17.5], [2.5], [7.5]]
