"""The sentences here are model-written. benchmarks/spoken_times.py measures other people's."""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from voice_agent.language.spoken_times import Shift, Wish, picked, read, say_moment

BERLIN = ZoneInfo("Europe/Berlin")
# A Thursday.
NOW = datetime(2027, 1, 7, 10, 0, tzinfo=BERLIN)
LANGUAGES = ("en", "de", "es", "fr", "it", "pt", "nl")


def shown(wish):
    """Days of January by their number, and then the exact time or the first and last minute."""
    days = " ".join(str(day.day) if day.month == 1 else f"{day:%m-%d}" for day in sorted(wish.days or ())[:7])
    minutes = wish.clocks[:1] or ((min(wish.minutes), max(wish.minutes)) if wish.minutes else ())
    return " ".join(filter(None, [days, "-".join(f"{one // 60}:{one % 60:02}" for one in minutes)]))


MEANINGS = {
    "12 12:00-17:59": (
        "I'd like to book a haircut next Tuesday afternoon",
        "nächsten Dienstagnachmittag",
        "el próximo martes por la tarde",
        "mardi prochain dans l'après-midi",
        "martedì prossimo nel pomeriggio",
        "na próxima terça-feira à tarde",
        "volgende week dinsdagmiddag",
    ),
    "9 15:30": (
        "the day after tomorrow at half past three",
        "übermorgen um halb vier",
        "pasado mañana a las tres y media",
        "après-demain à trois heures et demie",
        "dopodomani alle tre e mezza",
        "depois de amanhã às três e meia",
        "overmorgen om half vier",
    ),
    "14": ("the 14th", "am 14.", "el catorce", "le 14", "il quattordici", "no dia 14", "de veertiende"),
    "12 13 14 15 16 17": (
        "sometime next week, not Monday",
        "irgendwann nächste Woche, aber Montag geht nicht",
        "la semana que viene, menos el lunes",
        "la semaine prochaine, sauf le lundi",
        "la settimana prossima, ma non lunedì",
        "semana que vem, menos segunda",
        "ergens volgende week, niet op maandag",
    ),
    "8 5:00-11:59": (
        "Good afternoon, tomorrow morning please",
        "Guten Morgen, morgen früh bitte",
        "Buenas tardes, mañana por la mañana",
        "demain matin",
        "domattina",
        "Boa tarde, amanhã de manhã",
        "morgenochtend",
    ),
    "02-21 9:45": (
        "February twenty-first at a quarter to ten",
        "am einundzwanzigsten Februar um Viertel vor zehn",
        "el veintiuno de febrero a las diez menos cuarto",
        "le vingt-et-un février à dix heures moins le quart",
        "il ventuno febbraio alle dieci meno un quarto",
        "vinte e um de fevereiro às quinze para as dez",
        "eenentwintig februari om kwart voor tien",
    ),
    "14:30": ("2.30 p.m.", "14 Uhr 30", "a las 14:30", "14h30", "alle 14.30", "às 14h30", "14.30 uur"),
    "14:00-15:59": (
        "between two and four",
        "zwischen 14 und 16 Uhr",
        "entre las dos y las cuatro",
        "entre 14 heures et 16 heures",
        "tra le due e le quattro",
        "entre as duas e as quatro",
        "tussen twee en vier uur",
    ),
    "8 15:00-23:59": (
        "Friday, not before three",
        "Freitag ab 15 Uhr",
        "el viernes a partir de las tres",
        "vendredi après 15h",
        "venerdì dopo le tre",
        "sexta depois das três",
        "vrijdag na drie uur",
    ),
    "21": (
        "in a fortnight",
        "in zwei Wochen",
        "dentro de dos semanas",
        "dans quinze jours",
        "tra due settimane",
        "daqui a duas semanas",
        "over twee weken",
    ),
    "": (
        "Good morning, may I book one for April Jones? It's my first time.",
        "Guten Morgen, ich bitte um einen Termin.",
        "Buenas tardes, quiero una cita para un corte.",
        "Bonjour, je pense à un rendez-vous.",
        "Buonasera, vorrei un appuntamento.",
        "Boa tarde, quero marcar uma consulta.",
        "Goedemorgen, ik bel om een afspraak te maken voor een knipbeurt.",
    ),
}


@pytest.mark.parametrize("meaning", MEANINGS)
def test_a_wish_means_the_same_in_every_language(meaning):
    sentences = dict(zip(LANGUAGES, MEANINGS[meaning], strict=True))
    assert {code: shown(read(said, code, NOW)) for code, said in sentences.items()} == dict.fromkeys(
        LANGUAGES, meaning
    )


@pytest.mark.parametrize(
    ("language", "said", "meaning"),
    [
        ("de", "halb drei", "14:30"),
        ("en", "half three", "15:30"),
        ("nl", "tien voor half drie", "14:20"),
        ("de", "fünf nach halb eins", "12:35"),
        ("de", "dreiviertel drei", "14:45"),
        ("de", "am 14.3. um 9", "03-14 9:00"),
        ("de", "um 14.10 Uhr", "14:10"),
        ("de", "heute Morgen", "7 5:00-11:59"),
        ("en", "at 330", "15:30"),
        ("en", "nine oh five", "9:05"),
        ("en", "seven in the evening", "19:00"),
        ("en", "ten to twelve", "11:50"),
        ("en", "from ten to twelve", "10:00-11:59"),
        ("en", "Thursday", "14"),
        ("en", "this Thursday", "7"),
        ("en", "next Friday", "15"),
        ("en", "a week from Tuesday", "19"),
        ("en", "Tuesday the 19th", "19"),
        ("en", "Tuesday the week after next", "19"),
        ("en", "the first Friday of next month", "02-05"),
        ("en", "Feb. 2", "02-02"),
        ("nl", "7-3-2027", "03-07"),
        ("en", "the 5th", "02-05"),
        ("en", "the 14th of next month", "02-14"),
        ("en", "Monday or Wednesday", "11 13"),
        ("en", "Monday doesn't work, how about Wednesday", "13"),
        ("en", "not Monday but Wednesday", "13"),
        ("en", "late Tuesday afternoon", "12 15:30-17:59"),
        ("en", "early next week", "11 12"),
        ("en", "3/4", "03-04"),
        ("fr", "le 3/4", "04-03"),
        ("en", "February 30th at 25 o'clock", "30"),
        ("en", "my number is 202 555 0143", ""),
    ],
)
def test_what_one_language_has_of_its_own_is_read(language, said, meaning):
    assert shown(read(said, language, NOW)) == meaning


def test_a_correction_keeps_what_it_does_not_change_and_stays_in_the_week_that_is_talked_of():
    wish = read("January 26th at three", "en", NOW)
    assert shown(wish.then(read("no, Wednesday", "en", NOW, near=date(2027, 1, 26)))) == "27 15:00"
    assert shown(wish.then(read("ten", "en", NOW, answering=True))) == "26 10:00"
    assert not read("ten", "en", NOW)


def test_days_are_those_of_the_lines_zone_and_a_change_of_the_clocks_moves_no_time():
    before_the_change = datetime(2027, 3, 27, 23, 30, tzinfo=BERLIN)
    wish = read("tomorrow at 9", "en", before_the_change)
    nine = datetime.fromisoformat("2027-03-28T07:00Z").astimezone(BERLIN)
    assert (wish.fits(nine), wish.fits(nine + timedelta(hours=1))) == (True, False)
    assert shown(read("in 4 hours", "en", before_the_change)) == "03-28 4:30-23:59"
    assert shown(read("tomorrow", "en", before_the_change.astimezone(ZoneInfo("Asia/Tokyo")))) == "03-29"


def test_an_offer_is_chosen_by_its_place_and_passed_over_by_later():
    seconds = (
        "the second one",
        "den zweiten",
        "la segunda",
        "le deuxième",
        "il secondo",
        "o segundo",
        "de tweede",
    )
    laters = (
        "anything later?",
        "geht es später?",
        "¿más tarde?",
        "plus tard ?",
        "più tardi",
        "mais tarde",
        "later",
    )
    for language, second, later in zip(LANGUAGES, seconds, laters, strict=True):
        assert (picked(second, language, 3), picked(later, language, 3)) == (1, None)
        assert read(later, language, NOW) == Wish(shift=Shift.LATER)
    assert [picked(said, "en", 2) for said in ("the first one", "the last", "the third")] == [0, 1, None]
    for said in ("the first of March", "just a second", "not the first", "Tuesday the 2nd", "first thing"):
        assert picked(said, "en", 3) is None, said


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_moment_as_it_is_said_back_is_read_as_that_moment(language):
    for step in range(60):
        day = NOW.date() + timedelta(days=1 + 6 * step)
        moment = datetime.combine(day, time(7 + step % 15, 15 * (step % 4)), BERLIN)
        wish = read(said := say_moment(moment, language), language, NOW)
        assert (wish.days, wish.fits(moment)) == ({day}, True), said


PIECES = (
    "next the at half past to not or and between from after before until week month Tuesday May 0 1 12 24 31st 99 2099 "
    "9:75 31/2 1.1.1 pm noon in early morning , quarter minutes hours later ² ٣"
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES.split()), max_size=9))
def test_any_words_give_times_that_exist(pieces):
    wish = read(" ".join(pieces), "en", NOW, answering=True)
    assert all(0 <= minute < 24 * 60 for minute in wish.minutes or ())
