import pytest
from hypothesis import given
from hypothesis import strategies as st
from livekit.agents.types import TimedString

from knowledge.model_choices import ModelChoice
from tests.rig.fixtures import run
from voice_agent.models.spoken_form.form import SpokenForm, language_of
from voice_agent.models.spoken_form.stream import SpokenStream

NAMES = {"Siobhan": "shivawn", "Le Creuset": "luh kroozay", "C++": "C plus plus"}
EXAMPLES = [
    ("en", "At 8:00, 8:05 or 15:45.", "At eight o'clock, eight oh five or three forty-five PM."),
    ("en", "At 8:00 a.m. or 9pm, or 7 p.m.", "At eight AM or nine PM, or seven PM."),
    ("en", "Open 9:00-17:00 for 2-3 days.", "Open nine o'clock to five PM for two to three days."),
    ("en", "It is $12.50, not $1.", "It is twelve dollars and fifty cents, not one dollar."),
    ("en", "Pay £0.05 or $1.5 million or 20 EUR.", "Pay five pence or one point five million dollars or twenty euros."),
    ("en", "Call 202-555-0143.", "Call two zero two, five five five, zero one four three."),
    ("en", "Call (202) 555 0143 now.", "Call two zero two, five five five, zero one four three now."),
    ("en", "Or +12025550143", "Or plus one, two zero two, five five five, zero one four three"),
    ("en", "Or +1, 2 0 2, 5 5 5", "Or plus one, two zero two, five five five"),
    ("en", "On March 5, 2026 or 2026-03-06.", "On March fifth, twenty twenty-six or March sixth, twenty twenty-six."),
    ("en", "By 3 Dec or 12/25/26.", "By the third of December or December twenty-fifth, twenty twenty-six."),
    ("en", "The 21st of 1,200.", "The twenty-first of one thousand two hundred."),
    ("en", "It is 3.5% at -4°C.", "It is three point five percent at minus four degrees Celsius."),
    ("en", "At 1204 N. Oak St., Apt. 4.", "At twelve oh four North Oak Street, Apartment four."),
    ("en", "In Erie, PA 16501.", "In Erie, PA one six five, zero one."),
    ("en", "The code is 4821.", "The code is four eight two one."),
    ("en", "Mail ann.lee7@example.com.", "Mail ann dot lee seven at example dot com."),
    ("en", "See https://example.org/help?x=1.", "See example dot org slash help."),
    ("en", "Dr. Lee has MP3 files, v1.2.3, 24/7.", "Dr. Lee has MP3 files, v1.2.3, 24/7."),
    ("en", "SIOBHAN's le creuset is in C++.", "shivawn's luh kroozay is in C plus plus."),
    ("de", "Um 8:00 Uhr, 1 Uhr oder 14.30 Uhr.", "Um acht Uhr, ein Uhr oder vierzehn Uhr dreißig."),
    ("de", "Das macht 12,50 € oder 1.200 Euro.", "Das macht zwölf Euro fünfzig oder eintausendzweihundert Euro."),
    ("de", "Am 3. März, der 01.04.2026.", "Am dritten März, der erste April zweitausendsechsundzwanzig."),
    ("de", "Im 2. Stock, Hauptstr. 5, 1 Minute.", "Im zweiten Stock, Hauptstraße fünf, eine Minute."),
    ("de", "Unter 030 1234567.", "Unter null drei null, eins zwei drei, vier fünf sechs sieben."),
    ("fr", "Siobhan vient à 8:00.", "shivawn vient à 8:00."),
]  # fmt: skip


async def streamed(stream, parts):
    async def coming():
        for part in parts:
            yield part

    return [said async for said in stream.spoken(coming())]


@pytest.mark.parametrize(("language", "written", "spoken"), EXAMPLES)
async def test_text_is_said_as_people_say_it_whole_or_letter_by_letter(language, written, spoken):
    form = SpokenForm(language, NAMES)
    assert form.of(written) == spoken
    assert "".join(await streamed(SpokenStream(form), written)) == spoken


@given(st.sampled_from(EXAMPLES), st.sets(st.integers(0, 50)))
def test_no_cut_between_parts_changes_what_is_said_and_the_timed_words_are_the_written_ones(example, cuts):
    language, written, spoken = example
    stream, places = SpokenStream(SpokenForm(language, NAMES)), sorted(cuts)
    parts = [written[start:end] for start, end in zip([0, *places], [*places, None], strict=True)]
    assert "".join(run(streamed(stream, parts))) == spoken
    assert "".join(stream.written([TimedString(word) for word in spoken.split()])) == written


@given(st.sampled_from(["en", "de"]), st.text("0123456789 .,:-+/$€()@ampUhr²٣İ", max_size=40))
def test_any_text_can_be_said_and_is_kept_as_written(language, text):
    assert "".join(piece.written for piece in SpokenForm(language, NAMES).pieces(text)) == text


@pytest.mark.parametrize("clause", ["I can do that,", "It is 12.50, ", "好的"])
def test_a_finished_clause_is_not_held_back(clause):
    assert SpokenForm("en", NAMES).settled(clause, 0) == len(clause)


async def test_half_of_an_amount_does_not_count_as_said():
    stream = SpokenStream(SpokenForm("en"))
    await streamed(stream, ["Send $12.50 now."])
    assert stream.written([TimedString(word) for word in ("Send", "twelve", "dollars")]) == ["Send "]


def test_the_language_is_the_voices_or_else_the_recognisers():
    hosted = ModelChoice(provider="openai")
    assert language_of(ModelChoice(provider="local", model="de_DE-thorsten-medium")) == "de"
    assert language_of(hosted, ModelChoice(provider="openai", language="fr")) == "fr"
    assert language_of(hosted, hosted) == "en"
