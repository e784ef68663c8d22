"""Each listed provider's real plugin is built, and holds what was chosen. No request is made."""

import subprocess
import sys
import types
from operator import attrgetter

import pytest
from livekit.agents import tts

from knowledge.model_choices import Stage
from policy.errors import InvalidInputError, RefusedError, UnavailableError
from tests.rig.providers.server import KEY
from voice_agent.models import plugins

STT, LLM, TTS, REALTIME = Stage.STT, Stage.LLM, Stage.TTS, Stage.REALTIME
VOICE_ID = "a1B2c3D4e5F6g7H8i9J0"
REGION = {"speech_region": "westeurope"}
LOCALES = {"en": "en-US", "de": "de-DE"}


def held(model, paths):
    """Plugins have no public way to read their settings back."""
    return {path: attrgetter(path)(model) for path in paths}


OWNERS = [
    (LLM, "anthropic", {"model": "claude-haiku-4-5"}, {"model": "claude-haiku-4-5", "_client.api_key": KEY}),
    (
        STT,
        "assemblyai",
        {"model": "u3-rt-pro", "language": "fr"},
        {"model": "u3-rt-pro", "_opts.language_codes": ["fr"], "_api_key": KEY},
    ),
    (STT, "assemblyai", {"language": "auto"}, {"_opts.language_detection": True}),
    (
        STT,
        "azure",
        {"language": "fr_fr", "options": REGION},
        {"_config.language": ["fr-FR"], "_config.speech_key": KEY, "_config.speech_region": "westeurope"},
    ),
    (
        TTS,
        "azure",
        {"voice": "de-AT-IngridNeural", "options": REGION},
        {"_opts.voice": "de-AT-IngridNeural", "_opts.language": "de-AT", "_opts.subscription_key": KEY},
    ),
    (
        STT,
        "cartesia",
        {"model": "ink-whisper", "language": "fr-FR"},
        {"model": "ink-whisper", "_language": "fr", "_api_key": KEY},
    ),
    (
        TTS,
        "cartesia",
        {"model": "sonic-3.5", "voice": "id", "language": "fr"},
        {"model": "sonic-3.5", "_opts.voice": "id", "_opts.language": "fr", "_opts.api_key": KEY},
    ),
    (
        STT,
        "deepgram",
        {"model": "nova-2", "language": "en-GB"},
        {"model": "nova-2", "_opts.language": "en-GB", "_api_key": KEY},
    ),
    (
        STT,
        "deepgram",
        {"model": "flux-general-multi", "language": "de"},
        {"_opts.language_hint": ["de"], "_opts.endpoint_url": "wss://api.deepgram.com/v2/listen"},
    ),
    (TTS, "deepgram", {"voice": "aura-2-thalia-en"}, {"model": "aura-2-thalia-en", "_opts.api_key": KEY}),
    (
        TTS,
        "deepgram",
        {"model": "aura-2", "voice": "aura-2-agathe-fr", "language": "fr"},
        {"model": "aura-2-agathe-fr"},
    ),
    (
        TTS,
        "deepgram",
        {"voice": "flux-alexis-en"},
        {"model": "flux-alexis-en", "__class__.__name__": "TTSv2"},
    ),
    (
        STT,
        "elevenlabs",
        {"model": "scribe_v2_realtime", "language": "auto"},
        {"model": "scribe_v2_realtime", "_opts.language_code": None, "_opts.api_key": KEY},
    ),
    (
        TTS,
        "elevenlabs",
        {"model": "eleven_v3", "voice": VOICE_ID},
        {"model": "eleven_v3", "_opts.voice_id": VOICE_ID, "_opts.api_key": KEY},
    ),
    (
        LLM,
        "google",
        {"model": "gemini-x", "options": {"max_completion_tokens": 99}},
        {"model": "gemini-x", "_opts.max_output_tokens": 99, "_client._api_client.api_key": KEY},
    ),
    (
        REALTIME,
        "google",
        {"voice": "Kore", "language": "de"},
        {"_opts.voice": "Kore", "_opts.language": "de-DE", "_opts.api_key": KEY},
    ),
    (STT, "google", {"language": "auto"}, {"_opts.language": None, "_api_key": KEY}),
    (TTS, "google", {"voice": "Puck"}, {"_opts.voice_name": "Puck", "_client._api_client.api_key": KEY}),
    (LLM, "groq", {}, {"model": "openai/gpt-oss-120b", "_client.api_key": KEY}),
    (STT, "groq", {"language": "auto"}, {"_opts.detect_language": True, "_client.api_key": KEY}),
    (TTS, "groq", {"voice": "diana"}, {"_opts.voice": "diana", "_opts.api_key": KEY}),
]


@pytest.mark.parametrize(("stage", "provider", "fields", "expected"), OWNERS)
async def test_what_an_owner_chose_reaches_the_plugin(stage, provider, fields, expected, build):
    assert held(build(stage, provider, strict=True, **fields), expected) == expected


def test_every_listed_provider_is_installed_and_tried():
    assert set(plugins.LISTED) == {provider for _, provider, *_ in OWNERS} <= set(plugins.installed())


@pytest.mark.parametrize("language", LOCALES)
@pytest.mark.parametrize(
    ("stage", "provider", "fields", "path", "expected"),
    [
        (STT, "assemblyai", {}, "_opts.language_codes", {"en": ["en"], "de": ["de"]}),
        (
            STT,
            "assemblyai",
            {"model": "universal-streaming-english"},
            "model",
            {"en": "universal-streaming-english", "de": "universal-streaming-multilingual"},
        ),
        (STT, "azure", {"options": REGION}, "_config.language", {"en": ["en-US"], "de": ["de-DE"]}),
        (TTS, "azure", {"options": REGION}, "_opts.language", LOCALES),
        (
            TTS,
            "azure",
            {"voice": "en-GB-SoniaNeural", "options": REGION},
            "_opts.voice",
            {"en": "en-GB-SoniaNeural", "de": "de-DE-KatjaNeural"},
        ),
        (
            TTS,
            "azure",
            {"voice": "en-US-AvaMultilingualNeural", "options": REGION},
            "_opts.voice",
            dict.fromkeys(LOCALES, "en-US-AvaMultilingualNeural"),
        ),
        (STT, "cartesia", {"model": "ink-2"}, "model", {"en": "ink-2", "de": "ink-whisper"}),
        (TTS, "cartesia", {}, "_opts.language", {"en": "en", "de": "de"}),
        (STT, "deepgram", {}, "_opts.language", {"en": "en", "de": "de"}),
        (
            STT,
            "deepgram",
            {"model": "flux-general-en"},
            "model",
            {"en": "flux-general-en", "de": "flux-general-multi"},
        ),
        (TTS, "deepgram", {}, "model", {"en": "aura-2-andromeda-en", "de": "aura-2-elara-de"}),
        (
            TTS,
            "deepgram",
            {"model": "aura-2-thalia-en"},
            "model",
            {"en": "aura-2-thalia-en", "de": "aura-2-elara-de"},
        ),
        (STT, "elevenlabs", {}, "_opts.language_code", {"en": "en", "de": "de"}),
        (TTS, "elevenlabs", {}, "_opts.language", {"en": "en", "de": "de"}),
        (STT, "google", {}, "_opts.language", LOCALES),
        (TTS, "google", {"voice": "Puck"}, "_opts.voice_name", dict.fromkeys(LOCALES, "Puck")),
        (STT, "groq", {}, "_opts.languages", {"en": ["en"], "de": ["de"]}),
        (TTS, "groq", {"voice": "diana"}, "_opts.voice", dict.fromkeys(LOCALES, "diana")),
    ],
)
async def test_a_call_is_heard_and_spoken_in_its_lines_language(
    stage, provider, fields, path, expected, language, build
):
    assert attrgetter(path)(build(stage, provider, language=language, **fields)) == expected[language]


async def test_a_provider_with_a_voice_for_each_language_gets_the_lines_or_gives_way(build):
    assert (
        attrgetter("_opts.voice")(build(TTS, "azure", language="pt", options=REGION))
        == "pt-BR-FranciscaNeural"
    )
    assert build(TTS, "deepgram", language="es").model == "aura-2-celeste-es"
    with pytest.raises(InvalidInputError, match="no voice that speaks pt"):
        build(TTS, "deepgram", language="pt")


@pytest.mark.parametrize(
    ("stage", "provider", "fields", "expected"),
    [
        (TTS, "elevenlabs", {"options": {"voice_id": VOICE_ID}}, {"_opts.voice_id": VOICE_ID}),
        (
            STT,
            "elevenlabs",
            {"options": {"model_id": "scribe_v2_realtime", "language_code": "de"}},
            {"model": "scribe_v2_realtime", "_opts.language_code": "de"},
        ),
        (STT, "assemblyai", {"options": {"language_code": "de"}}, {"_opts.language_codes": ["de"]}),
        (TTS, "cartesia", {"voice": "one", "options": {"voice": "other"}}, {"_opts.voice": "other"}),
        (
            TTS,
            "google",
            {"options": {"credentials_file": "a.json", "voice_name": "de-DE-Chirp3-HD-Kore"}},
            {"_credentials_file": "a.json", "_opts.voice.name": "de-DE-Chirp3-HD-Kore"},
        ),
        # On a call, an option stays if it allows the line's language.
        (STT, "deepgram", {"language": "de", "options": {"language": "multi"}}, {"_opts.language": "multi"}),
        (
            STT,
            "azure",
            {"language": "de", "options": {"language": ["en-US", "de-CH"], **REGION}},
            {"_config.language": ["en-US", "de-CH"]},
        ),
        (
            STT,
            "google",
            {"language": "de", "options": {"credentials_file": "a.json", "languages": ["en-US"]}},
            {"_config.languages": ["de-DE"]},
        ),
        (TTS, "cartesia", {"language": "en", "options": {"language": "de"}}, {"_opts.language": "en"}),
    ],
)
async def test_a_setting_may_be_an_option_under_the_plugins_own_name(
    stage, provider, fields, expected, build
):
    assert held(build(stage, provider, **fields), expected) == expected


async def test_without_a_stored_key_the_plugin_reads_its_own_variables(build, monkeypatch):
    for name, value in {
        "AZURE_SPEECH_KEY": "theirs",
        "AZURE_SPEECH_REGION": "eastus",
        "GOOGLE_API_KEY": "also",
    }.items():
        monkeypatch.setenv(name, value)

    assert build(STT, "azure", keys={})._config.speech_key == "theirs"
    assert build(STT, "azure")._config.speech_key == KEY
    assert build(TTS, "google", keys={})._client._api_client.api_key == "also"


@pytest.mark.parametrize(
    ("stage", "provider", "fields", "said"),
    [
        (LLM, "anthropic", {"voice": "v"}, "takes no voice. Leave out the voice"),
        (LLM, "anthropic", {"language": "de"}, "takes no language"),
        (LLM, "anthropic", {"options": {"temprature": 1}}, "no option 'temprature'. It has temperature"),
        (LLM, "anthropic", {"keys": {}}, "ANTHROPIC_API_KEY.*key set"),
        (STT, "anthropic", {}, "has no stt model"),
        (STT, "azure", {}, "speech_region=westeurope"),
        (STT, "azure", {"model": "m", "options": REGION}, "takes no model name"),
        (STT, "azure", {"language": "auto", "options": REGION}, "Name them"),
        (TTS, "azure", {"options": {"prosody": {"rate": 2}, **REGION}}, "refused its tts settings"),
        (STT, "cartesia", {"language": "auto"}, "does not detect"),
        (TTS, "deepgram", {"voice": "thalia"}, "whole name of a voice"),
        (TTS, "deepgram", {"model": "aura-2-thalia-en", "voice": "aura-2-zeus-en"}, "two voices"),
        (TTS, "elevenlabs", {"voice": "Rachel"}, "ID, not its name"),
        (STT, "google", {"keys": {}}, "no credentials.*key set google-cloud"),
        (STT, "google", {"model": "chirp_3"}, "a Gemini key does not open"),
        (TTS, "google", {"voice": "de-DE-Neural2-G"}, "a Gemini key does not open"),
        (TTS, "google", {"key": "google", "options": {"credentials_file": "a.json"}}, "two credentials"),
        (LLM, "google", {"options": {"vertexai": True}}, "service account for Vertex AI"),
    ],
)
async def test_what_cannot_be_passed_is_refused_with_its_remedy(stage, provider, fields, said, build):
    with pytest.raises(InvalidInputError, match=said):
        build(stage, provider, **fields)


@pytest.mark.parametrize(
    ("stage", "provider", "fields", "said"),
    [
        (STT, "assemblyai", {"model": "universal-streaming-english"}, "only English"),
        (STT, "assemblyai", {"model": "universal-streaming-multilingual"}, "cannot be told a language"),
        (STT, "azure", {"language": "sv", "options": REGION}, "with its region"),
        (TTS, "azure", {"voice": "en-US-JennyNeural", "options": REGION}, "a voice that speaks de"),
        (STT, "cartesia", {"model": "ink-2"}, "Choose ink-whisper"),
        (TTS, "cartesia", {"options": {"language": "en"}}, "two languages"),
        (TTS, "cartesia", {"voice": "one", "options": {"voice": "other"}}, "two voices"),
        (STT, "deepgram", {"model": "nova-2-phonecall"}, "Choose nova-2"),
        (TTS, "deepgram", {"voice": "aura-2-thalia-en"}, "ends in -de"),
        (TTS, "deepgram", {"language": "sv"}, "ends in -sv"),
        (TTS, "elevenlabs", {"model": "eleven_flash_v2"}, "Choose eleven_flash_v2_5"),
        (TTS, "groq", {}, "cannot be told a language"),
    ],
)
async def test_an_owner_who_is_choosing_is_told_what_a_session_would_replace(
    stage, provider, fields, said, build
):
    fields = {"language": "de", **fields}

    assert build(stage, provider, **fields)
    with pytest.raises(InvalidInputError, match=said):
        build(stage, provider, strict=True, **fields)


@pytest.mark.parametrize(
    "options",
    [
        {"speech_region": "private.test/"},
        {"speech_region": ["x"]},
        {"speech_endpoint": "http://private.test"},
    ],
)
async def test_through_the_api_azure_takes_a_region_and_no_address(options, build):
    assert build(TTS, "azure", public_only=True, options=REGION)._opts.region == "westeurope"
    with pytest.raises(RefusedError, match="command line"):
        build(TTS, "azure", public_only=True, options=options)


async def test_an_unlisted_plugin_is_given_each_setting_under_the_name_in_its_signature(build, monkeypatch):
    class Voice:
        capabilities = tts.TTSCapabilities(streaming=True)

        def __init__(self, *, api_key, model_id=None, speaker=None, lang="eng"):
            self.given = (api_key, model_id, speaker, lang)

    class Recogniser:
        def __init__(self, *, languages=None):
            self.languages = languages

    class Chat:
        def __init__(self, **given):
            self.given = given

    monkeypatch.setitem(
        sys.modules, "livekit.plugins.acme", types.SimpleNamespace(TTS=Voice, STT=Recogniser, LLM=Chat)
    )

    assert build(TTS, "acme", model="m", voice="v", language="ger").given == (KEY, "m", "v", "ger")
    assert build(STT, "acme", keys={}, language="de").languages == ["de"]
    assert build(STT, "acme", keys={}, language="auto").languages is None
    assert build(Stage.LEARNING, "acme", model="m", options={"x": 1}).given == {
        "model": "m",
        "api_key": KEY,
        "x": 1,
    }
    with pytest.raises(InvalidInputError, match="takes no key"):
        build(STT, "acme")


def test_a_part_of_a_plugin_that_is_not_installed_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "azure.ai", None)
    with pytest.raises(UnavailableError, match=r"livekit-plugins-azure\[realtime\]"):
        plugins.model_class(REALTIME, "azure")


@pytest.mark.slow
def test_a_job_imports_no_plugin_that_was_not_chosen():
    script = "import sys, voice_agent.worker.job; print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()

    assert "voice_agent.models.plugins" in modules
    assert not {f"livekit.plugins.{name}" for name in plugins.LISTED} & set(modules)


@pytest.mark.parametrize(
    ("provider", "choice", "path", "value"),
    [
        ("assemblyai", {}, "_opts.keyterms_prompt", ["Okafor"]),
        ("azure", {"options": REGION}, "_config.phrase_list", ["Okafor"]),
        ("deepgram", {}, "_opts.keyterm", ["Okafor"]),
        ("deepgram", {"model": "flux-general-en"}, "_opts.keyterm", ["Okafor"]),
        ("deepgram", {"model": "nova-2"}, "_opts.keyterm", []),
        ("deepgram", {"options": {"keyterm": ["Own"]}}, "_opts.keyterm", ["Own"]),
        ("elevenlabs", {}, "_opts.keyterms", ["Okafor"]),
        ("groq", {}, "_opts.prompt", "Glossary: Okafor."),
    ],
)
def test_a_recogniser_that_takes_terms_is_given_them(build, provider, choice, path, value):
    assert attrgetter(path)(build(STT, provider, terms=["Okafor"], **choice)) == value
