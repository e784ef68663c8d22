from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from voice_agent.language import briefing_words
from voice_agent.language.briefing_words import WORDS, Request

# A Wednesday.
NOW = datetime(2027, 3, 3, 10, tzinfo=ZoneInfo("Europe/Berlin"))


@pytest.mark.parametrize("code", WORDS)
def test_the_text_of_a_languages_schedule_asks_for_the_briefing_in_that_language(code):
    assert briefing_words.language_of(WORDS[code].request) == code


@pytest.mark.parametrize(
    ("said", "wanted"),
    [
        ("Could you read me my morning briefing, please?", Request("en")),
        ("Brief me.", Request("en")),
        ("Brief me every weekday at 7:30.", Request("en", None, "30 7 * * 1-5")),
        ("Every morning at seven, give me my briefing", Request("en", None, "0 7 * * *")),
        (
            "Brief me on Mondays and Fridays at 6 p.m. by email",
            Request("en", None, "0 18 * * 1,5", "notification"),
        ),
        ("Ring me with my briefing every day at half past six", Request("en", None, "30 6 * * *", "call")),
        ("Brief me tomorrow at 8 a.m.", Request("en", "2027-03-04 08:00")),
        ("Brief me at three", Request("en", "2027-03-03 15:00")),
        ("Gib mir werktags um halb acht mein Briefing", Request("de", None, "30 7 * * 1-5")),
        ("Dame mi resumen todos los días a las siete y media", Request("es", None, "30 7 * * *")),
        ("Donne-moi mon briefing en semaine à 7h30", Request("fr", None, "30 7 * * 1-5")),
        ("Dammi il mio briefing ogni lunedì alle 7:30", Request("it", None, "30 7 * * 1")),
        ("Me dê o meu resumo todos os dias úteis às 7h30", Request("pt", None, "30 7 * * 1-5")),
        ("Geef me elke werkdag om half acht mijn briefing", Request("nl", None, "30 7 * * 1-5")),
    ],
)
def test_a_request_is_read_with_its_times_and_its_way(said, wanted):
    assert briefing_words.read(said, NOW) == wanted


@pytest.mark.parametrize(
    "said",
    [
        "Don't brief me every weekday at 7:30.",
        "Cancel my briefing at 7:30.",
        "Brief me on the budget.",
        "What is a briefing?",
        "Remind me tomorrow at nine about the briefing.",
        "Give me my briefing and email it to Bob.",
        "Brief me every weekday.",
        "Brief me every day except Sunday at 7.",
        "Brief me every other day at 7.",
        "Brief me every month at 7.",
        "Brief me every day at 7 am and at 6 pm.",
        "The briefing is at ten.",
    ],
)
def test_anything_more_or_less_than_a_request_is_left_to_the_model(said):
    assert briefing_words.read(said, NOW) is None


def test_an_instruction_to_the_agent_is_told_from_a_message_to_the_owner():
    tasks = (
        "Tell me the weather",
        "Sum up the news on heat pumps.",
        "Sag mir, wer angerufen hat",
        "Brief me",
    )
    messages = (
        "Take the cake out.",
        "Check the oven.",
        "Give Mum a ring.",
        "Briefing at ten!",
        "Resume work.",
    )

    assert [text for text in (*tasks, *messages) if briefing_words.is_instruction(text)] == list(tasks)
