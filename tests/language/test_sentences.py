import pytest

from voice_agent.language.phrases import ENGLISH, GERMAN
from voice_agent.language.sentences import Ending, ending

CLOSED, OPEN, NUMBER = "Shall I book it?", "Hello. How can I help?", "What is your number?"


@pytest.mark.parametrize(
    "said",
    [
        "Remind me to",
        "How far is the?",
        "I think that I\u2019ll.",
        "Eggs, milk,",
        "Well...",
        "Move my meeting",
        "and then we went to",
        "I would like to order.",
        "It is S, M, I.",
        "Yes, but",
    ],
)
def test_a_sentence_that_breaks_off_is_unfinished(said):
    assert ending(CLOSED, said, ENGLISH) is Ending.UNFINISHED


@pytest.mark.parametrize(
    "said",
    [
        "Turn the heating off.",
        "what time is it",
        "明天天气怎么样",
        "",
        "Cancel my order.",
        "I think so.",
        "At 9 am.",
    ],
)
def test_a_whole_sentence_is_not_held(said):
    assert ending(OPEN, said, ENGLISH) is Ending.STATEMENT


@pytest.mark.parametrize(
    ("asked", "said", "expected"),
    [
        (CLOSED, "Yes, please.", Ending.ANSWER),
        (CLOSED, "No, I don't.", Ending.ANSWER),
        (CLOSED, "Mm-hmm.", Ending.ANSWER),
        ("Would you like me to ask when they open?", "Yes.", Ending.ANSWER),
        (CLOSED, "Yes, for Monday.", Ending.STATEMENT),
        (OPEN, "Yes.", Ending.UNFINISHED),
        ("Thanks, and may I have your name?", "Sure.", Ending.UNFINISHED),
        ("Anything else?", "Yes.", Ending.UNFINISHED),
        ("Anything else?", "No, thanks.", Ending.ANSWER),
        ("We open at nine.", "Okay.", Ending.UNFINISHED),
        ("We open at nine.", "Thank you.", Ending.HANDOVER),
        (OPEN, "When do you open?", Ending.HANDOVER),
        (OPEN, "It was on Tuesday, um.", Ending.HESITATION),
        (CLOSED, "Let me think.", Ending.HESITATION),
    ],
)
def test_the_wait_depends_on_what_was_asked_and_what_was_heard(asked, said, expected):
    assert ending(asked, said, ENGLISH) is expected


@pytest.mark.parametrize("asked", [NUMBER, OPEN, CLOSED, ""])
@pytest.mark.parametrize(
    "said",
    [
        "Two oh two.",
        "202, 555.",
        "Six six.",
        "2",
        "202 Over.",
        "202 To 68",
        "202 2.68",
        "Reach me on (202) 555",
        "4111 1111 1111",
    ],
)
def test_a_part_of_a_number_is_waited_on_whatever_was_asked(asked, said):
    assert ending(asked, said, ENGLISH) is Ending.HESITATION


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        (NUMBER, "Two oh two, double five five, oh one two three."),
        (NUMBER, "07700 900123."),
        (NUMBER, "I would rather not say."),
        ("", "Call me tomorrow at 11."),
        (OPEN, "Wake me at seven thirty."),
        (OPEN, "It costs 12.50."),
        ("How many are you?", "Four."),
        ("How many guests?", "250."),
        ("What time?", "2.30."),
        ("The first or the second?", "Two."),
    ],
)
def test_a_whole_number_a_time_and_an_amount_are_not(asked, said):
    assert ending(asked, said, ENGLISH) is Ending.STATEMENT


@pytest.mark.parametrize(
    ("asked", "said", "expected"),
    [
        ("Passt Ihnen Montag?", "Ja, gerne.", Ending.ANSWER),
        ("Wie kann ich helfen?", "Ja.", Ending.UNFINISHED),
        ("", "Rufen Sie mich morgen an.", Ending.STATEMENT),
        ("", "Ich brauche einen Termin für.", Ending.UNFINISHED),
        ("Wie ist Ihre Telefonnummer?", "Null eins sieben eins.", Ending.HESITATION),
    ],
)
def test_german_has_the_same_endings(asked, said, expected):
    assert ending(asked, said, GERMAN) is expected
