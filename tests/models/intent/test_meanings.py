from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.models.intent import sentences
from voice_agent.language.answers import Answer
from voice_agent.language.phrases import LANGUAGES
from voice_agent.models import intent
from voice_agent.models.intent import Question, Reading, Withdrawal
from voice_agent.models.intent.patterns import PATTERNS

each_language = pytest.mark.parametrize("language", LANGUAGES)
each_question = pytest.mark.parametrize("question", Question)


def read_otherwise(turns, expected, question, language):
    return {turn: read for turn in turns if (read := intent.answer(turn, question, language)) != expected}


def taken_as_yes(turns, question, language):
    return [turn for turn in turns if intent.answer(turn, question, language).answer is Answer.YES]


def test_every_language_that_a_line_can_have_is_understood():
    assert PATTERNS.keys() == LANGUAGES.keys()


@each_language
@each_question
@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        (sentences.YES, Reading(Answer.YES, more=False)),
        (sentences.YES_AND_A_QUESTION, Reading(Answer.YES, more=True)),
        (sentences.REFUSALS, Reading(Answer.NO, more=False)),
        (sentences.CORRECTIONS, Reading(Answer.NO, more=True)),
    ],
    ids=["yes", "question", "refusal", "correction"],
)
def test_an_answer_is_read_with_whether_it_says_more(turns, expected, question, language):
    assert read_otherwise(turns[language], expected, question, language) == {}


@each_language
@each_question
def test_a_hesitation_a_bare_question_or_an_unrelated_sentence_is_no_yes(question, language):
    assert (
        taken_as_yes(["", "yes " * 50, "ok " * 5000, *sentences.NEVER_YES[language]], question, language)
        == []
    )


@each_language
@pytest.mark.parametrize("question", [Question.CONSENT, Question.APPROVE])
def test_a_yes_with_a_condition_a_limit_or_a_change_permits_nothing(question, language):
    assert taken_as_yes(sentences.NO_PERMISSION[language], question, language) == []


@pytest.mark.parametrize(
    ("turn", "language"),
    [
        ("Yes, and my number is 555 0123", "en"),
        ("Yes. Could you also tell her to bring the keys?", "en"),
        ("Yes. No need to call back.", "en"),
        ("That's right, and tell her it's urgent.", "en"),
        ("Ja, und meine Nummer ist 555 0123.", "de"),
    ],
)
def test_an_addition_confirms_a_message_and_says_more(turn, language):
    assert intent.answer(turn, Question.CONFIRM, language) == Reading(Answer.YES, more=True)
    assert intent.adds(turn, language)


def test_a_question_adds_nothing_to_a_message_even_without_its_mark():
    assert not intent.adds("Yes, when will he get it", "en")


@pytest.mark.parametrize(
    ("turn", "expected"),
    [
        ("Yes, that's fine. I'd like to change my appointment to Friday.", Answer.YES),
        ("Sure, I'm calling about a table for two.", Answer.YES),
        ("No thanks. I'm calling about a table.", Answer.NO),
        ("Hi, I can't make it tomorrow.", Answer.UNCLEAR),
        ("Yes. I can't make it tomorrow.", Answer.UNCLEAR),
    ],
)
def test_why_someone_is_calling_is_no_part_of_their_answer_about_consent(turn, expected):
    assert intent.answer(turn, Question.CONSENT) == Reading(expected, more=True)


@pytest.mark.parametrize(
    ("turn", "expected"),
    [
        ("Yes, please.", Answer.YES),
        ("Don't keep it.", Answer.YES),
        ("No, stop recording.", Answer.YES),
        ("No, it's fine.", Answer.NO),
        ("No, I didn't mean delete that", Answer.UNCLEAR),
        ("Erase it?", Answer.UNCLEAR),
    ],
)
def test_the_answer_to_whether_the_call_is_to_be_erased(turn, expected):
    assert intent.answer_to_erasing(turn, "en").answer is expected


def test_an_owner_can_answer_in_any_language():
    turns = {"Ja, gerne.": Answer.YES, "Nein.": Answer.NO, "Yes.": Answer.YES, "Hmm.": Answer.UNCLEAR}
    turns |= {
        "Sí, claro.": Answer.YES,
        "Non merci.": Answer.NO,
        "Ja, maar": Answer.NO,
        "Pois não.": Answer.UNCLEAR,
    }
    assert {turn: intent.owners_answer(turn, Question.APPROVE).answer for turn in turns} == turns


@pytest.mark.parametrize("turn", ["", "Hmm.", "Maybe.", "Sorry?", "I'm not sure.", "Yes?", "Thank you."])
def test_a_hesitation_is_unclear_and_not_a_no(turn):
    assert intent.answer(turn, Question.CONSENT) == Reading(Answer.UNCLEAR, more=False)


def test_a_withdrawal_refuses_consent():
    assert {intent.answer(turn, Question.CONSENT).answer for turn in sentences.WITHDRAWALS} == {Answer.NO}


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        (sentences.WITHDRAWALS, Withdrawal.WITHDRAW),
        (sentences.POSSIBLE_WITHDRAWALS, Withdrawal.MAYBE),
        (sentences.ORDINARY, Withdrawal.TALK),
    ],
    ids=["certain", "possible", "none"],
)
def test_only_a_certain_withdrawal_erases(turns, expected):
    assert {turn: read for turn in turns if (read := intent.withdrawal(turn)) is not expected} == {}


@pytest.mark.parametrize("kind", sentences.PICKUPS)
def test_what_picks_up_is_told_by_its_words(kind):
    assert {turn: read for turn in sentences.PICKUPS[kind] if (read := intent.pickup(turn)) != kind} == {}


@pytest.mark.parametrize(
    ("machine", "person"),
    [
        ("Deje su mensaje después de la señal.", "Peluquería Rosa, dígame."),
        ("Vous êtes sur le répondeur de Marc.", "Boulangerie Petit, j'écoute."),
        ("Risponde la segreteria telefonica.", "Pronto, chi parla?"),
        ("Deixe o seu recado após o sinal.", "Padaria Central, pois não?"),
        ("Dit is de voicemail van Piet.", "Goedemiddag, met Els."),
    ],
)
def test_voicemail_is_told_from_a_person_in_other_languages(machine, person):
    assert (intent.pickup(machine), intent.pickup(person)) == ("voicemail", "person")


def test_what_only_sounds_like_a_recording_is_a_person_later_in_a_call():
    hours = "Thank you for calling. Our opening hours are nine to five."
    assert (intent.pickup(hours), intent.pickup(hours, first=False)) == ("voicemail", "person")


def meanings(turn, language):
    answers = [intent.answer(turn, question, language) for question in Question]
    return answers, intent.withdrawal(turn), intent.pickup(turn)


def as_a_sentence(piece):
    sentence = piece[0].upper() + piece[1:].rstrip(",.")
    return sentence if sentence.endswith("?") else f"{sentence}."


@pytest.mark.slow
@each_language
@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(data=st.data())
def test_no_way_of_splitting_a_turn_changes_its_meaning(language, data):
    answers = (sentences.YES, sentences.YES_AND_A_QUESTION, sentences.CORRECTIONS, sentences.NEVER_YES)
    turns = [turn for kind in answers for turn in kind[language]]
    turns += [*sentences.WITHDRAWALS, *sentences.ORDINARY, *sentences.PICKUPS["voicemail"]]
    turn = " ".join(data.draw(st.lists(st.sampled_from(turns), min_size=1, max_size=2)))
    words = turn.split()
    cuts = sorted({0, len(words), *data.draw(st.sets(st.integers(0, len(words))))})
    pieces = [" ".join(words[start:end]) for start, end in pairwise(cuts)]

    assert intent.joined(pieces) == turn
    assert meanings(intent.joined(map(as_a_sentence, pieces)), language) == meanings(turn, language)
