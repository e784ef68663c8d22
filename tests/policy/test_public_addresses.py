from ipaddress import IPv6Address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from policy.public_addresses import is_numeric, objection

KINDS = {
    "loopback": "127.0.0.1 127.255.0.9 0.0.0.0 ::1 :: ::ffff:127.0.0.1",
    "private": "10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 fd00::1 fec0::1 64:ff9b::a00:1 2002:c0a8:101::",
    "link-local": "169.254.1.1 fe80::1 fe80::1%eth0 2606:4700::1%eth0",
    "carrier-grade": "100.64.0.0 100.127.255.255",
    "multicast": "224.0.0.1 ff02::1",
    "reserved": "255.255.255.255 198.18.0.1 192.0.0.8 2001::1 2001:db8::1 ::7f00:1 64:ff9b:1::1 ::ffff:0:a00:1",
    "spelling": "2130706433 0x7f.1 0177.0.0.1 127.1 127.0.0.1. 0x7F000001 ::g",
}


@pytest.mark.parametrize(("kind", "addresses"), KINDS.items(), ids=KINDS)
def test_an_address_that_is_not_public_is_named_for_what_it_is(kind, addresses):
    for address in addresses.split():
        assert is_numeric(address), address
        assert kind in (objection(address) or ""), address


def test_the_neighbours_of_private_ranges_are_public():
    for address in ("172.15.255.255", "172.32.0.0", "100.63.255.255", "100.128.0.0", "2606:4700::1"):
        assert objection(address) is None


def test_a_name_may_hold_numbers_anywhere_but_as_its_last_label():
    assert not any(map(is_numeric, ("10.0.0.1.example.com", "0x7f.example", "host1", "abc.de")))


@given(st.ip_addresses(v=4))
def test_an_ipv6_address_that_carries_an_ipv4_one_is_judged_as_that_one(address):
    for carrier in (
        f"::ffff:{address}",
        f"64:ff9b::{address}",
        IPv6Address(0x2002 << 112 | int(address) << 80),
    ):
        assert objection(str(carrier)) == objection(str(address))


@given(st.ip_addresses())
def test_nothing_is_public_that_python_calls_multicast_or_loopback(address):
    assert objection(str(address)) or not (address.is_multicast or address.is_loopback)
