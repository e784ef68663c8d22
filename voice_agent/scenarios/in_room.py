"""Playing the other party of a call, or the owner as audio, in a real room."""

import contextlib
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple
from uuid import UUID

from knowledge import bookings, call_variables, calls, contacts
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
from voice_agent.scenarios import model_caller
from voice_agent.scenarios.approval_step import NOTHING_HELD, decide
from voice_agent.scenarios.played import Exchange, Played
from voice_agent.scenarios.scenario import Decision, Mode
from voice_agent.scenarios.setup import PreparedScenario

_BROKEN = (EndReason.ERROR, EndReason.LOST, EndReason.SHUTDOWN, EndReason.REFUSED, EndReason.NO_WORKER)


class _Seat(NamedTuple):
    session_id: UUID
    # None for a caller who is turned away unanswered.
    microphone: PlayedMicrophone | None = None
    press: Callable[[str], Awaitable[None]] | None = None


class _Player:
    """This side of the conversation, one exchange after another."""

    def __init__(
        self, database: Database, prepared: PreparedScenario, room_client: RoomClient, seat: _Seat
    ) -> None:
        self.exchanges = [Exchange()]
        self.out_of_turns = False
        self._database, self._prepared, self._client, self._seat = database, prepared, room_client, seat
        # When each exchange began, by time.monotonic.
        self._starts = [-math.inf]
        # When this side last began to act and when it had finished, by time.monotonic.
        self._began, self._done = 0.0, time.monotonic()

    async def play(self, actions: Sequence[steps.Step | Decision]) -> None:
        scenario = self._prepared.scenario
        for step, action in zip(scenario.steps, actions, strict=True):
            obstacle = await self._until_its_time(step.over)
            if self._client.over:
                return
            await self._act(action, _told(step.action), obstacle)
        await self._until_its_time(None)
        for _ in range(scenario.goal.max_turns if scenario.goal else 0):
            if self._client.over or not await self._let_the_model_act():
                return
            await self._until_its_time(None)
        self.out_of_turns = scenario.goal is not None and not self._client.over

    def sort_words(self) -> None:
        """A speech belongs to the exchange in which it began, though the next step may have cut it off."""
        timed = list(zip(self._client.said_at, self._client.said, strict=True))
        ends = [*self._starts[1:], math.inf]
        for exchange, start, end in zip(self.exchanges, self._starts, ends, strict=True):
            exchange.said = [said for at, said in timed if start < at <= end]

    async def _until_its_time(self, over: float | None) -> str | None:
        """For the next step. Returns why it cannot be played as it is written, if so."""
        client, calling = self._client, self._prepared.scenario.calling
        if calling and calling.out and len(self.exchanges) == 1:
            if over == 0:
                await client.wait_for_answer()
                return None
            # The agent first leaves a callee time to say hello, and is idle meanwhile.
            await client.until(lambda: bool(client.spoke_at) or client.over, None)
        if over is None:
            await client.wait_for_answer(self._began)
        elif spoke_at := await client.wait_for_speech(self._began):
            await client.until(lambda: client.over, spoke_at + over - time.monotonic())
        missed = over is not None and not client.agent_is_speaking
        if over is None or missed:
            await client.wait_for_words()
        self.exchanges[-1].latency_ms = _latency_ms(client, self._began, self._done)
        return f"the agent was not speaking {over:g} seconds into its turn" if missed else None

    async def _act(self, action: steps.Step | Decision, told: str, obstacle: str | None = None) -> None:
        self.exchanges.append(exchange := Exchange(did=told, obstacle=obstacle))
        self._began = self._done = time.monotonic()
        self._starts.append(self._began)
        if not isinstance(action, Decision):
            self._done = await _do(self._client, self._seat, action)
        elif await decide(self._database, self._prepared.agent.account_id, self._seat.session_id, action):
            self._done = time.monotonic()
        else:
            exchange.obstacle = NOTHING_HELD

    async def _let_the_model_act(self) -> bool:
        """False if the call is over for it."""
        self.sort_words()
        prepared = self._prepared
        if (turn := await model_caller.next_turn(self._database, prepared, self.exchanges)) is None:
            return False
        action: steps.Step = turn
        if isinstance(turn, steps.Type) and prepared.scenario.mode is Mode.AUDIO and prepared.voice:
            action = await steps.synthesised(turn.text, prepared.voice, prepared.keys)
        if not self._client.over:
            await self._act(action, _told(turn))
        return True


async def play(database: Database, settings: Settings, prepared: PreparedScenario) -> Played:
    # Beforehand, since the agent would take the time that it needs for silence.
    actions = [
        await steps.synthesised(step.action.text, prepared.voice, prepared.keys)
        if isinstance(step.action, steps.Say) and prepared.voice
        else step.action
        for step in prepared.scenario.steps
    ]
    room_client = RoomClient(keep_audio=False)
    async with (_as_caller if prepared.line else _as_owner)(
        database, settings, prepared, room_client
    ) as seat:
        player = _Player(database, prepared, room_client, seat)
        if seat.microphone:
            if noise := prepared.scenario.noise:
                seat.microphone.add_noise(noise)
            await player.play(actions)
        # A call that the agent ends may record its last tool's outcome only afterwards.
        hung_up_at = datetime.max.replace(tzinfo=UTC) if room_client.over else datetime.now(UTC)
    player.sort_words()
    stored = await talk.stored(database, prepared.agent, seat.session_id, settings)
    if room_client.problem or stored is None or stored.end_reason is None or stored.end_reason in _BROKEN:
        ending = f"ended as {stored.end_reason}" if stored and stored.end_reason else "was not stored"
        raise UnavailableError(
            room_client.problem or f"The session {ending}. See {settings.home.log('worker')}."
        )
    async with database.account(prepared.agent.account_id) as scope:
        booked = await bookings.of_call(scope, seat.session_id)
    return Played(player.exchanges, hung_up_at, stored, stored.end_reason, booked, player.out_of_turns)


def _told(action: steps.Step | Decision) -> str:
    if isinstance(action, steps.Press):
        return f"PRESS {action.keys}"
    return action.text if isinstance(action, steps.Say | steps.Type) else ""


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
    number, out = numbers.caller_id(calling.caller, line.number), calling.out
    async with database.account(line.account_id) as scope:
        invited = await calls.begin(
            scope,
            line,
            calls.Direction.OUTBOUND if out else calls.Direction.INBOUND,
            number,
            brief=out.brief.value if out else None,
            ticket_seconds=settings.ticket_seconds,
            staging=prepared.staging,
        )
        known, session_id = await contacts.all_with_number(scope, number), invited.session.id
        await call_variables.put(scope, session_id, calling.variables)
        if blocked := any(one.blocked for one in known):
            await calls.close_unconnected(scope, session_id, EndReason.BLOCKED, "The caller is blocked.")
    if blocked:
        yield _Seat(session_id)
        return
    try:
        async with contextlib.aclosing(Telephone(livekit, room_client, calling.transfer[0].far_end)) as phone:
            name = await dispatch_name(database)
            wait = settings.agent_wait_seconds
            if out:
                await phone.answer_invited(invited, name, line.number, calling.caller, out.pickup, wait)
            else:
                await phone.call_invited(invited, name, line.number, calling.caller, wait)
            async with transfer_target.playing(
                livekit, database, line.account_id, phone.room_name, calling.transfer
            ):
                yield _Seat(session_id, phone.microphone, phone.press)
    finally:
        # It does nothing to a call that a worker has taken.
        async with database.account(line.account_id) as scope:
            await calls.close_unconnected(scope, session_id, EndReason.NO_WORKER, "No worker took the call.")
