"""Begins the reply on a streaming recogniser's partial result, once the speaker has fallen silent.

Many recognisers wait for half a second of silence before they call their words final. livekit-agents holds an
early reply back until the turn has ended with the same words, so until then it is not heard and calls no tool.
"""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator
from dataclasses import replace

from livekit.agents import AgentSession, stt, vad

from voice_agent.language.sentences import same_words
from voice_agent.models import livekit_internals
from voice_agent.models.vad import QUIET_PROBABILITY

# Longer than the gap between two words. A result that comes sooner may lack the last of them.
_QUIET_SECONDS = 0.09
# Each costs a chat request.
_TRIES = 2
# By then a final result has come, if the words are to be a turn at all.
_FINAL_SECONDS = 1.5


class EarlyReply:
    def __init__(self) -> None:
        self._last_sound = self._quiet_seconds = 0.0
        self._tries_left = _TRIES
        self._words = ""
        self._expiry: asyncio.TimerHandle | None = None

    def on_detected(self, event: vad.VADEvent) -> None:
        if event.type is vad.VADEventType.INFERENCE_DONE:
            if event.probability > QUIET_PROBABILITY:
                self._last_sound = event.timestamp
            self._quiet_seconds = event.timestamp - self._last_sound

    async def begun_from(
        self, events: AsyncIterable[stt.SpeechEvent], session: AgentSession[None]
    ) -> AsyncIterator[stt.SpeechEvent]:
        """The same events, with each partial result that looks stable marked as a preflight."""
        try:
            async for event in events:
                yield self._marked(event, session) if event.alternatives else event
        finally:
            self._forget()

    def _marked(self, event: stt.SpeechEvent, session: AgentSession[None]) -> stt.SpeechEvent:
        words, kinds = event.alternatives[0].text, stt.SpeechEventType
        if not words.strip():
            self._drop(session)
        elif event.type is kinds.FINAL_TRANSCRIPT:
            if self._words and same_words(words, self._words):
                livekit_internals.keep_early_reply(session, words)
            self._forget()
            self._tries_left = _TRIES
        elif event.type is kinds.PREFLIGHT_TRANSCRIPT or self._is_stable(words):
            self._forget()
            self._words, self._tries_left = words, self._tries_left - 1
            self._expiry = asyncio.get_running_loop().call_later(_FINAL_SECONDS, self._drop, session)
            return replace(event, type=kinds.PREFLIGHT_TRANSCRIPT)
        elif not same_words(words, self._words):
            self._drop(session)
        return event

    def _is_stable(self, words: str) -> bool:
        is_new = not same_words(words, self._words)
        return is_new and self._tries_left > 0 and self._quiet_seconds >= _QUIET_SECONDS

    def _drop(self, session: AgentSession[None]) -> None:
        if self._words:
            livekit_internals.drop_early_reply(session)
        self._forget()

    def _forget(self) -> None:
        if self._expiry:
            self._expiry.cancel()
        self._words, self._expiry = "", None
