"""What is sent again when LiveKit Cloud fails to answer. Its name leads to a server on loopback."""

import socket
import time
from types import SimpleNamespace

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from livekit import api

from knowledge import sessions
from policy.errors import UnavailableError
from telephony import outbound
from telephony.leg import Leg
from tests.rig.phone import ANN, phone_of
from voice_agent.conversation.sip_api import sip_api
from voice_agent.runs import redispatch
from voice_agent.runtime import addresses
from voice_agent.services.lines import Change

# LiveKit's client sends a request again only to names like this.
CLOUD = "tests.livekit.cloud"
ROOM = SimpleNamespace(name="room", remote_participants={})


class Cloud:
    """It receives every request, and fails to answer those that have no entry in `answers`."""

    def __init__(self, failure):
        self.failure = failure
        self.answers = {}
        self.received = []

    async def answer(self, request):
        if request.path == "/settings/regions":
            return web.json_response({"regions": []})
        await request.read()
        self.received.append(method := request.path.rpartition("/")[2])
        if method in self.answers:
            return web.Response(body=self.answers[method].SerializeToString())
        if self.failure == "lost connection":
            request.transport.close()
        return web.json_response({"code": "unavailable", "msg": "no response from servers"}, status=503)


@pytest.fixture(params=["503", "lost connection"])
async def cloud(request, monkeypatch):
    look_up = socket.getaddrinfo
    monkeypatch.setattr(
        socket,
        "getaddrinfo",
        lambda host, *more, **named: look_up("127.0.0.1" if host == CLOUD else host, *more, **named),
    )
    # aiohttp's other resolver does not go through the function above.
    monkeypatch.setattr("aiohttp.connector.DefaultResolver", aiohttp.ThreadedResolver)
    cloud = Cloud(request.param)
    async with RawTestServer(cloud.answer, host="127.0.0.1") as server:
        cloud.url = f"ws://{CLOUD}:{server.port}"
        yield cloud


@pytest.fixture
async def phone(home, cloud):
    home.variables |= {
        "LIVEKIT_URL": cloud.url,
        "LIVEKIT_API_KEY": "key",
        "LIVEKIT_API_SECRET": "secret" * 6,
        "VOICE_AGENT_QUIET_HOURS": "off",
    }
    async with phone_of(home) as phone:
        yield phone


@pytest.fixture
async def sip_client(phone):
    async with sip_api(phone.database, phone.settings) as sip_client:
        yield sip_client


async def test_a_dial_and_a_transfer_are_each_sent_once(cloud, phone, sip_client):
    leg = Leg(sip_client.livekit, ROOM, "callee", phone.line)

    assert (await leg.dial("trunk", ANN, 30, 60)).reason == "trunk_failure"
    assert not await leg.transfer(ANN, 30)
    assert cloud.received == ["CreateSIPParticipant", "TransferSIPParticipant"]


async def test_a_worker_is_sent_for_once_to_place_a_call(cloud, phone):
    with pytest.raises(UnavailableError, match="did not take the call"):
        await phone.place()

    assert cloud.received == ["CreateRoom"]


async def test_a_worker_is_sent_for_once_for_an_owner_who_waits_and_a_failure_is_a_warning(
    cloud, phone, sip_client, caplog
):
    async with phone.scope() as scope:
        session, _ = await sessions.invite(scope, phone.agent.id, 60)
    room = api.Room(name=session.room, metadata="{}", creation_time=int(time.time()) - 10)
    untaken = api.AgentDispatch(agent_name=sip_client.dispatch_name)
    cloud.answers = {
        "ListRooms": api.ListRoomsResponse(rooms=[room]),
        "ListDispatch": api.ListAgentDispatchResponse(agent_dispatches=[untaken]),
    }

    for _ in range(2):
        await redispatch.look(
            phone.database, addresses.running_livekit(phone.settings), phone.settings.call_limits
        )

    assert cloud.received == ["ListRooms", "ListDispatch", "CreateDispatch"] * 2
    [warning] = [one for one in caplog.records if one.name == redispatch.__name__]
    assert (warning.levelname, session.room in warning.getMessage()) == ("WARNING", True)


async def test_a_trunk_is_created_once(cloud, phone):
    cloud.answers = {
        "ListSIPInboundTrunk": api.ListSIPInboundTrunkResponse(),
        "ListSIPOutboundTrunk": api.ListSIPOutboundTrunkResponse(),
        "ListSIPDispatchRule": api.ListSIPDispatchRuleResponse(),
    }

    with pytest.raises(UnavailableError, match="did not take the trunks"):
        await phone.lines.save(phone.line.number, Change({}, {"allowed_addresses": ["127.0.0.1/32"]}))

    assert cloud.received.count("CreateSIPInboundTrunk") == 1


async def test_a_hang_up_is_tried_three_times(cloud, sip_client):
    with pytest.raises(UnavailableError, match="did not end the call"):
        await outbound.hang_up(sip_client, SimpleNamespace(room=ROOM.name))

    assert cloud.received == ["DeleteRoom"] * 3
