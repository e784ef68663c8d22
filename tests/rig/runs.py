"""An agent whose runs are done by a runner in this process."""

import asyncio
import contextlib

from knowledge import agents, chats, runs
from knowledge.database import Database
from knowledge.journal import transcripts
from knowledge.model_choices import Stage
from tests.rig.tools import Tools
from tests.rig.waiting import eventually
from voice_agent.client.chat import Chat
from voice_agent.runs import runner


class Screen:
    def __init__(self):
        self.pieces, self.lines = [], []

    def stream(self, more):
        self.pieces.append(more)

    def line(self, who, text):
        self.lines += [(who, text)] if text else []


class Work:
    def __init__(self, database, settings, agent):
        self.database = database
        self.settings = settings
        self.agent = agent
        self.tools = Tools(database, settings, agent)
        self.screen = Screen()

    def scope(self):
        return self.database.account(self.agent.account_id)

    @contextlib.asynccontextmanager
    async def runner(self, **settings):
        stop = asyncio.Event()
        async with Database(self.database.url, runner.CONNECTIONS) as database:
            working = asyncio.create_task(
                runner.work(database, self.settings.model_copy(update=settings), stop)
            )
            try:
                yield
            finally:
                async with self.scope() as scope:
                    await scope.connection.execute(
                        "UPDATE runs SET status = 'cancelled' WHERE status IN ('queued', 'running')"
                    )
                stop.set()
                await working

    async def colleague(self, name, models):
        """Another agent of the account, on its own scripted models."""
        async with self.scope() as scope:
            agent = await agents.add(scope, name)
            for stage in (Stage.LLM, Stage.EMBEDDINGS):
                agent = await agents.choose_model(scope, agent, stage, models.choice())
        return Work(self.database, self.settings, agent)

    async def start(self, brief="Do it.", timeout_seconds=120):
        async with self.scope() as scope:
            return await runs.create(
                scope, self.agent, runs.Kind.MANUAL, brief, timeout_seconds=timeout_seconds
            )

    async def now(self, run):
        async with self.scope() as scope:
            return await runs.get(scope, run.id)

    async def until(self, run, condition):
        async def holds():
            return condition(current := await self.now(run)) and current

        return await eventually(holds)

    async def over(self, run):
        return await self.until(run, lambda run: run.over)

    async def runs(self, **wanted):
        async with self.scope() as scope:
            return (await runs.recent(scope, **{"limit": 1000} | wanted))[::-1]

    async def stored(self, session_id):
        async with self.scope() as scope:
            return await transcripts.conversation(scope, session_id)

    async def chat(self, chat_id=None):
        async with self.scope() as scope:
            chat_id = chat_id or await chats.begin(scope, self.agent)
        return Chat(self.database, self.settings, self.agent, chat_id, self.screen)
