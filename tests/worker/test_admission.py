"""Who gets a session, and who can get into one."""

import asyncio
import contextlib
import subprocess
import sys
import uuid

import pytest
from livekit import api, rtc

from knowledge import audit, sessions
from knowledge.journal import transcripts
from tests.rig.models import sounding_seconds
from tests.rig.owner import dialogue
from tests.rig.waiting import eventually
from voice_agent.conversation import invitation


def token(owner, room, identity="somebody", dispatch=None, **grants):
    """As anyone who holds LiveKit's keys can make one."""
    made = api.AccessToken(owner.livekit.key, owner.livekit.secret).with_identity(identity)
    made.with_grants(api.VideoGrants(room_join=True, room=room, **grants))
    return (made.with_room_config(api.RoomConfiguration(agents=[dispatch])) if dispatch else made).to_jwt()


async def refusal(owner, given_token):
    room_client = await owner.enter(given_token)
    return await eventually(lambda: room_client.problem)


async def test_a_missing_or_stolen_ticket_gets_no_session_and_the_client_is_told(owner):
    name = await invitation.dispatch_name(owner.database)
    async with owner.scope() as scope:
        _, ticket = await sessions.invite(scope, owner.agent.id, 300)

    def carrying(metadata):
        return token(
            owner, uuid.uuid4().hex, dispatch=api.RoomAgentDispatch(agent_name=name, metadata=metadata)
        )

    assert "no ticket" in await refusal(owner, carrying(""))
    assert "another room" in await refusal(owner, carrying(ticket))
    async with owner.scope() as scope:
        assert await transcripts.recent(scope) == []
    assert owner.models.spoken == []


async def test_a_used_ticket_neither_disturbs_its_live_session_nor_starts_another(owner):
    await owner.arrive()

    async def refusals():
        async with owner.scope() as scope:
            return [
                one for one in await audit.recent(scope, kind=audit.Kind.JOIN) if one.decision == "refused"
            ]

    async with owner.server() as server:
        [first] = await server.agent_dispatch.list_dispatch(owner.invited.room)
        await server.agent_dispatch.create_dispatch(
            api.CreateAgentDispatchRequest(
                room=first.room, agent_name=first.agent_name, metadata=first.metadata
            )
        )
        await eventually(refusals)
        await owner.type("Still there?", "Yes.")
        assert owner.room_client.problem is None
        stored = await owner.hang_up()

        async def room_is_gone():
            return not (await server.room.list_rooms(api.ListRoomsRequest(names=[first.room]))).rooms

        await eventually(room_is_gone)

    assert "already used" in await refusal(owner, owner.invited.token)
    assert dialogue(stored) == [("user", "Still there?"), ("agent", "Yes.")]
    assert await owner.stored() == stored


async def test_nobody_else_can_enter_while_the_owner_is_there(owner):
    await owner.arrive()

    for hidden in (False, True):
        room = rtc.Room()
        with pytest.raises(rtc.ConnectError):
            await room.connect(
                owner.livekit.url,
                token(owner, owner.invited.room, hidden=hidden),
                rtc.RoomOptions(connect_timeout=5),
            )

    await owner.type("Are we alone?", "We are.")
    assert dialogue(await owner.hang_up()) == [("user", "Are we alone?"), ("agent", "We are.")]


@pytest.mark.parametrize("hidden", [False, True])
async def test_a_stranger_who_slips_in_during_a_reload_gets_nothing_and_the_owner_carries_on(
    owner, site, hidden
):
    await owner.arrive()
    await owner.type("My code is 4711.", "Noted.")
    [agent] = owner.room_client.room.remote_participants
    stranger = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "tests.rig.stranger"),
        *(owner.livekit.url, token(owner, owner.invited.room, hidden=hidden), agent),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    await stranger.stdout.readline()

    await owner.room_client.leave()
    stranger.stdin.write(b"go\n")
    await eventually(lambda: f"put out of {owner.invited.room}" in site.home.output("worker"))
    with contextlib.suppress(ProcessLookupError):
        stranger.kill()
    got, _ = await stranger.communicate()

    await owner.arrive(owner.invited.token)
    await owner.say("What was my code?", "It was 4711.")
    stored = await owner.hang_up()

    assert got == b""
    assert [text for _, text in dialogue(stored)] == [
        "My code is 4711.",
        "Noted.",
        "What was my code?",
        "It was 4711.",
    ]
    assert "My code is 4711." in [message["content"] for message in owner.models.chats[-1]["messages"]]
    assert sounding_seconds(owner.room_client.heard) > 0.2
    assert stored.end_reason == "hung_up"
