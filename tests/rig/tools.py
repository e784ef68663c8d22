"""An agent's tools, as its owner sets them up and as a session without a room gets them."""

import contextlib
import json

from knowledge import approvals, audit, calls, lines, sessions
from knowledge.journal import transcripts
from knowledge.journal.call_entries import ConsentGiven
from policy.channels import PHONE_CHANNELS, Channel
from tests.rig.waiting import eventually
from voice_agent.conversation.join import OnThePhone, join, open_recorder
from voice_agent.services import grants
from voice_agent.services.mcp_servers import McpServers
from voice_agent.tools import catalog
from voice_agent.tools.mcp import presets
from voice_agent.tools.mcp.connection import Connection, transport_of


class Tools:
    def __init__(self, database, settings, agent):
        self.database = database
        self.settings = settings
        self.agent = agent
        self.upkeep = McpServers(database, settings, agent.account_id)

    def scope(self):
        return self.database.account(self.agent.account_id)

    async def add(self, name, url=None, *, preset=None, approval=False, **more):
        """Added, tested, and granted whole."""
        connection = Connection(transport=transport_of(url), url=url, **more)
        report = await self.upkeep.test(
            await self.upkeep.add(name, connection, preset and presets.every()[preset])
        )
        await self.allow(f"{name}/*", approval=approval)
        return report

    async def test(self, name):
        return await self.upkeep.test(await self.upkeep.find(name))

    async def allow(self, tool, channels=(), approval=None):
        async with self.scope() as scope:
            await grants.allow(scope, self.agent, tool, channels, approval)

    async def deny(self, tool):
        async with self.scope() as scope:
            await grants.deny(scope, self.agent, tool)

    async def policy(self, channel=Channel.OWNER_VOICE):
        return await catalog.policy_of(self.database, self.agent, channel)

    async def withheld(self):
        return {tool.name: tool.reason for tool in (await self.policy()).withheld if tool.server}

    async def audited(self, kind):
        async with self.scope() as scope:
            return (await audit.recent(scope, kind=kind))[::-1]

    async def approvals(self, pending_only=True):
        async with self.scope() as scope:
            return await approvals.recent(scope, pending_only=pending_only)

    async def decide(self, approved):
        [waiting] = await eventually(self.approvals)
        async with self.scope() as scope:
            return await approvals.decide(scope, waiting.id, approved, approvals.Way.COMMAND)

    @contextlib.asynccontextmanager
    async def gate(self, channel=Channel.OWNER_VOICE, database=None, **settings):
        """Meanwhile, `joined` is the rest of the conversation. Afterwards, `stored` is the session."""
        # A chat model that is not the trial one, which gets fewer tools. A gate never asks it anything.
        hosted = {"openai_base_url": "http://127.0.0.1:9/v1"}
        database, settings = database or self.database, self.settings.model_copy(update=hosted | settings)
        if channel in PHONE_CHANNELS:
            recorder, phone = await self.consenting_call(settings, channel)
        else:
            phone = None
            async with self.scope() as scope:
                session, ticket = await sessions.invite(scope, self.agent.id, 300)
            session = await sessions.claim(database, ticket, session.room)
            recorder = open_recorder(database, session.model_copy(update={"channel": channel}), settings)
        joined = self.joined = await join(database, recorder, settings, phone=phone)
        try:
            yield joined.gate
        finally:
            await joined.aclose()
            await recorder.close(sessions.EndReason.HUNG_UP, wait_seconds=60)
        async with self.scope() as scope:
            self.stored = await transcripts.conversation(scope, recorder.session.id)

    async def consenting_call(self, settings, channel):
        given = ConsentGiven(status="granted", wording="May I?", method="keypad")
        async with self.scope() as scope:
            line = await lines.put(scope, self.agent.id, "+12025550100", lines.Options(consent="ask"), b"")
            session, _ = await calls.begin(scope, line, calls.Direction.INBOUND, None)
            await given.write(scope, session.id)
            phone = OnThePhone(line, await calls.get(scope, session.id))
        recorder = open_recorder(self.database, session.model_copy(update={"channel": channel}), settings)
        recorder.settle_consent(given)
        return recorder, phone


async def called(gate, name, approver=None, /, **arguments):
    call = gate.submit(name, json.dumps(arguments), approver)
    await eventually(call.over.is_set)
    return call


async def everything_stored(database):
    """Every row of every table, as text, with bytes readable."""
    async with database.operator() as scope:
        await scope.connection.execute("SET LOCAL bytea_output = 'escape'")
        tables = await scope.connection.fetch("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        rows = [await scope.connection.fetch(f"SELECT t::text FROM {name} AS t") for (name,) in tables]
    return "\n".join(row[0] for table in rows for row in table)
