"""The models of one conversation, each behind its fallback. A written one has the chat model alone."""

import asyncio
import contextlib
from collections.abc import Callable, Iterable
from typing import Any

import aiohttp
import httpx2
import openai
from livekit.agents import APIConnectOptions, APIStatusError, APITimeoutError, inference, llm, stt, tts
from livekit.agents.voice.agent_session import SessionConnectOptions
from livekit.plugins import openai as openai_plugin

from knowledge.model_choices import ModelChoice, Stage
from policy.errors import InvalidInputError
from voice_agent.models import endpoints, plugins
from voice_agent.models.keys import Keys
from voice_agent.models.selection import LOCAL, Selection, label
from voice_agent.runtime import public_clients

_STATUS_HINTS = {
    401: "check its key",
    403: "check what its key may do",
    404: "check the model's name and the URL",
    429: "check the rate limit and the balance",
}

_PIPELINE = (Stage.STT, Stage.LLM, Stage.TTS)
_REMOTE = set(endpoints.OPENAI_API) - {LOCAL}
# Servers commonly close a connection that has been idle for a minute.
_TOUCH_SECONDS = 50

# The stage, a description that holds no speech, and whether a retry or a fallback follows.
OnFailure = Callable[[Stage, str, bool], None]


class VoiceModels:
    def __init__(self, selection: Selection, keys: Keys, on_failure: OnFailure) -> None:
        self._selection = selection
        self._keys = keys
        self._on_failure = on_failure
        self._clients: dict[tuple[endpoints.Endpoint, bool], openai.AsyncOpenAI] = {}
        self._public_session: aiohttp.ClientSession | None = None
        self._built: list[tuple[Stage, ModelChoice, Any]] = []

        self.stt: stt.STT[Any] | None = None
        self.tts: tts.TTS[Any] | None = None
        self.llm: llm.LLM[Any] | llm.RealtimeModel
        # False where a transcriber takes whole utterances only.
        self.stt_streams = True
        if Stage.REALTIME in selection:
            live = self._stage(Stage.REALTIME)
            self.llm = llm.RealtimeModelFallbackAdapter(live) if live[1:] else live[0]
            return
        minds = self._stage(Stage.LLM)
        self.llm = (
            llm.FallbackAdapter(minds, attempt_timeout=self._deadline(Stage.LLM)) if minds[1:] else minds[0]
        )
        if Stage.STT not in selection:
            return
        ears, voices = self._stage(Stage.STT), self._stage(Stage.TTS)
        self.stt_streams = all(model.capabilities.streaming for model in ears) or any(
            not model.capabilities.offline_recognize for model in ears
        )
        self.stt, self.tts = ears[0], voices[0]
        if ears[1:]:
            self.stt = stt.FallbackAdapter(
                ears, vad=inference.VAD(), attempt_timeout=self._deadline(Stage.STT), max_retry_per_stt=0
            )
        if voices[1:]:
            self.tts = tts.FallbackAdapter(voices, max_retry_per_tts=0)

    @property
    def voice(self) -> str:
        """All that decides how the first choice of voice sounds."""
        choice = self._selection[Stage.TTS][0]
        return f"{choice.model_dump_json()} {self._keys.settings.openai_base_url} {self.tts and self.tts.sample_rate}"

    def connect_options(self) -> SessionConnectOptions:
        def of(stage: Stage) -> APIConnectOptions:
            return APIConnectOptions(max_retry=2, retry_interval=0.5, timeout=self._deadline(stage))

        # The conversation decides what a failed stage means; the session is not to close by itself.
        return SessionConnectOptions(
            of(Stage.STT), of(Stage.LLM), of(Stage.TTS), max_unrecoverable_errors=1_000_000
        )

    def served_by(self, provider: str, model: str) -> tuple[str, str]:
        """Our names for what livekit-agents reports usage under: a host name and a model."""
        for _, choice, built in self._built:
            if (built.provider, built.model) == (provider, model):
                return choice.provider, model
        return provider, model

    async def warm(self, prompt: str, greeting: str, tools: Iterable[dict[str, Any]]) -> None:
        """Have a local chat model read the prompt while the greeting plays: it takes seconds the first time."""
        choice = next(iter(self._selection.get(Stage.LLM, ())), None)
        if choice and choice.provider == LOCAL:
            await endpoints.have_read(self._client(choice), choice, prompt, greeting, tools)

    async def keep_connected(self) -> None:
        """A handshake would be heard. Speech is asked for while a reply is still being written, which takes two."""

        async def touch(client: openai.AsyncOpenAI) -> None:
            with contextlib.suppress(openai.OpenAIError):
                # Any answer will do, and a list of models is long.
                await client.get("/models/none", cast_to=httpx2.Response)

        firsts = [choices[0] for stage, choices in self._selection.items() if stage in _PIPELINE]
        clients = {self._client(one) for one in firsts if one.provider in _REMOTE}
        while clients:
            await asyncio.gather(*(touch(client) for client in clients for _ in range(2)))
            await asyncio.sleep(_TOUCH_SECONDS)

    async def aclose(self) -> None:
        for _, _, model in self._built:
            await model.aclose()
        for client in self._clients.values():
            await client.close()
        if self._public_session:
            await self._public_session.close()

    def _stage(self, stage: Stage) -> list[Any]:
        choices = self._selection[stage]
        return [self._watched(stage, choice, has_fallback=len(choices) > 1) for choice in choices]

    def _watched(self, stage: Stage, choice: ModelChoice, *, has_fallback: bool) -> Any:
        if choice.provider in endpoints.OPENAI_API:
            try:
                model = self._over_openai_api(stage, choice)
            except TypeError as error:
                raise InvalidInputError(
                    f"The {stage} model has an option that it does not take: {error}.",
                    "Choose it again with `voice-agent model set`.",
                ) from None
        else:
            model = plugins.build(stage, choice, self._keys)
        self._built.append((stage, choice, model))

        def failed(event: Any) -> None:
            self._on_failure(stage, describe(event.error, choice), event.recoverable or has_fallback)

        if stage is not Stage.REALTIME:
            model.on("error", failed)
        return model

    def _over_openai_api(self, stage: Stage, choice: ModelChoice) -> Any:
        given: dict[str, Any] = {"model": choice.model, **choice.options}
        if choice.voice and stage in (Stage.TTS, Stage.REALTIME):
            given["voice"] = choice.voice
        if stage is Stage.REALTIME:
            url, key = endpoints.endpoint(choice, self._keys)
            if endpoints.is_guarded(choice):
                given["http_session"] = self._for_public_websockets()
            return openai_plugin.realtime.RealtimeModel(base_url=url, api_key=key, **given)
        given["client"] = self._client(choice)
        if stage is Stage.STT:
            detect = choice.language == "auto"
            language = "en" if detect else choice.language or "en"
            ears = openai_plugin.STT(language=language, detect_language=detect, **given)
            if endpoints.is_guarded(choice):
                # Some models' names make it open a WebSocket, past its client, and it takes no session for that.
                assert ears._session is None
                ears._session = self._for_public_websockets()
            return ears
        if stage is Stage.TTS:
            # PCM needs no decoder, and so reaches the room sooner.
            return openai_plugin.TTS(**{"response_format": "pcm", **given})
        return openai_plugin.LLM(**given)

    def _client(self, choice: ModelChoice) -> openai.AsyncOpenAI:
        way = endpoints.endpoint(choice, self._keys), endpoints.is_guarded(choice)
        if way not in self._clients:
            self._clients[way] = endpoints.client(choice, self._keys)
        return self._clients[way]

    def _for_public_websockets(self) -> aiohttp.ClientSession:
        if self._public_session is None:
            connector = public_clients.connector(ssl=endpoints.certificates())
            self._public_session = aiohttp.ClientSession(connector=connector)
        return self._public_session

    def _deadline(self, stage: Stage) -> float:
        # The primary's: a patient local fallback must not make a stalled provider slow to be given up.
        primary = next(iter(self._selection.get(stage, ())), ModelChoice(provider=""))
        return endpoints.deadline(primary, self._keys)


def describe(error: BaseException, choice: ModelChoice) -> str:
    """Composed here, since a provider's own message may quote speech or part of a key."""
    if refusal := public_clients.refusal_behind(error):
        return f"{label(choice)} is not used. {refusal}"
    if isinstance(error, APIStatusError) and error.status_code > 0:
        hint = _STATUS_HINTS.get(error.status_code)
        if choice.provider == LOCAL:
            hint = "run `voice-agent model download`, then `voice-agent doctor`"
        return f"{label(choice)} answered {error.status_code}" + (f": {hint}." if hint else ".")
    if isinstance(error, APITimeoutError | TimeoutError):
        return f"{label(choice)} did not answer in time."
    return f"{label(choice)} could not be reached, or its answer was unusable ({type(error).__name__})."
