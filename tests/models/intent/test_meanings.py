from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from policy.answers import Answer
from policy.phrases import LANGUAGES
from tests.models.intent import sentences
from voice_agent.models import intent
from voice_agent.models.intent import Question, Reading, Withdrawal
from voice_agent.models.intent.languages import PATTERNS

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
        ("That's right, and tell her it's urgent.", "en"),
        ("Ja, und meine Nummer ist 555 0123.", "de"),
    ],
)
def test_an_addition_confirms_a_message_and_says_more(turn, language):
    assert intent.answer(turn, Question.CONFIRM, language) == Reading(Answer.YES, more=True)


@pytest.mark.parametrize("turn", ["", "Hmm.", "Maybe.", "Sorry?", "I'm not sure.", "Yes?", "Thank you."])
def test_a_hesitation_is_unclear_and_not_a_no(turn):
    assert intent.answer(turn, Question.CONSENT) == Reading(Answer.UNCLEAR, more=False)


def test_a_withdrawal_refuses_consent():
    assert {intent.answer(turn, Question.CONSENT).answer for turn in sentences.WITHDRAWALS} == {Answer.NO}


@each_language
@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        (sentences.WITHDRAWALS, Withdrawal.WITHDRAW),
        (sentences.POSSIBLE_WITHDRAWALS, Withdrawal.MAYBE),
        (sentences.ORDINARY, Withdrawal.TALK),
    ],
    ids=["certain", "possible", "none"],
)
def test_only_a_certain_withdrawal_erases_whatever_the_lines_language(turns, expected, language):
    assert {turn: read for turn in turns if (read := intent.withdrawal(turn, language)) is not expected} == {}


@pytest.mark.parametrize("kind", sentences.PICKUPS)
def test_what_picks_up_is_told_by_its_words(kind):
    assert {turn: read for turn in sentences.PICKUPS[kind] if (read := intent.pickup(turn)) != kind} == {}


def meanings(turn, language):
    answers = [intent.answer(turn, question, language) for question in Question]
    return answers, intent.withdrawal(turn, language), intent.pickup(turn, language)


def as_a_sentence(piece):
    sentence = piece[0].upper() + piece[1:].rstrip(",.")
    return sentence if sentence.endswith("?") else f"{sentence}."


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

    assert meanings(intent.joined(pieces), language) == meanings(turn, language)
    assert meanings(intent.joined(map(as_a_sentence, pieces)), language) == meanings(turn, language)
