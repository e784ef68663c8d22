import socket

import pytest

from knowledge.model_choices import ModelChoice
from tests.rig.providers.server import KEY, isolate, stored
from voice_agent.models import plugins


@pytest.fixture
def build(tmp_path, monkeypatch):
    """Builds a provider's real plugin, with a stored key unless `keys` says otherwise."""
    isolate(monkeypatch, tmp_path)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("Building a model made a request."))

    def built(stage, provider, *, keys=None, strict=False, terms=(), **fields):
        held = stored(tmp_path, {provider: KEY} if keys is None else keys)
        return plugins.build(
            stage, ModelChoice(provider=provider, **fields), held, strict=strict, terms=terms
        )

    return built
