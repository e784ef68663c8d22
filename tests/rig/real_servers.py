"""Chat servers that we did not write, from conda-forge: llama.cpp's `llama-server` and Ollama."""

import contextlib
import os
import subprocess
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
# Small enough to read thousands of tokens in seconds.
_SMALL = "smollm2-135m"


async def install(settings):
    for name, spec in _PACKAGES.items():
        await conda.install(settings.cache, name, [spec], "run the other tests")
    await provisions.install_models(settings, [(Stage.LLM, _SMALL)])


@contextlib.contextmanager
def _serving(command, environment, health, log):
    def ready():
        assert server.poll() is None, log.read_text()
        with contextlib.suppress(httpx2.TransportError):
            return httpx2.get(health, trust_env=False).is_success

    with log.open("w") as out, subprocess.Popen(command, env=environment, stdout=out, stderr=out) as server:
        try:
            run(eventually(ready))
            yield
        finally:
            server.terminate()


def _weights(cache, model):
    return catalog.location(cache, Stage.LLM, model) / "model.gguf"


@pytest.fixture
def llama_server(tmp_path):
    cache, port, log = from_environment().cache, loopback.free_port(), tmp_path / "llama-server.log"
    command = [
        conda.prefix(cache, "llama.cpp") / "bin" / "llama-server",
        *("--host", loopback.HOST, "--port", str(port), "--offline", "--no-ui"),
        *("--model", _weights(cache, catalog.DEFAULTS[Stage.LLM]), "--ctx-size", "4096", "--parallel", "1"),
        *("--temp", "0", "--chat-template-file", Path(__file__).with_name("tools.jinja")),
    ]
    root = f"http://{loopback.HOST}:{port}"
    with _serving(command, {"PATH": os.defpath}, f"{root}/health", log):
        yield SimpleNamespace(url=f"{root}/v1", log=log)


@pytest.fixture
def ollama(tmp_path):
    """It has the model `small`, with Ollama's default context."""
    cache, address = from_environment().cache, f"{loopback.HOST}:{loopback.free_port()}"
    program = conda.prefix(cache, "ollama") / "bin" / "ollama"
    environment = {"HOME": str(tmp_path), "OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1"}
    template = (
        "{{ if .Tools }}Tools: {{ .Tools }}{{ end }}{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}"
        '{{ range .ToolCalls }}<tool_call>{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}'
        "{{ end }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"
    )
    (tmp_path / "Modelfile").write_text(f'FROM {_weights(cache, _SMALL)}\nTEMPLATE """{template}"""\n')
    with _serving([program, "serve"], environment, f"http://{address}", tmp_path / "ollama.log"):
        subprocess.run(
            [program, "create", "small"], cwd=tmp_path, env=environment, check=True, capture_output=True
        )
        yield SimpleNamespace(url=f"http://{address}/v1")
