"""Joining a claimed session: its policy is resolved and stored before a word is said."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import NamedTuple
from zoneinfo import ZoneInfo

from knowledge import accounts, agents, audit, sessions, usage
from knowledge.calls import Call
from knowledge.database import Database
from knowledge.journal.entries import Audited, Failure
from knowledge.journal.recorder import Recorder
from knowledge.lines import Line
from knowledge.model_choices import Stage
from knowledge.recall.search import Reach
from policy.channels import Channel
from policy.errors import UnavailableError
from policy.phrases import LANGUAGES, Phrasebook
from policy.resolution import Policy, resolve
from policy.tools import Decision, Offered, ungranted
from voice_agent.conversation import prompt
from voice_agent.conversation.recall import Recall
from voice_agent.models import embedder as embedders
from voice_agent.models.keys import Keys
from voice_agent.models.selection import Selection, chats_locally, for_the_phone, select
from voice_agent.runtime.settings import Settings
from voice_agent.tools import handed
from voice_agent.tools.catalog import inputs_of
from voice_agent.tools.gate import Gate
from voice_agent.tools.holding import Holding
from voice_agent.tools.standing import Standing
from voice_agent.tools.tool import Caller, Tool
from voice_agent.tools.toolbox import Toolbox

# As many as the local model's tool router has room for, beside the built-in ones.
_LOCAL_TOOLS = 12
_NO_USE = "this session has no use for it"


class OnThePhone(NamedTuple):
    line: Line
    call: Call


@dataclass
class Joined:
    """The prompt, the gate and the recall are replaced when a PIN is accepted."""

    settings: Settings
    recorder: Recorder
    prompt: str
    greeting: str
    selection: Selection
    keys: Keys
    gate: Gate
    recall: Recall
    # Set once the agent has asked to end the conversation.
    farewell: asyncio.Event
    phrases: Phrasebook
    on_the_phone: bool


def open_recorder(database: Database, session: sessions.Session, settings: Settings) -> Recorder:
    return Recorder(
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
) -> Joined:
    """`own_tools` are the entrypoint's. `channel` is for joining again, on another."""
    session = recorder.session.model_copy(update={"channel": channel or recorder.session.channel})
    inputs = await inputs_of(database, session.account_id, session.agent_id, session.channel)
    absent = handed.NAMES - {tool.name for tool in own_tools}
    inputs = inputs._replace(
        tools=[facts._replace(unusable=_NO_USE) if facts.name in absent else facts for facts in inputs.tools]
    )
    snapshot = resolve(session.channel, inputs)
    async with database.account(session.account_id) as scope:
        await usage.refuse_past(scope, settings.daily_tokens)
        account = await accounts.current(scope)
        agent = await agents.find(scope, session.agent_id)
        keys = await Keys.load(scope, settings)
        language = phone.line.options.language if phone else "en"
        selection = for_the_phone(agent.models, keys, language) if phone else select(agent.models, keys)
        most_in_prompt = (
            min(settings.prompt_tools, _LOCAL_TOOLS) if chats_locally(selection) else settings.prompt_tools
        )
        toolbox = await Toolbox.open(database, scope, settings, snapshot, inputs, most_in_prompt, own_tools)
        must_search = Stage.REALTIME in selection and snapshot.offered("search_memories") is not None
        today = datetime.now(ZoneInfo(account.time_zone)).date()
        if phone:
            verified = session.channel is Channel.PHONE_VERIFIED
            instructions = prompt.phone_prompt(agent, *phone, today, verified=verified)
        else:
            instructions = prompt.prompt(agent, today, must_search=must_search)
        await sessions.store_snapshot(scope, session, snapshot, instructions)
    recorder.record(_audited(session, snapshot))

    try:
        embedder = embedders.selected(selection, keys)
    except UnavailableError as error:
        embedder = None
        message = f"Recall has keywords alone. {error}"
        recorder.record(Failure(stage=Stage.EMBEDDINGS, message=message, recovered=True))
    recall = Recall(database, Reach(agent, session.channel), embedder, account.time_zone)
    farewell = asyncio.Event()
    gate = Gate(
        Standing(snapshot, partial(inputs_of, database, account.id, agent.id, session.channel)),
        toolbox,
        Holding(database, session, settings.approval_seconds),
        Caller(
            database,
            settings,
            account,
            agent,
            session.channel,
            session.id,
            recall,
            lambda: None,
            farewell.set,
        ),
        recorder,
        settings,
    )
    greeting = prompt.phone_greeting(agent, *phone) if phone else prompt.greeting(agent)
    return Joined(
        settings,
        recorder,
        instructions,
        greeting,
        selection,
        keys,
        gate,
        recall,
        farewell,
        LANGUAGES[language],
        bool(phone),
    )


def _audited(session: sessions.Session, snapshot: Policy) -> Audited:
    """Servers' tools that nobody granted are in the snapshot alone: there may be hundreds."""
    decided: list[Decision] = [
        *snapshot.tools,
        *(t for t in snapshot.withheld if not t.server or t.reason != ungranted(session.channel)),
    ]
    decisions = (
        audit.Decision(
            kind=audit.Kind.POLICY,
            agent_id=session.agent_id,
            session_id=session.id,
            channel=snapshot.channel,
            tool=tool.address,
            decision="offered" if isinstance(tool, Offered) else "withheld",
            reason=tool.reason,
        )
        for tool in decided
    )
    return Audited(decisions=tuple(decisions))
