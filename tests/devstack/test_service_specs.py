import json
import socket

import pytest

from policy.errors import RefusedError
from tests.rig.home import UsedHome
from voice_agent.devstack import service_specs
from voice_agent.runtime import gateway_address, processes


def test_the_sip_bridge_opens_only_the_media_ports_that_the_operator_has_named(tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda _: "livekit-sip")
    settings = UsedHome(tmp_path).settings
    for service in ("livekit", "valkey"):
        processes.announce(settings.home, service, port=1)

    with pytest.raises(RefusedError, match="VOICE_AGENT_SIP_MEDIA_PORTS"):
        service_specs.sip(settings)
    launch = service_specs.sip(settings.model_copy(update={"sip_media_ports": "10000-10100"}))

    assert json.loads(launch.environment["SIP_CONFIG_BODY"])["rtp_port"] == "10000-10100"


def test_a_home_keeps_its_gateways_port_and_another_home_gets_its_own(tmp_path):
    first, second = (UsedHome(tmp_path / name).settings for name in "ab")
    port = gateway_address.port(first)

    with socket.create_server(("127.0.0.1", port)):
        assert gateway_address.port(first) == port
        other = gateway_address.port(second)

    assert gateway_address.port(second) == other != port
