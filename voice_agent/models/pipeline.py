"""The models of one spoken conversation: a recogniser, a chat model and a voice, or one realtime model."""

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from typing import Any

import httpx2
import openai
from livekit.agents import llm
from livekit.agents.voice.agent_session import SessionConnectOptions

from knowledge.model_choices import Stage
from voice_agent.language.current import CurrentLanguage
from voice_agent.models import endpoints
from voice_agent.models.chat_model import ChatModel
from voice_agent.models.errors import ModelError
from voice_agent.models.factory import Factory
from voice_agent.models.failover import Observer
from voice_agent.models.keys import Keys
from voice_agent.models.realtime import Realtime
from voice_agent.models.selection import LOCAL, PIPELINE, Selection
from voice_agent.models.spoken_form.form import SpokenForm
from voice_agent.models.stt import Recognizer
from voice_agent.models.tts import Voice
from voice_agent.models.voices import Voices

_REMOTE = set(endpoints.OPENAI_API) - {LOCAL}
# Servers commonly close a connection that has been idle for a minute.
_TOUCH_SECONDS = 50


class VoiceModels:
    def __init__(
        self,
        selection: Selection,
        keys: Keys,
        observer: Observer,
        spoken_form: SpokenForm | None = None,
        on_lost: Callable[[ModelError], None] = lambda error: None,
        terms: Sequence[str] = (),
        language: CurrentLanguage | None = None,
    ) -> None:
        """`on_lost` is told when a recogniser that streams cannot be had, or a stream is past its allowance."""
        self._counted: dict[Stage, Any] = {}
        factory = self._factory = Factory(
            selection, keys, on_built=self._count_usage, on_cut_off=on_lost, terms=terms, language=language
        )
        self.realtime: Realtime | None = None
        self.recognizer: Recognizer | None = None
        self.chat: ChatModel | None = None
        self.voice: Voice | None = None
        self.voices: Voices | None = None
        self.llm: llm.LLM[Any] | llm.RealtimeModel
        if Stage.REALTIME in selection:
            self.realtime = Realtime(factory, observer)
            self.llm = self.realtime.model
            return
        self.chat = ChatModel(factory, observer)
        self.recognizer = Recognizer(factory, observer, on_lost)
        self.voice = Voice(factory, observer, spoken_form)
        self.voices = Voices(self.voice, factory, observer, language or CurrentLanguage())
        self.llm = self.chat.failover.built[0]
        # The session counts the usage of the models that it is given, so the others report through those.
        self._counted = {Stage.LLM: self.llm, Stage.TTS: self.voice.model}
        if not self.recognizer.streams:
            self._counted[Stage.STT] = self.recognizer.model
        for stage, _, model in factory.built:
            self._count_usage(stage, model)

    def connect_options(self) -> SessionConnectOptions:
        # The conversation decides what a failed stage means; the session is not to close by itself.
        return SessionConnectOptions(self._factory.reconnecting(), max_unrecoverable_errors=1_000_000)

    def served_by(self, provider: str, model: str) -> tuple[str, str]:
        """Our names for what livekit-agents reports usage under: a host name and a model."""
        for _, choice, built in self._factory.built:
            if (built.provider, built.model) == (provider, model):
                return choice.provider, model
        return provider, model

    async def keep_connected(self) -> None:
        """A handshake would be heard. Speech is asked for while a reply is still being written, which takes two."""

        async def touch(client: openai.AsyncOpenAI) -> None:
            with contextlib.suppress(openai.OpenAIError):
                # Any answer will do, and a list of models is long.
                await client.get("/models/none", cast_to=httpx2.Response)

        firsts = [choices[0] for stage, choices in self._factory.selection.items() if stage in PIPELINE]
        built = [choice for _, choice, _ in self._factory.built]
        clients = {self._factory.client(one) for one in firsts if one.provider in _REMOTE and one in built}
        while clients:
            await asyncio.gather(*(touch(client) for client in clients for _ in range(2)))
            await asyncio.sleep(_TOUCH_SECONDS)

    async def aclose(self) -> None:
        await self._factory.aclose()

    def _count_usage(self, stage: Stage, model: Any) -> None:
        counted: Any = self._counted.get(stage, model)
        if counted is not model:
            model.on("metrics_collected", lambda metrics: counted.emit("metrics_collected", metrics))
