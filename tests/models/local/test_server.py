import asyncio
import os
import re
import sys

import aiohttp
import gguf
import openai
import psutil
import pytest

from voice_agent.models.local.catalog import DEFAULTS
from voice_agent.models.local.install import install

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
        await client.chat.completions.create(model=DEFAULTS["llm"], messages=[])


async def test_a_damaged_gguf_file_is_reported_and_the_server_lives_on(client, tmp_path):
    (tmp_path / "damaged.gguf").write_bytes(b"GGUF and nothing more")
    with pytest.raises(openai.InternalServerError, match="cannot load"):
        await client.chat.completions.create(model=str(tmp_path / "damaged.gguf"), messages=HELLO)
    await client.models.list()


def with_template(original, copy, template):
    reader, writer = gguf.GGUFReader(original), gguf.GGUFWriter(copy, "llama")
    for name, field in reader.fields.items():
        if not name.startswith("GGUF.") and name not in ("general.architecture", "tokenizer.chat_template"):
            writer.add_key_value(name, field.contents(), *field.types[:2])
    writer.add_chat_template(template)
    for tensor in reader.tensors:
        writer.add_tensor(tensor.name, tensor.data, raw_dtype=tensor.tensor_type)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


async def test_an_own_model_gets_its_tools_stops_with_its_client_and_ends_with_the_server(
    local_models, tmp_path
):
    own = tmp_path / "own.gguf"
    with_template(await install(local_models.cache, "llm", "smollm2-135m") / "model.gguf", own, TOOL_TEMPLATE)
    server = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "voice_agent.models.local", "--port=0", f"--cache={tmp_path}"),
        env=os.environ | {"VOICE_AGENT_LOCAL_MODELS_TOKEN": "token"},
        stderr=asyncio.subprocess.PIPE,
    )
    try:
        url = re.search(r"http://\S+", (await server.stderr.readuntil(b"/v1")).decode())[0]
        async with openai.AsyncOpenAI(base_url=url, api_key="token", max_retries=0) as client:
            ask = {"model": str(own), "messages": [{"role": "user", "content": "Tell my secret story."}]}
            plain = await client.chat.completions.create(**ask, max_tokens=1)
            tools = [
                {"type": "function", "function": {"name": "ring_bell", "parameters": {"type": "object"}}}
            ]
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
            await client.chat.completions.create(**ask, max_tokens=1)
        (child,) = psutil.Process(server.pid).children()
    finally:
        server.terminate()
        _, log = await server.communicate()
    assert server.returncode == 0
    assert not child.is_running()
    assert b"secret" not in log
