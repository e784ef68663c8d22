"""Servers on loopback that answer with far more than any limit. Each reader has to hang up on them."""

import asyncio
import contextlib
import importlib
import pkgutil
import smtplib
import zlib

import aiohttp
import grpc
import httpx2
import pytest
import requests
from aiohttp import web
from aiohttp.test_utils import TestServer
from google.auth.credentials import AnonymousCredentials
from livekit.agents import APIConnectOptions, APIError, llm
from livekit.agents.utils import http_context

from knowledge.model_choices import ModelChoice, Stage
from policy import size_limits
from tests.rig.providers.server import KEY, stored
from voice_agent.models import endpoints, plugins
from voice_agent.notifications import answers


@contextlib.asynccontextmanager
async def answering(megabytes, packed):
    async def answer(request):
        response = web.StreamResponse(headers={"Content-Encoding": "gzip"} if packed else {})
        await response.prepare(request)
        packer, part = zlib.compressobj(1, wbits=31), b"x" * 2**20
        with contextlib.suppress(ConnectionError):
            for _ in range(megabytes):
                await response.write(packer.compress(part) if packed else part)
            await response.write(packer.flush() if packed else b"")
        return response

    app = web.Application()
    app.router.add_route("*", "/", answer)
    async with TestServer(app, host="127.0.0.1") as server:
        yield str(server.make_url("/"))


@pytest.mark.parametrize("packed", [False, True])
async def test_a_providers_answer_is_whole_under_the_limit_and_broken_off_over_it(packed):
    async with endpoints.http_client(ModelChoice(provider="openai", model="any")) as http:
        async with answering(2, packed) as url:
            assert (await http.post(url)).content == b"x" * 2**21
        async with answering(80, packed) as url:
            with pytest.raises(httpx2.ReadError, match="more than 32 MiB"):
                await http.post(url)


@pytest.mark.parametrize("packed", [False, True])
async def test_the_answer_to_a_notification_is_cut_and_no_other_is(packed):
    def post(url, limited):
        if limited:
            answers.limit_in_this_thread()
        return len(requests.post(url, timeout=60).content)

    async with answering(4, packed) as url:
        assert 0 < await asyncio.to_thread(post, url, True) <= 2**20
        assert await asyncio.to_thread(post, url, False) == 4 * 2**20


async def test_a_mail_server_whose_greeting_does_not_end_is_hung_up_on():
    async def greet(_, writer):
        writer.write(b"220-%s\r\n" % (b"x" * 1000) * 4000 + b"220 ready\r\n")
        writer.close()

    def connect(port):
        answers.limit_in_this_thread()
        smtplib.SMTP("127.0.0.1", port, "test", timeout=60).close()

    async with await asyncio.start_server(greet, "127.0.0.1") as server:
        with pytest.raises(smtplib.SMTPServerDisconnected):
            await asyncio.to_thread(connect, server.sockets[0].getsockname()[1])


async def test_a_limit_on_lines_lets_any_number_of_short_ones_pass():
    async def parts(*given):
        for part in given:
            yield part

    short = [b"abc", b"d\nab", b"cd\n"] * 5
    assert [part async for part in size_limits.limited(parts(*short), 4, per_line=True)] == short
    with pytest.raises(size_limits.TooLargeError):
        [part async for part in size_limits.limited(parts(b"a\nabc", b"de\n"), 4, per_line=True)]


@pytest.mark.parametrize("packed", [False, True])
async def test_the_session_that_plugins_share_breaks_off_an_answer_over_the_limit(packed, tmp_path):
    async with http_context.open() as http:
        plugins.build(Stage.TTS, ModelChoice(provider="deepgram"), stored(tmp_path, {"deepgram": KEY}))
        async with answering(2, packed) as url, http.post(url) as answer:
            assert await answer.read() == b"x" * 2**21
        async with answering(80, packed) as url, http.post(url) as answer:
            with pytest.raises(aiohttp.ClientPayloadError, match="more than 32 MiB"):
                async for _ in answer.content.iter_chunks():
                    pass


@pytest.mark.parametrize("stage", [Stage.STT, Stage.LLM])
async def test_a_plugin_with_an_openai_client_of_its_own_has_the_limit_too(stage, tmp_path):
    model = plugins.build(stage, ModelChoice(provider="groq"), stored(tmp_path, {"groq": KEY}))
    async with contextlib.aclosing(model), answering(80, packed=True) as url:
        with pytest.raises(httpx2.ReadError, match="more than 32 MiB"):
            await model._client._client.post(url)


@pytest.mark.parametrize(("provider", "stage"), [("google", "llm"), ("google", "tts"), ("azure", "tts")])
async def test_googles_and_azures_answers_are_broken_off_too(provider, stage, tmp_path, monkeypatch):
    sent = 0

    async def answer(request):
        nonlocal sent
        # One event that never ends.
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        with contextlib.suppress(ConnectionError):
            for _ in range(100):
                await response.write((b"data: " + b"x" * 1017 + b"\n") * 1024)
                sent += 1
        return response

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", answer)
    once = APIConnectOptions(max_retry=0, timeout=60)
    async with TestServer(app, host="127.0.0.1") as server, http_context.open():
        monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", str(server.make_url("/")))
        monkeypatch.setenv("AZURE_SPEECH_ENDPOINT", str(server.make_url("/")))
        model = plugins.build(Stage(stage), ModelChoice(provider=provider), stored(tmp_path, {provider: KEY}))
        if stage == "llm":
            context = llm.ChatContext([llm.ChatMessage(role="user", content=["Hello."])])
            stream = model.chat(chat_ctx=context, conn_options=once)
        else:
            stream = model.synthesize("Hello.", conn_options=once)
        async with contextlib.aclosing(model), stream:
            with pytest.raises(APIError):
                async for _ in stream:
                    pass

    assert 32 <= sent < 100


@pytest.mark.parametrize(
    "transport",
    [
        "speech_v1.services.speech.transports.SpeechGrpcAsyncIOTransport",
        "speech_v2.services.speech.transports.SpeechGrpcAsyncIOTransport",
        "texttospeech_v1.services.text_to_speech.transports.TextToSpeechGrpcAsyncIOTransport",
    ],
)
async def test_google_clouds_channels_refuse_a_message_over_the_limit(transport, monkeypatch):
    async def answer(megabytes, _):
        return bytes(int(megabytes) * 2**20)

    server = grpc.aio.server()
    handlers = {"Answer": grpc.unary_unary_rpc_method_handler(answer)}
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("Test", handlers)])
    address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    await server.start()
    monkeypatch.setattr(
        "google.api_core.grpc_helpers_async.create_channel",
        lambda host, options, **_: grpc.aio.insecure_channel(
            address, [*options, ("grpc.enable_http_proxy", 0)]
        ),
    )
    importlib.import_module("voice_agent.models.plugins.google")
    made = pkgutil.resolve_name(f"google.cloud.{transport}")(credentials=AnonymousCredentials())
    try:
        ask = made.grpc_channel.unary_unary("/Test/Answer")
        assert len(await ask(b"5")) == 5 * 2**20
        with pytest.raises(grpc.aio.AioRpcError, match="RESOURCE_EXHAUSTED"):
            await ask(b"40")
    finally:
        await made.close()
        await server.stop(None)
