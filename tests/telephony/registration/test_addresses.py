import pytest

from knowledge.lines import Registration
from telephony.registration.addresses import caller, dialled

BERLIN, WASHINGTON = "+493023125000", "+12025550142"


@pytest.mark.parametrize(
    ("sender", "asserted", "privacy", "remote_party", "expected"),
    [
        ("sip:03023125111@fritz.box", "", "", "", "03023125111"),
        ("sip:**610@fritz.box", "", "none", "", "**610"),
        ("sip:%2B12025550100;npdi@p.test;user=phone", "", "", "", "+12025550100"),
        ("sip:ann@p.test", '"Ann" <sip:+12025550100@p.test>,<tel:+12025550100>', "", "", "+12025550100"),
        ("sip:201@p.test", '"sip:+12025550199@x" <sip:201@p.test>', "", "", "201"),
        ("sip:+12025550100@p.test", "<sip:trunk7@p.test>", "", "", "+12025550100"),
        ("sip:+12025550100@p.test", "", "", "<sip:1@p.test>;privacy=off", "+12025550100"),
        ("sip:anonymous@anonymous.invalid", "<tel:+12025550100>", "", "", "anonymous"),
        ("sip:Restricted@p.test", "<tel:+12025550100>", "", "", "anonymous"),
        ("sip:+12025550100@anonymous.invalid", "", "", "", "anonymous"),
        ("sip:+266696687@p.test", "", "", "", "anonymous"),
        ("sip:p.test", "", "", "", "anonymous"),
        ("sip:+12025550100@p.test", "", "critical; ID", "", "anonymous"),
        ("sip:+12025550100@p.test", "", "", "<sip:+12025550100@p.test>;privacy=full", "anonymous"),
    ],
)
def test_the_caller_is_who_the_network_says_unless_they_withhold_it(
    sender, asserted, privacy, remote_party, expected
):
    assert caller(sender, asserted, privacy, remote_party) == expected


@pytest.mark.parametrize(
    ("target", "line", "options", "expected"),
    [
        ("+493023125111", BERLIN, {}, "03023125111"),
        ("+442079460000", BERLIN, {}, "00442079460000"),
        ("+12025550100", WASHINGTON, {}, "12025550100"),
        ("+442079460000", WASHINGTON, {}, "011442079460000"),
        ("+390236618300", "+390612345678", {}, "0236618300"),
        ("+493023125111", BERLIN, {"dial_format": "e164"}, "+493023125111"),
        ("+493023125111", BERLIN, {"dial_format": "digits"}, "493023125111"),
        ("+493023125111", BERLIN, {"dial_prefix": "*111#"}, "*111%2303023125111"),
        ("**610", BERLIN, {"dial_prefix": "0"}, "**610"),
        ("sip:ann@pbx.test:5070;transport=tcp", BERLIN, {}, "sip:ann@pbx.test:5070;transport=tcp"),
        ("sip:ann@pbx.test?Replaces=1", BERLIN, {}, None),
        ("sip:ann@pbx.test>\r\nTo: x", BERLIN, {}, None),
        ("sip:*31#201@pbx.test", BERLIN, {}, "sip:*31%23201@pbx.test"),
        ("201\n", BERLIN, {}, None),
        ("+999", BERLIN, {}, None),
    ],
)
def test_a_target_is_written_as_the_registrar_takes_it(target, line, options, expected):
    assert dialled(target, line, Registration(user="agent", host="pbx.test", **options)) == expected
