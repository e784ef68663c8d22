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
            *("ab 20 Euro", "zwei und ein halber Euro", "zweihundert fünfzig Euro", "3 Milliarden"),
        ],
    },
}


@pytest.mark.parametrize(
    ("kind", "given", "kept"),
    [(kind, one, kept) for kind, values in VALUES.items() for kept, given in values.items() for one in given],
)
def test_a_closed_field_keeps_the_value_and_nothing_else(kind, given, kept):
    field = result_field(f"it:{kind}")

    assert (field.closed, value_of(field, given, A_WEDNESDAY)) == (True, kept)
