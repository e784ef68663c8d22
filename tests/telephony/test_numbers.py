import pytest

from policy.errors import InvalidInputError, RefusedError
from telephony import numbers

US, DE = "+12025550100", "+493023125000"


@pytest.mark.parametrize(
    "sent",
    [
        "",
        "anonymous",
        "Anonymous",
        "sip:anonymous@anonymous.invalid",
        "Restricted",
        "unknown",
        "+266696687",
        "+7378742833",
        "0000000000",
        "+10000000000",
    ],
)
def test_c8_a_withheld_number_is_no_number(sent):
    assert (numbers.caller_id(sent, US), numbers.is_withheld(sent)) == (None, True)


@pytest.mark.parametrize(
    ("line", "number", "forms"),
    [
        (
            US,
            "+12025550143",
            ["+12025550143", "2025550143", "12025550143", "(202) 555-0143", "sip:%2B12025550143@host"],
        ),
        (
            DE,
            "+493023125999",
            ["+493023125999", "03023125999", "00493023125999", "493023125999", "+49 (0)30 23125999"],
        ),
        (US, "+442079460958", ["442079460958", "011442079460958"]),
    ],
)
def test_c8_national_and_international_forms_are_one_number(line, number, forms):
    assert {numbers.caller_id(form, line) for form in forms} == {number}


@pytest.mark.parametrize(("to", "line"), [("911", US), ("+1911", US), ("112", US), ("110", DE)])
def test_emergency_numbers_are_never_dialled(to, line):
    with pytest.raises(RefusedError):
        numbers.to_dial(to, line)


@pytest.mark.parametrize(
    "to", ["", "555-0143", "+1 202 555 O143", "+120255501430000", "+1 099 555 0143", "2025550143 x12"]
)
def test_a_malformed_number_is_refused(to):
    with pytest.raises(InvalidInputError):
        numbers.to_dial(to, US)
