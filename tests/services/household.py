"""An account with something of everything."""

import uuid

from knowledge import (
    calendars,
    calls,
    contacts,
    destinations,
    documents,
    grants,
    lines,
    memories,
    plans,
    pronunciations,
    secrets,
    sessions,
    skills,
    tables,
)
from knowledge.journal.call_entries import ConfirmedMessage, ConsentGiven
from knowledge.journal.entries import End, Turn
from policy.channels import Channel
from policy.tools import Effect, Grant
from voice_agent.runtime import addresses
from voice_agent.services.backups.backup import back_up

ANN = "+12025550143"
LINE = "+12025550100"
SPEECH = "the gate code is\ttwelve\\N\n\\.\nzwölf 十二"
KEY = "sk-stored-key"
GIVEN = ConsentGiven(status="granted", wording="May I?", method="keypad")


class Household:
    def __init__(self, database, home, agent):
        self.database, self.home, self.agent = database, home, agent
        self.settings = home.settings
        self.vault = addresses.vault(self.settings)

    def scope(self):
        return self.database.account(self.agent.account_id)

    async def sql(self, statement, *arguments):
        async with self.scope() as scope:
            return await scope.connection.fetchval(statement, *arguments)

    async def populated(self, number=LINE):
        hook = lines.Credentials(webhook_url="http://127.0.0.1/unused", webhook_secret="whsec_AAAA")
        async with self.scope() as scope:
            sealed = self.vault.seal(hook.model_dump_json())
            self.line = await lines.put(scope, self.agent.id, number, lines.Options(consent="notice"), sealed)
            self.contact = await contacts.find(scope, str(await contacts.create(scope, "Ann", [ANN])))
            await scope.run("contacts.set_pin", self.contact.id, b"a hash")
            await secrets.store(scope, self.vault, "openai", KEY)
            calendar, password = await calendars.ensure(scope, "main"), self.vault.seal(KEY)
            await calendars.connect(
                scope, calendar, "http://127.0.0.1/unused/", "sam", password, public_only=True
            )
            # So that no runner tries to reach it.
            await scope.connection.execute("UPDATE calendar_connections SET checked_at = '2200-01-01'")
            await pronunciations.put(scope, "Siobhan", "shivawn")
            allowed = [Grant(tool, Channel.PHONE, Effect.ALLOW, False) for tool in ("desk/*", "desk/send")]
            await grants.put(scope, self.agent.id, allowed)
            server = await scope.value(
                "mcp.add", "desk", None, "http", "oauth", "desk", self.vault.seal("{}")
            )
            await scope.run("mcp.oauth_insert", server, "tokens", self.vault.seal("token"), None)
            nothing = destinations.Subscription(name="email", events=(), lines=(), digest_at=None)
            await destinations.add(scope, nothing, "email", "a…", self.vault.seal("{}"), "public")
            skill = skills.Document(
                slug="tea", name="Tea", description="Brewing.", audience="anyone", files={"a.bin": b"\0\xff"}
            )
            await skills.add(scope, skill)
            await plans.add(scope, self.agent.id, "Move house", steps=["Pack"], criteria=["Keys returned"])
            await documents.save(
                scope, self.agent, documents.Kind.NOTE, "Buy milk.", based_on=None, limit=100
            )
        self.memory = await self.remember("The shop opens at nine.")
        self.call = await self.called()
        await self.sql("UPDATE calls SET wrapped_up = true")
        return self

    async def remember(self, text):
        async with self.scope() as scope:
            return (await memories.add(scope, self.agent, text, audience="anyone", shared=True)).id

    async def called(self, ended=True):
        async with self.scope() as scope:
            session, _ = await calls.begin(scope, self.line, calls.Direction.INBOUND, ANN)
            entries = [GIVEN, Turn(role="user", text=SPEECH), ConfirmedMessage(text="Ring me back.")]
            for entry in [*entries, *[End(reason=sessions.EndReason.HUNG_UP)] * ended]:
                await entry.write(scope, session.id)
        return session.id

    async def backup(self, **options):
        path = self.home.folder / f"{uuid.uuid4().hex}.zip"
        await back_up(self.database, self.settings, path, **options)
        return path


# Of a destination, so that nothing is sent again.
SET_BY_A_RESTORE = ("digested_at", "restored_at")


async def rows_of(database, columns=None):
    """With `columns`, only those of the tables that it names."""
    async with database.operator() as scope:
        columns = columns or {
            table.name: [one for one in table.columns if one not in SET_BY_A_RESTORE]
            for table in await tables.every(scope)
        }
        found = {}
        for name, among in columns.items():
            row = ", ".join(map(tables.quoted, among))
            found[name] = sorted(
                r[0] for r in await scope.connection.fetch(f"SELECT ROW({row})::text FROM {name}")
            )
        return found


async def value(database, statement, *arguments):
    async with database.operator() as scope:
        return await scope.connection.fetchval(statement, *arguments)
