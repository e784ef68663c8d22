"""Puts the current prompt, and what each turn recalls, before the model."""

import asyncio
import contextlib
import math
import time
from collections.abc import Callable
from typing import NamedTuple
from uuid import UUID

from livekit.agents import llm

from knowledge.journal.entries import Failure
from knowledge.recall import prompt_text
from knowledge.recall.document_search import FoundPassage
from knowledge.recall.search import Found
from knowledge.recall.sources import CitedSource
from policy.channels import PHONE_CHANNELS, Channel
from voice_agent.conversation import answer_sources
from voice_agent.conversation.join import Joined
from voice_agent.conversation.recall import until_done
from voice_agent.conversation.tool_selection import is_trial
from voice_agent.language import questions
from voice_agent.models.selection import chats_locally
from voice_agent.tools.builtin.document_search import SEARCH_DOCUMENTS
from voice_agent.tools.builtin.memories import RECALL
from voice_agent.tools.entrypoint_tools import PRESS_KEYS

# A local model needs about a second for each 200 characters that it has not read before.
_LOCAL_CHARACTERS = 500
# A turn that has recalled nothing after so many words will probably recall nothing.
_TELLING_WORDS = 5
# About how far ahead of its turn's end a reply is begun. A turn that is held takes longer, and is not waited out.
_AHEAD_SECONDS = 0.25
# How long a reply that has been written stays open for a late search. It is being spoken meanwhile.
_LATE_SECONDS = 2.0
# Between two searches for partial results, which some recognisers send with every word.
_PARTIAL_SECONDS = 1.0
_WITHDRAWN = "The documents have changed since. Search again."


class Basis(NamedTuple):
    """What is stored with a reply."""

    sources: tuple[CitedSource, ...] = ()
    unanswered: bool = False


class TurnContext:
    def __init__(self, joined: Joined) -> None:
        self._joined = joined
        # A local chat model takes every core, and seconds to answer; without its memories it invents facts.
        self.local = chats_locally(joined.selection)
        self._patient = self.local or joined.recorder.session.channel not in (
            Channel.OWNER_VOICE,
            *PHONE_CHANNELS,
        )
        # Code says the passages in its place, so it is shown none.
        self._trial = is_trial(joined.selection)
        joined.recall.language = lambda: joined.phrases.code
        # The other side's latest words, whether the agent has spoken since, and the turn that was last searched for.
        self._asked, self._replied, self._searched_turn = "", False, ""
        self._finals: list[str] = []
        self._searched_at = -math.inf
        # Whether the latest turn went ahead with no search's result at all.
        self._went_without = False
        # Whether a search was waited for in vain, and none has answered since.
        self._stalled = False
        self._turn_over = asyncio.Event()
        # The reading of the prompt that was begun when the other side last began to speak.
        self.caught_up: asyncio.Task[None] | None = None
        # Told a turn's words so far, while more are to come.
        self.on_partial: Callable[[str], None] = lambda words: None

    def hear(self, words: str, *, final: bool) -> None:
        """The words that a turn has gained, or seems to be gaining."""
        self._turn_over.clear()
        if final or time.monotonic() > self._searched_at + _PARTIAL_SECONDS:
            self._searched_at = time.monotonic()
            self._joined.recall.anticipate(" ".join([*self._finals, words]))
        if final:
            self._finals.append(words)
        else:
            self.on_partial(" ".join([*self._finals, words]))

    def turn_ended(self) -> None:
        self._finals = []
        self._turn_over.set()

    def note(self, text: str, by_agent: bool) -> Basis:
        """Takes each turn once it has been said."""
        joined, recall, language = self._joined, self._joined.recall, self._joined.phrases.code
        recall.add_turn(text)
        if not by_agent:
            self._asked = text if self._replied else f"{self._asked} {text}"
            self._replied, recall.looked_up = False, []
            return Basis()
        self._replied = True
        if questions.says_unknown(text, language):
            calling_in = joined.with_a_caller and not joined.gate.offers(PRESS_KEYS)
            unanswered = calling_in and questions.wants_a_fact(self._asked, language)
        else:
            unanswered = False
        given = [one for one in recall.of_turn.get(self._searched_turn, ()) if isinstance(one, FoundPassage)]
        if not (passages := [*recall.looked_up, *given]) or questions.words_of(language).do_not_know in text:
            return Basis(unanswered=unanswered)
        return Basis(answer_sources.of_reply(text, self._asked, passages, language), unanswered)

    async def added_to(self, chat_ctx: llm.ChatContext) -> tuple[llm.ChatContext, tuple[UUID, ...]]:
        """The history with them, and the ids of the latest turn's memories.

        What a turn recalled stays where it was put, so that every request extends the one before.
        """
        joined = self._joined
        latest = _latest(chat_ctx)
        await self._take_late(0)
        if latest and latest.id not in joined.recall.of_turn:
            spoken = latest.transcript_confidence is not None
            reading = (spoken and self.caught_up) or joined.system_prompt.refresh()
            known = {one.text_content for one in chat_ctx.messages()}
            early = spoken and not self._turn_over.is_set()
            # The recall is another once a PIN has been accepted, and a chat's earlier turns were never noted.
            joined.recall.language, self._searched_turn = lambda: joined.phrases.code, latest.id
            joined.recall.earlier = [
                (one.text_content or "").strip()
                for one in chat_ctx.messages()
                if one.role != "system" and one is not latest
            ]
            found = await self._recall(latest, known, reading, early=early)
            joined.recall.of_turn[latest.id] = found
            joined.recall.add_turn((latest.text_content or "").strip())
        if joined.erased.take(chat_ctx):
            joined.recall.forgot_at = time.time()
        given = joined.recall.of_turn.get(latest.id, []) if latest else []
        return self._with_recalled(chat_ctx), tuple(
            UUID(one.source_id) for one in given if one.source == "memory"
        )

    async def expected(self, history: llm.ChatContext, words: str) -> llm.ChatContext:
        """How the request for a turn with these first words will probably begin. None of it is kept."""
        joined, chat_ctx = self._joined, self._with_recalled(history)
        seconds = joined.settings.local_recall_deadline_ms / 1000
        found = await joined.recall.within(words, seconds) if words else None
        if given := self._shown(self._given(found or [], {one.text_content for one in history.messages()})):
            chat_ctx.add_message(role="system", content=prompt_text.render(given, joined.time_zone))
        elif len(words.split()) < _TELLING_WORDS:
            # If the turn recalls nothing, having read this costs it nothing.
            chat_ctx.add_message(role="system", content=prompt_text.MEMORIES)
            return chat_ctx
        # The last word may be cut off, or have a full stop too early.
        chat_ctx.add_message(role="user", content=words.rpartition(" ")[0])
        return chat_ctx

    def expects_more(self, chat_ctx: llm.ChatContext) -> bool:
        """Whether the latest turn's search may yet change its answer.

        A search by meaning always finds something, and with a hosted embedder is always late. So after keywords
        have had their say, only a question is answered again.
        """
        latest = _latest(chat_ctx)
        if latest is None or self._stalled or not self._joined.recall.is_late(latest.id):
            return False
        return self._went_without or "?" in (latest.text_content or "")

    async def found_late(self) -> list[Found]:
        """The memories that the reply should have had. They stay with their turn from now on."""
        self._stalled = True
        return await self._take_late(_LATE_SECONDS)

    def _with_recalled(self, chat_ctx: llm.ChatContext) -> llm.ChatContext:
        joined = self._joined
        items: list[llm.ChatItem] = []
        for item in map(joined.erased.shown, chat_ctx.items):
            is_search = item.type == "function_call_output" and item.name == SEARCH_DOCUMENTS
            if is_search and item.created_at < joined.recall.documents.withdrawn_at:
                items.append(item.model_copy(update={"output": _WITHDRAWN}))
                continue
            if found := self._shown(self._allowed(joined.recall.of_turn.get(item.id, []))):
                items.append(
                    llm.ChatMessage(role="system", content=[prompt_text.render(found, joined.time_zone)])
                )
            is_prompt = not items and item.type == "message" and item.role == "system"
            items.append(
                item.model_copy(update={"content": [joined.system_prompt.text]}) if is_prompt else item
            )
        return llm.ChatContext(items)

    async def _take_late(self, seconds: float) -> list[Found]:
        recall, missed = self._joined.recall, []
        for turn, found in (await recall.late(seconds)).items():
            self._stalled = False
            known = {one.text for given in recall.of_turn.values() for one in given}
            new = self._fitting([one for one in found if one.source != "turn" and one.text not in known])
            if new and turn in recall.of_turn:
                recall.of_turn[turn] = [*new, *recall.of_turn[turn]]
                best = [found[0], *[one for one in found if isinstance(one, FoundPassage)][:1]]
                missed = new if self._went_without or any(one in new for one in best) else []
        return self._shown(missed)

    def _shown(self, found: list[Found]) -> list[Found]:
        return [one for one in found if not (self._trial and isinstance(one, FoundPassage))]

    def _fitting(self, found: list[Found]) -> list[Found]:
        if self.local:
            shown = self._shown(found)
            unread = [one for one in found if one not in shown]
            return [*prompt_text.fitting(prompt_text.likely(shown), _LOCAL_CHARACTERS), *unread]
        return prompt_text.fitting(found)

    async def _recall(
        self, turn: llm.ChatMessage, known: set[str | None], reading: "asyncio.Task[None]", *, early: bool
    ) -> list[Found]:
        joined, settings = self._joined, self._joined.settings
        deadline_ms = settings.local_recall_deadline_ms if self._patient else settings.recall_deadline_ms
        seconds = deadline_ms / 1000
        due = asyncio.create_task(self._past_the_turn(seconds)) if early else None
        try:
            found, _ = await asyncio.gather(
                joined.recall.within(turn.text_content or "", seconds, at_latest=due, turn=turn.id),
                until_done(reading, seconds),
            )
        finally:
            if due:
                due.cancel()
        self._went_without = found is None
        self._stalled &= found is None
        if found is None:
            message = f"Recall took over {deadline_ms} ms; the reply was begun without memories."
            joined.recorder.record(Failure(stage="recall", message=message, recovered=True))
        return self._given(found or [], known)

    def _given(self, found: list[Found], known: set[str | None]) -> list[Found]:
        return self._fitting(
            [one for one in self._allowed(found) if one.source != "turn" or one.text not in known]
        )

    async def _past_the_turn(self, seconds: float) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_AHEAD_SECONDS):
                await self._turn_over.wait()
        await asyncio.sleep(seconds)

    def _allowed(self, found: list[Found]) -> list[Found]:
        return [one for one in found if one.source != "turn" or self._joined.gate.offers(RECALL)]


def _latest(chat_ctx: llm.ChatContext) -> llm.ChatMessage | None:
    return next((message for message in reversed(chat_ctx.messages()) if message.role == "user"), None)
