import pytest

from voice_agent.language.person_names import name_in


@pytest.mark.parametrize(
    ("language", "said", "asked", "name"),
    [
        ("en", "Ann Smith.", True, "Ann Smith"),
        ("en", "um, it's ann o'neil please", True, "Ann O'Neil"),
        ("en", "April Jones, at three", True, "April Jones"),
        ("en", "and Smith.", True, "Ann Smith"),
        ("en", "An Smith", True, "Ann Smith"),
        ("en", "can Smith.", True, ""),
        ("en", "Under Smith.", True, "Smith"),
        ("de", "und Schmidt.", True, ""),
        ("en", "Jane doe", True, "Jane Doe"),
        ("en", "Ann please", True, "Ann"),
        ("en", "May.", True, "May"),
        ("en", "Tuesday at three.", True, ""),
        ("en", "Hi, this is Ann Smith and I need a haircut", False, "Ann Smith"),
        ("en", "I'm calling for a haircut for Tuesday", False, ""),
        ("en", "No, the name is wrong", False, ""),
        ("de", "Ich heiße Jörg von Stein, am Montag bitte", False, "Jörg von Stein"),
        ("en", "Ann Smith.", False, "Ann Smith"),
        ("en", "I'm sorry, Doctor Lee sent me", False, ""),
        ("en", "Ann Smith, it's urgent", True, "Ann Smith"),
        ("en", "Ann Smith, for Peter", True, "Ann Smith"),
        ("en", "Alright, it's Ann Smith", True, "Ann Smith"),
        ("en", "Ann, and my last name is Lee", True, "Ann Lee"),
        ("en", "Jon Smith, it's S M Y T H", True, "Jon Smyth"),
        ("en", "Mary Good", True, "Mary Good"),
        ("en", "Mary. Um, Smith.", True, "Mary Smith"),
        ("en", "Ann Smith. Haircut, please.", True, "Ann Smith"),
        ("en", "Ann Smith May 3, 1980", True, "Ann Smith"),
        ("fr", "Le Goff", True, "Le Goff"),
        ("fr", "C'est au nom de Marie Dupont, pour mardi", False, "Marie Dupont"),
        ("it", "Otto Rossi", True, "Otto Rossi"),
        ("nl", "anna de vries op dinsdag", True, "Anna de Vries"),
        ("es", "Domingo Pérez", True, "Domingo Pérez"),
        ("nl", "U spreekt met Anna van der Berg.", False, "Anna van der Berg"),
    ],
)
def test_a_name_is_taken_without_the_words_around_it(language, said, asked, name):
    found = name_in(said, language, asked=asked)

    assert (found.text if found else "") == name


def test_what_else_the_turn_says_is_left_for_other_readers():
    assert name_in("April Jones, on Tuesday", "en").rest.strip(" ,") == "on Tuesday"


def test_a_first_name_that_was_given_before_is_not_replaced_by_a_guess():
    assert name_in("and Smith.", "en", earlier="John") is None
