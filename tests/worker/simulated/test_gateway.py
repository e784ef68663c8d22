"""The gateway between a way in that the test plays and the real phone entrypoint."""

import asyncio

import pytest
from livekit import api, rtc

from knowledge import dials, line_states, lines, metrics, notices
from knowledge.sessions import EndReason
from telephony import outbound
from telephony.connection import Answered, Audio, Behind, Closed, Held, Key, Trouble
from tests.rig.connections import CARRIER, REGISTRATION, connect_line, gateway_on, state_of, until_state
from tests.rig.models import Calls, sounding_seconds
from tests.rig.owner import SPEECH
from tests.rig.phone import ANN, phone_of
from tests.rig.waiting import eventually
from voice_agent.conversation.sip_api import sip_api
from voice_agent.gateway.server import LEASE_SECONDS
from voice_agent.language.phrases import ENGLISH
from voice_agent.runs.line_notices import LineNotices
from voice_agent.runtime import audio
from voice_agent.services import doctor

pytestmark = pytest.mark.slow

NARROW_SPEECH = audio.decode(audio.as_wav(SPEECH, 24000), "Speech", 8000).tobytes()
UNREACHABLE = Trouble("unreachable", "The router does not answer.", "Check the network.")


@pytest.fixture
async def phone(simulation):
    async with phone_of(simulation.home, consent="notice") as phone:
        await connect_line(phone, registration=REGISTRATION)
        yield phone


@pytest.fixture
async def gateway(phone):
    async with gateway_on(phone.settings) as gateway:
        await until_state(phone, "ready")
        yield gateway


async def stored(phone, words):
    async def turn():
        return next((one for one in (await phone.latest()).turns if words in one.text), None)

    return await eventually(turn, 30)


async def greeted(phone, gateway):
    call = (await gateway.live()).ring(ANN)
    await eventually(lambda: call.state == "up")
    await stored(phone, ENGLISH.how_can_i_help)
    return call


async def say(phone, call, words, *replies):
    phone.models.transcripts.append(words)
    phone.models.replies.extend(replies)
    said = NARROW_SPEECH + bytes(24000)
    for start in range(0, len(said), 320):
        call.send(Audio(said[start : start + 320]))
        await asyncio.sleep(0.02)


async def execute(phone, statement):
    async with phone.database.operator() as scope:
        return await scope.connection.fetchval(statement)


async def test_only_a_change_to_the_connection_drops_a_call(phone, gateway):
    call = await greeted(phone, gateway)

    await connect_line(phone, greeting="Good day.")
    assert (await state_of(phone)).status == "connecting"
    await until_state(phone, "ready")
    await say(phone, call, "Still there?", "I am.")
    await stored(phone, "I am.")
    assert (call.state, len(gateway.connections), sounding_seconds(call.heard) > 1) == ("up", 1, True)

    await connect_line(phone, password="another")
    await until_state(phone, "ready")
    assert [(one.secret, one.running) for one in gateway.connections] == [
        ("secret", False),
        ("another", True),
    ]
    assert (call.state, (await phone.ended()).end_reason) == ("dropped", "hung_up")

    async with phone.scope() as scope:
        await lines.remove(scope, phone.line)
    await eventually(lambda: not gateway.connections[-1].running)


async def test_one_gateway_registers_a_line_and_one_that_drains_hands_it_over_after_its_call(phone, gateway):
    call = await greeted(phone, gateway)
    async with gateway_on(phone.settings) as second:
        await asyncio.sleep(3)
        assert second.connections == []

        gateway.drain.set()
        await asyncio.sleep(3)
        refused = gateway.connections[0].ring("+12025550144")
        await eventually(lambda: refused.state == "busy")
        assert (call.state, gateway.running.done(), second.connections) == ("up", False, [])

        call.send(Closed())
        await gateway.running
        assert not gateway.connections[0].running
        await second.live()
        await until_state(phone, "ready")


async def test_a_line_is_taken_over_when_the_lease_of_a_dead_gateway_runs_out(phone):
    async with phone.database.operator() as scope:
        await line_states.hold(scope, phone.agent.id, [phone.line.id], 3600)
    async with gateway_on(phone.settings) as gateway:
        await asyncio.sleep(3)
        assert gateway.connections == []
        await execute(phone, "UPDATE line_states SET held_until = now()")
        await until_state(phone, "ready")
    assert (await state_of(phone)).status == "no_gateway"


async def test_a_carriers_line_goes_to_the_gateway_that_its_url_leads_to(phone):
    await connect_line(phone, registration=None, carrier=CARRIER)
    async with gateway_on(phone.settings, Trouble("public_url", "It leads elsewhere.", "")) as first:
        await until_state(phone, "failed", "public_url")
        async with gateway_on(phone.settings) as second:
            await until_state(phone, "ready")
            await asyncio.sleep(3)
            await phone.place()
            await eventually(lambda: second.connections[0].dialled)
            assert (first.connections[0].running, first.connections[0].dialled) == (True, [])


async def test_while_postgres_is_away_a_call_goes_on_and_afterwards_the_line_stays_where_it_was(
    simulation, phone
):
    proxy = simulation.proxy()
    behind_proxy = phone.settings.with_database(proxy.url)
    async with gateway_on(behind_proxy) as gateway, gateway_on(behind_proxy) as second:
        call = await greeted(phone, gateway)
        with proxy.down():
            await execute(phone, "UPDATE line_states SET held_until = now()")
            await say(phone, call, "Hello?", "Still here.")
            await eventually(lambda: "Still here." in phone.models.spoken)
            await asyncio.sleep(LEASE_SECONDS)
        await until_state(phone, "ready")
        await asyncio.sleep(2)

        assert (call.state, [one.running for one in gateway.connections], second.connections) == (
            "up",
            [True],
            [],
        )


async def test_an_interruption_clears_the_carriers_queue_and_stores_only_what_was_heard(phone, gateway):
    phone.models.word_seconds = 0.25
    counting = " ".join(f"w{number}" for number in range(40))

    async def words_kept(behind):
        call = await greeted(phone, gateway)
        call.send(Behind(behind))
        await say(phone, call, "Count.", counting)
        before = sounding_seconds(call.heard)
        # At 8 kHz, a second counts as a third.
        await eventually(lambda: sounding_seconds(call.heard) - before > 1)
        await say(phone, call, "Stop, that is enough.", "Fine.")
        await stored(phone, "Fine.")
        turn = await stored(phone, "w0")
        call.send(Closed())
        await phone.ended()
        assert (turn.interrupted, call.clears) == (True, 1)
        return len(turn.text.split())

    assert await words_kept(0) - await words_kept(1.5) in (5, 6, 7)


async def test_a_call_on_hold_outlasts_the_silence_limit(phone, gateway):
    call = await greeted(phone, gateway)

    call.send(Held(True))
    await asyncio.sleep(phone.settings.silence_seconds + 5)
    assert call.state == "up"
    call.send(Held(False))

    assert (await phone.ended()).end_reason == "silence"


async def test_a_call_that_no_worker_takes_gets_a_busy_signal(simulation, phone, gateway):
    simulation.livekit._agent_name = "another"
    call = (await gateway.live()).ring(ANN)

    await eventually(lambda: call.state != "ringing")

    assert call.state == "busy"


async def test_without_livekit_a_caller_gets_a_busy_signal_and_the_owner_sees_the_call(
    phone, gateway, monkeypatch
):
    async def refuse(*_):
        raise rtc.ConnectError("It is away.")

    monkeypatch.setattr(rtc.Room, "connect", refuse)
    call = (await gateway.live()).ring(ANN)
    await eventually(lambda: execute(phone, "SELECT count(*) FROM calls"))
    missed = (await phone.ended()).call

    assert (call.state, missed.number, missed.end_reason) == ("busy", ANN, "no_worker")
    assert "LiveKit" in missed.problem


async def test_the_leg_keeps_the_time_limit_itself(phone):
    async with gateway_on(phone.settings.model_copy(update={"call_seconds": 1})) as gateway:
        call = await greeted(phone, gateway)
        await say(phone, call, "Hello.")
        await eventually(lambda: call.state == "dropped")

    assert (await phone.ended()).end_reason == "hung_up"


async def test_the_leg_hangs_up_when_its_agent_has_gone(simulation, phone, gateway):
    call = await greeted(phone, gateway)
    room = simulation.livekit.open(await execute(phone, "SELECT room FROM sessions"))
    [leg] = [view for identity, view in room.members.items() if identity.startswith("sip_")]

    leg.on_left(next(iter(leg.remote_participants)))
    await asyncio.sleep(7)

    assert call.state == "dropped"


async def test_a_call_out_is_dialled_once_and_keys_pass_both_ways(phone, gateway):
    async with gateway_on(phone.settings):
        await phone.place()
        [call] = await eventually(lambda: gateway.connections[0].dialled)
        await asyncio.sleep(2)
        assert (call.target, len(call.heard)) == (ANN, 0)
        assert await execute(phone, "SELECT count(*) FROM dials") == 0
        call.send(Answered())
        await say(phone, call, "Hello?")
        await eventually(lambda: sounding_seconds(call.heard))
        await asyncio.sleep(8)
        phone.models.replies.append(Calls("press_keys", {"keys": "7#"}))
        for key in "5#":
            call.send(Key(key))
        await eventually(lambda: call.keys == "7#")

    assert len(gateway.connections[0].dialled) == 1


@pytest.mark.parametrize(
    ("closed", "reason"),
    [
        (Closed(603), EndReason.DECLINED),
        (Closed(), EndReason.NO_ANSWER),
        (Closed(problem="The password is wrong."), EndReason.TRUNK_FAILURE),
        (Closed(403, "The provider refuses it."), EndReason.TRUNK_FAILURE),
    ],
)
async def test_a_call_out_that_fails_says_what_the_way_in_said(phone, gateway, closed, reason):
    await phone.place()
    [call] = await eventually(lambda: gateway.connections[0].dialled)

    call.send(closed)
    ended = (await phone.ended()).call

    assert (ended.end_reason, ended.problem) == (reason, closed.problem)


async def test_hanging_up_on_a_call_out_stops_the_ringing(phone, gateway):
    placed = await phone.place()
    [call] = await eventually(lambda: gateway.connections[0].dialled)

    async with sip_api(phone.database, phone.settings) as sip_client:
        await outbound.hang_up(sip_client, placed)
        await asyncio.sleep(1)
        assert (await sip_client.livekit.room.list_rooms(api.ListRoomsRequest())).rooms == []

    assert call.state == "cancelled"


async def test_without_a_gateway_a_call_out_ends_at_once_and_no_later_gateway_dials_it(phone):
    await phone.place()
    first = (await phone.ended()).call
    # One that has just died still has its lease.
    async with phone.database.operator() as scope:
        await line_states.hold(scope, phone.agent.id, [phone.line.id], 3600)
    await phone.place(objective="Ask again.")
    second = (await phone.ended()).call

    assert (first.end_reason, first.dialled_at, "No gateway is running" in first.problem) == (
        "trunk_failure",
        None,
        True,
    )
    assert (second.end_reason, "No gateway placed" in second.problem) == ("trunk_failure", True)
    assert await execute(phone, "SELECT count(*) FROM dials") == 0


async def test_a_request_to_dial_is_used_once_and_never_late_or_after_it_was_withdrawn(phone):
    request = dials.Request(
        line_id=phone.line.id, room="r", participant="p", target=ANN, ring_seconds=1, call_seconds=1
    )
    ours = [phone.line.id]
    async with phone.scope() as scope:
        await dials.ask(scope, request, -1)
        await dials.ask(scope, request.model_copy(update={"simulated": True}), 60)
        assert await dials.take(scope, ours) is None

        outcomes = []
        for what in ("nothing", "withdrawn", "late"):
            await dials.ask(scope, request, 60)
            dial = await dials.take(scope, ours)
            assert await dials.take(scope, ours) is None
            assert not await dials.withdraw(scope, dial.id, unless_taken=True)
            if what == "withdrawn":
                await dials.withdraw(scope, dial.id)
            elif what == "late":
                await scope.connection.execute("UPDATE dials SET expires_at = now()")
            outcomes.append([await dials.use(scope, dial), await dials.use(scope, dial)])

    assert outcomes == [[True, False], [False, False], [False, False]]


async def test_trouble_shows_in_doctor_and_the_metrics_and_makes_one_notice_for_each_spell(phone):
    runner = LineNotices()

    async def told_after(seconds):
        await runner.look(phone.database)
        await asyncio.sleep(seconds)
        await runner.look(phone.database)
        async with phone.scope() as scope:
            return [one.text.partition(": ")[2] for one in reversed(await notices.recent(scope))]

    async def shown():
        checks = {one.part: one async for one in doctor.of_agent(phone.settings, phone.database, phone.agent)}
        async with phone.scope() as scope:
            [([label], _)] = (await metrics.gauge(scope, "gateway_lines")).samples
        return checks[f"line {phone.line.number}"].state, label

    assert await shown() == ("todo", "no_gateway")
    assert await told_after(30) == []
    assert len(await told_after(31)) == 1
    async with gateway_on(phone.settings) as gateway:
        reports = (await gateway.live()).reports
        await until_state(phone, "ready")
        assert (await shown(), len(await told_after(0))) == (("ok", "ready"), 1)
        reports.state(UNREACHABLE)
        await until_state(phone, "failed", "unreachable")
        assert (await shown(), len(await told_after(20))) == (("failed", "unreachable"), 1)
        assert (await told_after(41))[1:] == ["The router does not answer. Check the network."]
    async with gateway_on(phone.settings, UNREACHABLE) as gateway:
        reports = (await gateway.live()).reports
        await until_state(phone, "failed", "unreachable")
        assert len(await told_after(1)) == 2
        for _ in range(2):
            reports.state(None)
            await until_state(phone, "ready")
            reports.audio(Trouble("one_way_audio", "No audio came.", ""))
            await until_state(phone, "ready", "one_way_audio")
            assert await shown() == ("failed", "one_way_audio")
            told = await told_after(1)
            reports.audio(None)

    assert told[2:] == ["No audio came. "] * 2
