"""Puts the current prompt, and what each turn recalls, before the model."""

import asyncio
import contextlib
from uuid import UUID

from livekit.agents import llm

from knowledge.journal.entries import Failure
from knowledge.recall import telling
from knowledge.recall.search import Found
from policy.channels import PHONE_CHANNELS, Channel
from voice_agent.conversation.join import Joined
from voice_agent.conversation.recall import until_done
from voice_agent.models.selection import chats_locally
from voice_agent.tools.builtin.memories import RECALL

# A local model needs about a second for each 200 characters that it has not read before.
_LOCAL_CHARACTERS = 500
# About how far ahead of its turn's end a reply is begun. A turn that is held takes longer, and is not waited out.
_AHEAD_SECONDS = 0.25


class Reminders:
    def __init__(self, joined: Joined) -> None:
        self._joined = joined
        # A local chat model takes every core, and seconds to answer; without its memories it invents facts.
        self._local = chats_locally(joined.selection)
        self._patient = self._local or joined.recorder.session.channel not in (
            Channel.OWNER_VOICE,
            *PHONE_CHANNELS,
        )
        self._finals: list[str] = []
        self._turn_over = asyncio.Event()
        # The reading of the prompt that was begun when the other side last began to speak.
        self.caught_up: asyncio.Task[None] | None = None

    def hear(self, words: str, *, final: bool) -> None:
        """The words that a turn has gained, or seems to be gaining."""
        self._turn_over.clear()
        self._joined.recall.anticipate(" ".join([*self._finals, words]))
        if final:
            self._finals.append(words)

    def turn_ended(self) -> None:
        self._finals = []
        self._turn_over.set()

    async def added_to(self, chat_ctx: llm.ChatContext) -> tuple[llm.ChatContext, tuple[UUID, ...]]:
        """The history with them, and the ids of the latest turn's memories.

        What a turn recalled stays where it was put, so that every request extends the one before.
        """
        joined = self._joined
        latest = next((message for message in reversed(chat_ctx.messages()) if message.role == "user"), None)
        if latest and latest.id not in joined.recall.of_turn:
            spoken = latest.transcript_confidence is not None
            reading = (spoken and self.caught_up) or joined.briefing.refresh()
            known = {one.text_content for one in chat_ctx.messages()}
            early = spoken and not self._turn_over.is_set()
            found = await self._recall(latest.text_content or "", known, reading, early=early)
            joined.recall.of_turn[latest.id] = found
        items: list[llm.ChatItem] = []
        for item in chat_ctx.items:
            if found := self._allowed(joined.recall.of_turn.get(item.id, [])):
                items.append(llm.ChatMessage(role="system", content=[telling.told(found, joined.time_zone)]))
            is_prompt = not items and item.type == "message" and item.role == "system"
            items.append(item.model_copy(update={"content": [joined.briefing.text]}) if is_prompt else item)
        given = joined.recall.of_turn.get(latest.id, []) if latest else []
        return llm.ChatContext(items), tuple(UUID(one.source_id) for one in given if one.source == "memory")

    async def _recall(
        self, said: str, known: set[str | None], reading: "asyncio.Task[None]", *, early: bool
    ) -> list[Found]:
        joined, settings = self._joined, self._joined.settings
        deadline_ms = settings.local_recall_deadline_ms if self._patient else settings.recall_deadline_ms
        seconds = deadline_ms / 1000
        due = asyncio.create_task(self._past_the_turn(seconds)) if early else None
        try:
            found, _ = await asyncio.gather(
                joined.recall.within(said, seconds, at_latest=due), until_done(reading, seconds)
            )
        finally:
            if due:
                due.cancel()
        if found is None:
            message = f"Recall gave up after {deadline_ms} ms; the reply was made without memories."
            joined.recorder.record(Failure(stage="recall", message=message, recovered=True))
        allowed = [
            one for one in self._allowed(found or []) if one.source == "memory" or one.text not in known
        ]
        return telling.fitting(allowed, _LOCAL_CHARACTERS if self._local else telling.CHARACTERS)

    async def _past_the_turn(self, seconds: float) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_AHEAD_SECONDS):
                await self._turn_over.wait()
        await asyncio.sleep(seconds)

    def _allowed(self, found: list[Found]) -> list[Found]:
        return [one for one in found if one.source == "memory" or self._joined.gate.offers(RECALL)]
