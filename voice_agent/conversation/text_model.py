"""A chat model outside a room: for a session, which is told its usage and its failures, or for one question."""

import contextlib
from typing import NamedTuple
from uuid import UUID

from livekit.agents import llm
from livekit.agents.utils import http_context

from knowledge import notices
from knowledge.database import Database
from knowledge.journal.entries import Usage
from knowledge.journal.recorder import Recorder
from knowledge.model_choices import ModelChoice, Stage
from voice_agent.conversation.model_log import ModelLog
from voice_agent.models.chat_model import ChatModel
from voice_agent.models.factory import Factory
from voice_agent.models.failover import Unobserved
from voice_agent.models.keys import Keys
from voice_agent.models.selection import Selection

_ANSWER_CHARACTERS = 1_000_000


class TextModel:
    def __init__(self, selection: Selection, keys: Keys, recorder: Recorder, *, explained: bool) -> None:
        self._recorder = recorder
        self._factory = Factory(selection, keys)
        self._usage: dict[tuple[str, str], Usage] = {}
        self.model = ChatModel(self._factory, ModelLog(recorder, explained=explained), self._count)

    async def aclose(self) -> None:
        await self._factory.aclose()

    def _count(self, choice: ModelChoice, used: llm.CompletionUsage) -> None:
        provider, model = choice.provider, choice.model or ""
        before = self._usage.get((provider, model), Usage(stage=Stage.LLM, provider=provider, model=model))
        more = {
            "input_tokens": before.input_tokens + used.prompt_tokens,
            "output_tokens": before.output_tokens + used.completion_tokens,
            "cache_read_tokens": before.cache_read_tokens + used.prompt_cached_tokens,
        }
        total = self._usage[provider, model] = before.model_copy(update=more)
        self._recorder.record(total)


class Answer(NamedTuple):
    text: str
    usage: list[tuple[ModelChoice, llm.CompletionUsage]]


async def ask(
    database: Database, account_id: UUID, selection: Selection, keys: Keys, system: str, prompt: str
) -> Answer:
    """Raises ModelError."""
    news, usage = Unobserved(), []
    messages: list[tuple[llm.ChatRole, str]] = [("system", system), ("user", prompt)]
    try:
        async with http_context.open(), contextlib.aclosing(Factory(selection, keys)) as factory:
            model = ChatModel(factory, news, lambda choice, used: usage.append((choice, used)))
            return Answer(await model.text(messages, _ANSWER_CHARACTERS), usage)
    finally:
        for notice in news.notices:
            async with database.account(account_id) as scope:
                await notices.post(scope, notice.KIND, notice.subject, notice.text)
