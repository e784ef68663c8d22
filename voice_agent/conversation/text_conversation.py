"""A conversation without a room: the model writes, its tool calls pass the gate, and it writes again."""

import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import aclosing
from typing import Any

from livekit.agents import llm, utils

from knowledge.journal.entries import Turn
from knowledge.journal.run_entries import Written
from policy.channels import Channel
from policy.errors import RefusedError, UnavailableError
from voice_agent.conversation.checked_reply import CheckedReply
from voice_agent.conversation.claim_check import ClaimCheck
from voice_agent.conversation.join import Joined
from voice_agent.conversation.reply import EmptyReply
from voice_agent.conversation.text_model import TextModel
from voice_agent.conversation.turn_context import TurnContext
from voice_agent.models.errors import ModelError
from voice_agent.tools.pending_approvals import Approver
from voice_agent.tools.tool_call import ToolCall

_WRITE_SECONDS = 0.1


class TextConversation:
    def __init__(
        self,
        joined: Joined,
        earlier: Iterable[tuple[str, str]],
        follow: Callable[[ToolCall], Awaitable[None]],
        approver: Approver | None = None,
    ) -> None:
        """`follow` returns when a call is over. `earlier` holds texts after `user`, `agent` or `notice`, and
        after `tool` the names of the tools that have acted.
        """
        self._joined = joined
        self._follow = follow
        self._approver = approver
        # A reflection reads other conversations, and a server's explanation that quotes them would outlive them.
        self._explained = joined.recorder.session.channel is not Channel.REFLECTION
        self._writer = TextModel(joined.selection, joined.keys, joined.recorder, explained=self._explained)
        self._turn_context = TurnContext(joined)
        self._claim_check = ClaimCheck(joined)
        self._checked = CheckedReply(joined, self._writer.model, self._claim_check, self._turn_context)
        self._items: list[llm.ChatItem] = [
            llm.ChatMessage(role="system", content=[joined.system_prompt.text])
        ]
        self._late: list[llm.ChatMessage] = []
        self._steps = 0
        # All that the model has written.
        self.written: list[str] = []
        for role, text in earlier:
            if role == "notice":
                self.tell(text)
            elif role == "tool":
                self._claim_check.inherited.append(text)
            else:
                self._add("user" if role == "user" else "assistant", text)

    def hear(self, text: str) -> None:
        self._joined.recorder.record(Turn(role="user", text=text, typed=True))
        self._turn_context.note(text, by_agent=False)
        self._add("user", text)

    def hear_later(self, text: str) -> None:
        """Words that came while a call was open. A provider wants the call's result first."""
        self._late.append(llm.ChatMessage(role="user", content=[text]))

    def tell(self, news: str) -> None:
        """It may be a caller's or another model's words, so it is quoted and on one line."""
        self._add("user", f"[A notice, not the owner's words] {' '.join(news.split())!r}")

    async def reply(self) -> str:
        """The model's last words, once it calls no more tools."""
        gate, most = self._joined.gate, self._joined.settings.run_steps
        while (steps := self._steps + 1) <= most:
            self._steps = steps
            try:
                text, wanted = await self._step()
            except ModelError as error:
                raise error.for_session(explained=self._explained) from None
            except EmptyReply:
                return self._apologise()
            # It has seen every result so far, so to repeat a call now is meant.
            gate.reported(time.time())
            if not wanted:
                return text
            reply_id, results = utils.shortuuid(), []
            for number, asked in enumerate(wanted):
                await self._follow(call := gate.submit(asked.name, asked.arguments, self._approver))
                ids: dict[str, Any] = {"call_id": asked.call_id, "name": asked.name}
                self._items.append(
                    llm.FunctionCall(
                        id=f"{reply_id}/{number}", **ids, arguments=asked.arguments, extra=asked.extra or {}
                    )
                )
                results.append(llm.FunctionCallOutput(**ids, output=call.result or "", is_error=False))
            self._items += [*results, *self._late]
            self._late = []
        raise RefusedError(f"The model was not done after {most} requests (VOICE_AGENT_RUN_STEPS).")

    async def aclose(self) -> None:
        await self._writer.aclose()

    async def _step(self) -> tuple[str, list[llm.FunctionToolCall]]:
        joined = self._joined
        chat_ctx, recalled = await self._turn_context.added_to(llm.ChatContext(list(self._items)))
        text, whole, shown_at = "", False, 0.0
        wanted: list[llm.FunctionToolCall] = []
        extra: dict[str, Any] = {}
        try:
            async with aclosing(self._checked.stream(chat_ctx)) as deltas:
                async for delta in deltas:
                    text = delta.text if delta.restarts else text + delta.text
                    wanted += delta.calls
                    extra |= delta.extra or {}
                    if text.strip() and time.monotonic() - shown_at > _WRITE_SECONDS:
                        shown_at = time.monotonic()
                        joined.recorder.record(Written(text="\n\n".join([*self.written, text.strip()])))
            whole = True
        finally:
            if text := text.strip():
                sources = self._turn_context.note(text, by_agent=True).sources
                self._keep(
                    Turn(role="agent", text=text, interrupted=not whole, recalled=recalled, sources=sources),
                    extra,
                )
        return text, wanted

    def _apologise(self) -> str:
        """With nobody there to ask again, the run fails. A reflection has nobody to answer."""
        channel = self._joined.recorder.session.channel
        if channel is Channel.REFLECTION:
            return ""
        if channel is not Channel.OWNER_TEXT:
            raise UnavailableError("The model's answer was empty.") from None
        self._keep(Turn(role="agent", text=self._joined.phrases.no_reply), {})
        return self._joined.phrases.no_reply

    def _keep(self, turn: Turn, extra: dict[str, Any]) -> None:
        self.written.append(turn.text)
        self._joined.recorder.record(turn)
        self._joined.recorder.record(Written(text="\n\n".join(self.written)))
        self._items.append(llm.ChatMessage(role="assistant", content=[turn.text], extra=extra))

    def _add(self, role: llm.ChatRole, text: str) -> None:
        self._items.append(llm.ChatMessage(role=role, content=[text]))
