"""A conversation without a room: the model writes, its tool calls pass the gate, and it writes again."""

import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import aclosing
from typing import Any

from livekit.agents import APIError, function_tool, llm

from knowledge.journal.entries import Turn
from knowledge.journal.run_entries import Written
from knowledge.text import storable
from policy.errors import RefusedError
from voice_agent.conversation.join import Joined
from voice_agent.conversation.rejected import withhold_rejected
from voice_agent.conversation.reminders import Reminders
from voice_agent.conversation.writer import Writer
from voice_agent.tools.call import Call

_WRITE_SECONDS = 0.1


class WrittenConversation:
    def __init__(
        self, joined: Joined, earlier: Iterable[tuple[str, str]], follow: Callable[[Call], Awaitable[None]]
    ) -> None:
        """`follow` returns when a call is over. `earlier` holds texts after `user`, `agent` or `notice`."""
        self._joined = joined
        self._follow = follow
        self._writer = Writer(joined.selection, joined.keys, joined.recorder)
        self._reminders = Reminders(joined)
        self._items: list[llm.ChatItem] = [llm.ChatMessage(role="system", content=[joined.briefing.text])]
        self._late: list[str] = []
        self._steps = 0
        # All that the model has written.
        self.written: list[str] = []
        for role, text in earlier:
            if role == "notice":
                self.tell(text)
            else:
                self._add("user" if role == "user" else "assistant", text)

    def hear(self, text: str) -> None:
        self._joined.recorder.record(Turn(role="user", text=text, typed=True))
        self._add("user", text)

    def hear_later(self, text: str) -> None:
        """Words that came while a call was open. A provider wants the call's result first."""
        self._late.append(text)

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
            except APIError as error:
                if withhold_rejected(gate, error):
                    continue
                raise self._writer.failure() from None
            # It has seen every result so far, so to repeat a call now is meant.
            gate.reported(time.time())
            if not wanted:
                return text
            for asked in wanted:
                await self._follow(call := gate.submit(asked.name, asked.arguments))
                ids: dict[str, Any] = {"call_id": asked.call_id, "name": asked.name}
                self._items += [
                    llm.FunctionCall(**ids, arguments=asked.arguments),
                    llm.FunctionCallOutput(**ids, output=call.result or "", is_error=False),
                ]
            while self._late:
                self._add("user", self._late.pop(0))
        raise RefusedError(f"The model was not done after {most} requests (VOICE_AGENT_RUN_STEPS).")

    async def aclose(self) -> None:
        await self._writer.aclose()

    async def _step(self) -> tuple[str, list[llm.FunctionToolCall]]:
        joined = self._joined
        chat_ctx, recalled = await self._reminders.added_to(llm.ChatContext(list(self._items)))
        tools: list[llm.Tool] = [
            function_tool(_never, raw_schema=one) for one in joined.gate.toolbox.definitions()
        ]
        text, whole, shown_at = "", False, 0.0
        wanted: list[llm.FunctionToolCall] = []
        try:
            async with aclosing(self._writer.write(chat_ctx, tools)) as deltas:
                async for delta in deltas:
                    text += storable(delta.content or "")
                    wanted += delta.tool_calls
                    if text.strip() and time.monotonic() - shown_at > _WRITE_SECONDS:
                        shown_at = time.monotonic()
                        joined.recorder.record(Written(text="\n\n".join([*self.written, text.strip()])))
            whole = True
        finally:
            if text := text.strip():
                self.written.append(text)
                joined.recorder.record(
                    Turn(role="agent", text=text, interrupted=not whole, recalled=recalled)
                )
                joined.recorder.record(Written(text="\n\n".join(self.written)))
                self._add("assistant", text)
        return text, wanted

    def _add(self, role: llm.ChatRole, text: str) -> None:
        self._items.append(llm.ChatMessage(role=role, content=[text]))


async def _never(raw_arguments: dict[str, Any]) -> None:
    """livekit-agents wants a function for each tool that it describes. Calls go to the gate instead."""
