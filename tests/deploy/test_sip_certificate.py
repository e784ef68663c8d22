"""How compose.yaml gives the SIP bridge Caddy's certificate. tests/sip has the calls that use it."""

import contextlib
import os
import signal
import subprocess
import sys

import pytest
import yaml

from tests.rig.compose import ComposeService, example

pytestmark = pytest.mark.slow

NAME = example()["LIVEKIT_HOST"]
# In place of the bridge. For each line that it reads it begins or ends a call, which holds a port of `rtp_port`.
BRIDGE = """
import json, os, socket, sys, yaml
config, call = yaml.safe_load(os.environ["SIP_CONFIG_BODY"]), None
print(json.dumps(config), flush=True)
first, last = map(int, config["rtp_port"].split("-"))
for line in sys.stdin:
    call = socket.socket(type=socket.SOCK_DGRAM)
    for port in range(first, last) if line == "begin\\n" else [0]:
        try:
            call.bind(("127.0.0.1", port))
            break
        except OSError:
            pass
    print(flush=True)
"""


class Bridge:
    """Its script's `sleep` waits for the test instead, so that a minute passes only when the test says so."""

    def __init__(self, folder):
        self.folder = folder
        self.process = None
        os.mkfifo(folder / "asleep")
        os.mkfifo(folder / "wake")
        (folder / "sleep").write_text(f"#!/bin/sh\necho >'{folder}/asleep'\ncat '{folder}/wake'\n")
        (folder / "sleep").chmod(0o755)

    def obtain_certificate(self, authority, at):
        path = self.folder / authority / NAME / f"{NAME}.crt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{authority} {at}")
        os.utime(path, (at, at))
        return path

    def start(self):
        service = ComposeService("sip")
        here = {"CERTIFICATES": str(self.folder), "PATH": f"{self.folder}:{os.environ['PATH']}"}
        self.process = subprocess.Popen(
            service.command(sys.executable, "-c", BRIDGE),
            env=service.environment | here,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        return yaml.safe_load(self.process.stdout.readline())

    def call(self, what):
        print(what, file=self.process.stdin, flush=True)
        assert self.process.stdout.readline()

    @contextlib.contextmanager
    def during_a_minute(self):
        """It begins when the script has done what it does after the minute before."""
        (self.folder / "asleep").read_text()
        yield
        (self.folder / "wake").write_text("")


@pytest.fixture
def bridge(tmp_path):
    bridge = Bridge(tmp_path)
    yield bridge
    with bridge.process, contextlib.suppress(ProcessLookupError):
        os.killpg(bridge.process.pid, signal.SIGKILL)


def test_the_bridge_takes_tls_with_the_newest_certificate_and_runs_on_while_that_stays(bridge):
    bridge.obtain_certificate("first", at=1000)
    newest = bridge.obtain_certificate("second", at=2000)

    config = bridge.start()
    for _ in range(2):
        with bridge.during_a_minute():
            assert bridge.process.poll() is None

    files = {"cert_file": str(newest), "key_file": str(newest.with_suffix(".key"))}
    assert (config["tls"], config["sip_hostname"]) == ({"port": 5061, "certs": [files]}, NAME)


def test_without_a_certificate_the_bridge_runs_without_tls_until_there_is_one(bridge):
    assert "tls" not in bridge.start()

    with bridge.during_a_minute():
        bridge.obtain_certificate("first", at=1000)

    assert bridge.process.wait(60) == -signal.SIGTERM


def test_the_bridge_stops_for_a_renewed_certificate_only_when_it_has_no_call(bridge):
    bridge.obtain_certificate("first", at=1000)
    bridge.start()
    bridge.call("begin")

    with bridge.during_a_minute():
        bridge.obtain_certificate("first", at=2000)
    with bridge.during_a_minute():
        bridge.call("end")

    assert bridge.process.wait(60) == -signal.SIGTERM
