import json

import pytest

from policy.mentions import Finder, alike, without_others

JOHN = Finder(["+12025550143", "+4930123456"], ["Dr. John Müller (dentist)"], ["John Baker"])


def cut(text, finder=JOHN, certain=True):
    return [text[start:end] for start, end in finder.spans(text, certain=certain)]


@pytest.mark.parametrize(
    "written",
    [
        *("+12025550143", "+1 (202) 555-0143", "(202) 555-0143", "202.555.0143", "001 202 555 0143"),
        *("+1, 2 0 2, 5 5 5, 0 1 4 3", "030 123456", "+49 (0)30 12 34 56", "030/123456"),
        *("John Müller", "JOHN MÜLLER", "john muller", "Müller, John"),
        *("John Mueller", "John K. Müller", "MÜLLER John", "Müller,John"),
    ],
)
def test_a_number_or_a_whole_name_is_certain_however_it_is_written(written):
    assert cut(f"Ask {written} about it.") == [written]


@pytest.mark.parametrize(
    ("one", "other"),
    [("Jörg Weiß", "Joerg Weiss"), ("Zoé Lebœuf", "Zoé Leboeuf"), ("Ötzi Bär", "OETZI BAER")],
)
def test_a_letter_and_the_two_that_stand_for_it_are_the_same_name(one, other):
    assert cut(other, Finder([], [one])) == [other]
    assert cut(one, Finder([], [other])) == [one]
    assert cut(other, Finder([], [one], [other])) == []


def test_a_middle_initial_is_theirs_unless_they_have_another():
    finder = Finder([], ["John Adam Smith"])

    assert cut("John A. Smith, not John B. Smith", finder) == ["John A. Smith"]
    assert cut("I gave Bob Müller John's key, and John a Müller yoghurt.") == []


def test_they_are_found_behind_the_escapes_of_json():
    assert len(cut(json.dumps({"text": "Hello,\nJohn Müller\n2025550143"}))) == 2


@pytest.mark.parametrize(
    "other",
    ["John", "John Baker", "John Müllerson", "Mrs Müller", "+12025550144", "20255501431", "a2025550143f"],
)
def test_what_may_be_another_person_is_never_certain(other):
    assert cut(f"Ask {other} about it.") == []


@pytest.mark.parametrize(
    "text",
    ["Invite Bob Müller, John Lee and me.", "Invite John, Müller and me.", "I saw John. Müller was out."],
)
def test_two_people_who_stand_side_by_side_are_not_taken_for_a_third(text):
    assert cut(text) == []
    assert sorted(cut(text, certain=False)) == ["John", "Müller"]


@pytest.mark.parametrize("name", ["Müller, John", "Müller, Dr. John", "John Müller, Jr."])
@pytest.mark.parametrize("written", ["John Müller", "Müller, John", "john.mueller"])
def test_a_name_that_is_stored_with_a_comma_is_found_in_either_order(name, written):
    assert cut(f"Ask {written} about it.", Finder([], [name])) == [written]


def test_a_part_of_a_name_is_possible_and_a_title_is_not():
    assert cut("Dr. Johnson told john of Müller's dentist.", certain=False) == ["john", "Müller"]


@pytest.mark.parametrize(
    ("name", "others"), [("John", []), ("Mrs Smith", []), ("John Smith", ["John A. Smith"])]
)
def test_a_single_name_or_one_that_another_has_too_is_only_possible(name, others):
    finder = Finder([], [name], others)

    assert cut(name, finder) == []
    assert cut(name, finder, certain=False) != []


def test_a_household_shares_a_last_name_and_a_recogniser_spells_its_own_way():
    assert [alike("Ann Miller", name) for name in ("Anne", "Mrs Miller", "Bob Miller")] == [True, True, False]
    assert alike("Plumber Joe", "Joe Smith")


def test_a_sentence_that_names_another_is_left_out_whole():
    text = (
        "John Müller came on 2026-03-04. Bea's rash is back. Ring 202 555 0199 first. He is on 202 555 0143."
    )

    assert (
        without_others(text, JOHN, ["Bea Low"], "-")
        == "John Müller came on 2026-03-04. - - He is on 202 555 0143."
    )


def test_another_is_also_named_by_their_last_name_alone():
    text = "John Müller is being sued by Mr Low. His blood pressure is low. Ask Joe's wife."

    assert without_others(text, JOHN, ["Bea Low", "Plumber Joe"], "-") == "- His blood pressure is low. -"
