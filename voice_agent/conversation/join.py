"""Joining a claimed session: its policy is resolved and stored before a word is said."""

import asyncio
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from knowledge import accounts, agents, sessions, usage
from knowledge.database import Database
from knowledge.journal.entries import Failure
from knowledge.journal.recorder import Recorder
from knowledge.model_choices import Stage
from policy.errors import UnavailableError
from policy.tools import Policy
from voice_agent.conversation import prompt
from voice_agent.conversation.recall import Recall
from voice_agent.models.embedder import Embedder
from voice_agent.models.keys import Keys
from voice_agent.models.selection import Selection, select
from voice_agent.runtime.settings import Settings
from voice_agent.tools.builtin import BUILT_IN
from voice_agent.tools.gate import Gate
from voice_agent.tools.granting import policy_of
from voice_agent.tools.tool import Caller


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
    async with database.account(session.account_id) as scope:
        await usage.refuse_past(scope, settings.daily_tokens)
        account = await accounts.current(scope)
        agent = await agents.find(scope, session.agent_id)
        keys = await Keys.load(scope, settings)
        selection = select(agent.models, keys)
        snapshot = await policy_of(scope, agent, session.channel)
        must_search = Stage.REALTIME in selection and snapshot.offered("search_memories") is not None
        today = datetime.now(ZoneInfo(account.time_zone)).date()
        instructions = prompt.prompt(agent, today, must_search=must_search)
        await sessions.store_snapshot(scope, session, snapshot, instructions)

    async def current_policy() -> Policy:
        async with database.account(account.id) as scope:
            return await policy_of(scope, agent, session.channel)

    try:
        embedder = Embedder.selected(selection, keys)
    except UnavailableError as error:
        embedder = None
        message = f"Recall has keywords alone. {error}"
        recorder.record(Failure(stage=Stage.EMBEDDINGS, message=message, recovered=True))
    recall = Recall(database, agent, session.channel, embedder)
    farewell = asyncio.Event()
    caller = Caller(account, recall.search, farewell.set)
    gate = Gate(snapshot, BUILT_IN, caller, recorder, current_policy, settings)
    return Joined(
        settings, recorder, instructions, prompt.greeting(agent), selection, keys, gate, recall, farewell
    )
