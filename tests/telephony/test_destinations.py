import pytest

from knowledge.lines import Options, Registration
from policy.errors import RefusedError
from telephony import destinations

US, DE, GB = "+12025550100", "+493023125000", "+442079460000"


@pytest.mark.parametrize(
    ("target", "line", "remedy", "allowing"),
    [
        ("+19005550100", US, "--premium", {"premium": True}),
        ("+499001234567", DE, "--premium", {"premium": True}),
        ("+447012345678", GB, "--premium", {"premium": True}),
        ("+442079460958", US, "--country 44", {"countries": [44]}),
        ("+18765230123", US, r"abroad \(JM\).*--country 1", {"countries": [1]}),
        ("+441534456789", GB, r"abroad \(JE\)", {"countries": [44]}),
        ("+881612345678", DE, "--country 881", {"countries": [881]}),
        ("sip:+19005550100@sip.example.com", US, "--premium", {"premium": True}),
        ("sip:11880@fritz.box", DE, "--premium", {"premium": True}),
        ("sip:09001234567@fritz.box", DE, "--premium", {"premium": True}),
        ("sip:442079460958@sip.example.com", US, "--country 44", {"countries": [44]}),
        ("sip:442079460958@sip.example.com", DE, "--country 44", {"countries": [44]}),
        ("sip:499001234567@sip.example.com", DE, "--premium", {"premium": True}),
        ("sip:*6719005550100@sip.example.com", US, "--premium", {"premium": True}),
        ("sip:#31#09001234567@fritz.box", DE, "--premium", {"premium": True}),
        ("sip:919005550100123@pbx.example.com", US, "--premium", {"premium": True}),
        ("sips:011442079460958@sip.example.com;user=phone", US, "--country 44", {"countries": [44]}),
    ],
)
def test_premium_and_foreign_numbers_are_off_until_allowed(target, line, remedy, allowing):
    with pytest.raises(RefusedError, match=remedy):
        destinations.check(target, line, Options())

    destinations.check(target, line, Options(**allowing))


@pytest.mark.parametrize("allowing", [{"premium": True}, {"countries": [49]}])
def test_a_premium_number_abroad_needs_both(allowing):
    with pytest.raises(RefusedError):
        destinations.check("+499001234567", US, Options(**allowing))


def test_an_emergency_number_is_not_reached_as_a_sip_address():
    with pytest.raises(RefusedError, match="emergency"):
        destinations.check("sip:110@fritz.box", DE, Options(premium=True))


@pytest.mark.parametrize(
    ("target", "line"),
    [
        ("+12025550143", US),
        ("+14165550123", US),
        ("+18005550199", "+14165550123"),
        ("+4915123456789", DE),
        ("sip:2025550143@sip.example.com", US),
        ("sip:12025550143@sip.example.com", US),
        ("sip:03023125111@fritz.box", DE),
        ("sip:493023125111@sip.example.com", DE),
        ("sip:**620@fritz.box", DE),
        ("sip:620@fritz.box", DE),
        ("sip:desk911@pbx.example.com", US),
    ],
)
def test_numbers_at_home_and_extensions_need_nothing(target, line):
    assert destinations.check(target, line, Options()) is None


def test_the_digits_for_an_outside_line_hide_no_number():
    options = Options(registration=Registration(user="20", host="pbx.example.com", dial_prefix="9"))

    assert destinations.check("sip:912025550143@pbx.example.com", US, options) is None
    for user, refusal in (("919005550100", "premium"), ("9911", "emergency"), ("911", "emergency")):
        with pytest.raises(RefusedError, match=refusal):
            destinations.check(f"sip:{user}@pbx.example.com", US, options)
