"""Has a local chat model read what it can before a turn has ended, since reading is most of its delay.

It reads its list of tools before anybody joins, the conversation after each reply, and a turn while it is being
said. Nothing is answered, called or stored from that.
"""

import asyncio
import contextlib
from collections.abc import Callable

from livekit.agents import llm

from knowledge.agents import Agent
from knowledge.database import Database
from policy.channels import Channel
from policy.errors import VoiceAgentError
from policy.resolution import resolve
from voice_agent.conversation import prompt, tool_selection
from voice_agent.conversation.join import Joined
from voice_agent.conversation.turn_context import TurnContext
from voice_agent.models.chat_model import ChatModel
from voice_agent.models.factory import Factory
from voice_agent.models.failover import Unobserved
from voice_agent.models.keys import Keys
from voice_agent.models.selection import chats_locally, select
from voice_agent.runtime.settings import Settings
from voice_agent.tools.catalog import inputs_of
from voice_agent.tools.toolbox import Toolbox

_CHANNEL = Channel.OWNER_VOICE


class Prefill:
    def __init__(
        self,
        joined: Joined,
        chat: ChatModel,
        turn_context: TurnContext,
        history: Callable[[], llm.ChatContext],
    ) -> None:
        self._joined = joined
        self._chat = chat
        self._turn_context = turn_context
        self._history = history
        self._reading: asyncio.Task[None] | None = None

    def start(self, words: str = "") -> None:
        """With the next turn's words so far."""
        self.stop()
        self._reading = asyncio.create_task(self._read(words))

    def stop(self) -> None:
        if self._reading:
            self._reading.cancel()

    async def _read(self, words: str) -> None:
        history = self._history()
        # Otherwise a reply is under way, and reading the history without it would make the model forget it.
        if (last := history.items[-1]).type == "message" and last.role == "assistant":
            expected = await self._turn_context.expected(history, words)
            await self._chat.prefill(expected, self._joined.gate.toolbox.definitions())


async def read_ahead(database: Database, settings: Settings, agent: Agent) -> None:
    """The list of an owner without a phone line or a role. A failure is left for a session to report."""
    with contextlib.suppress(VoiceAgentError):
        inputs = await inputs_of(database, agent.account_id, agent.id, _CHANNEL)
        async with database.account(agent.account_id) as scope:
            keys = await Keys.load(scope, settings)
            if not chats_locally(selection := select(agent.models, keys)):
                return
            inputs, most = (
                tool_selection.usable(inputs, (), selection),
                tool_selection.most_in_prompt(settings, selection),
            )
            toolbox = await Toolbox.open(database, scope, settings, resolve(_CHANNEL, inputs), inputs, most)
        toolbox.unlisted = tool_selection.unlisted(selection)
        opening = prompt.opening(agent, _CHANNEL, (), ())
        async with contextlib.aclosing(Factory(selection, keys, with_auto_fallbacks=False)) as factory:
            await ChatModel(factory, Unobserved()).warm(
                opening, prompt.greeting(agent), toolbox.definitions()
            )
