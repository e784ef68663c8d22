import pytest

from voice_agent.language.identification import asked_for, is_only_a_name, spoken_in
from voice_agent.language.phrases import LANGUAGES

ALL = tuple(LANGUAGES)


@pytest.mark.parametrize(
    ("said", "code"),
    [
        ("Hola, quería pedir una cita para mañana.", "es"),
        ("Bonjour, je voudrais prendre rendez-vous.", "fr"),
        ("Buongiorno, vorrei prenotare un tavolo.", "it"),
        ("Bom dia, eu queria marcar uma consulta.", "pt"),
        ("Goedemorgen, ik wil graag een afspraak maken.", "nl"),
        ("Ich hätte gern einen Termin.", "de"),
    ],
)
def test_a_sentence_changes_the_language_only_to_one_that_is_offered(said, code):
    assert spoken_in(said, "en", ALL) == code
    assert spoken_in(said, "en", [one for one in ALL if one != code]) == "en"


@pytest.mark.parametrize(
    "said",
    [
        "Sí.",
        "No, no, no.",
        "Merci beaucoup!",
        "Okay, ciao.",
        "Juan de la Cruz.",
        "Jan van der Meer.",
        "A table at La Casa de los Abuelos, please.",
        "I would like the chili con carne.",
    ],
)
def test_a_short_or_borrowed_word_or_a_name_changes_nothing(said):
    assert spoken_in(said, "en", ALL) == "en"


@pytest.mark.parametrize(
    ("said", "code"),
    [
        ("¿Habla español?", "es"),
        ("Sorry, can we speak French, please?", "fr"),
        ("No hablo inglés. ¿Puede hablar en español?", "es"),
        ("Kann ich, äh, sprechen Sie Englisch?", "en"),
        ("In het Nederlands, graag.", "nl"),
        ("No hablo inglés.", None),
        ("I don't speak Spanish.", None),
        ("I teach French.", None),
        ("Do you have the menu in Italian?", None),
        ("Italian.", None),
    ],
)
def test_a_language_is_asked_for_only_by_a_request_to_speak_it(said, code):
    assert asked_for(said, ALL) == code


def test_a_bare_name_counts_only_for_a_language_that_is_offered():
    assert [is_only_a_name("Español, por favor.", offered) for offered in (ALL, ("en", "fr"))] == ["es", None]
