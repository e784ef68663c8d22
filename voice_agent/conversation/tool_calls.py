"""Tool calls, as the conversation lives through them.

A call can outlast the reply that made it: the owner interrupts, or it is held for their approval. The reply then
ends with a note that there is no result yet. The result is added to the history when it comes, and the model is
not asked for another word while one is on its way.
"""

import asyncio
import contextlib
from collections.abc import Coroutine

from livekit.agents import AgentSession, llm
from livekit.agents.voice import SpeechHandle

from knowledge.journal.entries import ToolStatus
from policy.read_back import title
from voice_agent.conversation.join import Joined
from voice_agent.conversation.turn_state import TurnState
from voice_agent.models.llm.history import new_call_id
from voice_agent.tools.tool_call import ToolCall

_HELD = (
    "Not done: it waits for the owner's approval, and is being read back to them. Its result will follow. "
    "If they still want it and none has come, make the same call again."
)
_UNDER_WAY = "No result yet; it will follow. Do not make the call again."


class ToolCalls:
    def __init__(self, session: AgentSession[None], turn_state: TurnState, joined: Joined) -> None:
        self._session = session
        self._turn_state = turn_state
        self._joined = joined
        self._open: dict[ToolCall, llm.FunctionCall] = {}
        self._late_results: list[llm.ChatItem] = []
        self._untold = False
        self._tasks: set[asyncio.Task[None]] = set()
        # Calls, by their id, to which the model is to make no reply: they have no result yet, or spoke themselves.
        self.unfinished: set[str] = set()

    @property
    def under_way(self) -> bool:
        return self._untold or any(call.over.is_set() or not call.at_rest.is_set() for call in self._open)

    async def make(self, asked: llm.FunctionCall, arguments: str, speech: SpeechHandle) -> str:
        call = self._joined.gate.submit(asked.name, arguments)
        self._open[call] = asked
        filling = self._go(self._fill())
        resting = asyncio.ensure_future(call.at_rest.wait())
        try:
            await speech.wait_if_not_interrupted([resting])
        finally:
            resting.cancel()
            filling.cancel()
        if call.result is not None:
            del self._open[call]
            self._own_up(call)
            if self._speaks(call):
                self.unfinished.add(asked.call_id)
            return call.result
        self.unfinished.add(asked.call_id)
        self._go(self._follow(call))
        return _HELD if call.status is ToolStatus.HELD else _UNDER_WAY

    async def settled(self, seconds: float | None = None) -> bool:
        """Wait until every call has its result or is held."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while any(call.over.is_set() or not call.at_rest.is_set() for call in self._open):
                    await asyncio.sleep(0.02)
                return True
        return False

    def with_results(self, chat_ctx: llm.ChatContext) -> llm.ChatContext:
        """For a reply that began before they came."""
        self._untold = False
        known = {item.id for item in chat_ctx.items}
        return llm.ChatContext(
            [*chat_ctx.items, *(item for item in self._late_results if item.id not in known)]
        )

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def _fill(self) -> None:
        await asyncio.sleep(min(self._joined.settings.filler_seconds, self._turn_state.holding.remaining))
        if self._turn_state.silent and self._turn_state.attended and not self._turn_state.taken:
            self._turn_state.say(self._joined.phrases.filler)

    async def _follow(self, call: ToolCall) -> None:
        await call.over.wait()
        asked = self._open.pop(call)
        call_id = new_call_id()
        pair: list[llm.ChatItem] = [
            llm.FunctionCall(call_id=call_id, name=asked.name, arguments=asked.arguments, extra=asked.extra),
            llm.FunctionCallOutput(
                call_id=call_id, name=asked.name, output=call.result or "", is_error=False
            ),
        ]
        self._late_results += pair
        self._untold = self._untold or not self._speaks(call)
        self._own_up(call)
        agent = self._session.current_agent
        history = agent.chat_ctx.copy()
        history.insert(pair)
        with contextlib.suppress(llm.RealtimeError):
            await agent.update_chat_ctx(history)
        await self._turn_state.until_free()
        if self._untold:
            self._untold = False
            self._session.generate_reply()

    def _speaks(self, call: ToolCall) -> bool:
        tool = self._joined.gate.toolbox.tools.get(call.name)
        return tool is not None and tool.speaks and call.status in (ToolStatus.OK, ToolStatus.FAILED)

    def _own_up(self, call: ToolCall) -> None:
        """Said by code, since a model may well report a success."""
        if call.status is ToolStatus.UNKNOWN and call.offered and self._turn_state.attended:
            self._turn_state.say(self._joined.phrases.no_answer_from_tool.format(tool=title(call.offered)))

    def _go(self, work: Coroutine[None, None, None]) -> "asyncio.Task[None]":
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task
