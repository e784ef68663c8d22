"""Playing a caller, or the owner as audio, in a real room."""

import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from datetime import UTC, datetime
from typing import NamedTuple
from uuid import UUID

from knowledge import calls, contacts
from knowledge.database import Database
from knowledge.sessions import EndReason
from policy.errors import UnavailableError
from telephony import numbers
from voice_agent.client import steps, talk, transfer_target
from voice_agent.client.microphones import PlayedMicrophone
from voice_agent.client.room_client import RoomClient
from voice_agent.client.telephone import Telephone
from voice_agent.conversation.invitation import CHAT_TOPIC, dispatch_name, invite
from voice_agent.runtime import addresses
from voice_agent.runtime.settings import Settings
from voice_agent.scenarios.approval_step import NOTHING_HELD, decide
from voice_agent.scenarios.played import Exchange, Played
from voice_agent.scenarios.scenario import Decision
from voice_agent.scenarios.setup import PreparedScenario

_BROKEN = (EndReason.ERROR, EndReason.LOST, EndReason.SHUTDOWN, EndReason.REFUSED, EndReason.NO_WORKER)


class _Seat(NamedTuple):
    session_id: UUID
    # None for a caller who is turned away unanswered.
    microphone: PlayedMicrophone | None = None
    press: Callable[[str], Awaitable[None]] | None = None


async def play(database: Database, settings: Settings, prepared: PreparedScenario) -> Played:
    # Beforehand, since the agent would take the time that it needs for silence.
    actions = [
        await steps.synthesised(step.action.text, prepared.voice, prepared.keys)
        if isinstance(step.action, steps.Say) and prepared.voice
        else step.action
        for step in prepared.scenario.steps
    ]
    room_client, exchanges, starts = RoomClient(keep_audio=False), [Exchange()], [0]
    async with (_as_caller if prepared.line else _as_owner)(
        database, settings, prepared, room_client
    ) as seat:
        if seat.microphone:
            came = time.monotonic()
            await room_client.wait_for_answer()
            await room_client.wait_for_words()
            exchanges[0].latency_ms = _latency_ms(room_client, 0, came)
            for action in actions:
                if room_client.over:
                    break
                exchanges.append(exchange := Exchange())
                starts.append(len(room_client.said))
                began = time.monotonic()
                if not isinstance(action, Decision):
                    done = await _do(room_client, seat, action)
                elif await decide(database, prepared.agent.account_id, seat.session_id, action):
                    done = time.monotonic()
                else:
                    exchange.obstacle = NOTHING_HELD
                    continue
                await room_client.wait_for_answer(began)
                await room_client.wait_for_words()
                exchange.latency_ms = _latency_ms(room_client, began, done)
        # A call that the agent ends may record its last tool's outcome only afterwards.
        hung_up_at = datetime.max.replace(tzinfo=UTC) if room_client.over else datetime.now(UTC)
    for exchange, start, end in zip(exchanges, starts, [*starts[1:], len(room_client.said)], strict=True):
        exchange.said = room_client.said[start:end]
    stored = await talk.stored(database, prepared.agent, seat.session_id, settings)
    if room_client.problem or stored is None or stored.end_reason is None or stored.end_reason in _BROKEN:
        ending = f"ended as {stored.end_reason}" if stored and stored.end_reason else "was not stored"
        raise UnavailableError(
            room_client.problem or f"The session {ending}. See {settings.home.log('worker')}."
        )
    return Played(exchanges, hung_up_at, stored, stored.end_reason)


async def _do(room_client: RoomClient, seat: _Seat, action: steps.Step) -> float:
    """Returns when this side had finished, by time.monotonic."""
    if isinstance(action, steps.Play):
        assert seat.microphone
        await seat.microphone.play(action.samples)
        return seat.microphone.fell_silent_at
    try:
        if isinstance(action, steps.Press):
            assert seat.press, "only a caller's steps are read as keys"
            await seat.press(action.keys)
        elif isinstance(action, steps.Say | steps.Type):
            await room_client.room.local_participant.send_text(action.text, topic=CHAT_TOPIC)
    except Exception:
        # The agent hung up just then.
        if not room_client.over:
            raise
    return time.monotonic()


def _latency_ms(room_client: RoomClient, began: float, done: float) -> int | None:
    first = next((at for at in room_client.spoke_at if at >= began), None)
    return None if first is None else max(0, round(1000 * (first - done)))


@contextlib.asynccontextmanager
async def _as_owner(
    database: Database, settings: Settings, prepared: PreparedScenario, room_client: RoomClient
) -> AsyncIterator[_Seat]:
    livekit = addresses.running_livekit(settings)
    invited = await invite(database, livekit, prepared.agent, settings, prepared.staging)
    async with contextlib.aclosing(PlayedMicrophone()) as microphone:
        try:
            await talk.arrive(room_client, invited, livekit, microphone.track, settings)
            yield _Seat(invited.session_id, microphone)
        finally:
            await room_client.hang_up()


@contextlib.asynccontextmanager
async def _as_caller(
    database: Database, settings: Settings, prepared: PreparedScenario, room_client: RoomClient
) -> AsyncIterator[_Seat]:
    line, calling, livekit = prepared.line, prepared.scenario.calling, addresses.running_livekit(settings)
    assert line
    assert calling
    number = numbers.caller_id(calling.caller, line.number)
    async with database.account(line.account_id) as scope:
        invited = await calls.begin(
            scope,
            line,
            calls.Direction.INBOUND,
            number,
            ticket_seconds=settings.ticket_seconds,
            staging=prepared.staging,
        )
        contact, session_id = await contacts.with_number(scope, number), invited.session.id
        if blocked := contact is not None and contact.blocked:
            await calls.close_unconnected(scope, session_id, EndReason.BLOCKED, "The caller is blocked.")
    if blocked:
        yield _Seat(session_id)
        return
    try:
        async with contextlib.aclosing(Telephone(livekit, room_client, calling.transfer[0].far_end)) as phone:
            name = await dispatch_name(database)
            await phone.call_invited(invited, name, line.number, calling.caller, settings.agent_wait_seconds)
            async with transfer_target.playing(
                livekit, database, line.account_id, phone.room_name, calling.transfer
            ):
                yield _Seat(session_id, phone.microphone, phone.press)
    finally:
        # It does nothing to a call that a worker has taken.
        async with database.account(line.account_id) as scope:
            await calls.close_unconnected(scope, session_id, EndReason.NO_WORKER, "No worker took the call.")
