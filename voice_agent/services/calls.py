"""Calls from the command line, with the home's services started for them if need be."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from pathlib import Path
from typing import NamedTuple
from uuid import UUID

from knowledge import agents, calls, line_states, lines
from knowledge.agents import Agent
from knowledge.calls import Call
from knowledge.database import Database, DatabaseAwayError
from knowledge.journal.recovery import recover
from knowledge.lines import Line
from knowledge.model_choices import Stage
from policy.consent import Status
from policy.errors import NotFoundError, UnavailableError
from telephony import numbers, outbound
from voice_agent.client import steps, talk, transfer_target
from voice_agent.client.microphones import SAMPLE_RATE
from voice_agent.client.room_client import RoomClient, Said
from voice_agent.client.telephone import FarEnd, Telephone, check_caller
from voice_agent.conversation.sip_api import sip_api
from voice_agent.devstack import stack
from voice_agent.devstack.service_specs import USUAL, Service
from voice_agent.models.keys import Keys
from voice_agent.models.selection import Selection, for_the_phone, local_models
from voice_agent.notifications.sending import Sender
from voice_agent.runs import pricing
from voice_agent.runtime import addresses, audio
from voice_agent.runtime.progress import say
from voice_agent.runtime.settings import Settings


class Simulation(NamedTuple):
    caller: str
    # None to answer the next call out.
    to: str | None
    steps: Sequence[steps.Step]
    far_end: FarEnd
    transfers: Sequence[transfer_target.Target]
    ring_seconds: float
    record: Path | None
    # Whether services that are not running are started for it.
    start: bool = True


class SimulatedCall(NamedTuple):
    call: Call
    conversation: object


async def place(
    database: Database,
    settings: Settings,
    agent: Agent,
    request: outbound.Request,
    *,
    wait: bool,
    placed: Callable[[Call], Awaitable[None]] | None = None,
) -> Call:
    async with database.account(agent.account_id) as scope:
        line = await outbound.line_of(scope, agent, request.line)
    # What is refused is refused before anything is started for it.
    await outbound.refuse_early(database, agent, request, settings.call_limits)
    models = local_models([(await models_of(database, settings, line))[0]]) if wait else []
    async with ready_to_dial(database, settings, line, models, start=wait):
        async with sip_api(database, settings) as sip_client:
            call = await outbound.place(sip_client, database, agent, request, settings.call_limits)
        if placed:
            await placed(call)
        if wait and call.end_reason is None:
            say_calling(call.party, line)
            call = await until_over(database, settings, agent.account_id, call.session_id)
    return call


@contextlib.asynccontextmanager
async def ready_to_dial(
    database: Database, settings: Settings, line: Line, models: stack.LocalModels, *, start: bool = True
) -> AsyncIterator[None]:
    # A gateway elsewhere may have the line.
    starts_gateway = start and await _status(database, line) is line_states.Status.NO_GATEWAY
    wanted = [*USUAL, *([Service.GATEWAY] if starts_gateway else [])] if start else []
    async with stack.ensure_running(settings, wanted, models):
        if await _status(database, line) is line_states.Status.CONNECTING:
            say("Waiting for the line to connect.")
            while await _status(database, line) is line_states.Status.CONNECTING:
                await asyncio.sleep(0.2)
        yield


def say_calling(party: str, line: Line) -> None:
    local = " It is a local line: `voice-agent call simulate --answer` plays the far end."
    say(f"Calling {party}.{local if line.options.is_local else ''}")


async def until_over(database: Database, settings: Settings, account_id: UUID, session_id: UUID) -> Call:
    while True:
        await asyncio.sleep(0.5)
        with contextlib.suppress(DatabaseAwayError):
            await recover(database, settings.home.spool, settings.lost_seconds)
            async with database.account(account_id) as scope:
                call = await calls.get(scope, session_id)
            if call.end_reason:
                return call


async def simulate(
    database: Database, settings: Settings, agent: Agent, trial: Simulation, on_said: Callable[[Said], None]
) -> SimulatedCall:
    line = await _line(database, agent, trial)
    selection, keys = await models_of(database, settings, line)
    speaks = any(isinstance(step, steps.Say) for step in trial.steps)
    voice = steps.voice_for(selection, line.options.language) if speaks else None
    models = local_models([selection if trial.start else {}, {Stage.TTS: (voice,)} if voice else {}])
    async with stack.ensure_running(
        settings, USUAL if trial.start else [Service.MODELS] if models else [], models
    ):
        playable = await steps.spoken(trial.steps, voice, keys)
        room_client = RoomClient(on_said, keep_audio=trial.record is not None)
        livekit = addresses.running_livekit(settings)
        async with contextlib.aclosing(Telephone(livekit, room_client, trial.transfers[0].far_end)) as phone:
            if trial.to is None:
                say("Waiting for a call on a local line.")
                await phone.answer(database, agent.account_id, trial.far_end, trial.ring_seconds)
            else:
                async with sip_api(database, settings) as sip_client:
                    await phone.call(sip_client, line, trial.caller, settings.agent_wait_seconds)
            async with transfer_target.playing(
                livekit, database, agent.account_id, phone.room_name, trial.transfers, say
            ):
                await phone.play(playable)
        if trial.record is not None:
            audio.write_wav(trial.record, room_client.heard, SAMPLE_RATE)
        async with database.account(agent.account_id) as scope:
            session_id = await calls.session_in_room(scope, phone.room_name)
        stored = await talk.stored(database, agent, session_id, settings) if session_id else None
        if session_id and stored and stored.end_reason:
            await _finish(database, settings, agent, session_id)
            stored = await talk.stored(database, agent, session_id, settings) or stored
    if stored is None or stored.call is None:
        raise UnavailableError(room_client.problem or "The call was not taken. See the worker's log.")
    conversation = stored.model_dump(mode="json")
    if stored.call.consent.status is not Status.GRANTED:
        conversation["turns"] = [
            {"role": said.role, "text": said.text, "interrupted": False} for said in room_client.said
        ]
    return SimulatedCall(stored.call, conversation | {"keys_received": phone.keys})


async def _finish(database: Database, settings: Settings, agent: Agent, session_id: UUID) -> None:
    """What the runner would do within seconds, which it may not have if it was started for this call."""
    with contextlib.suppress(DatabaseAwayError):
        for one in await Sender(database, settings).finish_call(agent.account_id, session_id):
            if one.problem:
                say(
                    f"Not sent to {one.destination or 'the caller'}: {one.problem} See `voice-agent notify log`."
                )
        await pricing.price(database, settings, agent.account_id, session_id)


async def _status(database: Database, line: Line) -> line_states.Status | None:
    async with database.account(line.account_id) as scope:
        state = (await line_states.of_lines(scope)).get(line.id)
    return state.status if state else None


async def _line(database: Database, agent: Agent, trial: Simulation) -> Line:
    async with database.account(agent.account_id) as scope:
        if trial.to is None:
            if local := [line for line in await lines.every(scope) if line.options.is_local]:
                return local[0]
            raise NotFoundError(
                "This account has no local line.", "Add one with `voice-agent line add NUMBER`."
            )
        line = await lines.find(scope, numbers.e164(trial.to))
    check_caller(trial.caller, line)
    return line


async def models_of(database: Database, settings: Settings, line: Line) -> tuple[Selection, Keys]:
    async with database.account(line.account_id) as scope:
        keys, agent = await Keys.load(scope, settings), await agents.find(scope, line.agent_id)
    return for_the_phone(agent.models, keys, line.options.language), keys
