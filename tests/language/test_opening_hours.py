"""Saying opening hours, and noticing a question about them. The sentences are model-labelled."""

from datetime import UTC, date, datetime

import pytest

from policy import hours_text
from policy.errors import InvalidInputError
from policy.hours import DatedHours, Hours
from voice_agent.calendars.timetables import holiday_place, timetable_of
from voice_agent.language import opening_hours

NOW = datetime(2027, 1, 5, 19, tzinfo=UTC)
AWAY = DatedHours(first=date(2027, 1, 14), last=date(2027, 1, 26))
HOURS = Hours(
    weekly=hours_text.weekly("Mon-Fri 9-12, 14-18:30; Sat 9am-1pm"), holidays="DE-BY", exceptions=(AWAY,)
)
ASKED = {
    "en": ("When are you open?", "What time do you close today?", "Are you open on Saturday?"),
    "de": ("Wann haben Sie geöffnet?", "Wie sind Ihre Öffnungszeiten?", "Wann schließen Sie?"),
    "es": ("¿A qué hora abren?", "¿Cuál es su horario?", "¿Están abiertos el sábado?"),
    "fr": ("Quels sont vos horaires ?", "Êtes-vous ouverts samedi ?", "À quelle heure fermez-vous ?"),
    "it": ("Quando siete aperti?", "A che ora chiudete?", "Quali sono i vostri orari?"),
    "pt": ("Qual é o horário de funcionamento?", "A que horas vocês abrem?", "Estão abertos no sábado?"),
    "nl": ("Wat zijn uw openingstijden?", "Hoe laat gaan jullie dicht?", "Bent u zaterdag open?"),
}
OTHER = {
    "en": ("Do you have an opening on Friday?", "Are you open to a discount?", "When can I open an account?"),
    "de": ("Wann kann ich einen Termin haben?", "Wann kann ich zu Ihnen kommen?"),
    "es": ("¿Qué horarios tienen libres?",),
    "fr": ("Je voudrais ouvrir un compte.",),
    "it": ("Vorrei aprire un conto.",),
    "pt": ("Tem horário na sexta?",),
    "nl": ("Wanneer kan ik langskomen?",),
}


def test_the_answer_has_the_week_a_regions_holiday_a_whole_closure_and_the_next_opening():
    assert opening_hours.say_hours(timetable_of(HOURS, "Europe/Berlin", NOW), NOW, "en") == (
        "Our opening hours are Monday to Friday from 9 AM to 12 PM and from 2 PM to 6:30 PM, "
        "Saturday from 9 AM to 1 PM. "
        "We are closed on Wednesday, January 6. We are closed from Thursday, January 14 to Tuesday, January 26. "
        "We are closed at the moment, and open again on Thursday, January 7 at 9 AM."
    )


def test_a_lines_own_zone_holds_over_the_accounts():
    table = timetable_of(HOURS.model_copy(update={"time_zone": "America/New_York"}), "Europe/Berlin", NOW)

    assert (
        opening_hours.say_state(table, NOW, "de")
        == "Wir haben jetzt geöffnet und schließen heute um 18:30 Uhr."
    )


@pytest.mark.parametrize("language", ASKED)
def test_each_language_notices_the_question_and_answers_it(language):
    said = (*ASKED[language], *OTHER[language])

    assert tuple(one for one in said if opening_hours.is_asked_for(one, language)) == ASKED[language]
    assert "26" in opening_hours.say_hours(timetable_of(HOURS, "Europe/Berlin", NOW), NOW, language)


def test_a_place_of_holidays_is_named_by_code_or_by_name():
    given = ("de-by", "DE Bayern", "United States", "UK, Scotland", "us/ca")

    assert [holiday_place(one) for one in given] == ["DE-BY", "DE-BY", "US", "GB-SCT", "US-CA"]
    for wrong, said in (("Narnia", "No public holidays"), ("DE-XX", "Choose from: BB, BE")):
        with pytest.raises(InvalidInputError, match=said):
            holiday_place(wrong)
