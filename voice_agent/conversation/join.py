"""Joining a claimed session: its policy is resolved and stored before a word is said."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

from knowledge import accounts, agents, audit, pronunciations, runs, sessions, usage
from knowledge.calls import Call, Direction
from knowledge.database import Database, Scope
from knowledge.fleet import declarations, lifecycle, rates
from knowledge.journal.entries import Audited, Failure
from knowledge.journal.recorder import Recorder
from knowledge.lines import Line
from knowledge.model_choices import Stage
from knowledge.recall.search import Reach
from policy.channels import SPOKEN_CHANNELS, Channel
from policy.delegation import Ancestor, Inherited
from policy.errors import UnavailableError
from policy.hours import Timetable
from policy.resolution import Inputs, Policy, inherit, resolve
from voice_agent.conversation import hooks, keyterms, line_hours, prompt, start_hook, tool_selection
from voice_agent.conversation.erased_context import ErasedContext
from voice_agent.conversation.recall import Recall
from voice_agent.conversation.system_prompt import SystemPrompt
from voice_agent.conversation.traced import TracedRecorder
from voice_agent.conversation.variables import Variables
from voice_agent.language.current import CurrentLanguage
from voice_agent.language.phrases import Phrasebook
from voice_agent.models import embedder as embedders
from voice_agent.models import paid_use
from voice_agent.models.embedder import Embedder
from voice_agent.models.keys import Keys
from voice_agent.models.selection import Selection, for_text, for_the_phone, select
from voice_agent.models.spoken_form.form import SpokenForm, language_of
from voice_agent.runtime import tracing
from voice_agent.runtime.app_types import Context
from voice_agent.runtime.settings import Settings
from voice_agent.skills import library
from voice_agent.tools import app_registry, commands, stand_ins
from voice_agent.tools.builtin.delegation import DELEGATE
from voice_agent.tools.builtin.memories import RECALL, SEARCH
from voice_agent.tools.call_facts import CallFacts
from voice_agent.tools.catalog import inputs_of
from voice_agent.tools.gate import Gate
from voice_agent.tools.live_policy import LivePolicy
from voice_agent.tools.pending_approvals import PendingApprovals
from voice_agent.tools.tool import Caller, Tool
from voice_agent.tools.toolbox import Toolbox


class OnThePhone(NamedTuple):
    line: Line
    call: Call
    # Whether the owner's PIN and number still hold, once they have been accepted.
    is_owner: Callable[[], Awaitable[bool]] | None = None
    # The same for every join of a call.
    variables: Variables | None = None


@dataclass
class Joined:
    """The system prompt, the gate and the recall are replaced when a PIN is accepted."""

    settings: Settings
    recorder: Recorder
    system_prompt: SystemPrompt
    greeting: str
    selection: Selection
    keys: Keys
    gate: Gate
    recall: Recall
    # Set once the agent has asked to end the conversation.
    farewell: asyncio.Event
    language: CurrentLanguage
    time_zone: str
    on_the_phone: bool
    conversational: bool
    # Of the agent's roles, whether or not this session may use them.
    commands: Mapping[str, Tool]
    spoken_form: SpokenForm
    # For the recogniser.
    terms: tuple[str, ...]
    variables: Variables
    # The greeting has a variable in it, so its audio is not kept.
    greeting_is_personal: bool
    erased: ErasedContext
    # Of a line that has opening hours.
    timetable: Timetable | None = None

    @property
    def phrases(self) -> Phrasebook:
        return self.language.phrases

    @property
    def with_a_caller(self) -> bool:
        """On the phone, and not with the owner."""
        return self.on_the_phone and self.recorder.session.channel is not Channel.OWNER_PHONE

    async def aclose(self) -> None:
        self.system_prompt.close()
        await self.gate.aclose()
        await self.recall.aclose()


def open_recorder(database: Database, session: sessions.Session, settings: Settings) -> Recorder:
    return (TracedRecorder if tracing.export else Recorder)(
        database,
        session,
        settings.home.spool,
        spool_bytes=settings.spool_bytes,
        heartbeat_seconds=settings.lost_seconds / 6,
        daily_tokens=settings.daily_tokens,
    )


async def join(
    database: Database,
    recorder: Recorder,
    settings: Settings,
    own_tools: Sequence[Tool] = (),
    phone: OnThePhone | None = None,
    channel: Channel | None = None,
    inherited: Inherited | None = None,
) -> Joined:
    """`own_tools` are the entrypoint's. `channel` is for joining again, on another; `inherited` for a subagent."""
    session = recorder.session.model_copy(update={"channel": channel or recorder.session.channel})
    current_inputs = partial(_inputs, database, session.account_id, phone)
    own = Ancestor(session.agent_id, session.channel)
    inputs = await current_inputs(*own)
    language = CurrentLanguage(*phone.line.options.languages) if phone else CurrentLanguage()
    async with database.account(session.account_id) as scope:
        await usage.refuse_past(scope, settings.daily_tokens)
        account = await accounts.current(scope)
        agent = await agents.find(scope, session.agent_id)
        declared = await declarations.of(scope, agent.id) if agent.declared_id else None
        if channel is None:
            spoken = bool(phone) or session.channel is Channel.OWNER_VOICE
            await lifecycle.refuse_session(scope, agent, session.id, spoken=spoken)
        of_roles = commands.tools_of(database, agent, declared)
        app, context = app_registry.active(), _context(session, agent, phone)
        of_app = [tool.for_session(context) for tool in app.tools.values()]
        keys = await Keys.load(scope, settings)
        if phone:
            selection = for_the_phone(agent.models, keys, language.code)
        else:
            selection = (select if session.channel is Channel.OWNER_VOICE else for_text)(agent.models, keys)
        if channel is None:
            await paid_use.refuse_past_cap(scope, selection)
        inputs = tool_selection.usable(inputs, own_tools, selection, session.channel)
        snapshot = inherit(inherited.policy, inputs) if inherited else resolve(session.channel, inputs)
        most_in_prompt = tool_selection.most_in_prompt(settings, selection)
        toolbox = await Toolbox.open(
            database, scope, settings, snapshot, inputs, most_in_prompt, [*own_tools, *of_app, *of_roles]
        )
        toolbox.unlisted = tool_selection.unlisted(selection, session.channel)
        if session.staging:
            toolbox.tools = stand_ins.replaced(toolbox.tools, snapshot, session.staging.stand_ins)
        standing = LivePolicy(snapshot, current_inputs, (own, *(inherited.ancestors if inherited else ())))

        verified, by_owner = session.channel is Channel.PHONE_VERIFIED, session.channel is Channel.OWNER_PHONE
        contact_id = phone.call.contact_id if phone and verified else None
        unattended = session.channel in (Channel.SCHEDULED, Channel.SUBAGENT)
        for_a_call = unattended and await runs.is_for_a_call(scope, session.id)
        reach = Reach(
            agent, session.channel, contact_id, turns=RECALL in standing.offered, for_a_call=for_a_call
        )
        searches = [
            name for name in (SEARCH, RECALL) if Stage.REALTIME in selection and name in standing.offered
        ]
        others = await agents.every(scope) if DELEGATE in standing.offered else []
        skills = await library.for_session(scope, agent, session.channel, settings)
        spoken_form = await _spoken_form(scope, selection)
        hears = settings.keyterms and Stage.STT in selection and channel is None
        terms = await keyterms.known(scope, agent, phone.line if phone else None) if hears else ()
        if phone is None:
            opening = prompt.opening(agent, session.channel, searches, others)
        elif by_owner:
            opening = prompt.owners_call(agent, phone.line, searches)
        else:
            opening = prompt.phone_prompt(agent, phone.line, phone.call, verified=verified)
        timetable = await line_hours.timetable(phone.line, account.time_zone) if phone else None
        now = datetime.now(timetable.zone if timetable and not by_owner else ZoneInfo(account.time_zone))
        frame = prompt.Frame(
            opening,
            skills if "load_skill" in standing.offered else skills._replace(listed=()),
            now,
            settings.maxim_characters,
            tool_selection.is_trial(selection),
            prompt.other_party(phone.call) if phone and not by_owner else "",
            hours=line_hours.for_the_model(timetable, now, brief=tool_selection.is_trial(selection)),
        )
        system_prompt = SystemPrompt(database, reach, frame, language)
        await system_prompt.load(scope)
        # Last, since the count stays locked until this transaction ends.
        if declared and channel is None and not session.is_test:
            await rates.count(scope, declared, rates.Counted.SESSIONS)
        await sessions.store_snapshot(scope, session, snapshot, system_prompt.text)
    recorder.record(_audited(session, snapshot))

    recall = Recall(database, reach, _embedder(selection, keys, recorder), account.time_zone)
    system_prompt.beside.append(recall.drop_changed)
    if reach.turns:
        # Earlier conversations reach the model without a call of their tool, so its revocation is looked for.
        system_prompt.beside.append(partial(standing.refresh, 1))
    erased = ErasedContext(database, recorder)
    system_prompt.beside.append(erased.look)
    farewell = asyncio.Event()
    variables = system_prompt.variables = (phone and phone.variables) or Variables()
    facts = CallFacts(context, phone.line.number if phone else None, variables.text_of)
    caller = Caller(
        database,
        settings,
        account,
        agent,
        session.channel,
        session.id,
        recall,
        farewell.set,
        facts,
        recorder.note_read,
        recorder.note_erased,
    )
    gate = Gate(
        standing,
        toolbox,
        PendingApprovals(database, session, settings.approval_seconds),
        caller,
        recorder,
        settings,
    )
    greeting = prompt.phone_greeting(agent, phone.line, phone.call) if phone else prompt.greeting(agent)
    if phone and phone.call.direction is Direction.INBOUND:
        greeting = line_hours.greeting(greeting, timetable, now, phone.line.options.language)
    if session.channel in SPOKEN_CHANNELS:
        hooks.attach(app, recorder, context)
        of_line = phone and start_hook.supply(database, settings, phone.line, phone.call, context, variables)
        # Only the first words cannot do without them, and those name only variables that are declared.
        waits = phone and channel is None and variables.declared
        seconds = phone.line.options.variables.deadline_seconds if phone and waits else 0
        await hooks.ask_for_variables(app, context, variables, of_line or None, seconds)
    return Joined(
        settings,
        recorder,
        system_prompt,
        variables.spoken(greeting),
        selection,
        keys,
        gate,
        recall,
        farewell,
        language,
        account.time_zone,
        bool(phone),
        agent.conversational,
        {tool.name: tool for tool in of_roles},
        spoken_form,
        terms,
        variables,
        variables.are_in(greeting),
        erased,
        timetable=timetable,
    )


async def _inputs(
    database: Database, account_id: UUID, phone: OnThePhone | None, agent_id: UUID, channel: Channel
) -> Inputs:
    if channel is Channel.OWNER_PHONE and phone and phone.is_owner and not await phone.is_owner():
        return Inputs(tools=())
    return await inputs_of(database, account_id, agent_id, channel)


def _context(session: sessions.Session, agent: agents.Agent, phone: OnThePhone | None) -> Context:
    return Context(
        session_id=session.id,
        account_id=session.account_id,
        agent=agent.name,
        channel=session.channel.value,
        number=phone.call.number if phone else None,
        verified_contact=phone.call.contact if phone and session.channel is Channel.PHONE_VERIFIED else None,
        is_test=session.is_test,
    )


async def _spoken_form(scope: Scope, selection: Selection) -> SpokenForm:
    if Stage.TTS not in selection:
        return SpokenForm("en")
    language = language_of(selection[Stage.TTS][0], next(iter(selection.get(Stage.STT, ())), None))
    return SpokenForm(language, {one.written: one.spoken for one in await pronunciations.every(scope)})


def _embedder(selection: Selection, keys: Keys, recorder: Recorder) -> Embedder | None:
    try:
        return embedders.selected(selection, keys)
    except UnavailableError as error:
        message = f"Recall has keywords alone. {error}"
        recorder.record(Failure(stage=Stage.EMBEDDINGS, message=message, recovered=True))
        return None


def _audited(session: sessions.Session, snapshot: Policy) -> Audited:
    """One entry, since each message of a chat is a session. The snapshot has every tool with its reason."""
    entry = audit.Decision(
        kind=audit.Kind.POLICY,
        agent_id=session.agent_id,
        session_id=session.id,
        channel=snapshot.channel,
        decision="offered",
        reason=f"tools offered: {len(snapshot.tools)}, withheld: {len(snapshot.withheld)}",
    )
    return Audited(decisions=(entry,))
