"""Tool calls, as the conversation lives through them.

A call can outlast the reply that made it: the owner interrupts, or it is held for their approval. The reply then
ends with a note that there is no result yet. The result is added to the history when it comes, and the model is
not asked for another word while one is on its way.
"""

import asyncio
import contextlib
import math

from livekit.agents import AgentSession, llm
from livekit.agents.voice import SpeechHandle

from knowledge.journal.entries import ToolStatus
from policy.read_back import title
from voice_agent.conversation.join import Joined
from voice_agent.conversation.speaker import Speaker
from voice_agent.conversation.tasks import Tasks
from voice_agent.conversation.turn_events import Activity
from voice_agent.conversation.turn_machine import TurnMachine
from voice_agent.models.llm.history import new_call_id
from voice_agent.tools.pending_approvals import Approver
from voice_agent.tools.tool_call import ToolCall

_HELD = (
    "Not done: it waits for the owner's approval, and is being read back to them. Its result will follow. "
    "If they still want it and none has come, make the same call again."
)
_UNDER_WAY = "No result yet; it will follow. Do not make the call again."


class ToolCalls:
    def __init__(
        self,
        session: AgentSession[None],
        turns: TurnMachine,
        speaker: Speaker,
        joined: Joined,
        approver: Approver,
    ) -> None:
        self._session = session
        self._turns = turns
        self._speaker = speaker
        self._approver = approver
        self._joined = joined
        self._open: dict[ToolCall, llm.FunctionCall] = {}
        self._late_results: list[llm.ChatItem] = []
        self._untold = False
        self._tasks = Tasks(turns, essential=False)
        # Calls, by their id, to which the model is to make no reply: they have no result yet, or spoke themselves.
        self.unfinished: set[str] = set()

    async def make(self, asked: llm.FunctionCall, arguments: str, speech: SpeechHandle) -> str:
        call = self._joined.gate.submit(asked.name, arguments, self._approver, self._report)
        self._open[call] = asked
        self._report()
        filling = self._tasks.start(self._fill())
        idle = asyncio.ensure_future(call.idle.wait())
        try:
            await speech.wait_if_not_interrupted([idle])
        finally:
            idle.cancel()
            filling.cancel()
        if call.result is not None:
            del self._open[call]
            self._report()
            self._say_if_unknown(call)
            if self._speaks(call):
                self.unfinished.add(asked.call_id)
            return call.result
        self.unfinished.add(asked.call_id)
        self._tasks.start(self._follow(call))
        return _HELD if call.status is ToolStatus.HELD else _UNDER_WAY

    async def settled(self, seconds: float = math.inf) -> bool:
        """Wait until every call has its result or is held."""
        return await self._turns.until(lambda _: not self._running(), seconds)

    def with_results(self, chat_ctx: llm.ChatContext) -> llm.ChatContext:
        """For a reply that began before they came."""
        self._untold = False
        self._report()
        known = {item.id for item in chat_ctx.items}
        return llm.ChatContext(
            [*chat_ctx.items, *(item for item in self._late_results if item.id not in known)]
        )

    def close(self) -> None:
        self._tasks.cancel()

    def _running(self) -> bool:
        return any(call.over.is_set() or not call.idle.is_set() for call in self._open)

    def _report(self) -> None:
        self._turns.mark(Activity.TOOL_CALL, self._untold or self._running())
        self._turns.wake()

    async def _fill(self) -> None:
        await asyncio.sleep(min(self._joined.settings.filler_seconds, self._speaker.holding.remaining))
        if self._speaker.may_fill and not self._turns.state.scripted:
            self._speaker.say(self._joined.phrases.filler)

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
        self._report()
        self._say_if_unknown(call)
        agent = self._session.current_agent
        history = agent.chat_ctx.copy()
        history.insert(pair)
        with contextlib.suppress(llm.RealtimeError):
            await agent.update_chat_ctx(history)
        await self._turns.until(lambda state: state.may_speak)
        if self._untold:
            self._untold = False
            self._speaker.reply()
            self._report()

    def _speaks(self, call: ToolCall) -> bool:
        tool = self._joined.gate.toolbox.tools.get(call.name)
        ran = call.status in (ToolStatus.OK, ToolStatus.FAILED, ToolStatus.CALLER_DECLINED)
        return tool is not None and tool.speaks and ran

    def _say_if_unknown(self, call: ToolCall) -> None:
        """Said by code, since a model may well report a success."""
        if call.status is ToolStatus.UNKNOWN and call.offered and self._turns.state.user.present:
            self._speaker.say(self._joined.phrases.no_answer_from_tool.format(tool=title(call.offered)))
