"""Test an App without rooms or models. The model's replies are scripted; policy, gate and recorder are real."""

import asyncio
import atexit
import json
import os
import shutil
import tempfile
from collections import deque
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

from aiohttp import web
from livekit.agents.utils import http_context

from knowledge import accounts, agents, approvals, calls, lines, sessions
from knowledge.agents import Agent
from knowledge.database import Database
from knowledge.journal.call_entries import ConsentGiven
from knowledge.journal.recorder import Recorder
from knowledge.model_choices import ModelChoice, Stage
from policy.channels import PHONE_CHANNELS, Channel
from policy.consent import Method, Status
from voice_agent.app import App
from voice_agent.conversation import checked_reply, hooks
from voice_agent.conversation.join import Joined, OnThePhone, join, open_recorder
from voice_agent.conversation.text_conversation import TextConversation
from voice_agent.devstack import postgres
from voice_agent.devstack.database import opened
from voice_agent.models.selection import COMPATIBLE
from voice_agent.runtime import environment, loopback
from voice_agent.runtime.app_types import ChannelName
from voice_agent.runtime.home import default_cache
from voice_agent.runtime.settings import Settings
from voice_agent.services import grants
from voice_agent.tools import app_registry, tool_call

__all__ = ["Conversation", "Reply", "ToolCall", "ToolResult", "conversation"]


@dataclass(frozen=True)
class ToolCall:
    """A scripted reply in which the model calls a tool."""

    name: str
    arguments: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class ToolResult:
    name: str
    # The gate's: ok, denied, invalid, declined, failed and so on.
    status: str
    # What the model was told.
    result: str


@dataclass(frozen=True, kw_only=True)
class Reply:
    text: str
    tools: list[ToolResult]


class _ScriptedModel:
    def __init__(self) -> None:
        self.replies: deque[str | ToolCall] = deque()

    async def answer(self, request: web.Request) -> web.Response:
        messages = (await request.json())["messages"]
        if self.replies:
            reply = self.replies.popleft()
        else:
            asked_again = checked_reply.KEEP_YOUR_WORD in str(messages[-1]["content"])
            reply = checked_reply.NOTHING if asked_again else "OK."
        delta: dict[str, Any] = {"content": reply}
        if isinstance(reply, ToolCall):
            function = {"name": reply.name, "arguments": json.dumps(dict(reply.arguments), default=str)}
            delta = {"tool_calls": [{"index": 0, "id": f"call_{uuid4().hex}", "function": function}]}
        chunk = json.dumps({"choices": [{"index": 0, "delta": delta}]})
        return web.Response(text=f"data: {chunk}\n\ndata: [DONE]\n\n", content_type="text/event-stream")


class Conversation:
    """What `conversation` yields."""

    def __init__(self, database: Database, joined: Joined, model: _ScriptedModel) -> None:
        self._database, self._joined, self._model = database, joined, model
        self._written = TextConversation(joined, (), self._follow)
        self._approve = False

    @property
    def prompt(self) -> str:
        """The system prompt, with the App's variables."""
        return self._joined.system_prompt.text

    @property
    def tools(self) -> list[str]:
        """The names of the tools that the session was offered."""
        return sorted(self._joined.gate.toolbox.tools)

    async def say(self, text: str, *replies: str | ToolCall, approve: bool = False) -> Reply:
        """One turn, in which the model gives `replies` in order. `approve` is the owner's answer to held calls."""
        self._model.replies, self._approve = deque(replies), approve
        before = len(self._joined.gate.calls)
        self._written.hear(text)
        said = await self._written.reply()
        await hooks.drain()
        if self._model.replies:
            raise AssertionError(f"The turn ended before these replies: {list(self._model.replies)}")
        results = [
            ToolResult(name=call.name, status=str(call.status), result=call.result or "")
            for call in self._joined.gate.calls[before:]
        ]
        return Reply(text=said, tools=results)

    async def _follow(self, call: tool_call.ToolCall) -> None:
        await call.idle.wait()
        if not call.over.is_set():
            async with self._database.account(self._joined.recorder.session.account_id) as scope:
                for held in await approvals.recent(scope, pending_only=True):
                    await approvals.decide(scope, held.id, self._approve, approvals.Way.COMMAND)
        await call.over.wait()


@asynccontextmanager
async def conversation(
    app: App,
    *,
    channel: ChannelName = "owner_voice",
    number: str | None = None,
    consent: bool = False,
    allow: Iterable[str] = (),
    deny: Iterable[str] = (),
) -> AsyncIterator[Conversation]:
    """A session with a new agent. `number` and `consent` are a caller's; `allow` and `deny` are the owner's grants."""
    environment.bypass_proxies()
    settings, model, where = _settings(), _ScriptedModel(), Channel(channel)
    async with AsyncExitStack() as stack:
        stack.callback(app_registry.activate, app_registry.activate(app._registry))
        database = await stack.enter_async_context(opened(settings, 4))
        choice = ModelChoice(provider=COMPATIBLE, model="scripted", url=await _serve(model, stack))
        await stack.enter_async_context(http_context.open())
        account = await accounts.add(database, uuid4().hex, "UTC")
        async with database.account(account.id) as scope:
            agent = await agents.choose_model(scope, await agents.find(scope), Stage.LLM, choice)
            for name in allow:
                await grants.allow(scope, agent, name, [where])
            for name in deny:
                await grants.deny(scope, agent, name)
        recorder, phone = await _begin(database, settings, agent, where, number, consent)
        stack.push_async_callback(hooks.drain)
        stack.push_async_callback(recorder.close, sessions.EndReason.HUNG_UP)
        joined = await stack.enter_async_context(
            aclosing(await join(database, recorder, settings, phone=phone))
        )
        made = Conversation(database, joined, model)
        stack.push_async_callback(made._written.aclose)
        await hooks.drain()
        yield made


async def _serve(model: _ScriptedModel, stack: AsyncExitStack) -> str:
    server = web.Application()
    server.add_routes([web.post("/v1/chat/completions", model.answer)])
    runner = web.AppRunner(server, access_log=None)
    await runner.setup()
    stack.push_async_callback(runner.cleanup)
    await web.TCPSite(runner, loopback.HOST, 0).start()
    return f"http://{loopback.HOST}:{runner.addresses[0][1]}/v1"


async def _begin(
    database: Database, settings: Settings, agent: Agent, channel: Channel, number: str | None, consent: bool
) -> tuple[Recorder, OnThePhone | None]:
    phone, given = None, None
    if channel in PHONE_CHANNELS:
        async with database.account(agent.account_id) as scope:
            own = f"+1202{2_000_000 + uuid4().int % 7_000_000}"
            line = await lines.put(scope, agent.id, own, lines.Options(consent="ask"), b"")
            session, _ = await calls.begin(scope, line, calls.Direction.INBOUND, number)
            if consent:
                given = ConsentGiven(status=Status.GRANTED, wording="May I store this?", method=Method.KEYPAD)
                await given.write(scope, session.id)
            phone = OnThePhone(line, await calls.get(scope, session.id))
    else:
        async with database.account(agent.account_id) as scope:
            session, ticket = await sessions.invite(scope, agent.id, settings.ticket_seconds)
        session = await sessions.claim(database, ticket, session.room)
    session = session.model_copy(update={"channel": channel})
    recorder = open_recorder(database, session, settings)
    if given:
        recorder.settle_consent(given)
    return recorder, phone


@cache
def _settings() -> Settings:
    """A temporary home for this process. The environment is not read, so no test reaches real data or keys."""
    folder = Path(tempfile.mkdtemp(prefix="voice-agent-test-"))
    programs = Path(os.environ.get("VOICE_AGENT_CACHE") or default_cache()).expanduser().absolute()
    settings = Settings.model_construct(home_folder=folder / "home", cache=programs)

    @atexit.register
    def remove() -> None:
        asyncio.run(postgres.stop(settings.home))
        shutil.rmtree(folder, ignore_errors=True)

    return settings
