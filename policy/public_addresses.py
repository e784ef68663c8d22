"""Which addresses belong to the public internet."""

import re
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

# Spelled out, since what `ipaddress` calls global differs between releases of Python. The first match names it.
_RANGES = [
    (ip_network(network), kind)
    for kind, networks in {
        "a loopback address": "127.0.0.0/8 0.0.0.0/8 ::1/128 ::/128",
        "a private address": "10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 fc00::/7 fec0::/10",
        "a link-local address": "169.254.0.0/16 fe80::/10",
        "a carrier-grade NAT address": "100.64.0.0/10",
        "a multicast address": "224.0.0.0/4 ff00::/8",
        # Azure's, which is in a public range and answers only its own virtual machines.
        "a cloud platform's internal address": "168.63.129.16/32",
        "a reserved address": "192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 198.18.0.0/15 198.51.100.0/24 "
        "203.0.113.0/24 240.0.0.0/4 2001::/23 2001:db8::/32 3fff::/20",
    }.items()
    for network in networks.split()
]
_GLOBAL_UNICAST = ip_network("2000::/3")
_AMAZON_LOCAL = ip_network("fd00:ec2::/32")
_NAT64 = ip_network("64:ff9b::/96")
# No top-level domain is a number. Resolvers read 0x7f.1, 017700000001 and the like as addresses, not all alike.
_ENDS_IN_A_NUMBER = re.compile(r"(.*\.)?(\d+|0x[0-9a-f]*)")


def objection(address: str) -> str | None:
    """What the address is, such as "a private address". None for a public one."""
    try:
        parsed = ip_address(address)
    except ValueError:
        return "an address in an unusual spelling"
    if isinstance(parsed, IPv6Address):
        if carried := _carried(parsed):
            return objection(str(carried))
        if parsed.scope_id:
            return "a link-local address"
    if kind := next((kind for network, kind in _RANGES if parsed in network), None):
        return kind
    return None if parsed.version == 4 or parsed in _GLOBAL_UNICAST else "a reserved address"


def on_home_network(address: str) -> bool:
    """Whether it is one that a router hands out. Amazon's services for a machine itself are in such a range."""
    return objection(address) == "a private address" and ip_address(address) not in _AMAZON_LOCAL


def on_own_network(address: str) -> bool:
    """Whether it is this machine's, or one on its home network."""
    return objection(address) == "a loopback address" or on_home_network(address)


def is_numeric(host: str) -> bool:
    """Whether the host is an address in some spelling, and so no name to look up."""
    return ":" in host or bool(_ENDS_IN_A_NUMBER.fullmatch(host.lower().rstrip(".")))


def _carried(address: IPv6Address) -> IPv4Address | None:
    """The IPv4 address that a packet to this one ends up at."""
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour
