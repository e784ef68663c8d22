"""Model servers with real weights: ours, and llama.cpp's `llama-server` and Ollama from conda-forge."""

import contextlib
import functools
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import httpx2
import pytest

from knowledge.model_choices import Stage
from tests.rig.fixtures import run
from tests.rig.waiting import eventually
from voice_agent.devstack import conda, provisions
from voice_agent.models.local import catalog
from voice_agent.runtime import loopback
from voice_agent.runtime.settings import from_environment

_PACKAGES = {"llama.cpp": "llama.cpp >=9222 cpu*", "ollama": "ollama >=0.24 cpu*"}
# It reads a prompt about ten times as fast as the default model, which only tests/devstack/test_main_job.py runs.
SMALL_LLM = "smollm2-135m"
# Ollama's own is 4,096, and a prompt past that takes a minute to read.
OLLAMA_CONTEXT = 256


async def install(settings):
    for name, spec in _PACKAGES.items():
        await conda.install(settings.cache, name, [spec], "run the other tests")
    await provisions.install_models(settings, [(Stage.LLM, SMALL_LLM)])


def small_weights():
    return catalog.location(from_environment().cache, Stage.LLM, SMALL_LLM) / "model.gguf"


@functools.cache
def _read_small_weights():
    import gguf

    return gguf.GGUFReader(small_weights())


def altered_weights(path, *, template=None, layers=None):
    """A copy of the small model. With one layer it talks nonsense, and reads thousands of tokens in a second."""
    import gguf

    reader, writer = _read_small_weights(), gguf.GGUFWriter(path, "llama")
    changed = {"tokenizer.chat_template": template, "llama.block_count": layers}
    for name, field in reader.fields.items():
        if not name.startswith("GGUF.") and name != "general.architecture":
            writer.add_key_value(name, changed.get(name) or field.contents(), *field.types[:2])
    for tensor in reader.tensors:
        if not (layers and tensor.name.startswith("blk.") and int(tensor.name.split(".")[1]) >= layers):
            writer.add_tensor(tensor.name, tensor.data, raw_dtype=tensor.tensor_type)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


@contextlib.contextmanager
def _serving(command, environment, health, log):
    def ready():
        assert server.poll() is None, log.read_text()
        with contextlib.suppress(httpx2.TransportError):
            return httpx2.get(health, trust_env=False).is_success

    # In a session of its own, as the product starts its services.
    with (
        log.open("w") as out,
        subprocess.Popen(command, env=environment, stdout=out, stderr=out, start_new_session=True) as server,
    ):
        try:
            run(eventually(ready))
            yield server
        finally:
            server.terminate()


@contextlib.contextmanager
def _our_server(folder):
    """It has the installed models, and saves its prompts in `folder`, where they push out nobody's."""
    (folder / "models").symlink_to(from_environment().cache / "models")
    port, log, token = loopback.free_port(), folder / "models.log", "token"
    command = [sys.executable, "-m", "voice_agent.models.local", f"--port={port}", f"--cache={folder}"]
    root = f"http://{loopback.HOST}:{port}"
    environment = os.environ | {"VOICE_AGENT_LOCAL_MODELS_TOKEN": token}
    with _serving(command, environment, f"{root}/health", log) as process:
        yield SimpleNamespace(url=f"{root}/v1", token=token, cache=folder, process=process, log=log)


@pytest.fixture(scope="session")
def local_models(tmp_path_factory):
    """Our model server, which loads each model once, on its first use."""
    with _our_server(tmp_path_factory.mktemp("local_models")) as server:
        yield server


@pytest.fixture
def own_local_models(tmp_path):
    """Another, for a test that stops it."""
    with _our_server(tmp_path) as server:
        yield server


@pytest.fixture
def llama_server(request, tmp_path):
    """Its template refuses what Qwen's and Mistral's refuse. A parameter cuts its model to that many layers."""
    layers, port, log = getattr(request, "param", None), loopback.free_port(), tmp_path / "llama-server.log"
    weights = altered_weights(tmp_path / "cut.gguf", layers=layers) if layers else small_weights()
    command = [
        conda.prefix(from_environment().cache, "llama.cpp") / "bin" / "llama-server",
        *("--host", loopback.HOST, "--port", str(port), "--offline", "--no-ui"),
        *("--model", weights, "--ctx-size", "8192", "--parallel", "1"),
        *("--temp", "0", "--chat-template-file", Path(__file__).with_name("tools.jinja")),
    ]
    root = f"http://{loopback.HOST}:{port}"
    with _serving(command, {"PATH": os.defpath}, f"{root}/health", log):
        yield SimpleNamespace(url=f"{root}/v1", log=log)


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    """It has the model `small`, and a default context of `OLLAMA_CONTEXT` tokens."""
    folder, address = tmp_path_factory.mktemp("ollama"), f"{loopback.HOST}:{loopback.free_port()}"
    program = conda.prefix(from_environment().cache, "ollama") / "bin" / "ollama"
    environment = {"HOME": str(folder), "OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1"}
    environment["OLLAMA_CONTEXT_LENGTH"] = str(OLLAMA_CONTEXT)
    template = (
        "{{ if .Tools }}Tools: {{ .Tools }}{{ end }}{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}"
        '{{ range .ToolCalls }}<tool_call>{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}'
        "{{ end }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"
    )
    (folder / "Modelfile").write_text(f'FROM {small_weights()}\nTEMPLATE """{template}"""\n')
    with _serving([program, "serve"], environment, f"http://{address}", folder / "ollama.log"):
        subprocess.run(
            [program, "create", "small"], cwd=folder, env=environment, check=True, capture_output=True
        )
        yield SimpleNamespace(url=f"http://{address}/v1")
