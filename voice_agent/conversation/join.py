"""Joining a claimed session: its policy is resolved and stored before a word is said."""

import asyncio
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

from knowledge import accounts, agents, audit, sessions, usage
from knowledge.database import Database
from knowledge.journal.entries import Audited, Failure
from knowledge.journal.recorder import Recorder
from knowledge.model_choices import Stage
from policy.errors import UnavailableError
from policy.resolution import Policy, resolve
from policy.tools import Decision, Offered, ungranted
from voice_agent.conversation import prompt
from voice_agent.conversation.recall import Recall
from voice_agent.models.embedder import Embedder
from voice_agent.models.keys import Keys
from voice_agent.models.selection import Selection, chats_locally, select
from voice_agent.runtime.settings import Settings
from voice_agent.tools.catalog import inputs_of
from voice_agent.tools.gate import Gate
from voice_agent.tools.holding import Holding
from voice_agent.tools.standing import Standing
from voice_agent.tools.tool import Caller
from voice_agent.tools.toolbox import Toolbox

# As many as the local model's tool router has room for, beside the built-in ones.
_LOCAL_TOOLS = 12


@dataclass(frozen=True)
class Joined:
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


def open_recorder(database: Database, session: sessions.Session, settings: Settings) -> Recorder:
    return Recorder(
        database,
        session,
        settings.home.spool,
        spool_bytes=settings.spool_bytes,
        heartbeat_seconds=settings.lost_seconds / 6,
        daily_tokens=settings.daily_tokens,
    )


async def join(database: Database, recorder: Recorder, settings: Settings) -> Joined:
    session = recorder.session
    inputs = await inputs_of(database, session.account_id, session.agent_id, session.channel)
    snapshot = resolve(session.channel, inputs)
    async with database.account(session.account_id) as scope:
        await usage.refuse_past(scope, settings.daily_tokens)
        account = await accounts.current(scope)
        agent = await agents.find(scope, session.agent_id)
        keys = await Keys.load(scope, settings)
        selection = select(agent.models, keys)
        most_in_prompt = (
            min(settings.prompt_tools, _LOCAL_TOOLS) if chats_locally(selection) else settings.prompt_tools
        )
        toolbox = await Toolbox.open(database, scope, settings, snapshot, inputs, most_in_prompt)
        must_search = Stage.REALTIME in selection and snapshot.offered("search_memories") is not None
        today = datetime.now(ZoneInfo(account.time_zone)).date()
        instructions = prompt.prompt(agent, today, must_search=must_search)
        await sessions.store_snapshot(scope, session, snapshot, instructions)
    recorder.record(_audited(session, snapshot))

    try:
        embedder = Embedder.selected(selection, keys)
    except UnavailableError as error:
        embedder = None
        message = f"Recall has keywords alone. {error}"
        recorder.record(Failure(stage=Stage.EMBEDDINGS, message=message, recovered=True))
    recall = Recall(database, agent, session.channel, embedder)
    farewell = asyncio.Event()
    gate = Gate(
        Standing(snapshot, partial(inputs_of, database, account.id, agent.id, session.channel)),
        toolbox,
        Holding(database, session, settings.approval_seconds),
        Caller(account, recall.search, farewell.set),
        recorder,
        settings,
    )
    return Joined(
        settings, recorder, instructions, prompt.greeting(agent), selection, keys, gate, recall, farewell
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
