"""The examples are model-labelled."""

import pytest

from policy import words
from voice_agent.language import packs, questions


@pytest.mark.parametrize("code", packs.codes())
def test_each_language_knows_its_own_way_of_not_knowing(code):
    pack = questions.words_of(code)

    assert questions.says_unknown(pack.do_not_know, code)
    assert not questions.says_unknown(f"{pack.anything_else} {pack.offer_message}", code)


@pytest.mark.parametrize(
    ("code", "small_talk", "wish", "question"),
    [
        ("en", "Hi, how are you today?", "Can I speak to Sam?", "um do you sell vouchers"),
        ("en", "Are you a real person?", "I would like to cancel.", "I was wondering if you deliver."),
        ("de", "Hallo, wie geht es Ihnen?", "Kann ich Frau Roth sprechen?", "gibt es Gutscheine"),
        ("es", "Hola, ¿cómo está?", "¿Puedo hablar con Ana?", "tienen vales de regalo"),
        ("fr", "Bonjour, comment allez-vous ?", "Puis-je parler à Anne ?", "vendez-vous des bons"),
        ("it", "Buongiorno, come sta?", "Posso parlare con Anna?", "avete buoni regalo"),
        ("pt", "Olá, tudo bem?", "Posso falar com a Ana?", "vocês vendem vales"),
        ("nl", "Hallo, hoe gaat het?", "Kan ik Anna spreken?", "hebben jullie cadeaubonnen"),
    ],
)
def test_small_talk_and_wishes_are_no_questions_for_a_document(code, small_talk, wish, question):
    assert [questions.wants_a_fact(text, code) for text in (small_talk, wish, question)] == [
        False,
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("turn", "gist"),
    [
        ("ok great umm we might stay in do you know if they uh deliver", "they deliver"),
        ("Hello, this is Sam Jones. Is there parking?", "is there parking"),
        ("I have a dog. Is that a problem?", "i have a dog is that a problem"),
    ],
)
def test_the_lead_in_goes_unless_the_question_points_back_to_it(turn, gist):
    assert questions.gist(turn, "en") == gist


@pytest.mark.parametrize(
    ("heard", "written", "same"),
    [
        ("color", "Full colour", True),
        ("colouring", "Coloring", True),
        ("center", "The centre", True),
        ("tires", "Winter tyres", True),
        ("license", "Your licence", True),
        ("moisturizing", "Moisturising", True),
        ("tor", "A tour", False),
    ],
)
def test_a_word_is_found_in_british_and_american_spelling(heard, written, same):
    [keyword] = questions.keywords(heard, "en")

    assert bool(keyword.terms & set(words.terms(written))) is same
