import pytest

from policy.contact_match import best
from voice_agent.language.contact_words import WORDS, request_in, vocabulary

BOOK = {
    "Plumber Joe": "",
    "Luigis": "",
    "Golden Dragon Restaurant": "",
    "Dr Patel": "dentist, Tuesdays",
    "Anna Patel": "",
    "Mum": "",
    "John Smith": "",
    "Jon Lee": "",
    "Katherine O'Brien": "",
    "Søren Müller": "Klempner",
    "Électricien Dupont": "",
    "José Núñez": "fontanero",
    "Gianni": "idraulico",
    "João": "canalizador",
    "Piet de Vries": "loodgieter",
    "Mia": "",
    "Anne-Marie": "",
    "Acme Roofing": "",
    "Ольга": "",
}


def found(said):
    names = list(BOOK)
    return {names[one.place]: one.by for one in best(said, list(BOOK.items()), vocabulary())}


@pytest.mark.parametrize(
    ("said", "name", "by"),
    [
        ("plumber joe", "Plumber Joe", "name"),
        ("Luigi\u2019s", "Luigis", "name"),
        ("jose nunez", "José Núñez", "name"),
        ("Mia", "Mia", "name"),
        ("ольга", "Ольга", "name"),
        ("the plumber", "Plumber Joe", "word"),
        ("Joe the plumber", "Plumber Joe", "word"),
        ("Luigi's restaurant", "Luigis", "word"),
        ("Luigi's pizza", "Luigis", "word"),
        ("Luigi", "Luigis", "word"),
        ("my mother", "Mum", "word"),
        ("Doctor Patel", "Dr Patel", "word"),
        ("l'électricien", "Électricien Dupont", "word"),
        ("Annemarie", "Anne-Marie", "word"),
        ("Devries", "Piet de Vries", "word"),
        ("my dentist's office", "Dr Patel", "note"),
        ("meinen Klempner", "Søren Müller", "note"),
        ("al fontanero", "José Núñez", "note"),
        ("l'idraulico", "Gianni", "note"),
        ("o meu canalizador", "João", "note"),
        ("de loodgieter", "Piet de Vries", "note"),
        ("Catherine O'Brian", "Katherine O'Brien", "sound"),
        ("Soren Mueller", "Søren Müller", "sound"),
        ("Jon Smyth", "John Smith", "sound"),
    ],
)
def test_a_contact_is_found_by_what_people_call_them(said, name, by):
    assert found(said) == {name: by}


@pytest.mark.parametrize(
    ("said", "names"), [("John", {"John Smith", "Jon Lee"}), ("Patel", {"Dr Patel", "Anna Patel"})]
)
def test_all_who_fit_about_as_well_are_given(said, names):
    assert found(said).keys() == names


@pytest.mark.parametrize(
    "said",
    [
        "",
        "?",
        "the",
        "the baker",
        "John Miller",
        "Katherine Wu",
        "Joe the baker",
        "Mario's restaurant",
        "Иван",
    ],
)
def test_one_shared_word_does_not_make_someone_else_a_match(said):
    assert found(said) == {}


@pytest.mark.parametrize(
    ("said", "language", "who", "objective"),
    [
        ("Ring the plumber.", "en", "the plumber", ""),
        ("Could you call Dr. Patel and ask when he opens?", "en", "Dr. Patel", "Ask when he opens."),
        ("Ruf bitte den Klempner an und frag, wann er kommt.", "de", "den Klempner", "Frag, wann er kommt."),
        ("Llama al fontanero.", "es", "al fontanero", ""),
        ("Appelle l'électricien pour demander un devis.", "fr", "l'électricien", "Demander un devis."),
        ("Chiama l'idraulico.", "it", "l'idraulico", ""),
        ("Liga para o canalizador.", "pt", "o canalizador", ""),
        ("Kun je de loodgieter bellen?", "nl", "de loodgieter", ""),
    ],
)
def test_a_request_to_ring_is_read_in_each_language(said, language, who, objective):
    assert request_in(said) == (language, who, True, objective)
    assert len(WORDS[language].ordinals) == 5


@pytest.mark.parametrize(
    "said",
    ["Call me Sam.", "Remind me to call Joe.", "Did Joe call?", "What is my phone number?", "Call it a day."],
)
def test_other_talk_of_calls_is_no_request(said):
    assert request_in(said) is None
