"""A reply, and what has to follow it in the same turn: a tool that it promised, a correction, a late memory.

All of that is decided once its text has been passed on, so none of it delays the first sound. A plain turn has
none of it, and costs one request.
"""

import asyncio
import contextlib
from collections.abc import AsyncGenerator
from contextlib import aclosing

from livekit.agents import llm

from knowledge.model_choices import Stage
from knowledge.recall import prompt_text
from voice_agent.conversation import (
    briefing_requests,
    owner_requests,
    trial_answers,
    trial_bookings,
    trial_contacts,
    trial_documents,
    trial_hours,
    trial_messages,
    trial_reminders,
    trial_split_turns,
    trial_transfers,
)
from voice_agent.conversation.claim_check import ClaimCheck
from voice_agent.conversation.join import Joined
from voice_agent.conversation.reply import EmptyReply, reply
from voice_agent.conversation.tool_selection import is_trial
from voice_agent.conversation.turn_context import TurnContext
from voice_agent.language.claims import Act
from voice_agent.models.chat_model import ChatModel, Delta
from voice_agent.models.errors import ModelError
from voice_agent.tools.builtin.basics import HANG_UP
from voice_agent.tools.entrypoint_tools import BOOK_APPOINTMENT, BOOKING, TAKE_MESSAGE

# The text so far is complete, and is to be spoken without waiting for more.
PAUSE = Delta()
NOTHING = "NOTHING"
KEEP_YOUR_WORD = (
    "Your last reply says that something is done or will be, but you called no tool, so it is not. "
    f"Call the tool for it now. If none can do it, or you lack details, answer {NOTHING}."
)
LOOK_AGAIN = (
    "These memories were found after your last reply. If they show that it was wrong or left out what was asked, "
    f"put that right in one sentence. Otherwise answer {NOTHING}."
)
_SPOKEN_SECONDS = 6
# Under the trial model, the first of these that has something to say stands in for it.
_ON_A_CALL = (
    trial_bookings.step,
    trial_hours.step,
    trial_transfers.step,
    trial_messages.step,
    trial_documents.step,
    trial_split_turns.step,
)


class CheckedReply:
    def __init__(
        self, joined: Joined, model: ChatModel, claim_check: ClaimCheck, turn_context: TurnContext
    ) -> None:
        self._joined = joined
        self._model = model
        self._claim_check = claim_check
        self._turn_context = turn_context
        # The trial model follows no instruction about its own reply.
        self._trial = is_trial(joined.selection)

    async def stream(
        self, chat_ctx: llm.ChatContext, tool_choice: llm.ToolChoice | None = None
    ) -> AsyncGenerator[Delta]:
        """Raises as `reply` does."""
        claim_check, items = self._claim_check, chat_ctx.items
        if tool_choice != "none" and (settled := self._settled_by_code(items)):
            yield settled
            return
        if owed := claim_check.owed(items):
            yield Delta(f"{claim_check.correction(owed, _latest(chat_ctx, 'assistant').text_content or '')} ")
        text, calls = "", list[llm.FunctionToolCall]()
        async with aclosing(reply(self._joined, self._model, chat_ctx, tool_choice)) as deltas:
            async for delta in deltas:
                text = delta.text if delta.restarts else text + delta.text
                calls, delta.calls = calls + delta.calls, []
                yield delta
        if act := claim_check.unfounded(items, text, calls):
            yield PAUSE
            others = [call for call in calls if call.name != HANG_UP.name]
            # Nobody is hung up on with a false promise as the last word.
            calls = others or ([] if tool_choice == "none" else await self._calls_for(act, chat_ctx, text))
            if calls:
                self._joined.farewell.clear()
            # A booking is still some questions away, and they may hang up believing that it is made.
            if claim_check.unfounded(items, text, [call for call in calls if call.name not in BOOKING]):
                yield Delta(f" {claim_check.correction(act, text)}")
        elif not calls and self._turn_context.expects_more(chat_ctx):
            yield PAUSE
            more = await self._with_late_memories(chat_ctx, text)
            if more and not claim_check.unfounded(items, more):
                yield Delta(f" {more}")
        if calls:
            yield Delta(calls=calls)

    def _settled_by_code(self, items: list[llm.ChatItem]) -> Delta | None:
        joined = self._joined
        settled = trial_reminders.step(joined, items) or owner_requests.step(joined, items)
        settled = settled or briefing_requests.step(joined, items)
        if settled or not self._trial:
            return settled
        if about_a_contact := trial_contacts.step(joined, items):
            return about_a_contact
        answer = None if self._claim_check.owed(items) else trial_answers.step(joined, items)
        return answer or next(filter(None, (step(joined, items) for step in _ON_A_CALL)), None)

    async def _calls_for(self, act: Act, chat_ctx: llm.ChatContext, text: str) -> list[llm.FunctionToolCall]:
        able = self._claim_check.tools_for(act, _latest(chat_ctx, "user").created_at)
        if self._trial or not able:
            return []
        # The caller has it read back, so insisting on these can store nothing that they do not want.
        insist: llm.ToolChoice = {"type": "function", "function": {"name": able[0]}}
        asked = _followed_by(chat_ctx, text, KEEP_YOUR_WORD)
        answer = await self._ask_again(
            asked, insist if able in ([TAKE_MESSAGE], [BOOK_APPOINTMENT]) else None
        )
        return [call for call in answer.calls if call.name in able]

    async def _with_late_memories(self, chat_ctx: llm.ChatContext, text: str) -> str:
        if not (late := await self._turn_context.found_late()):
            return ""
        told = prompt_text.render(late, self._joined.time_zone)
        if self._trial:
            *before, last = chat_ctx.items
            asked = llm.ChatContext([*before, llm.ChatMessage(role="system", content=[told]), last])
        else:
            asked = _followed_by(chat_ctx, text, f"{told}\n{LOOK_AGAIN}")
        more = (await self._ask_again(asked, "none")).text.strip()
        return "" if NOTHING in more or more.strip(".").upper() == NOTHING or more == text.strip() else more

    async def _ask_again(self, chat_ctx: llm.ChatContext, tool_choice: llm.ToolChoice | None) -> Delta:
        """The whole answer, or an empty one: the turn has had its reply, and does not fail for want of this."""
        whole, spoken = Delta(), Stage.TTS in self._joined.selection
        with contextlib.suppress(ModelError, EmptyReply, TimeoutError):
            async with (
                asyncio.timeout(_SPOKEN_SECONDS if spoken and not self._turn_context.local else None),
                aclosing(reply(self._joined, self._model, chat_ctx, tool_choice)) as deltas,
            ):
                async for delta in deltas:
                    whole.text = delta.text if delta.restarts else whole.text + delta.text
                    whole.calls += delta.calls
            return whole
        return Delta()


def _latest(chat_ctx: llm.ChatContext, role: llm.ChatRole) -> llm.ChatMessage:
    return next(message for message in reversed(chat_ctx.messages()) if message.role == role)


def _followed_by(chat_ctx: llm.ChatContext, text: str, note: str) -> llm.ChatContext:
    more = llm.ChatMessage(role="assistant", content=[text]), llm.ChatMessage(role="system", content=[note])
    return llm.ChatContext([*chat_ctx.items, *more])
