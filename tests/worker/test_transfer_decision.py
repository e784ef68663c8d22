import pytest

from voice_agent.worker.phone.transfer import decision


@pytest.mark.parametrize(
    ("language", "said", "outcome", "answer"),
    [
        ("en", "Yes.", "accepted", ""),
        ("en", "Sure, put him through.", "accepted", ""),
        ("en", "I'll take it.", "accepted", ""),
        ("en", "No.", "declined", ""),
        ("en", "Not now.", "declined", ""),
        ("en", "Take a message, please.", "declined", ""),
        ("en", "No, tell her that I'll ring at five.", "replied", "I'll ring at five"),
        ("en", "Let them know that is fine.", "replied", "that is fine"),
        ("de", "Ja, bitte.", "accepted", ""),
        ("de", "Stellen Sie ihn durch.", "accepted", ""),
        ("de", "Nein, jetzt nicht.", "declined", ""),
        ("de", "Sagen Sie ihr, ich rufe zurück.", "replied", "ich rufe zurück"),
    ],
)
def test_a_persons_words_accept_decline_or_give_an_answer(language, said, outcome, answer):
    assert decision.read(said, language)[:2] == (outcome, answer)


@pytest.mark.parametrize(
    "said",
    [
        "Yes?",
        "Hello?",
        "Don't put her through.",
        "Put her through?",
        "Yes, but what does she want?",
        "Oh no, not him again.",
        "He said yes.",
        "I can't take it.",
        "",
    ],
)
def test_nothing_short_of_a_clear_yes_connects_the_caller(said):
    decided = decision.read(said, "en")
    assert decided is None or decided.outcome == "declined"


def test_a_briefing_has_the_bare_name_and_is_short_whatever_the_caller_says():
    told = decision.briefing("Hi, this is Ann Miller.", "very\nlong\x00 " * 100, "en")

    assert told.name == "Ann Miller"
    assert told.reason.isprintable()
    assert len(told.reason) <= 200
    assert decision.spoken(decision.briefing("", "", "en"), None, "en") == "They gave no name."
