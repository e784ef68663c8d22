"""Puts each turn's memories before the model."""

from uuid import UUID

from livekit.agents import llm

from knowledge.journal.entries import Failure
from knowledge.memories import Memory
from voice_agent.conversation import prompt
from voice_agent.conversation.join import Joined
from voice_agent.models.selection import chats_locally


class Reminders:
    def __init__(self, joined: Joined) -> None:
        self._joined = joined
        self._of_turn: dict[str, list[Memory]] = {}

    async def added_to(self, chat_ctx: llm.ChatContext) -> tuple[llm.ChatContext, tuple[UUID, ...]]:
        """The history with them, and the ids of the latest turn's.

        Each turn's memories stay where they were put, so that every request extends the one before.
        """
        latest = next((message for message in reversed(chat_ctx.messages()) if message.role == "user"), None)
        if latest and latest.id not in self._of_turn:
            self._of_turn[latest.id] = await self._recall(latest.text_content or "")
        items: list[llm.ChatItem] = []
        for item in chat_ctx.items:
            if found := self._of_turn.get(item.id):
                items.append(llm.ChatMessage(role="system", content=[prompt.recalled(found)]))
            items.append(item)
        return llm.ChatContext(items), tuple(
            memory.id for memory in self._of_turn[latest.id]
        ) if latest else ()

    async def _recall(self, said: str) -> list[Memory]:
        settings = self._joined.settings
        # A local chat model takes every core, and seconds to answer; without its memories it invents facts.
        local = chats_locally(self._joined.selection)
        deadline_ms = settings.local_recall_deadline_ms if local else settings.recall_deadline_ms
        found = await self._joined.recall.within(said, deadline_ms / 1000)
        if found is None:
            message = f"Recall gave up after {deadline_ms} ms; the reply was made without memories."
            self._joined.recorder.record(Failure(stage="recall", message=message, recovered=True))
        return found or []
