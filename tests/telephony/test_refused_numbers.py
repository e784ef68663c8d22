import pytest

from policy.errors import InvalidInputError
from telephony import refused_numbers

US, DE, IT = "+12025550100", "+493012345678", "+390212345678"


@pytest.mark.parametrize(
    ("written", "line", "stored"),
    [
        ("(202) 555-0143", US, "+12025550143"),
        ("030 / 1234567", DE, "+49301234567"),
        ("900*", US, "+1900*"),
        ("1-900-*", US, "+1900*"),
        ("+1 (900) xxx-xxxx", US, "+1900*"),
        ("\u202a+1\u2011900\u2026\u202c", DE, "+1900*"),
        ("011 44*", US, "+44*"),
        ("0044 *", DE, "+44*"),
        ("0900...", DE, "+49900*"),
        ("+49 (0)900*", US, "+49900*"),
        ("+49 0900*", US, "+49900*"),
        ("02*", IT, "+3902*"),
        ("+39 02*", DE, "+3902*"),
    ],
)
def test_a_number_or_prefix_is_read_as_people_write_it(written, line, stored):
    assert refused_numbers.read(written, line) == stored
    assert refused_numbers.read(stored, line) == stored


@pytest.mark.parametrize(
    "written", ["", "*", "+*", "00*", "+999*", "+1900", "9*00", "Ann", "+1" + "2" * 20 + "*"]
)
def test_what_is_neither_is_refused_and_never_comes_to_mean_every_caller(written):
    with pytest.raises(InvalidInputError):
        refused_numbers.read(written, US)
