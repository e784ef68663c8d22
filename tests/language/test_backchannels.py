import pytest

from voice_agent.language.backchannels import could_be_echo, is_at_question, is_backchannel
from voice_agent.language.phrases import LANGUAGES


@pytest.mark.parametrize(
    "said",
    [
        "Mm-hmm.",
        "mhm",
        "Uh-huh.",
        "Yeah, yeah.",
        "OK.",
        "Oh, I see.",
        "Hm.",
        "Ja, genau.",
        "Right?",
        "Ha ha ha ha ha",
    ],
)
def test_a_listening_noise_is_one_however_it_is_written(said):
    assert is_backchannel(said)


@pytest.mark.parametrize(
    "said",
    [
        "No.",
        "Uh-uh.",
        "Mm-mm.",
        "Wait.",
        "Okay, stop.",
        "Yeah, but",
        "Sorry?",
        "Hm?",
        "Huh?",
        "Tuesday.",
        "Nein.",
        "4",
        "",
    ],
)
def test_anything_else_is_a_turn(said):
    assert not is_backchannel(said)


@pytest.mark.parametrize(
    ("said", "could_be"),
    [
        ("a written record of this call", True),
        ("The.", True),
        ("No.", False),
        ("a written record please don't record this", False),
    ],
)
def test_words_that_we_did_not_say_are_no_echo(said, could_be):
    assert could_be_echo(said, LANGUAGES["en"].consent_notice) is could_be


@pytest.mark.parametrize("phrases", LANGUAGES.values())
def test_a_yes_answers_each_fixed_question_from_its_last_words_to_the_end_of_its_line(phrases):
    for line in (phrases.consent_question, phrases.consent_again, phrases.erase_again, phrases.message_again):
        words = line.split()
        end = next(at for at, word in enumerate(words) if "?" in word)
        answers = [is_at_question(" ".join(words[:at]), " ".join(words[at:])) for at in range(len(words) + 1)]

        assert answers == [at > end - 3 for at in range(len(words) + 1)]
