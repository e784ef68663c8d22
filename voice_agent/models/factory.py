"""Builds livekit-agents' object for a model choice, and holds the connections that such objects share."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from functools import partial
from typing import Any

import aiohttp
import httpx2
import openai
from livekit.agents import APIConnectOptions, utils
from livekit.plugins import openai as openai_plugin
from openai.types.realtime import AudioTranscription

from knowledge.model_choices import ModelChoice, Stage
from policy.errors import InvalidInputError, VoiceAgentError
from voice_agent.language.current import CurrentLanguage
from voice_agent.models import endpoints, keyterms, livekit_internals, openai_models, plugins
from voice_agent.models.errors import ModelError
from voice_agent.models.fallbacks import AutoFallback, auto_fallbacks
from voice_agent.models.keys import OPENAI, Keys
from voice_agent.models.llm.openai_api import OpenAIChat
from voice_agent.models.meter import Meter
from voice_agent.models.metered_models import MeteredModels
from voice_agent.models.plugins.languages import AUTO
from voice_agent.models.realtime_tts import RealtimeTTS
from voice_agent.models.selection import LOCAL, Selection
from voice_agent.runtime import public_clients

_RECONNECT_SECONDS = 1


class Factory:
    def __init__(
        self,
        selection: Selection,
        keys: Keys,
        *,
        with_auto_fallbacks: bool = True,
        on_built: Callable[[Stage, Any], None] = lambda stage, model: None,
        on_cut_off: Callable[[ModelError], None] = lambda error: None,
        terms: Sequence[str] = (),
        language: CurrentLanguage | None = None,
    ) -> None:
        """Recognisers are told to expect the `terms`, and every `language` that is offered."""
        self._language = language or CurrentLanguage()
        self._terms = terms
        self._metered = MeteredModels(keys.meter, on_cut_off) if keys.meter else None
        self._on_built = on_built
        self._with_auto_fallbacks = with_auto_fallbacks
        self.selection = selection
        self.keys = keys
        self.built: list[tuple[Stage, ModelChoice, Any]] = []
        self._clients: dict[
            tuple[endpoints.Endpoint, bool, bool], tuple[openai.AsyncOpenAI, httpx2.AsyncClient]
        ] = {}
        self._sessions: dict[tuple[bool, bool], aiohttp.ClientSession] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    def auto_fallbacks(self, stage: Stage, selection: Selection) -> list[AutoFallback]:
        return auto_fallbacks(stage, selection, self.keys) if self._with_auto_fallbacks else []

    def build(self, stage: Stage, choice: ModelChoice) -> Any:
        metered = self._metered if self._metered and self._needs_operators_keys(stage, choice) else None
        if metered:
            metered.meter.check(stage)
        if choice.provider in endpoints.OPENAI_API:
            try:
                model = self._over_openai_api(stage, choice)
            except (TypeError, ValueError) as error:
                raise InvalidInputError(
                    f"The {stage} model has an option that it does not take: {error}.",
                    "Choose it again with `voice-agent model set`.",
                ) from None
        else:
            model = self._from_plugin(stage, choice)
        self.built.append((stage, choice, model))
        if metered:
            metered.add(stage, choice, model)
        self._on_built(stage, model)
        return model

    def meter_of(self, model: object) -> Meter | None:
        """If the operator pays for this model of another account."""
        return self._metered.meter if self._metered and model in self._metered else None

    def check_allowance(self, stage: Stage, model: object) -> None:
        """Before each request."""
        if meter := self.meter_of(model):
            meter.check(stage)

    def client(self, choice: ModelChoice) -> openai.AsyncOpenAI:
        return self._connection(choice)[0]

    def one_attempt(self, choice: ModelChoice) -> APIConnectOptions:
        return APIConnectOptions(max_retry=0, timeout=endpoints.deadline(choice, self.keys))

    def reconnecting(self) -> APIConnectOptions:
        """For a stream that lasts as long as its session. Audio waits meanwhile, and so is still heard."""
        settings = self.keys.settings
        retries = round(settings.model_outage_seconds / _RECONNECT_SECONDS) + 2
        return APIConnectOptions(retries, _RECONNECT_SECONDS, settings.model_deadline_seconds)

    def in_background(self, request: Coroutine[None, None, None]) -> "asyncio.Task[None]":
        """It ends with the connections, at the latest."""
        self._tasks.add(task := asyncio.create_task(request))
        task.add_done_callback(self._tasks.discard)
        return task

    def key_of(self, choice: ModelChoice) -> str | None:
        """To be kept out of messages."""
        try:
            default = self.keys.get(choice.provider)
            return self.keys.named_by(choice) or (default and default.get_secret_value()) or None
        except VoiceAgentError:
            return None

    async def aclose(self) -> None:
        await utils.aio.cancel_and_wait(*self._tasks)
        try:
            for _, _, model in self.built:
                await model.aclose()
        finally:
            if self._metered:
                await self._metered.aclose()
        for client, _ in self._clients.values():
            await client.close()
        for session in self._sessions.values():
            await session.close()

    def _needs_operators_keys(self, stage: Stage, choice: ModelChoice) -> bool:
        if choice.provider in endpoints.OPENAI_API:
            return self.keys.needs_operators(choice)
        return plugins.needs_operators_keys(stage, choice, self.keys)

    def _from_plugin(self, stage: Stage, choice: ModelChoice) -> Any:
        build = partial(plugins.build, stage, keys=self.keys, terms=keyterms.for_a_provider(self._terms))
        if stage is Stage.STT and self._language.offered[1:]:
            try:
                return build(choice.model_copy(update={"language": AUTO}))
            except InvalidInputError:
                # It cannot detect a language, and would not hear a withdrawal in another.
                self._language.offer_no_other()
        return build(choice)

    def _recognizer(self, choice: ModelChoice, given: dict[str, Any]) -> openai_plugin.STT:
        language, client = self._language, self.client(choice)
        if len(language.offered) == 1:
            detect = choice.language == AUTO
            named = "en" if detect else choice.language or "en"
            return openai_plugin.STT(language=named, detect_language=detect, client=client, **given)
        if choice.provider == LOCAL:
            # The plugin sends a list of languages to OpenAI's own models alone.
            client = client.with_options(default_query={"other_languages": ",".join(language.offered)})
            stt = openai_plugin.STT(language=language.code, client=client, **given)
            language.on_change(lambda: stt.update_options(language=language.code))
            return stt
        if openai_models.takes_several_languages(choice.model):
            return openai_plugin.STT(language=list(language.offered), client=client, **given)
        return openai_plugin.STT(detect_language=True, client=client, **given)

    def _over_openai_api(self, stage: Stage, choice: ModelChoice) -> Any:
        if stage is Stage.LLM:
            return OpenAIChat(choice, *self._connection(choice))
        given: dict[str, Any] = {"model": choice.model, **choice.options}
        if choice.voice and stage is not Stage.STT:
            given["voice"] = choice.voice
        if stage is Stage.STT:
            given = keyterms.openai_options(choice, self._terms, local=choice.provider == LOCAL) | given
            stt = self._recognizer(choice, given)
            if endpoints.is_guarded(choice):
                livekit_internals.use_for_websockets(stt, self._for_websockets(choice))
            return stt
        url, key = endpoints.endpoint(choice, self.keys)
        if stage is Stage.REALTIME:
            if choice.provider == OPENAI:
                # The plugin's own default is a model that shuts down.
                heard_by = AudioTranscription(model=openai_models.CURRENT[Stage.STT][0])
                given.setdefault("input_audio_transcription", heard_by)
            # With another model to go to, this one is given up sooner.
            if choice not in self.selection.get(stage, ())[:-1]:
                given["conn_options"] = self.reconnecting()
            return openai_plugin.realtime.RealtimeModel(
                base_url=url, api_key=key, http_session=self._for_websockets(choice), **given
            )
        if openai_models.is_realtime(choice.model):
            return RealtimeTTS(self._for_websockets(choice), url, key, **given)
        # PCM needs no decoder, and so reaches the room sooner.
        return openai_plugin.TTS(**{"response_format": "pcm", "client": self.client(choice), **given})

    def _connection(self, choice: ModelChoice) -> tuple[openai.AsyncOpenAI, httpx2.AsyncClient]:
        way = endpoints.endpoint(choice, self.keys), endpoints.is_guarded(choice), choice.own_network
        if way not in self._clients:
            http = endpoints.http_client(choice)
            self._clients[way] = endpoints.client(choice, self.keys, http), http
        return self._clients[way]

    def _for_websockets(self, choice: ModelChoice) -> aiohttp.ClientSession:
        guarded, own_network = way = endpoints.is_guarded(choice), choice.own_network
        if way not in self._sessions:
            connector = (
                partial(public_clients.connector, own_network=own_network)
                if guarded
                else aiohttp.TCPConnector
            )
            self._sessions[way] = aiohttp.ClientSession(
                connector=connector(ssl=endpoints.certificates()), trust_env=not guarded
            )
        return self._sessions[way]
