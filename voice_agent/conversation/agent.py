"""The livekit-agents Agent: it hands the model its memories, and sends its tool calls to the gate."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Callable
from contextlib import aclosing, suppress
from functools import partial
from typing import Any

from livekit import rtc
from livekit.agents import (
    Agent,
    ConversationItemAddedEvent,
    FunctionToolsExecutedEvent,
    ModelSettings,
    RunContext,
    StopResponse,
    function_tool,
    llm,
    stt,
    utils,
)
from livekit.agents.types import FlushSentinel

from knowledge.approvals import Way
from knowledge.journal.call_entries import Progress
from voice_agent.conversation.approval import ApprovalDialogue
from voice_agent.conversation.checked_reply import PAUSE, CheckedReply
from voice_agent.conversation.claim_check import ClaimCheck
from voice_agent.conversation.context_window import Window
from voice_agent.conversation.join import Joined
from voice_agent.conversation.prefill import Prefill
from voice_agent.conversation.reply import EmptyReply
from voice_agent.conversation.speaker import Speaker
from voice_agent.conversation.speech_input import SpeechInput
from voice_agent.conversation.summary import Summary
from voice_agent.conversation.tool_calls import ToolCalls
from voice_agent.conversation.transcript import Transcript
from voice_agent.conversation.turn_context import TurnContext
from voice_agent.conversation.turn_detection import last_exchange, wait_seconds
from voice_agent.conversation.turn_events import UserTurnEnded
from voice_agent.conversation.turn_machine import TurnMachine
from voice_agent.language.claims import Act
from voice_agent.models.chat_model import ChatModel, Delta
from voice_agent.models.errors import ModelError


class GatedAgent(Agent):
    def __init__(
        self,
        joined: Joined,
        chat: ChatModel | None,
        turns: TurnMachine,
        speech_input: SpeechInput,
        speaker: Speaker,
        turn_context: TurnContext,
        transcript: Transcript,
        tool_calls: ToolCalls,
        approval: ApprovalDialogue,
        on_model_error: Callable[[ModelError, bool], None],
    ) -> None:
        """With a realtime model there is no `chat`. `on_model_error` is also told whether the talk can go on."""
        self._joined = joined
        super().__init__(instructions=joined.system_prompt.text, tools=self.gated_tools())
        self._chat = chat
        self._turns = turns
        self._input = speech_input
        self._speaker = speaker
        self._turn_context = turn_context
        self._transcript = transcript
        transcript.note = turn_context.note
        self._tool_calls = tool_calls
        self._approval = approval
        self._on_model_error = on_model_error
        self._claim_check = ClaimCheck(joined, speaker.is_line)
        # A local model would need minutes to read the older turns, and answer nothing meanwhile.
        summarising = None if turn_context.local else chat
        self._window = Window(joined.settings.chat_characters, summarised=summarising is not None)
        self._summary = Summary(joined, summarising, self._window) if summarising else None
        self._prefill = None
        if chat and turn_context.local:
            self._prefill = Prefill(
                joined,
                chat,
                turn_context,
                lambda: _without(speaker.holding.text, self._window.shown(self.chat_ctx)),
            )
            turn_context.on_partial = self._prefill.start
        self._correcting: asyncio.Task[None] | None = None
        self._corrected_turn: list[str] = []
        # As the model wrote them: livekit-agents repairs broken JSON, and would run half a request.
        self._written_arguments: dict[str, str] = {}
        self._reached_gate: set[str] = set()
        # When the model was last handed the history, with every result that had come by then.
        self._informed_at = 0.0

    def gated_tools(self) -> list[llm.Tool | llm.Toolset]:
        def gated(definition: dict[str, Any]) -> llm.Tool:
            async def call(raw_arguments: dict[str, Any], context: RunContext[None]) -> str:
                asked = context.function_call
                self._reached_gate.add(asked.call_id)
                return await self._tool_calls.make(asked, self._arguments(asked), context.speech_handle)

            return function_tool(call, raw_schema=definition)

        return [gated(definition) for definition in self._joined.gate.toolbox.definitions(unlisted_too=True)]

    async def on_enter(self) -> None:
        self.session.on("function_tools_executed", self._on_tools_executed)
        self.session.on("conversation_item_added", self._on_item)

    async def on_exit(self) -> None:
        if self._prefill:
            self._prefill.stop()
        if self._summary:
            self._summary.close()
        if self._correcting:
            self._correcting.cancel()

    def stt_node(
        self, audio: AsyncIterable[rtc.AudioFrame], model_settings: ModelSettings
    ) -> AsyncIterator[stt.SpeechEvent]:
        return self._input.transcripts(
            audio, partial(Agent.default.stt_node, self, model_settings=model_settings), self.session
        )

    async def refresh_prompt(self) -> None:
        """Read the prompt again. A realtime model has to be sent it; any other gets it with each request."""
        system_prompt = self._joined.system_prompt
        reading = self._turn_context.caught_up = system_prompt.refresh()
        await asyncio.wait([reading])
        if self._speaker.realtime and system_prompt.text != self.instructions:
            await self.update_instructions(system_prompt.text)
        if self._speaker.realtime and self._joined.erased.take(self.chat_ctx):
            # Its server holds the history, and takes a deletion where it would not take a change.
            kept = [item for item in self.chat_ctx.items if not self._joined.erased.covers(item)]
            await self.update_chat_ctx(llm.ChatContext(kept))

    async def on_user_turn_completed(self, turn_ctx: llm.ChatContext, new_message: llm.ChatMessage) -> None:
        self._turn_context.turn_ended()
        stopped = new_message.metrics.get("stopped_speaking_at", 0)
        asked, said = last_exchange([*turn_ctx.messages(), new_message])
        left = stopped + wait_seconds(asked, said, self._joined.phrases, self._joined.settings) - time.time()
        self._turns.send(UserTurnEnded(may_go_on_until=time.monotonic() + left))
        self._speaker.expect_reply()
        if not self._turns.state.user.present or self._approval.hear(new_message, Way.SPOKEN):
            await self.note_unanswered(new_message)
            raise StopResponse

    async def note_unanswered(self, message: llm.ChatMessage) -> None:
        self._transcript.add(message)
        history = self.chat_ctx.copy()
        history.insert(message)
        with suppress(llm.RealtimeError):
            await self.update_chat_ctx(history)

    async def llm_node(
        self, chat_ctx: llm.ChatContext, tools: list[llm.Tool], model_settings: ModelSettings
    ) -> AsyncIterator[llm.ChatChunk | str | FlushSentinel]:
        last = chat_ctx.items[-1]
        if self._prefill:
            self._prefill.stop()
        if self._turns.state.scripted:
            return
        if last.type == "message" and last.role == "user" and await self._approval.needs_no_reply():
            return
        # Here and not in the turn hook: a change there throws the preemptive reply away, and misses typed text.
        chat_ctx, self._transcript.recalled = await self._turn_context.added_to(self._window.shown(chat_ctx))
        if not await self._tool_calls.settled(self._joined.settings.filler_seconds):
            yield f"{self._joined.phrases.filler} "
            yield FlushSentinel()
            await self._tool_calls.settled()
        chat_ctx, self._informed_at = (
            self._window.fitted(self._tool_calls.with_results(chat_ctx)),
            time.time(),
        )
        self._joined.recall.forget(self._window.left_out)
        if self._summary:
            chat_ctx = self._summary.added_to(chat_ctx)
        replying = self._reply(_without(self._speaker.holding.text, chat_ctx), model_settings)
        async with aclosing(replying), aclosing(self._with_holding_phrase(replying)) as chunks:
            async for chunk in chunks:
                yield chunk

    def tts_node(
        self, text: AsyncIterable[str], model_settings: ModelSettings
    ) -> AsyncIterator[rtc.AudioFrame]:
        assert self._speaker.output, "a realtime model has its own voice"
        return self._speaker.output.speak(text)

    async def _reply(
        self, chat_ctx: llm.ChatContext, settings: ModelSettings
    ) -> AsyncGenerator[llm.ChatChunk | FlushSentinel]:
        """It ends in an answer or an apology, unless no chat model is left."""
        assert self._chat
        begun, checked = (
            False,
            CheckedReply(self._joined, self._chat, self._claim_check, self._turn_context),
        )
        try:
            async with aclosing(checked.stream(chat_ctx, settings.tool_choice or None)) as deltas:
                async for delta in deltas:
                    self._written_arguments |= {call.call_id: call.arguments for call in delta.calls}
                    begun |= bool(delta.text)
                    if delta.calls:
                        await self._turns.until_user_is_done()
                    yield FlushSentinel() if delta is PAUSE else _chunk(delta)
            return
        except ModelError as error:
            self._on_model_error(error, begun)
            if not begun:
                return
        except EmptyReply:
            # It has told nobody of the tools' results.
            self._informed_at = 0
        yield _chunk(Delta(f"{' ' if begun else ''}{self._joined.phrases.no_reply}"))

    async def _with_holding_phrase(
        self, chunks: AsyncGenerator[llm.ChatChunk | FlushSentinel]
    ) -> AsyncGenerator[llm.ChatChunk | str | FlushSentinel]:
        holding, first = self._speaker.holding, asyncio.ensure_future(anext(chunks, None))
        try:
            while not await holding.comes_in_time(first):
                holding.said()
                yield f"{holding.text} "
                yield FlushSentinel()
        finally:
            await utils.aio.cancel_and_wait(first)
        if chunk := first.result():
            yield chunk
            async for chunk in chunks:
                yield chunk

    def _on_tools_executed(self, event: FunctionToolsExecutedEvent) -> None:
        for call in event.function_calls:
            if call.call_id in self._reached_gate:
                self._reached_gate.discard(call.call_id)
            else:
                self._joined.gate.record_refusal(call.name, self._arguments(call))
            if call.call_id in self._tool_calls.unfinished:
                self._tool_calls.unfinished.discard(call.call_id)
                event.cancel_tool_reply()

    def _on_item(self, event: ConversationItemAddedEvent) -> None:
        item, realtime = event.item, self._speaker.realtime
        if not isinstance(item, llm.ChatMessage):
            return
        if item.role == "assistant" and self._prefill:
            self._prefill.start()
        if item.role == "user" and realtime:
            self._approval.hear(item, Way.SPOKEN)
        elif item.role == "assistant" and not self._speaker.is_line(item.text_content or ""):
            self._after_reply(interrupted=item.interrupted)
            if not item.interrupted:
                self._joined.gate.reported(item.created_at if realtime else self._informed_at)

    def _after_reply(self, *, interrupted: bool) -> None:
        if self._summary:
            self._summary.catch_up()
        if self._speaker.realtime and (self._correcting is None or self._correcting.done()):
            self._correcting = asyncio.create_task(self._correct_realtime())
        elif (
            interrupted
            and self._joined.with_a_caller
            and self._claim_check.unfounded(self.chat_ctx.items) is Act.PASS_ON
        ):
            # They broke in before the correction. Should they now hang up, the owner is told to call back.
            self._joined.recorder.record(Progress(message_begun=True))

    async def _correct_realtime(self) -> None:
        """Its words do not pass `llm_node`, and its tool calls may come behind them."""
        items = list(self.chat_ctx.items)
        turn = [message.id for message in self.chat_ctx.messages() if message.role == "user"][-1:]
        # Once a turn, since it may say the correction in other words.
        if turn != self._corrected_turn and self._claim_check.unfounded(items):
            self._corrected_turn = turn
            await self._turns.until(lambda state: state.may_announce)
            if act := self._claim_check.unfounded(items):
                self._speaker.say(
                    self._claim_check.correction(act, self.chat_ctx.messages()[-1].text_content or "")
                )

    def _arguments(self, call: llm.FunctionCall) -> str:
        return self._written_arguments.pop(call.call_id, call.arguments)


def _chunk(delta: Delta) -> llm.ChatChunk:
    return llm.ChatChunk(
        id="", delta=llm.ChoiceDelta(content=delta.text, tool_calls=delta.calls, extra=delta.extra)
    )


def _without(phrase: str, chat_ctx: llm.ChatContext) -> llm.ChatContext:
    """The model would take to saying it, and code goes by the exact words of the agent's last line."""
    items: list[llm.ChatItem] = []
    for item in chat_ctx.items:
        text = (item.text_content or "") if item.type == "message" and item.role == "assistant" else ""
        if phrase not in text:
            items.append(item)
        elif rest := " ".join(text.replace(phrase, "").split()):
            items.append(item.model_copy(update={"content": [rest]}))
    return llm.ChatContext(items)
