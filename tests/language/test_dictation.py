import pytest
from hypothesis import given
from hypothesis import strategies as st

from voice_agent.language.dictation import corrected, normalised, phone_numbers

DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


@pytest.mark.parametrize(
    ("language", "said", "meant"),
    [
        ("en", "It's five five five, oh one, two three.", "It's 5550123."),
        ("en", "412. 555. 0143.", "4125550143."),
        ("en", "4-1-2, um, 5-5-5... 01 43", "4125550143"),
        ("en", "(412) 555-0143", "4125550143"),
        ("en", "412 To 6-8. 4142", "4122684142"),
        ("en", "555 0123. For 20 people.", "5550123. For 20 people."),
        ("en", "412.555.0143", "4125550143"),
        ("en", "double five five oh triple 2", "5550222"),
        ("en", "five two one sixty fifty five", "5216055"),
        ("en", "one eight hundred five five five twelve hundred", "18005551200"),
        ("en", "two hundred and two, 555, 0143", "2025550143"),
        ("en", "plus four four, 20 7946 0958", "+442079460958"),
        ("en", "oh two oh, seven nine four six, oh nine five eight", "02079460958"),
        ("en", "extension three oh eight five", "extension 3085"),
        ("en", "Oh, 555 0123. One more thing.", "Oh, 5550123. One more thing."),
        ("en", "555 0123. Oh, and hurry.", "5550123. Oh, and hurry."),
        ("en", "555 0123, 555 0199", "5550123, 5550199"),
        ("en", "Call 555 0123, 5 pm.", "Call 5550123, 5 pm."),
        ("en", "It's S, M, I, T, H. I called before.", "It's Smith. I called before."),
        ("en", "J-O-H-N S-M-I-T-H", "John Smith"),
        ("en", "My number is 52, 16, 45, 55.", "My number is 52164555."),
        ("en", "B as in boy, E, double L", "Bell"),
        ("en", "That is k-o-w-a-l.", "That is Kowal."),
        ("de", "null drei null, zwölf vierunddreißig, doppel fünf, zwo", "0301234552"),
        ("de", "plus neunundvierzig 171 dreimal die fünf 01 23", "+491715550123"),
        ("de", "null achthundert, fünfzig, dreihundertzwölf", "080050312"),
        ("de", "M wie Martha, Ü, Doppel L, E, R", "Müller"),
    ],
)
def test_what_is_dictated_is_written_as_it_is_meant(language, said, meant):
    assert normalised(said, language) == meant
    assert normalised(meant, language) == meant


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "One of the two is fine, oh, and a double room."),
        ("en", "Come at nine oh five, or at 10:30, 11:30, 12:30."),
        ("en", "It costs $1,250,000, or 12.50 a day, or twelve fifty."),
        ("en", "On 2026-03-05, 03/05/2026 or March 15, 2026, 10 people."),
        ("en", "In nineteen eighty four, and in 2019-2020."),
        ("en", "Rooms 101, 102, 103 and invoices 1041, 1042 on the dates 10, 11, 12, 13."),
        ("en", "Sizes 10, 20, 30, 40."),
        ("en", "I, I, I think plan B is in the U.S.A. now."),
        ("de", "Am 05.03.2026 um acht Uhr dreißig, für 1.250.000 Euro oder 12,50 €."),
    ],
)
def test_sentences_times_prices_and_dates_are_left_alone(language, text):
    assert normalised(text, language) == text
    assert phone_numbers(text) == []


@given(
    st.lists(
        st.tuples(st.integers(0, 9), st.booleans(), st.sampled_from([" ", ", ", ". ", "-"])),
        min_size=7,
        max_size=12,
    )
)
def test_no_way_of_pausing_between_digits_changes_the_number(digits):
    said = "".join(f"{DIGITS[digit] if in_words else digit}{pause}" for digit, in_words, pause in digits)
    assert phone_numbers(normalised(said, "en")) == ["".join(str(digit) for digit, *_ in digits)]


def test_each_phone_number_of_a_text_is_found():
    assert phone_numbers("Try 202-555-0143 or +442079460958, room 3085.") == ["2025550143", "+442079460958"]


@pytest.mark.parametrize(
    ("language", "number", "turn", "right"),
    [
        ("en", "2025550143", "No, the last four are 0134.", "2025550134"),
        ("en", "2025550143", "last four oh one three four", "2025550134"),
        ("en", "2025550143", "It's 0134, not 0143.", "2025550134"),
        ("en", "2025550143", "Not 555, it's five five six.", "2025560143"),
        ("en", "2025550143", "It ends in five.", "2025550145"),
        ("en", "2025550143", "The last one is a five, not a three.", "2025550145"),
        ("en", "2025550143", "The third digit is a three.", "2035550143"),
        ("en", "2025550143", "The area code is 412.", "4125550143"),
        ("en", "5550143", "The area code is four one two.", "4125550143"),
        ("en", "+12025550143", "It starts with 412.", "+14125550143"),
        ("de", "0301234567", "Nein, die letzten zwei sind sechsundsiebzig.", "0301234576"),
        ("de", "0301234567", "Nicht 45, sondern 54.", "0301235467"),
        ("de", "+493012345678", "Die Vorwahl ist null vier null.", "+494012345678"),
        ("en", "2025550143", "No, that's wrong.", None),
        ("en", "5550123", "No, I said 4 pm, not 3 pm", None),
        ("en", "2025550143", "No, 3 boxes, not 4", None),
        ("en", "2025550143", "No, the meeting ends in 20 minutes", None),
        ("en", "2025550143", "No, at the start of next week, Monday at 9", None),
        ("en", "2025550143", "It doesn't end in five.", None),
        ("en", "2025550143", "It's six, not five.", None),
        ("en", "2025550143", "The last four are 134.", None),
        ("en", "2025550143", "No, it's 412 555 0199.", None),
        ("en", "2025550143", "No, it comes at the end of the week, on the 5th.", None),
        ("en", "2025550143", "No, the meeting starts at five.", None),
        ("en", "2025550143", "No, I called last week about 2 invoices.", None),
    ],
)
def test_one_part_is_corrected_only_where_it_is_clear_which(language, number, turn, right):
    assert corrected(number, turn, language) == right
