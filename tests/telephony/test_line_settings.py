"""A line's options, from what people type and paste."""

import pytest

from knowledge.lines import Options
from policy.errors import InvalidInputError, RefusedError
from telephony import line_settings
from telephony.registration_settings import address_of

NUMBER = "+12025550100"
LONDON, PREMIUM = "+442079460123", "+19005550123"


def registered(before=None, **given):
    return line_settings.changed(NUMBER, before or Options(), {}, {}, registration=given)


@pytest.mark.parametrize(
    ("pasted", "address", "transport"),
    [
        ("sip:620@fritz.box", "sip:620@fritz.box", "udp"),
        (" 620@Fritz.Box.:5070\n", "sip:620@fritz.box:5070", "udp"),
        ("SIPS:Ann@sip.example.com", "sip:Ann@sip.example.com", "tls"),
        ("sips:ann@sip.example.com;transport=tcp", "sip:ann@sip.example.com", "tls"),
        ("sip://ann@192.0.2.1/", "sip:ann@192.0.2.1", "udp"),
        ("<sip:ann@example.com;lr;Transport=TCP>", "sip:ann@example.com", "tcp"),
        ('"Desk: Ann" <sip:ann@example.com:5061>;transport=tls;regint=60', "sip:ann@example.com:5061", "tls"),
        ("\u202asip:+4930123456@tel.example.de\u202c", "sip:+4930123456@tel.example.de", "udp"),
        ("sip:ann@[2001:DB8:0::1]:5062", "sip:ann@[2001:db8::1]:5062", "udp"),
        ("ann@2001:db8::1", "sip:ann@[2001:db8::1]", "udp"),
        ("ann@telefon.münchen.example", "sip:ann@telefon.xn--mnchen-3ya.example", "udp"),
    ],
)
def test_a_sip_address_is_read_as_people_paste_it(pasted, address, transport):
    registration = registered(address=pasted).registration

    assert (address_of(registration), registration.transport) == (address, transport)


def test_a_user_name_that_is_an_email_address_is_escaped_except_for_its_password():
    registration = registered(address="ann@example.org@sip.example.com").registration

    assert (registration.user, registration.auth_username) == ("ann%40example.org", "ann@example.org")


@pytest.mark.parametrize(
    ("pasted", "said"),
    [
        ("sip:ann:hunter2@example.com", "password"),
        ("ann:hunter2@x@example.com", "password"),
        ("<sip:ann@example.com>;auth_pass=hunter2", "password"),
        ("sip:ann@example.com:hunter2", "host or port"),
        ("hunter2", "no user name"),
        ("https://ann@hunter2.example.com", "another kind"),
        ("sip:ann@example.com:0", "host or port"),
        ("sip:ann@example.com:70000", "host or port"),
        ("sip:ann@192.168.1", "host or port"),
        ("sip:ann@", "host or port"),
        ("sip:ann\r\nVia@example.com", "does not allow"),
        ("sip:ann@example.com\r\nVia", "host or port"),
        ("sip:ann@example.com;transport=wss", "transport"),
        ("sips:ann@example.com;transport=udp", "transport"),
    ],
)
def test_an_address_that_cannot_be_used_is_refused_without_being_repeated(pasted, said):
    with pytest.raises(InvalidInputError, match=said) as refusal:
        registered(address=pasted)

    assert "hunter2" not in str(refusal.value)


def test_two_different_transports_are_refused_rather_than_one_chosen():
    with pytest.raises(InvalidInputError, match="twice"):
        registered(address="sips:ann@example.com", transport="udp")


def test_another_server_does_not_inherit_the_proxy_or_the_user_name_of_the_last():
    first = registered(address="ann@one.example", proxy="sip:proxy.example:5070;lr", auth_username="a1")

    assert registered(first, address="ann@one.example:5080").registration.proxy == "proxy.example:5070"
    assert registered(first, address="ann@two.example") == registered(address="ann@two.example")


def test_a_line_has_one_way_in():
    trunk = {"allowed_addresses": ["192.0.2.0/24"]}
    options = line_settings.changed(NUMBER, registered(address="ann@example.com"), {}, trunk)

    assert (options.registration, options.trunk.allowed_addresses) == (None, ("192.0.2.0/24",))
    with pytest.raises(InvalidInputError, match="one way in"):
        line_settings.changed(NUMBER, Options(), {}, trunk, registration={"address": "ann@example.com"})


@pytest.mark.parametrize(
    ("target", "allow", "forbid"),
    [(LONDON, {"countries": [44]}, {"countries": []}), (PREMIUM, {"premium": True}, {"premium": False})],
)
def test_a_transfer_target_has_to_be_one_that_the_line_may_ring(target, allow, forbid):
    transfers = {"transfers": [f"Desk={target}"]}
    allowed = line_settings.changed(NUMBER, Options(), transfers | allow, {})

    assert allowed.transfers == {"Desk": target}
    for before, given in ((Options(), transfers), (allowed, forbid)):
        with pytest.raises(RefusedError):
            line_settings.changed(NUMBER, before, given, {})


def test_a_stored_target_does_not_stop_a_change_to_something_else():
    stored = Options(transfers={"Desk": LONDON})

    assert line_settings.changed(NUMBER, stored, {"greeting": "Hello."}, {}).transfers == stored.transfers


def test_a_blind_transfer_cannot_take_the_name_of_a_list():
    before = Options(transfer_lists={"Sam": ("console",)})

    with pytest.raises(InvalidInputError, match="list named 'sam'"):
        line_settings.changed(NUMBER, before, {"transfers": ["sam=+12025550111"]}, {})
