"""Google's models (`stt`, `llm`, `tts`, `realtime`).

With a Gemini API key, stored as `google` or set as `GOOGLE_API_KEY`, every stage uses Gemini. Its voices,
such as `Kore`, may reword a consent question or a read-back, so prefer a service account for speech.

Store a service account's file with `base64 -w0 account.json | voice-agent key set google-cloud`. Speech then
uses Google Cloud, with voices such as `de-DE-Chirp3-HD-Kore`, and `--key google-cloud` moves chat to Vertex
AI. Cloud speech also takes `--option credentials_file=PATH`, `GOOGLE_APPLICATION_CREDENTIALS`, a `gcloud`
login, or the identity of a machine in Google Cloud.
"""

import os

from google.cloud.speech_v1.services.speech import transports as speech_v1
from google.cloud.speech_v2.services.speech import transports as speech_v2
from google.cloud.texttospeech import AudioEncoding
from google.cloud.texttospeech_v1.services.text_to_speech import transports as text_to_speech
from google.oauth2.service_account import Credentials
from livekit.plugins import google

from knowledge.model_choices import Stage
from voice_agent.models.plugins import google_credentials, languages
from voice_agent.models.plugins.answer_limits import limit_grpc_messages
from voice_agent.models.plugins.arguments import Arguments
from voice_agent.models.plugins.google_credentials import CLOUD_KEY, STORE_ACCOUNT

_SCOPES = ["https://www.googleapis.com/auth/cloud-platform"]
_OWN_CREDENTIALS = {"credentials_file", "credentials_info"}
_DETECTING = ("chirp_2", "chirp_3")
# The plugin's name for any voice that is not Gemini's.
_CHIRP = "chirp_3"
_CHIRP_VOICE = "-Chirp3-HD-"
_SPEAKER = "Charon"

limit_grpc_messages(speech_v1.SpeechGrpcAsyncIOTransport)
limit_grpc_messages(speech_v2.SpeechGrpcAsyncIOTransport)
limit_grpc_messages(text_to_speech.TextToSpeechGrpcAsyncIOTransport)


def adapt(arguments: Arguments) -> None:
    if arguments.stage not in (Stage.STT, Stage.TTS):
        _adapt_gemini(arguments)
    elif _speaks_through_gemini_api(arguments):
        _adapt_gemini_speech(arguments)
    else:
        _give_cloud_credentials(arguments)
        (_adapt_cloud_recogniser if arguments.stage is Stage.STT else _adapt_cloud_voice)(arguments)
    if isinstance(arguments.options.get("credentials"), Credentials):
        arguments.own_credentials = True
    elif _on_vertex(arguments):
        # Vertex AI passes over an API key, and takes the machine's credentials.
        arguments.own_credentials = False


def _on_vertex(arguments: Arguments) -> bool:
    by_default = os.getenv("GOOGLE_GENAI_USE_VERTEXAI", "").lower() in ("true", "1")
    return bool(arguments.options.get("vertexai", by_default))


def _adapt_gemini(arguments: Arguments) -> None:
    options = arguments.options
    if arguments.key and (account := google_credentials.service_account(arguments.key)):
        arguments.key = None
        options.update(vertexai=True, credentials=_credentials(account))
        options.setdefault("project", account["project_id"])
    elif _on_vertex(arguments) and (arguments.key_was_named or not google_credentials.machine_has_default()):
        raise arguments.refusal(
            "needs a service account for Vertex AI",
            f"{STORE_ACCOUNT} Then choose the key {CLOUD_KEY} (--key).",
        )
    if arguments.stage is Stage.REALTIME:
        arguments.add_region()


def _speaks_through_gemini_api(arguments: Arguments) -> bool:
    if arguments.options.keys() & _OWN_CREDENTIALS:
        return False
    if not arguments.key_was_named and (cloud := arguments.keys.get(CLOUD_KEY)):
        arguments.key = cloud.get_secret_value()
    if not (arguments.model or "gemini").startswith("gemini") or languages.of_voice(arguments.voice):
        return False
    if arguments.key:
        return google_credentials.service_account(arguments.key) is None
    return bool(os.getenv("GOOGLE_API_KEY")) and not google_credentials.machine_has_default()


def _adapt_gemini_speech(arguments: Arguments) -> None:
    # Or a variable of the operator's would send the request to Vertex AI, without the key.
    arguments.options.setdefault("vertexai", False)
    if arguments.stage is Stage.TTS:
        arguments.model_class = google.beta.GeminiTTS
        return
    arguments.model_class = google.beta.GeminiSTT
    arguments.add_region()
    if arguments.language == languages.AUTO:
        arguments.language = arguments.options["language"] = None


def _give_cloud_credentials(arguments: Arguments) -> None:
    key, arguments.key = arguments.key, None
    if arguments.options.keys() & _OWN_CREDENTIALS:
        if arguments.key_was_named:
            raise arguments.refusal("was given two credentials", "Leave out the key (--key), or the option.")
    elif key and (account := google_credentials.service_account(key)):
        arguments.options["credentials"] = _credentials(account)
    elif arguments.key_was_named or not google_credentials.machine_has_default():
        if key:
            raise arguments.refusal(
                "is part of Google Cloud, which a Gemini key does not open", STORE_ACCOUNT
            )
        raise arguments.refusal(
            "has no credentials",
            f"{STORE_ACCOUNT} For Gemini, store an API key with `voice-agent key set google`.",
        )


def _adapt_cloud_recogniser(arguments: Arguments) -> None:
    if arguments.language == languages.AUTO:
        if arguments.model not in _DETECTING:
            raise arguments.refusal(
                f"detects the language only as {' or '.join(_DETECTING)}", "Choose one, or give a language."
            )
        # The plugin's detect_language only chooses among the languages that it is given.
        arguments.language, arguments.options["languages"] = None, [languages.AUTO]
    arguments.add_region()


def _adapt_cloud_voice(arguments: Arguments) -> None:
    """Google refuses a voice whose name begins with another locale than the request's."""
    voice, own = arguments.voice or _SPEAKER, languages.of_voice(arguments.voice)
    if arguments.language == languages.AUTO and not own:
        raise arguments.refusal("does not detect the language", "Give the language (--language de).")
    if own and languages.base(arguments.language or own) in (languages.base(own), languages.AUTO):
        arguments.language = own
    arguments.add_region()
    if arguments.model not in (None, _CHIRP) or arguments.options.keys() & {"prompt", "voice_cloning_key"}:
        return
    # The plugin's default is a Gemini model, which may reword a consent question.
    arguments.model = _CHIRP
    locale = arguments.language or "en-US"
    if own is None:
        voice = f"{locale}{_CHIRP_VOICE}{voice}"
    elif own != locale:
        arguments.refuse_if_strict(f"needs a voice that speaks {locale}", "Give one as the voice (--voice).")
        voice = f"{locale}{_CHIRP_VOICE}{voice.partition(_CHIRP_VOICE)[2] or _SPEAKER}"
    arguments.voice = voice
    if "chirp" not in voice.lower():
        # The older voices do not stream, and bare PCM is for streams only.
        arguments.options.setdefault("use_streaming", False)
        arguments.options.setdefault("audio_encoding", AudioEncoding.LINEAR16)


def _credentials(account: dict[str, str]) -> object:
    """Reads the private key now, so that a damaged one is reported before the first request."""
    return Credentials.from_service_account_info(account, scopes=_SCOPES)  # type: ignore[no-untyped-call]
