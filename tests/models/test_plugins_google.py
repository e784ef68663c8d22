"""Google's plugin with a service account, which opens Google Cloud and Vertex AI. No request is made."""

import base64
import json

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from knowledge.model_choices import Stage
from policy.errors import InvalidInputError
from tests.rig.providers.server import KEY
from voice_agent.language.phrases import LANGUAGES

STT, LLM, TTS = Stage.STT, Stage.LLM, Stage.TTS


@pytest.fixture(scope="module")
def account():
    private = rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return {
        "type": "service_account",
        "project_id": "a-project",
        "client_email": "agent@a-project.test",
        "private_key": private.decode(),
        "token_uri": "http://127.0.0.1:9/token",
        "universe_domain": "private.test",
    }


def encoded(account):
    return base64.b64encode(json.dumps(account, indent=2).encode()).decode()


@pytest.mark.parametrize("language", LANGUAGES)
async def test_google_cloud_serves_a_call_with_a_stored_service_account(language, account, build):
    keys = {"google": KEY, "google-cloud": encoded(account)}
    ears, voice = (build(stage, "google", keys=keys, language=language) for stage in (STT, TTS))

    assert ears._config.languages == [LANGUAGES[language].locale]
    assert voice._opts.voice.name == f"{LANGUAGES[language].locale}-Chirp3-HD-Charon"
    assert voice._opts.voice.language_code == LANGUAGES[language].locale
    assert {one._credentials.service_account_email for one in (ears, voice)} == {account["client_email"]}
    assert build(LLM, "google", keys=keys)._client._api_client.api_key == KEY


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"voice": "Kore", "language": "de"}, ("de-DE-Chirp3-HD-Kore", "de-DE", "", True)),
        ({"voice": "en-GB-Chirp3-HD-Kore", "language": "en"}, ("en-GB-Chirp3-HD-Kore", "en-GB", "", True)),
        ({"voice": "en-GB-Chirp3-HD-Kore", "language": "de"}, ("de-DE-Chirp3-HD-Kore", "de-DE", "", True)),
        ({"voice": "de-DE-Neural2-G"}, ("de-DE-Neural2-G", "de-DE", "", False)),
        (
            {"model": "gemini-2.5-pro-tts", "voice": "Kore", "language": "de"},
            ("Kore", "de-DE", "gemini-2.5-pro-tts", True),
        ),
    ],
)
async def test_a_google_cloud_voice_agrees_with_its_language_and_model(fields, expected, account, build):
    voice = build(TTS, "google", keys={"google": encoded(account)}, **fields)
    sent = voice._opts.voice

    assert (sent.name, sent.language_code, sent.model_name, voice.capabilities.streaming) == expected


async def test_google_cloud_detects_the_language_with_a_model_that_can(account, build):
    keys = {"google": encoded(account)}

    assert build(STT, "google", keys=keys, model="chirp_3", language="auto")._config.languages == ["auto"]
    with pytest.raises(InvalidInputError, match="only as chirp_2 or chirp_3"):
        build(STT, "google", keys=keys, language="auto")


async def test_a_service_account_takes_gemini_to_vertex_ai(account, build):
    model = build(LLM, "google", keys={"mine": encoded(account)}, key="mine")

    assert (model._opts.vertexai, model._opts.project) == (True, "a-project")


async def test_a_stored_service_account_cannot_name_an_address(account, build):
    credentials = build(STT, "google", keys={"google": encoded(account)}, public_only=True)._credentials

    assert credentials._token_uri == "https://oauth2.googleapis.com/token"
    assert credentials.universe_domain == "googleapis.com"


async def test_google_cloud_uses_the_machines_credentials_beside_a_gemini_key(
    account, build, tmp_path, monkeypatch
):
    (path := tmp_path / "account.json").write_text(json.dumps(account))
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(path))

    assert build(STT, "google", keys={}).model == "latest_long"
    assert build(STT, "google", model="chirp_3").model == "chirp_3"


async def test_a_damaged_service_account_is_explained_and_not_shown(account, build):
    for key in (encoded(account)[:76], encoded(account | {"private_key": "secret-but-damaged"})):
        with pytest.raises(InvalidInputError, match="key set") as failure:
            build(STT, "google", keys={"google": key})
        assert key not in str(failure.value)
        assert "secret-but-damaged" not in str(failure.value)
