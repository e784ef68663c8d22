from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from knowledge.recall.question import asked
from voice_agent.language import recall_words

NOW = datetime(2026, 12, 9, 12, tzinfo=UTC)


def latest_day(question, language):
    spans = asked(question, [], NOW, ZoneInfo("UTC"), recall_words.wording([question], language)).spans
    return spans[-1][0].date() if spans else None


@pytest.mark.parametrize(
    ("language", "question"),
    [
        ("en", "What did April say about the boat?"),
        ("en", "when is june coming"),
        ("en", "Is August allergic to nuts?"),
        ("en", "Do I have a photo of May?"),
        ("en", "What grows in June's garden?"),
        ("en", "Did I lend April 20 dollars?"),
        ("en", "Do I owe August 2000 euros?"),
        ("en", "Is Tom interested in June?"),
        ("en", "Where are the 2 of April's keys?"),
        ("en", "May 3 people come?"),
        ("de", "Was hat August über das Boot gesagt?"),
        ("de", "Habe ich April 5 Bücher geliehen?"),
        ("de", "Schulde ich Mai 2000 Euro?"),
        ("es", "¿Por qué no confío en Julio?"),
        ("es", "¿Le debo a Abril 2000 euros?"),
        ("es", "¿Ha pasado Domingo por la tienda?"),
        ("fr", "Est-ce que je dois à Avril 2000 euros ?"),
        ("fr", "Pourquoi ai-je confiance en Mai ?"),
        ("it", "Cosa ha detto April della barca?"),
        ("pt", "Por que eu não confio em Marco?"),
        ("nl", "Wat heeft April over de boot gezegd?"),
        ("nl", "Is Tom geïnteresseerd in Juni?"),
    ],
)
def test_a_person_with_the_name_of_a_month_or_a_day_is_no_date(language, question):
    assert latest_day(question, language) is None


@pytest.mark.parametrize(
    ("language", "question", "day"),
    [
        ("en", "What did April say in June?", "2026-06-01"),
        ("en", "What did June say yesterday?", "2026-12-08"),
        ("en", "What did I book last April?", "2026-04-01"),
        ("en", "Who rang at the end of August?", "2026-08-01"),
        ("en", "Who rang in mid-May?", "2026-05-01"),
        ("en", "Who rang on June 3 about the boat?", "2026-06-03"),
        ("en", "Who rang June 3rd about the boat?", "2026-06-03"),
        ("en", "Who rang August 3?", "2026-08-03"),
        ("en", "Where was the May 2023 trip to?", "2023-05-01"),
        ("en", "What about October?", "2026-10-01"),
        ("de", "Was hat August im Mai gesagt?", "2026-05-01"),
        ("es", "¿Qué dijo Julio en abril?", "2026-04-01"),
        ("es", "¿Qué dijo Domingo el pasado domingo?", "2026-12-06"),
        ("fr", "Qu'a dit Avril en mai 2024 ?", "2024-05-01"),
    ],
)
def test_the_same_words_are_a_date_where_the_sentence_makes_them_one(language, question, day):
    assert latest_day(question, language) == date.fromisoformat(day)
