"""Agents' folders as an operator writes and applies them, and a host for their roles in this process."""

import asyncio
import contextlib
import shutil
import textwrap
from pathlib import Path

from knowledge import agents, notices
from knowledge.database import Database
from knowledge.fleet import assets, ledger, lifecycle
from knowledge.model_choices import Stage
from knowledge.sessions import EndReason
from policy.channels import Channel
from tests.rig.tools import Tools
from tests.rig.waiting import eventually
from voice_agent.conversation.join import join
from voice_agent.fleet import agent_tree, folder_sync, folders, host_pool

EXAMPLES = Path(__file__).parents[2] / "examples" / "agents"
_HEAD = "import asyncio, os, sys, time\nfrom voice_agent.fleet.role import Role, RoleError, command\n"


class Fleet:
    def __init__(self, database, settings, account_id, root, models):
        self.database = database
        self.settings = settings
        self.account_id = account_id
        self.root = root / "agents"
        self.models = models

    def scope(self):
        return self.database.account(self.account_id)

    def write(self, name, manifest="", env="", **roles):
        """With a .env that leads to the scripted models."""
        (self.root / name / "roles").mkdir(parents=True, exist_ok=True)
        (self.root / name / "agent.yml").write_text(
            f"name: {name}\nid: {name}-id\n{textwrap.dedent(manifest)}"
        )
        self._write_env(name, env)
        for role, source in roles.items():
            (self.root / name / "roles" / f"{role}.py").write_text(_HEAD + textwrap.dedent(source))
        return self.root / name

    def copy_examples(self):
        shutil.copytree(EXAMPLES, self.root)
        for name in ("receptionist", "researcher"):
            self._write_env(name, "")

    def _write_env(self, name, more):
        (self.root / name / ".env").write_text(
            f"OPENAI_BASE_URL={self.models.url}\nOPENAI_API_KEY=key-of-{name}\n{more}"
        )

    async def apply(self, path=None, **options):
        found = folders.read_all(path or self.root)
        async with self.scope() as scope:
            return await folder_sync.apply(scope, self.settings, found, **options)

    async def give_voice(self, name):
        """Its own is the local one, for which most tests run no server."""
        async with self.scope() as scope:
            await agents.choose_model(scope, await agents.find(scope, name), Stage.TTS, self.models.choice())

    async def agent(self, name):
        async with self.scope() as scope:
            return await agents.find(scope, name)

    async def tools(self, name, *allowed, channels=()):
        tools = Tools(self.database, self.settings, await self.agent(name))
        for command in allowed:
            await tools.allow(command, channels, approval=False)
        return tools

    @contextlib.asynccontextmanager
    async def consenting_call(self, name):
        """Joined, without a room."""
        tools = Tools(self.database, self.settings, await self.agent(name))
        recorder, phone = await tools.consenting_call(self.settings, Channel.PHONE)
        try:
            async with contextlib.aclosing(
                await join(self.database, recorder, self.settings, phone=phone)
            ) as joined:
                yield joined
        finally:
            await recorder.close(EndReason.HUNG_UP, wait_seconds=60)

    async def describe(self, name):
        async with self.scope() as scope:
            [tree] = await agent_tree.describe(scope, [await agents.find(scope, name)])
        return tree

    async def until(self, name, **wanted):
        async def holds():
            tree = await self.describe(name)
            return all(getattr(tree, key) == value for key, value in wanted.items()) and tree

        return await eventually(holds, 40)

    async def move(self, name, to):
        async with self.scope() as scope:
            return (await lifecycle.request(scope, await agents.find(scope, name), to)).state

    async def told(self, at_least=0, kind="role_"):
        """The notices of this kind, oldest first, once there are that many."""

        async def enough():
            async with self.scope() as scope:
                found = [
                    one.text
                    for one in await notices.recent(scope, include_read=True)
                    if one.kind.startswith(kind)
                ]
            return len(found) >= at_least and [found[::-1]]

        return (await eventually(enough, 40))[0]

    async def ledger(self, name, kind=None):
        async with self.scope() as scope:
            return [
                one.facts for one in await ledger.recent(scope, (await agents.find(scope, name)).id, kind)
            ][::-1]

    async def assets(self, name):
        async with self.scope() as scope:
            return await assets.names(scope, (await agents.find(scope, name)).id)

    @contextlib.asynccontextmanager
    async def hosted(self, url=None, **settings):
        async with Database(url or self.database.url, 4) as database:
            task = asyncio.create_task(
                host_pool.keep_hosting(database, self.settings.model_copy(update=settings))
            )
            try:
                yield
            finally:
                task.cancel()
                await asyncio.wait([task])
