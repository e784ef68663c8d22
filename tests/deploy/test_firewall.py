"""The real nft, started as compose.yaml starts it, in a network of its own that has only loopback."""

import subprocess
import sys

import pytest

from tests.rig.compose import ComposeService

pytestmark = pytest.mark.slow

# Prints each pair of ports between which a datagram arrives.
SEND = """
import contextlib, socket
for sender, port in ((20001, 7882), (7882, 20001), (20001, 5060), (30000, 10000), (10000, 7882), (40000, 5060)):
    with socket.socket(type=socket.SOCK_DGRAM) as one, socket.socket(type=socket.SOCK_DGRAM) as other:
        one.bind(("127.0.0.1", sender))
        other.bind(("127.0.0.1", port))
        other.settimeout(5)
        with contextlib.suppress(OSError):
            one.sendto(b"x", other.getsockname())
            other.recv(1)
            print(f"{sender}>{port}")
"""


def test_turns_ports_reach_livekits_audio_and_nothing_else_on_the_machine():
    service = ComposeService("firewall")
    start = service.command("true")
    # Twice, as after a restart of the service.
    script = 'ip link set lo up && "$@" && "$@" && exec "$PYTHON" -c "$SEND"'
    done = subprocess.run(
        ["unshare", "--user", "--map-root-user", "--net", "sh", "-c", script, "sh", *start],
        env=service.environment | {"PYTHON": sys.executable, "SEND": SEND},
        capture_output=True,
        text=True,
    )

    assert (done.stdout.split(), done.stderr) == (
        ["20001>7882", "7882>20001", "10000>7882", "40000>5060"],
        "",
    )
