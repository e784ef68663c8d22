"""Tries a model as a session would: it is built for the owner and for calls, and is sent one small request."""

import asyncio
import contextlib
import dataclasses
import inspect
from collections.abc import AsyncIterator, Iterable
from datetime import date
from typing import Any
from urllib.parse import quote

import openai
from livekit.agents import APIConnectOptions, llm, stt, utils
from livekit.agents.utils import http_context

from knowledge.model_choices import ModelChoice, Stage
from policy.errors import InvalidInputError, VoiceAgentError
from voice_agent.models import embedder, endpoints, openai_models, plugins
from voice_agent.models.chat_model import ChatModel
from voice_agent.models.errors import classify
from voice_agent.models.factory import Factory
from voice_agent.models.failover import Unobserved
from voice_agent.models.keys import OPENAI, Keys
from voice_agent.models.llm import openai_api
from voice_agent.models.selection import in_language
from voice_agent.models.tts import Voice
from voice_agent.runtime import addresses

_WORDS = "Hello."
# Servers refuse some models only once they are offered a tool.
_TOOL = {
    "name": "get_time",
    "description": "The time now.",
    "parameters": {"type": "object", "properties": {}},
}
_SAMPLE_RATE = 16000
# A stream need not answer silence, so one that has not been refused by then is taken to work.
_STREAM_SECONDS = 2


async def check_settings(stage: Stage, choice: ModelChoice, keys: Keys, languages: Iterable[str]) -> None:
    """Raises InvalidInputError for a choice that cannot be built even with a key. Nothing is sent."""
    if stage is Stage.EMBEDDINGS:
        return
    # A grant may be still to come, as a key may.
    keys = dataclasses.replace(keys, meter=None)
    try:
        await _build(stage, choice, keys, languages, strict=True)
    except VoiceAgentError:
        if keys.source(choice.provider):
            raise
        sealed = {**keys.sealed, choice.provider: addresses.vault(keys.settings).seal("placeholder")}
        await _build(stage, choice, dataclasses.replace(keys, sealed=sealed), languages, strict=True)


def check_local_options(stage: Stage, choice: ModelChoice) -> None:
    """For a local model, which cannot be built until its server runs. It is reached with OpenAI's plugin."""
    if stage is Stage.LLM:
        openai_api.check_options(choice)
    elif stage is not Stage.EMBEDDINGS:
        taken = inspect.signature(plugins.model_class(stage, OPENAI)).parameters
        if unknown := sorted(choice.options.keys() - taken.keys()):
            raise InvalidInputError(f"A local model has no option {unknown[0]!r}.", "Leave it out.")


async def probe(stage: Stage, choice: ModelChoice, keys: Keys, languages: Iterable[str] = ()) -> date | None:
    """Returns the day on which it shuts down, if one is announced. ModelError is for a request that failed."""
    if stage is Stage.EMBEDDINGS:
        async with contextlib.aclosing(embedder.Served(choice, keys)) as served:
            await served.embed([_WORDS])
        return await _shutdown_date(choice, keys)
    await _build(stage, choice, keys, languages, strict=False)
    async with _factory(stage, choice, keys) as factory:
        try:
            await _REQUESTS[stage](factory, choice)
        except Exception as error:
            raise classify(error, stage, choice, factory.key_of(choice)) from None
    return await _shutdown_date(choice, keys)


@contextlib.asynccontextmanager
async def _factory(stage: Stage, choice: ModelChoice, keys: Keys) -> AsyncIterator[Factory]:
    once = dataclasses.replace(keys, settings=keys.settings.model_copy(update={"model_outage_seconds": 0}))
    factory = Factory({stage: (choice,)}, once, with_auto_fallbacks=False)
    async with http_context.open(), contextlib.aclosing(factory):
        yield factory


async def _build(
    stage: Stage, choice: ModelChoice, keys: Keys, languages: Iterable[str], *, strict: bool
) -> None:
    async with _factory(stage, choice, keys) as factory:
        if strict and choice.provider not in endpoints.OPENAI_API:
            await plugins.build(stage, choice, keys, strict=True).aclose()
        elif strict and stage is Stage.LLM:
            openai_api.check_options(choice)
        for variant in (choice, *(in_language(stage, choice, language) for language in {"en", *languages})):
            factory.build(stage, variant)


async def _chat(factory: Factory, choice: ModelChoice) -> None:
    chat_ctx = llm.ChatContext.empty()
    chat_ctx.add_message(role="system", content="Answer in one word.")
    chat_ctx.add_message(role="assistant", content=_WORDS)
    chat_ctx.add_message(role="user", content=_WORDS)
    async with contextlib.aclosing(
        ChatModel(factory, Unobserved()).stream(chat_ctx, [_TOOL], spoken=True)
    ) as deltas:
        await anext(deltas)


async def _speak(factory: Factory, choice: ModelChoice) -> None:
    voice, options = Voice(factory, Unobserved()), factory.one_attempt(choice)
    if not voice.model.capabilities.streaming:
        async with contextlib.aclosing(voice.synthesize(_WORDS)) as frames:
            await anext(frames)
        return
    async with asyncio.timeout(options.timeout), voice.model.stream(conn_options=options) as stream:
        stream.push_text(_WORDS)
        stream.end_input()
        await anext(stream)


async def _hear(factory: Factory, choice: ModelChoice) -> None:
    model: stt.STT[Any] = factory.build(Stage.STT, choice)
    silence, options = utils.audio.silence_frame(0.5, _SAMPLE_RATE), factory.one_attempt(choice)
    if not model.capabilities.streaming:
        async with asyncio.timeout(options.timeout):
            await model.recognize([silence], conn_options=options)
        return
    # Less time to connect than to listen, so that a server that never answers is not taken for a quiet one.
    async with model.stream(conn_options=APIConnectOptions(max_retry=0, timeout=_STREAM_SECONDS)) as stream:
        stream.push_frame(silence)
        stream.end_input()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(2 * _STREAM_SECONDS):
                await anext(stream, None)


async def _converse(factory: Factory, choice: ModelChoice) -> None:
    session: llm.RealtimeSession[Any] = factory.build(Stage.REALTIME, choice).session()
    errors = asyncio.Queue[llm.RealtimeModelError]()
    session.on("error", errors.put_nowait)
    failure: asyncio.Future[Any] = asyncio.ensure_future(errors.get())
    try:
        reply: asyncio.Future[Any] = session.generate_reply(instructions=f"Say: {_WORDS}")
        reply.add_done_callback(lambda done: done.cancelled() or done.exception())
        async with asyncio.timeout(factory.one_attempt(choice).timeout):
            await asyncio.wait([reply, failure], return_when=asyncio.FIRST_COMPLETED)
        if failure.done():
            raise failure.result().error
        reply.result()
    finally:
        failure.cancel()
        with contextlib.suppress(Exception):
            await session.aclose()


_REQUESTS = {Stage.LLM: _chat, Stage.TTS: _speak, Stage.STT: _hear, Stage.REALTIME: _converse}


async def _shutdown_date(choice: ModelChoice, keys: Keys) -> date | None:
    if choice.provider != OPENAI:
        return None
    # A restricted key may not read a model's record, and another server may not have one.
    with contextlib.suppress(openai.OpenAIError, AttributeError, TypeError, ValueError):
        async with endpoints.client(choice, keys) as client:
            record: Any = await client.get(f"/models/{quote(choice.model or '', safe='')}", cast_to=object)
        return date.fromisoformat(record.get("shutdown_date"))
    return openai_models.shutdown_date(choice.model or "")
