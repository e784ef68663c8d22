import pytest

from voice_agent.language.booking_words import (
    Request,
    is_same_name,
    reference_in,
    request_in,
    service_in,
)

REQUESTS = {
    "en": ("I'd like to book a haircut", "Can I move my booking?", "Cancel my booking", "How much is it to cancel?"),
    "de": ("Ich hätte gern einen Termin", "Termin verschieben, bitte", "Ich möchte absagen", "Was kostet Stornieren?"),
    "es": ("Quería pedir cita", "Quiero cambiar mi cita", "Quiero anular la cita", "¿Cuánto cuesta cancelar?"),
    "fr": ("Je voudrais prendre rendez-vous", "Je dois le déplacer", "Je veux annuler", "Combien pour annuler ?"),
    "it": ("Vorrei prenotare", "Devo spostare l'appuntamento", "Devo disdire", "Quanto costa annullare?"),
    "pt": ("Quero marcar um corte", "Preciso remarcar", "Quero desmarcar", "Quanto custa cancelar?"),
    "nl": ("Ik wil een afspraak maken", "Ik wil mijn afspraak verzetten", "Ik wil afzeggen", "Wat kost annuleren?"),
}  # fmt: skip


@pytest.mark.parametrize("language", REQUESTS)
def test_a_request_is_told_from_the_others_and_from_a_question(language):
    found = [request_in(said, language) for said in REQUESTS[language]]
    assert found == [Request.BOOK, Request.MOVE, Request.CANCEL, None]


@pytest.mark.parametrize(
    ("said", "service"),
    [
        ("a hair cut please", "Haircut"),
        ("an appointment for a checkup", "Check-up"),
        ("the color", "Hair colour"),
        ("a deep tissue massage", "Deep tissue massage"),
        ("a massage", None),
        ("an appointment", None),
    ],
)
def test_a_service_is_found_as_a_recogniser_writes_it_and_never_guessed(said, service):
    names = (
        "Haircut",
        "Hair colour",
        "Check-up",
        "Deep tissue massage",
        "Sports massage",
        "Dental appointment",
    )
    assert service_in(said, names, "en") == service


def test_a_surname_in_another_spelling_is_the_same_name_and_a_first_name_is_not():
    given = ("Anne Smyth", "Smith", "Ann", "Ann Jones", "")
    assert [is_same_name(one, "Ann Smith") for one in given] == [True, True, False, False, False]
    assert not is_same_name("", "")


def test_a_reference_is_six_digits_however_they_are_written():
    for said in ("481207", "It's 481,207.", "four eight one, two oh seven", "48 12 07"):
        assert reference_in(said, "en", 6) == "481207", said
    assert reference_in("202 555 0143", "en", 6) is None
