import re
from datetime import date

import pytest

from policy.intake import IntakeField, Kind, declared
from voice_agent.language import intake_values, packs, person_names
from voice_agent.language.birth_dates import as_keys, birth_date, read_out
from voice_agent.language.intake_values import Context
from voice_agent.language.intake_words import intake_words
from voice_agent.language.phrases import LANGUAGES
from voice_agent.language.returning_words import returning_words

TODAY = date(2026, 6, 15)


def value(field, said, language="en", region="US", earlier=""):
    context = Context(language, region, TODAY, "+12025550143")
    found = intake_values.said(IntakeField(**declared(field)), said, context, earlier)
    return found and found.stored


@pytest.mark.parametrize(
    ("said", "language", "region", "meant"),
    [
        ("It's the 3rd of May, 1980.", "en", "GB", "1980-05-03"),
        ("May twenty-first, nineteen eighty five", "en", "US", "1985-05-21"),
        ("March twenty nineteen eighty", "en", "US", "1980-03-20"),
        ("the first of June two thousand and five", "en", "GB", "2005-06-01"),
        ("oh three oh five eighty", "en", "GB", "1980-05-03"),
        ("Second of December, ninety. I live at sixteen Mill Lane.", "en", "GB", "1990-12-02"),
        ("52645.", "en", "US", "1945-05-26"),
        ("3/5/80", "en", "US", "1980-03-05"),
        ("3/5/80", "en", "GB", "1980-05-03"),
        ("25/12/80", "en", "US", "1980-12-25"),
        ("1980-05-03", "en", "GB", "1980-05-03"),
        ("14 June 26", "en", "GB", "2026-06-14"),
        ("16 June 26", "en", "GB", "1926-06-16"),
        ("Am dritten Mai neunzehnhundertfünfundachtzig", "de", "DE", "1985-05-03"),
        ("03.05.1980", "de", "DE", "1980-05-03"),
        ("dritter fünfter achtzig", "de", "AT", "1980-05-03"),
        ("el treinta y uno de enero de mil novecientos noventa y dos", "es", "ES", "1992-01-31"),
        ("le sept août mille neuf cent quatre-vingt-dix-sept", "fr", "FR", "1997-08-07"),
        ("le 1er février 2001", "fr", "FR", "2001-02-01"),
        ("il primo marzo millenovecentosessantotto", "it", "IT", "1968-03-01"),
        ("vinte e três de março de mil novecentos e oitenta e um", "pt", "BR", "1981-03-23"),
        ("tweeëntwintig mei negentienhonderdtachtig", "nl", "NL", "1980-05-22"),
    ],
)
def test_a_date_of_birth_is_read_in_the_order_of_the_lines_country(said, language, region, meant):
    assert value("birth_date", said, language, region) == meant


@pytest.mark.parametrize(
    "said",
    [
        *("3 May 2027", "30 February 1980", "3 May 1890", "May 1980", "twenty one March", "the third of May"),
        *(
            "I am forty five",
            "3 May or 3 June 1980",
            "13/13/80",
            "12763",
            "5 1980",
            "1 " * 500,
            "9" * 5000,
            "",
        ),
    ],
    ids=lambda said: said[:20],
)
def test_what_is_no_whole_day_in_a_lifetime_is_no_date_of_birth(said):
    assert value("birth_date", said) is None


@pytest.mark.parametrize("language", packs.codes())
def test_every_language_understands_the_dates_that_it_reads_out_and_the_keys_that_it_suggests(language):
    for day in (date(1930 + 7 * month, month, 1 + month * 7 % 28) for month in range(1, 13)):
        for region in ("US", "DE"):
            for given in (read_out(day, language), as_keys(day, region)):
                assert birth_date(given, language, region, TODAY) == day


@pytest.mark.parametrize(
    ("said", "language", "meant"),
    [
        ("Um, yes, my name is Ann Lee.", "en", "Ann Lee"),
        ("It's Jon Smith, that's S-M-Y-T-H.", "en", "Jon Smyth"),
        ("Ann Smith, S M I T H", "en", "Ann Smith"),
        ("Siobhan O'Brien-Wu, and I was born in May", "en", "Siobhan O'Brien-Wu"),
        ("Yes, I can. It's Mary Smith.", "en", "Mary Smith"),
        ("My name is Susan. Um, thirty, Mill Street.", "en", "Susan"),
        ("April May", "en", "April May"),
        ("Will Young", "en", "Will Young"),
        ("I don't see why you need that", "en", None),
        ("What do you mean?", "en", None),
        ("Ja, hier spricht Jürgen von der Heide.", "de", "Jürgen von der Heide"),
        ("Me llamo María de la Cruz.", "es", "María de la Cruz"),
        ("Je m'appelle Jean-Luc Picard.", "fr", "Jean-Luc Picard"),
        ("Mi chiamo Lucia Di Stefano.", "it", "Lucia Di Stefano"),
        ("O meu nome é João dos Santos.", "pt", "João dos Santos"),
        ("U spreekt met Sanne van den Berg.", "nl", "Sanne van den Berg"),
    ],
)
def test_a_name_is_taken_from_its_sentence_and_its_spelling_wins(said, language, meant):
    assert value("name", said, language) == meant


def test_spelled_letters_alone_put_one_word_of_the_earlier_name_right():
    assert value("name", "No, it's S M Y T H.", earlier="Jon Smith") == "Jon Smyth"


def test_only_a_full_name_counts_as_an_introduction_and_only_the_first_is_for_greeting():
    said = (
        "This is Ann Lee, about the boiler.",
        "This is Ann.",
        "This is Sam Okafor's neighbour.",
        "It's urgent.",
    )
    assert [name and name.text for name in (person_names.introduced(one, "en") for one in said)] == [
        *("Ann Lee", None, None, None)
    ]
    assert [person_names.to_greet(name, "en") for name in ("Ann Lee", "Mrs Lee")] == ["Ann", "Mrs Lee"]


@pytest.mark.parametrize(
    ("field", "said", "meant"),
    [
        ("phone", "two oh two, double five five, oh one two three", "+12025550123"),
        ("phone", "Just use this number.", "+12025550143"),
        ("phone", "Not this number.", None),
        ("phone", "555 0123", None),
        ("email", "It's ann dot lee at example dot com.", "ann.lee@example.com"),
        ("email", "A-N-N underscore seven at example.org", "ann_7@example.org"),
        ("email", "ann at example", None),
        ("address", "Uh, I live at 12 High Street, Leeds.", "12 High Street, Leeds"),
        ("guests:number", "There are twenty five of us.", "25"),
        ("customer:number", "zero zero four one seven", "00417"),
        ("guests:number", "3 or 4", None),
        ("how:urgent|not urgent", "It's not urgent.", "not urgent"),
        ("cover:public|private", "Privately, I think", "private"),
        ("cover:public|private", "Not private.", None),
    ],
)
def test_other_fields_take_one_valid_value_or_none(field, said, meant):
    assert value(field, said) == meant


def test_a_word_of_a_longer_answer_is_no_skip():
    skip = intake_words("en").skip
    said = ("Skip.", "I'd rather not say, sorry.", "I need a skip delivered for a week")
    assert [intake_values.is_only(skip, one, "en") for one in said] == [True, True, False]


@pytest.mark.parametrize("language", packs.codes())
def test_every_language_understands_what_it_tells_callers_to_say(language):
    intake, returning = intake_words(language), returning_words(language)

    assert set(intake.again) == set(Kind)
    assert re.search(intake.skip, intake.may_skip)
    assert re.search(intake.same_number, intake.own_number, re.IGNORECASE)
    assert re.search(returning.forget_me, returning.remembered, re.IGNORECASE)


@pytest.mark.parametrize(
    ("said", "language"),
    [
        *((one, "en") for one in ("Don't forget me!", "Did you forget me?", "Oh, forget it.")),
        ("Vergessen Sie mich nicht.", "de"),
        ("No olvide mi nombre.", "es"),
        ("Ne m'oubliez pas.", "fr"),
        ("Non mi dimentichi.", "it"),
        ("Não me esqueça.", "pt"),
        ("Vergeet mij niet.", "nl"),
    ],
)
def test_asking_not_to_be_forgotten_is_no_wish_to_be(said, language):
    assert not re.search(returning_words(language).forget_me, said, re.IGNORECASE)


@pytest.mark.parametrize(
    ("language", "goodbye", "answer"),
    [
        ("en", "That's all, thanks. Bye bye!", "I have to go to hospital."),
        ("en", "Goodbye.", "Tom Bye"),
        ("de", "Danke, auf Wiederhören.", "Anna Weber, tschüss."),
        ("es", "Muchas gracias, adiós.", "Gracias."),
        ("fr", "Merci, au revoir.", "Je dois y aller lundi."),
        ("it", "Devo andare, arrivederci.", "Devo andare dal dentista."),
        ("nl", "Ik moet gaan. Doei!", "Ik moet gaan verhuizen."),
        ("pt", "Obrigada, tchau.", "Preciso ir ao médico."),
    ],
)
def test_a_goodbye_is_told_from_an_answer_that_has_its_words(language, goodbye, answer):
    closing = LANGUAGES[language].closing_words

    assert [intake_values.is_goodbye(said, language, closing) for said in (goodbye, answer)] == [True, False]
