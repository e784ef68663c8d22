import contextlib
from datetime import UTC, date, datetime, timedelta

import pytest

from knowledge.recall import cues
from knowledge.recall.search import Reach
from policy.channels import Channel
from tests.rig.recall import LONG_AGO, recalled, remember, talked
from voice_agent.conversation.recall import Recall
from voice_agent.language import packs, recall_words

# A memory, one that shares only the question's little words, and a question with other forms and no accents.
ASKED = [
    ("Reservé los vuelos.", "Cuando llueve, la puerta se atasca.", "¿Cuando hice la reservacion?"),
    ("Les chevaux mangent tôt.", "Quand il pleut, le toit fuit.", "Quand vient le cheval ?"),
    ("Ho prenotato due camere.", "Quando piove la porta cigola.", "Quando è la prenotazione?"),
    ("As reuniões são cedo.", "Quando chove a porta range.", "Quando e a minha reuniao?"),
    ("Ik heb de kamer geboekt.", "Wanneer het regent, lekt mijn dak.", "Wanneer is mijn boeking?"),
    ("Ich habe Äpfel eingekauft.", "Wann der Bus kommt, weiß ich nie.", "Wann war ich einkaufen?"),
]


async def test_a_question_finds_other_forms_of_its_words_in_each_language_without_an_embedder(
    database, agent
):
    for memory, other, _ in ASKED:
        await remember(database, agent, memory)
        await remember(database, agent, other)

    for memory, _, question in ASKED:
        assert await recalled(database, agent, question) == [memory]
        assert await recalled(database, agent, question, Channel.PHONE) == []


async def test_the_word_itself_comes_before_another_form(database, agent):
    await remember(database, agent, "Casa: azul")
    await remember(database, agent, "Caso: cerrado")

    assert await recalled(database, agent, "¿Cómo es la casa?") == ["Casa: azul", "Caso: cerrado"]


async def test_a_tools_keywords_are_in_the_language_of_the_conversation(database, agent):
    await remember(database, agent, "Reservamos el barco.")
    async with contextlib.aclosing(Recall(database, Reach(agent, Channel.OWNER_TEXT), None, "UTC")) as recall:
        assert await recall.search("reservado", turns=False) == []
        recall.add_turn("¿Qué hay de las vacaciones?")
        assert len(await recall.search("reservado", turns=False)) == 1


@pytest.mark.parametrize("word", ["hat", "son", "war"])
async def test_an_english_word_that_is_a_stop_word_elsewhere_is_searched_for(database, agent, word):
    await remember(database, agent, f"About the {word}.")

    assert await recalled(database, agent, word) == [f"About the {word}."]


async def test_ayer_finds_what_was_said_yesterday(database, agent):
    yesterday = (datetime.now(UTC).date() - LONG_AGO.date()).days - 1
    await talked(database, agent, "old", "user: Compré pan.", days_later=yesterday - 30)
    await talked(database, agent, "new", "user: Vendí el coche.", days_later=yesterday)

    assert await recalled(database, agent, "¿De qué hablamos ayer?") == ["Vendí el coche."]


@pytest.mark.parametrize(
    ("first", "length", "wordings"),
    [
        ("2026-01-06", 1, "ayer|hier soir|ieri|ontem|gisteravond|gestern"),
        ("2026-01-05", 1, "antes de ayer|avant-hier|l'altro ieri|anteontem|eergisteren|vorgestern"),
        (
            "2025-12-29",
            7,
            "la semana pasada|la semaine dernière|la scorsa settimana|semana passada|vorige week|letzte Woche",
        ),
        (
            "2025-12-01",
            31,
            "el mes pasado|le mois dernier|il mese scorso|no mês passado|vorige maand|im letzten Monat",
        ),
        (
            "2026-01-02",
            1,
            "el viernes pasado|vendredi dernier|venerdì scorso|sexta-feira passada|afgelopen vrijdag|letzten Freitag",
        ),
        (
            "2023-05-01",
            1,
            "el 1 de mayo de 2023|le 1er mai 2023|il 1º maggio 2023|1 de maio de 2023|1 mei 2023|1. Mai 2023",
        ),
        (
            "2024-03-01",
            31,
            "marzo de 2024|en mars 2024|a marzo del 2024|em março de 2024|maart 2024|im März 2024",
        ),
    ],
)
def test_dates_mean_the_same_days_in_each_language(first, length, wordings):
    start = date.fromisoformat(first)
    for language, said in zip(("es", "fr", "it", "pt", "nl", "de"), wordings.split("|"), strict=True):
        days = cues.days_meant(recall_words.dates_in_english(said, language), date(2026, 1, 7))
        assert days == [(start, start + timedelta(length))], said


@pytest.mark.parametrize(
    ("said", "language"), [("el coche de Julio", "es"), ("o carro do Marco", "pt"), ("Wer war hier?", "de")]
)
def test_a_name_or_another_languages_word_is_no_date(said, language):
    assert recall_words.dates_in_english(said, language) == ""


def test_every_language_but_english_has_endings_and_the_same_phrases_for_days():
    others = [recall_words.words_of(code) for code in packs.codes() if code != "en"]

    assert all(one.endings and list(one.days) == list(others[0].days) for one in others)
