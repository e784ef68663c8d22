import pytest

from voice_agent.language.phrases import LANGUAGES
from voice_agent.language.sentences import is_mid_number, is_unfinished


@pytest.mark.parametrize(
    ("language", "said"),
    [
        ("en", "Remind me to"),
        ("en", "How far is the?"),
        ("en", "It was on Tuesday, um."),
        ("en", "I think that I\u2019ll."),
        ("en", "Eggs, milk,"),
        ("en", "Well..."),
        ("en", "My number is 555."),
        ("en", "Move my meeting"),
        ("en", "and then we went to"),
        ("de", "Ich brauche einen Termin für."),
    ],
)
def test_a_sentence_that_breaks_off_is_unfinished(language, said):
    assert is_unfinished(said, LANGUAGES[language])


@pytest.mark.parametrize(
    ("language", "said"),
    [
        ("en", "Turn the heating off."),
        ("en", "Yes"),
        ("en", "Thank you"),
        ("en", "what time is it"),
        ("en", "明天天气怎么样"),
        ("en", "?"),
        ("en", ""),
        ("de", "Rufen Sie mich morgen an."),
    ],
)
def test_a_whole_sentence_is_not_held(language, said):
    assert not is_unfinished(said, LANGUAGES[language])


@pytest.mark.parametrize(
    ("language", "asked", "said", "waits"),
    [
        ("en", "What is your number?", "Two oh two.", True),
        ("en", "What is your number?", "202, 555.", True),
        ("en", "", "You can reach me on (202) 555", True),
        ("de", "Wie ist Ihre Telefonnummer?", "Null eins sieben eins.", True),
        ("en", "What is your number?", "Two oh two, double five five, oh one two three.", False),
        ("en", "What is your number?", "I would rather not say.", False),
        ("en", "", "Call me tomorrow at 11.", False),
        ("en", "How many are you?", "Four.", False),
        ("en", "What is the order number?", "1042.", False),
    ],
)
def test_a_part_of_a_phone_number_is_told_from_a_whole_one_and_from_other_figures(
    language, asked, said, waits
):
    assert is_mid_number(said, asked, LANGUAGES[language]) is waits
