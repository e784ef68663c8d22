import re
from datetime import date

import pytest

from policy.call_rules import result_field
from voice_agent.language.result_values import value_of

A_WEDNESDAY = date(2026, 12, 30)
VALUES = {
    "time": {
        "20:15": [
            "20:15",
            "8:15 PM",
            "8.15p.m.",
            "quarter past eight in the evening",
            "20 Uhr 15",
            "20:15:00",
        ],
        "8:15": ["8:15", "eight fifteen", "Viertel nach acht", "8:15 for 2 people"],
        "19:00": ["7pm", "seven o'clock tonight", "2027-03-01T19:00:00+01:00", "7 Uhr abends"],
        "19:30": ["halb acht abends", "half past seven pm"],
        "11:45": ["quarter to 12 pm", "11:45 am"],
        "12:00": ["noon"],
        "00:30": ["12:30 am"],
        "7:40": ["twenty to eight", "20 minutes to 8", "zwanzig vor acht"],
        "7:00": ["um 7 am Freitag", "March 3 at 7"],
        "18:00": ["March 3, 6 pm", "moved to 6 pm", "2027-03-01 at 18:00", "am 3. März um 18 Uhr"],
        None: [
            *("25:00", "7 or 8", "7:00 to 8:15", "soon", "555 0123", "", 8.15, True),
            *("7 to 8 pm", "from 2 to 4 pm", "ten to eleven", "20 to 22", "7pm-8", "7 pm till 8", "7, 8 pm"),
            *("noon to 2", "after 7", "not before 8 pm", "in 2 hours", "2 people", "March 3", "7 am or pm"),
            *("von 7 Uhr bis 8", "ab 19 Uhr", "dreiviertel acht", "fünf vor halb acht Uhr"),
        ],
    },
    "date": {
        "2027-03-01": [
            "2027-03-01",
            "March 1st",
            "the first of March, 2027",
            "1. März",
            "1.3.2027",
            "2027-03-01T19:00",
        ],
        "2027-03-25": ["3/25/2027", "25/3", "Thursday, March twenty-fifth"],
        "2026-12-30": ["today, Wednesday", "heute, Mittwoch", "heute Morgen"],
        "2026-12-31": ["tomorrow", "morgen", "tomorrow, Thursday, December 31"],
        "2027-01-01": ["Friday", "Friday at 7", "the day after tomorrow", "Freitag Morgen"],
        None: [
            *("2027-02-30", "3/4/2027", "next Friday", "Friday the 12th", "March 1 or 2", "soon", 20270301),
            *("Wednesday", "today, Thursday", "Friday, March 1", "tomorrow, March 1", "today and tomorrow"),
            *("March 1 to 3", "March 1-3", "1-3 March", "March 1, 2", "3/25 to 3/27", "Wednesday to Friday"),
            *("after March 1", "not Friday", "every Friday", "a Friday in March", "Friday at 7 next week"),
            *("1. und 2. März", "ab Freitag", "übernächsten Freitag"),
        ],
    },
    "amount": {
        "$12.50": ["$12.50", "12.5 dollars", "twelve dollars and fifty cents"],
        "€1234.50": ["1.234,50 €", "EUR 1,234.50"],
        "250.00 CHF": ["two hundred and fifty francs"],
        "1200.00": ["1,200", 1200, "1200 for the axolotl"],
        "$2.50": ["two and a half dollars"],
        "$1.50": ["a dollar fifty"],
        "€1.50": ["ein Euro fünfzig"],
        "$0.50": ["$.50"],
        None: [
            *("10 to 20 dollars", "4111111111111111", "202 555 0143", "5k", "free-ish", True, float("nan")),
            *("two and a quarter dollars", "two and a half thousand", "a few hundred dollars", "150 cents"),
            *("under $20", "up to $20", "$20 or more", "$20+", "20%", "$3.499", "2 bn"),
            *("ab 20 Euro", "zwei und ein halber Euro", "3 Milliarden"),
        ],
    },
}


@pytest.mark.parametrize(
    ("kind", "given", "kept"),
    [(kind, one, kept) for kind, values in VALUES.items() for kept, given in values.items() for one in given],
)
def test_a_closed_field_keeps_the_value_and_nothing_else(kind, given, kept):
    field = result_field(f"it:{kind}")

    # On a German call, a model may report in either language.
    assert (field.closed, value_of(field, given, A_WEDNESDAY, "de")) == (True, kept)
    if not re.search("Uhr|Viertel|halb|zwanzig|Freitag|März|heute|Euro|morgen", str(given)):
        assert value_of(field, given, A_WEDNESDAY) == kept


# In the order of es, fr, it, pt and nl.
IN_OTHER_LANGUAGES = [
    (
        "time",
        "20:15",
        "a las ocho y cuarto de la tarde|20h15|alle venti e quindici|às 20h15|kwart over acht 's avonds",
    ),
    (
        "time",
        "19:30",
        "las siete y media de la noche|sept heures et demie du soir|sette e mezza di sera"
        "|sete e meia da noite|half acht 's avonds",
    ),
    (
        "time",
        "7:45",
        "las ocho menos cuarto|huit heures moins le quart|le otto meno un quarto|quinze para as oito|kwart voor acht",
    ),
    (
        "time",
        "13:00",
        "a la una de la tarde|une heure de l'après-midi|all'una del pomeriggio|uma da tarde|één uur 's middags",
    ),
    (
        "time",
        "09:00",
        "mañana a las 9 de la mañana|demain à 9 h du matin|domattina alle 9"
        "|amanhã às 9 da manhã|morgenochtend om 9 uur",
    ),
    (
        "time",
        "12:30",
        "12 y media del mediodía|midi et demi|mezzogiorno e mezzo|meio-dia e meia|half één 's middags",
    ),
    (
        "time",
        "18:00",
        "el 3 de marzo a las 18 horas|le 3 mars à 18 heures|il 3 marzo alle ore 18"
        "|3 de março às 18 horas|3 maart om 18 uur",
    ),
    ("time", "20:15", "8:15 PM|8:15 PM|8:15 PM|8:15 PM|8:15 PM"),
    ("time", None, "después de las 7|après 19h|dopo le 7|depois das 7|na 7 uur"),
    ("time", None, "de 7 a 8 de la tarde|de 7 à 8h|dalle 7 alle 8|das 7 às 8h|van 7 tot 8 uur"),
    ("time", None, "a las 7 o a las 8|7 ou 8 heures|alle 7 o alle 8|7 ou 8 horas|7 of 8 uur"),
    ("time", None, "en 2 horas|dans 2 heures|tra 2 ore|em 2 horas|over 2 uur"),
    ("time", None, "un momento|un instant|un attimo|um momento|een moment"),
    ("time", None, "ab 19 Uhr|ab 19 Uhr|ab 19 Uhr|ab 19 Uhr|ab 19 Uhr"),
    (
        "date",
        "2027-03-01",
        "el primero de marzo de 2027|le 1er mars 2027|il primo marzo|1º de março de 2027 às 7|de eerste maart",
    ),
    (
        "date",
        "2027-03-25",
        "jueves veinticinco de marzo|jeudi vingt-cinq mars|giovedì venticinque marzo"
        "|quinta-feira, vinte e cinco de março|donderdag vijfentwintig maart",
    ),
    ("date", "2026-12-31", "mañana por la mañana|demain après-midi|domani sera|amanhã de manhã|morgenmiddag"),
    ("date", "2026-12-30", "esta mañana|ce soir|stasera|hoje|vanavond"),
    ("date", "2027-01-01", "pasado mañana|après-demain|dopodomani|depois de amanhã|overmorgen"),
    (
        "date",
        "2027-01-01",
        "el viernes a las 7|vendredi à 7h|venerdì alle 7|sexta às 7|vrijdagmorgen om 7 uur",
    ),
    (
        "date",
        None,
        "el viernes que viene|vendredi prochain|venerdì prossimo|sexta que vem|volgende week vrijdag",
    ),
    ("date", None, "del 1 al 3 de marzo|du 1er au 3 mars|dal 1 al 3 marzo|de 1 a 3 de março|1 tot 3 maart"),
    ("date", None, "el viernes no|pas vendredi|non venerdì|sexta não|voor vrijdag"),
    ("date", None, "todos los viernes|chaque vendredi|ogni venerdì|toda sexta|elke vrijdag"),
    (
        "amount",
        "€12.50",
        "doce euros con cincuenta|12€50|dodici euro e cinquanta|doze euros e cinquenta cêntimos|twaalf euro vijftig",
    ),
    (
        "amount",
        "€1280.00",
        "mil doscientos ochenta euros|mille deux cent quatre-vingts euros|milleduecentottanta euro"
        "|mil duzentos e oitenta euros|twaalfhonderdtachtig euro",
    ),
    ("amount", "€101.00", "ciento un euros|cent un euros|centouno euro|cento e um euros|honderdeen euro"),
    ("amount", "€1.00", "un euro|un euro|un euro|um euro|één euro"),
    ("amount", None, "más de 20 euros|moins de 20 euros|almeno 20 euro|até 20 reais|ruim 20 euro"),
    ("amount", None, "dos millones|deux millions|due milioni|dois milhões|twee miljoen"),
    ("amount", None, "veinte por ciento|vingt pour cent|venti per cento|vinte por cento|twintig procent"),
]


@pytest.mark.parametrize(("kind", "kept", "given"), IN_OTHER_LANGUAGES)
def test_a_value_is_read_in_the_calls_language(kind, kept, given):
    said = dict(zip(("es", "fr", "it", "pt", "nl"), given.split("|"), strict=True))
    read = {code: value_of(result_field(f"it:{kind}"), one, A_WEDNESDAY, code) for code, one in said.items()}

    assert read == dict.fromkeys(said, kept)


@pytest.mark.parametrize(
    ("language", "given", "kept"),
    [
        ("pt", "R$ 1.234,50", "1234.50 BRL"),
        ("pt", "doze reais e cinquenta centavos", "12.50 BRL"),
        ("es", "trescientos pesos", "300.00 pesos"),
        ("fr", "septante-cinq francs", "75.00 CHF"),
        ("fr", "50 cents", "0.50"),
        ("de", "zweitausenddreihundertfünfzig Euro", "€2350.00"),
        ("nl", "€ 25,-", "€25.00"),
    ],
)
def test_an_amount_is_read_as_its_country_writes_it(language, given, kept):
    assert value_of(result_field("it:amount"), given, language=language) == kept
