"""The livekit-agents Agent: it hands the model its memories, and sends its tool calls to the gate."""

from collections.abc import AsyncIterable, AsyncIterator
from typing import Any

from livekit import rtc
from livekit.agents import (
    Agent,
    FunctionToolsExecutedEvent,
    ModelSettings,
    RunContext,
    StopResponse,
    function_tool,
    llm,
    stt,
)
from livekit.agents.types import FlushSentinel

from knowledge.journal.entries import Failure
from knowledge.memories import Memory
from knowledge.model_choices import Stage
from knowledge.text import storable
from policy.tools import ToolSpec
from voice_agent.conversation import prompt
from voice_agent.conversation.hearing import Hearing
from voice_agent.conversation.join import Joined
from voice_agent.conversation.transcript import Transcript
from voice_agent.models.selection import LOCAL
from voice_agent.models.voice import schema


class Speaker(Agent):
    def __init__(self, joined: Joined, transcript: Transcript, hearing: Hearing | None) -> None:
        super().__init__(instructions=joined.prompt, tools=[self._gated(s) for s in joined.gate.offered])
        self._joined = joined
        self._transcript = transcript
        self._hearing = hearing
        self._memories_of_turn: dict[str, list[Memory]] = {}
        # As the model wrote them: livekit-agents repairs broken JSON, and would run half a request.
        self._written_arguments: dict[str, str] = {}
        self._reached_gate: set[str] = set()
        # False while nobody is there to hear an answer.
        self.answering = True

    async def on_enter(self) -> None:
        self.session.on("function_tools_executed", self._on_tools_executed)

    async def stt_node(
        self, audio: AsyncIterable[rtc.AudioFrame], model_settings: ModelSettings
    ) -> AsyncIterator[stt.SpeechEvent]:
        hearing = self._hearing
        events = (
            hearing.transcripts(audio) if hearing else Agent.default.stt_node(self, audio, model_settings)
        )
        async for event in events:
            for said in event.alternatives:
                said.text = storable(said.text)
            yield event

    async def on_user_turn_completed(self, turn_ctx: llm.ChatContext, new_message: llm.ChatMessage) -> None:
        if not self.answering:
            self._transcript.add(new_message)
            history = self.chat_ctx.copy()
            history.insert(new_message)
            await self.update_chat_ctx(history)
            raise StopResponse

    async def llm_node(
        self, chat_ctx: llm.ChatContext, tools: list[llm.Tool], model_settings: ModelSettings
    ) -> AsyncIterator[llm.ChatChunk | str | FlushSentinel]:
        # Here and not in the turn hook: a change there throws the preemptive reply away, and misses typed text.
        chat_ctx = await self._with_memories(chat_ctx)
        async for chunk in Agent.default.llm_node(self, chat_ctx, tools, model_settings):
            if isinstance(chunk, llm.ChatChunk) and chunk.delta:
                # A NUL ends the text for the sentence splitter, and half a surrogate pair cannot be sent.
                chunk.delta.content = chunk.delta.content and storable(chunk.delta.content)
                self._written_arguments |= {call.call_id: call.arguments for call in chunk.delta.tool_calls}
            yield chunk

    async def _with_memories(self, chat_ctx: llm.ChatContext) -> llm.ChatContext:
        """Each turn's memories stay where they were put, so that every request extends the one before."""
        latest = next((message for message in reversed(chat_ctx.messages()) if message.role == "user"), None)
        if latest and latest.id not in self._memories_of_turn:
            self._memories_of_turn[latest.id] = await self._recall(latest.text_content or "")
        if latest:
            self._transcript.recalled = tuple(memory.id for memory in self._memories_of_turn[latest.id])
        items: list[llm.ChatItem] = []
        for item in chat_ctx.items:
            if found := self._memories_of_turn.get(item.id):
                items.append(llm.ChatMessage(role="system", content=[prompt.recalled(found)]))
            items.append(item)
        return llm.ChatContext(items)

    async def _recall(self, said: str) -> list[Memory]:
        settings = self._joined.settings
        # A local chat model takes every core, and seconds to answer; without its memories it invents facts.
        local = self._joined.selection[Stage.LLM][0].provider == LOCAL
        deadline_ms = settings.local_recall_deadline_ms if local else settings.recall_deadline_ms
        found = await self._joined.recall.within(said, deadline_ms / 1000)
        if found is None:
            message = f"Recall gave up after {deadline_ms} ms; the reply was made without memories."
            self._joined.recorder.record(Failure(stage="recall", message=message, recovered=True))
        return found or []

    def _gated(self, spec: ToolSpec) -> llm.Tool:
        async def call(raw_arguments: dict[str, Any], context: RunContext[None]) -> str:
            self._reached_gate.add(context.function_call.call_id)
            return await self._joined.gate.call(spec.name, self._arguments(context.function_call))

        return function_tool(call, raw_schema=schema(spec))

    def _on_tools_executed(self, event: FunctionToolsExecutedEvent) -> None:
        for call in event.function_calls:
            if call.call_id in self._reached_gate:
                self._reached_gate.discard(call.call_id)
            else:
                self._joined.gate.turned_away(call.name, self._arguments(call))

    def _arguments(self, call: llm.FunctionCall) -> str:
        return self._written_arguments.pop(call.call_id, call.arguments)
