import asyncio

import aiohttp
import openai
import psutil
import pytest

from tests.rig.real_servers import SMALL_LLM, altered_weights
from tests.rig.waiting import eventually
from voice_agent.models.local.catalog import DEFAULTS

HELLO = [{"role": "user", "content": "Hello."}]
TOOL_TEMPLATE = """\
{%- if tools %}<|im_start|>system
Tools: {{ tools | tojson }}<|im_end|>
{% endif %}
{%- for message in messages %}<|im_start|>{{ message.role }}
{{ message.content or '' }}
{%- for call in message.tool_calls or [] %}<tool_call>
{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}
</tool_call>{% endfor %}<|im_end|>
{% endfor %}
{%- if add_generation_prompt %}<|im_start|>assistant
{% endif %}"""


async def test_only_the_health_check_works_without_the_token(local_models):
    async with aiohttp.ClientSession(local_models.url.removesuffix("/v1")) as http:
        assert (await http.get("/health")).status == 200
        assert (await http.get("/v1/models")).status == 401
        assert (await http.post("/v1/embeddings", headers={"Authorization": "Bearer wrong"})).status == 401


async def test_the_installed_models_are_listed(client):
    assert {model.id async for model in client.models.list()} >= set(DEFAULTS.values())


async def test_a_model_that_is_not_installed_names_the_command(client):
    with pytest.raises(openai.NotFoundError, match="voice-agent model download"):
        await client.audio.speech.create(model="en_US-nobody-low", voice="any", input="Hello.")


async def test_a_malformed_request_names_its_field(client):
    with pytest.raises(openai.BadRequestError, match="messages"):
        await client.chat.completions.create(model=SMALL_LLM, messages=[])


async def test_a_damaged_gguf_file_is_reported_and_the_server_lives_on(client, tmp_path):
    (tmp_path / "damaged.gguf").write_bytes(b"GGUF and nothing more")
    with pytest.raises(openai.InternalServerError, match="cannot load"):
        await client.chat.completions.create(model=str(tmp_path / "damaged.gguf"), messages=HELLO)
    await client.models.list()


async def test_an_own_model_gets_its_tools_stops_with_its_client_and_ends_with_the_server(
    own_local_models, tmp_path
):
    server, own = own_local_models, altered_weights(tmp_path / "own.gguf", template=TOOL_TEMPLATE)
    async with openai.AsyncOpenAI(base_url=server.url, api_key=server.token, max_retries=0) as client:
        ask = {"model": str(own), "messages": [{"role": "user", "content": "Tell my secret story."}]}
        plain = await client.chat.completions.create(**ask, max_tokens=1)
        tools = [{"type": "function", "function": {"name": "ring_bell", "parameters": {"type": "object"}}}]
        offered = await client.chat.completions.create(**ask, max_tokens=1, tools=tools)
        assert offered.usage.prompt_tokens > plain.usage.prompt_tokens + 10

        # Left running, this would hold the model for minutes, and the next request would wait.
        endless = {"type": "array", "items": {"type": "integer"}, "minItems": 1900}
        shape = {"type": "json_schema", "json_schema": {"name": "numbers", "schema": endless}}
        stream = await client.chat.completions.create(
            **ask, max_tokens=4000, response_format=shape, stream=True
        )
        await anext(stream)
        await stream.close()
        await client.chat.completions.create(**ask, max_tokens=1, timeout=60)
    (child,) = psutil.Process(server.process.pid).children()
    server.process.terminate()
    assert server.process.wait() == 0
    assert not child.is_running()
    assert "secret" not in server.log.read_text()


async def test_a_chat_model_that_is_paused_ends_when_its_server_is_killed(own_local_models):
    server = own_local_models
    async with openai.AsyncOpenAI(base_url=server.url, api_key=server.token, max_retries=0) as client:
        await client.chat.completions.create(model=SMALL_LLM, messages=HELLO, max_tokens=1)
    (child,) = psutil.Process(server.process.pid).children()
    child.suspend()
    await eventually(lambda: child.status() == psutil.STATUS_STOPPED)
    server.process.kill()
    await eventually(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)


async def test_conversations_at_the_same_time_never_get_each_others_words(client):
    words = ["marigold", "porcupine", "zeppelin", "cinnamon"]

    async def reply(word):
        asked = [{"role": "user", "content": f"Tell me about the {word}."}]
        answer = await client.chat.completions.create(
            model=SMALL_LLM, messages=asked, temperature=0, max_tokens=16
        )
        return [other for other in words if other in answer.choices[0].message.content.lower()]

    assert await asyncio.gather(*map(reply, words * 2)) == [[word] for word in words * 2]
