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
    ("en", "Dr. Lee has MP3 files, v1.2.3, 24/7.", "Dr. Lee has MP3 files, v1.2.3, twenty-four seven."),
    ("en", "Call 911, dial 999 or 112.", "Call nine one one, dial nine nine nine or one one two."),
    ("en", "Call 150 people, order 200 cups.", "Call one hundred fifty people, order two hundred cups."),
    ("en", "Your confirmation number is 583921.", "Your confirmation number is five eight three, nine two one."),
    ("en", "The code for the door is 123-456.", "The code for the door is one two three, four five six."),
    ("en", "The number of guests is 120.", "The number of guests is one hundred twenty."),
    ("en", "It ends in 4142.", "It ends in four one four two."),
    ("en", "The card ending 2027.", "The card ending two zero two seven."),
    ("en", "The room is 150, or 120 each way.", "The room is one hundred fifty, or one hundred twenty each way."),
    ("en", "Ends in 120 days, ends in 2027.", "Ends in one hundred twenty days, ends in twenty twenty-seven."),
    ("en", "Room 1204, Flight BA 2490 leaves.", "Room twelve oh four, Flight BA twenty-four ninety leaves."),
    ("en", "BA2490 is X7K9.", "B A two four nine zero is X seven K nine."),
    ("en", "$12.50/hour or $5 / ticket", "twelve dollars and fifty cents per hour or five dollars per ticket"),
    ("en", "$1,200/month, 3 times/wk", "one thousand two hundred dollars per month, three times per week"),
    ("en", "$5k, $1.5M or US$50.", "five thousand dollars, one point five million dollars or fifty US dollars."),
    ("en", "$10-20 or $5-10k/yr", "ten to twenty dollars or five to ten thousand dollars per year"),
    ("en", "3/15, or on 3/4.", "March fifteenth, or on March fourth."),
    ("en", "Add 1 1/2 cups, rated 4/5.", "Add one and a half cups, rated four out of five."),
    ("en", "2027-03-04T09:00:00", "March fourth, twenty twenty-seven at nine AM"),
    ("en", "2027-03-04T21:05+01:00", "March fourth, twenty twenty-seven at nine oh five PM UTC plus one"),
    ("en", "12-25-2026", "December twenty-fifth, twenty twenty-six"),
    ("en", "25.12.2026 or 1.2.2026", "December twenty-fifth, twenty twenty-six or February first, twenty twenty-six"),
    ("en", "The 10TH at 0:20 am.", "The tenth at twelve twenty AM."),
    ("en", "To 3150 old mill road # 206.", "To thirty-one fifty old mill road number two oh six."),
    ("en", "At 731 Elm Gardens, Ohio 44101.", "At seven thirty-one Elm Gardens, Ohio four four one, zero one."),
    ("en", "At 118-02 Elm Avenue # C.", "At one eighteen zero two Elm Avenue number C."),
    ("en", "A 120 minute drive.", "A one hundred twenty minute drive."),
    ("de", "Rufen Sie die 112 an, Zimmer 1204.", "Rufen Sie die eins eins zwei an, Zimmer eins zwei null vier."),
    ("de", "Die Kundennummer lautet 5839.", "Die Kundennummer lautet fünf acht drei neun."),
    ("de", "Sie endet auf 4142.", "Sie endet auf vier eins vier zwei."),
    ("de", "Rufen Sie 150 Kunden an.", "Rufen Sie einhundertfünfzig Kunden an."),
    ("de", "12,50 €/Std oder 1,5 Mio. €", "zwölf Euro fünfzig pro Stunde oder eins Komma fünf Millionen Euro"),
    ("de", "1 Million Euro, 2 Mrd. €", "eine Million Euro, zwei Milliarden Euro"),
    ("de", "Am 2027-03-04T09:00:00Z", "Am vierten März zweitausendsiebenundzwanzig um neun Uhr UTC"),
    ("de", "Am 01-02-2026", "Am ersten Februar zweitausendsechsundzwanzig"),
    ("en", "SIOBHAN's le creuset is in C++.", "shivawn's luh kroozay is in C plus plus."),
    ("de", "Um 8:00 Uhr, 1 Uhr oder 14.30 Uhr.", "Um acht Uhr, ein Uhr oder vierzehn Uhr dreißig."),
    ("de", "Das macht 12,50 € oder 1.200 Euro.", "Das macht zwölf Euro fünfzig oder eintausendzweihundert Euro."),
    ("de", "Am 3. März, der 01.04.2026.", "Am dritten März, der erste April zweitausendsechsundzwanzig."),
    ("de", "Im 2. Stock, Hauptstr. 5, 1 Minute.", "Im zweiten Stock, Hauptstraße fünf, eine Minute."),
    ("de", "Unter 030 1234567.", "Unter null drei null, eins zwei drei, vier fünf sechs sieben."),
    ("sv", "Siobhan kommer 8:00.", "shivawn kommer 8:00."),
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


@given(st.sampled_from(["en", "de"]), st.text("0123456789 .,:-+/#$€()@ampUhrkMT²٣İ", max_size=40))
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
