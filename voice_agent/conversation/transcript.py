"""Turns the events of a livekit-agents session into journal entries."""

import asyncio
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from livekit.agents import (
    AgentSession,
    ConversationItemAddedEvent,
    SessionUsageUpdatedEvent,
    UserInputTranscribedEvent,
    llm,
)

from knowledge.journal.entries import Heard, Turn, Usage
from knowledge.journal.recorder import Recorder
from voice_agent.conversation.turn_context import Basis
from voice_agent.models.pipeline import VoiceModels

_LATENCIES = {
    "transcription_delay": "stt",
    "end_of_turn_delay": "end_of_turn",
    "llm_node_ttft": "llm",
    "tts_node_ttfb": "tts",
    "e2e_latency": "reply",
}
# A reply's five or so requests each report their usage, and one write does for all of them.
_USAGE_SECONDS = 2


class Transcript:
    def __init__(self, session: AgentSession[None], recorder: Recorder, models: VoiceModels) -> None:
        self._session = session
        self._recorder = recorder
        self._models = models
        self._recorded: set[str] = set()
        self._usage: dict[tuple[str, str, str], Usage] = {}
        self._usage_due: asyncio.TimerHandle | None = None
        # Words that were transcribed and are in no turn yet. livekit-agents drops some of those.
        self._heard: list[tuple[datetime, str]] = []
        # Typed messages that are on their way to being turns.
        self.typed: list[str] = []
        # Whether the speaker was in mid-sentence when their audio ended.
        self.cut_off = False
        # The memories that the reply under way was given.
        self.recalled: tuple[UUID, ...] = ()
        # Told each turn, and whether it is the agent's.
        self.note: Callable[[str, bool], Basis] = lambda text, by_agent: Basis()
        session.on("conversation_item_added", self._on_item)
        session.on("user_input_transcribed", self._on_transcribed)
        session.on("session_usage_updated", self._on_usage)

    def add(self, message: llm.ChatMessage) -> None:
        text = (message.text_content or "").strip()
        if message.id in self._recorded or message.role not in ("user", "assistant") or not text:
            return
        self._recorded.add(message.id)
        if typed := message.role == "user" and text in self.typed:
            self.typed.remove(text)
        spoken_by_user = message.role == "user" and not typed
        if spoken_by_user:
            self._settle_heard(text)
        metrics: Mapping[str, Any] = message.metrics
        basis = self.note(text, message.role == "assistant")
        self._recorder.record(
            Turn(
                id=message.id,
                at=datetime.fromtimestamp(message.created_at, UTC),
                role="user" if message.role == "user" else "agent",
                text=text,
                interrupted=message.interrupted or (spoken_by_user and self.cut_off),
                typed=typed,
                latency_ms={
                    name: round(1000 * metrics[key]) for key, name in _LATENCIES.items() if key in metrics
                },
                recalled=self.recalled if message.role == "assistant" else (),
                sources=basis.sources,
                unanswered=basis.unanswered,
            )
        )
        if spoken_by_user:
            self._safeguard_heard()

    def finish(self, last_words: str = "") -> None:
        """Record what was heard and never became a turn, and the last usage."""
        if last_words:
            self._heard.append((datetime.now(UTC), last_words))
        self._record_heard(len(self._heard), interrupted=self.cut_off or bool(last_words))
        self._record_usage()

    def _settle_heard(self, turn: str) -> None:
        """Forget what this turn holds. What came before that was dropped by the session, and is recorded."""
        inside = [index for index, (_, words) in enumerate(self._heard) if words in turn]
        if inside:
            del self._heard[inside[0] : inside[-1] + 1]
            self._record_heard(inside[0], interrupted=False)
        else:
            # The model revised its words: they are the same speech.
            self._heard.clear()

    def _record_heard(self, count: int, *, interrupted: bool) -> None:
        heard, self._heard = self._heard[:count], self._heard[count:]
        if heard:
            text = " ".join(words for _, words in heard)
            self._recorder.record(Turn(at=heard[0][0], role="user", text=text, interrupted=interrupted))

    def _on_item(self, event: ConversationItemAddedEvent) -> None:
        if isinstance(event.item, llm.ChatMessage):
            self.add(event.item)

    def _on_transcribed(self, event: UserInputTranscribedEvent) -> None:
        if event.is_final and (words := event.transcript.strip()):
            self._heard.append((datetime.now(UTC), words))
            self._safeguard_heard()

    def _safeguard_heard(self) -> None:
        """A turn may be held open for seconds after its last word."""
        if heard := self._heard:
            self._recorder.record(Heard(at=heard[0][0], text=" ".join(words for _, words in heard)))

    def _on_usage(self, _: SessionUsageUpdatedEvent) -> None:
        if not self._usage_due:
            self._usage_due = asyncio.get_running_loop().call_later(_USAGE_SECONDS, self._record_usage)

    def _record_usage(self) -> None:
        if self._usage_due:
            self._usage_due.cancel()
        self._usage_due = None
        for used in self._session.usage.model_usage:
            provider, model = self._models.served_by(used.provider, used.model)
            total = Usage(
                stage=used.type.removesuffix("_usage"),
                provider=provider,
                model=model,
                input_tokens=getattr(used, "input_tokens", 0),
                output_tokens=getattr(used, "output_tokens", 0),
                characters=getattr(used, "characters_count", 0),
                audio_seconds=round(getattr(used, "audio_duration", 0), 3),
                cache_read_tokens=getattr(used, "input_cached_tokens", 0),
                cache_write_tokens=getattr(used, "input_cache_creation_tokens", 0),
                input_audio_tokens=getattr(used, "input_audio_tokens", 0)
                - getattr(used, "input_cached_audio_tokens", 0),
                output_audio_tokens=getattr(used, "output_audio_tokens", 0),
            )
            if self._usage.get(which := (used.type, used.provider, used.model)) != total:
                self._usage[which] = total
                self._recorder.record(total)
