import sys
import types

import pytest

from knowledge.model_choices import ModelChoice, Stage, StageChoice
from policy.errors import InvalidInputError, UnavailableError
from voice_agent.models import endpoints, plugins, selection
from voice_agent.models.keys import Keys
from voice_agent.runtime import addresses
from voice_agent.runtime.settings import Settings


@pytest.fixture
def keys(tmp_path):
    def make(stored=None, **variables):
        settings = Settings(VOICE_AGENT_HOME=tmp_path, **variables)
        return Keys(
            settings, {name: addresses.vault(settings).seal(key) for name, key in (stored or {}).items()}
        )

    return make


def providers(chosen, keys):
    return {stage: [c.provider for c in choices] for stage, choices in selection.select(chosen, keys).items()}


def test_a_key_switches_the_stages_that_were_not_chosen_but_not_the_voice_or_embeddings(keys):
    chosen = {Stage.STT: StageChoice(primary=ModelChoice(provider="local"))}
    switched = {"stt": ["local"], "llm": ["openai"], "tts": ["local"], "embeddings": ["local"]}

    assert providers(chosen, keys()) == {stage: ["local"] for stage in switched}
    assert providers(chosen, keys(OPENAI_API_KEY="sk-env")) == switched
    assert providers(chosen, keys({"openai": "sk-stored"})) == switched


def test_a_server_gets_only_the_key_that_was_named_for_it(keys):
    held = keys({"mine": "own-key"}, OPENAI_API_KEY="sk-env")
    server = ModelChoice(provider="compatible", model="m", url="http://localhost:1/v1")

    assert endpoints.endpoint(server, held).key == "none"
    assert endpoints.endpoint(server.model_copy(update={"key": "mine"}), held).key == "own-key"
    assert endpoints.endpoint(ModelChoice(provider="openai"), held).key == "sk-env"


def test_a_key_stored_under_another_secret_key_is_explained(keys):
    sealed = keys({"openai": "sk-stored"}).sealed

    with pytest.raises(UnavailableError, match="VOICE_AGENT_SECOND_SECRET_KEY"):
        Keys(keys(secret_key="another").settings, sealed).get("openai")


def test_without_the_extra_the_remedy_is_named_and_a_key_is_enough(keys, monkeypatch):
    monkeypatch.setattr(selection.catalog, "has_libraries", lambda stage: False)

    assert selection.local_models([selection.select({}, keys(OPENAI_API_KEY="sk"))]) == []
    with pytest.raises(UnavailableError, match=r"voice-agent\[local\].*OPENAI_API_KEY"):
        selection.local_models([selection.select({}, keys())])


def test_a_plugin_is_built_by_name_with_its_stored_key_which_its_errors_never_show(keys, monkeypatch):
    class STT:
        def __init__(self, *, api_key, model="default", punctuate=False):
            if model == "unknown":
                raise ValueError(f"no such model for {api_key}")
            self.given = (api_key, model, punctuate)

    monkeypatch.setitem(sys.modules, "livekit.plugins.acme", types.SimpleNamespace(STT=STT))
    held = keys({"acme": "acme-key"})

    built = plugins.build(
        Stage.STT, ModelChoice(provider="acme", model="big", options={"punctuate": True}), held
    )
    assert built.given == ("acme-key", "big", True)
    with pytest.raises(InvalidInputError, match=r"no such model for \[key\]"):
        plugins.build(Stage.STT, ModelChoice(provider="acme", model="unknown"), held)
    with pytest.raises(InvalidInputError, match="has no tts"):
        plugins.build(Stage.TTS, ModelChoice(provider="acme"), held)


@pytest.mark.parametrize(
    ("stage", "choice", "remedy"),
    [
        (Stage.LLM, {"provider": "nonesuch"}, "pip install livekit-plugins-nonesuch"),
        (Stage.LLM, {"provider": "local", "model": "gpt-4"}, "smollm2-1.7b"),
        (Stage.LLM, {"provider": "compatible", "model": "m"}, "--url"),
        (Stage.LLM, {"provider": "compatible", "model": "m", "url": "localhost:1"}, "http://"),
        (Stage.LLM, {"provider": "compatible", "model": "m", "url": "http://u:sk-1@h/v1"}, "key set"),
        (Stage.LLM, {"provider": "openai", "key": "sk-1"}, "key set"),
        (Stage.LLM, {"provider": "openai", "options": {"api_key": "sk-1"}}, "key set"),
        (Stage.REALTIME, {"provider": "local"}, "openai"),
    ],
)
def test_a_choice_that_cannot_work_is_refused_with_its_remedy(keys, stage, choice, remedy):
    with pytest.raises(InvalidInputError) as raised:
        selection.checked(stage, ModelChoice(**choice), keys())

    assert remedy in str(raised.value)
    assert "sk-1" not in str(raised.value)


@pytest.mark.parametrize(
    ("language", "named", "used"),
    [("fr", None, "whisper-small"), ("en", None, "whisper-base"), ("fr", "whisper-base", "whisper-base")],
)
def test_a_line_gets_the_local_recogniser_that_its_language_needs_unless_one_is_named(
    keys, language, named, used
):
    chosen = {Stage.STT: StageChoice(primary=ModelChoice(provider="local", model=named))} if named else {}
    assert [one.model for one in selection.for_the_phone(chosen, keys(), language)[Stage.STT]] == [used]
