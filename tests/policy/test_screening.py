from uuid import uuid4

import pytest

from policy import owner_pin
from policy.channels import OWNER_CHANNELS, Capability, Channel, ceiling
from policy.screening import Screening, screen

ANN, BOB = uuid4(), uuid4()
RULES = Screening(straight_through=[ANN], refused=["+12025550111", "+1900*"], withheld="message")


@pytest.mark.parametrize(
    ("number", "contact", "handling"),
    [
        ("+12025550143", None, "answer"),
        ("+12025550143", BOB, "answer"),
        ("+12025550143", ANN, "put_through"),
        ("+12025550111", ANN, "leave_unanswered"),
        ("+120255501119", None, "answer"),
        ("+19005550100", None, "leave_unanswered"),
        ("+19005550100", BOB, "answer"),
        ("+19005550100", ANN, "put_through"),
        (None, None, "message_only"),
    ],
)
def test_the_narrowest_rule_decides_what_a_call_gets(number, contact, handling):
    assert screen(RULES, number, [contact] if contact else []).handling == handling
    assert screen(Screening(), number, [contact] if contact else []).handling == "answer"


@pytest.mark.parametrize(
    "pin",
    "4815 481516234 48151a ٤٨١٥١٦ 000000 123456 987654 7890123 121212 123123 19841984 112233 123321 147258 159753"  # noqa: SIM905
    " 135791 550143".split(),
)
def test_a_pin_that_a_stranger_would_try_early_is_refused(pin):
    assert owner_pin.why_not(pin, ["+12025550143"])


def test_nearly_every_pin_that_is_drawn_by_chance_is_allowed():
    drawn = [f"{number:06}" for number in range(0, 10**6, 97)]
    assert sum(bool(owner_pin.why_not(pin, [])) for pin in drawn) < 0.02 * len(drawn)


def test_the_owners_phone_is_no_signed_in_channel_and_reaches_nothing_that_may_hold_sensitive_words():
    assert Channel.OWNER_PHONE not in OWNER_CHANNELS
    assert ceiling(Channel.OWNER_PHONE) - ceiling(Channel.PHONE) == {
        Capability.MESSAGES,
        Capability.REMEMBERING,
        Capability.SCHEDULING,
    }
