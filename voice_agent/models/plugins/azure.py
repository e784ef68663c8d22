"""Azure's recognisers and voices (`stt`, `tts`).

The key's variable is `AZURE_SPEECH_KEY`. It also needs the resource's region, as `--option
speech_region=westeurope` or `AZURE_SPEECH_REGION`. It takes no model name, and a voice looks like
`de-DE-KatjaNeural`. To detect the language, name the candidates with `--option 'language=["en-US","de-DE"]'`.
SSML in text is not obeyed.
"""

import os
import re
from typing import Any
from xml.sax.saxutils import escape

from livekit.agents import tts
from livekit.plugins import azure

from knowledge.model_choices import Stage
from voice_agent.models.plugins import languages
from voice_agent.models.plugins.arguments import Arguments

_VOICES = languages.default_voices("azure")
_SPEAKS_MANY_LANGUAGES = re.compile("Multilingual|DragonHD")
# Any one of these, as an option or in the environment, tells the plugin where to connect.
_PLACES = {
    Stage.STT: ("AZURE_SPEECH_REGION", "AZURE_SPEECH_HOST"),
    Stage.TTS: ("AZURE_SPEECH_REGION", "AZURE_SPEECH_ENDPOINT"),
}
_PLACE_OPTIONS = ("speech_region", "speech_host", "speech_endpoint")


def adapt(arguments: Arguments) -> None:
    # A host is a container that checks no key, and the default credential is the machine's.
    on_a_host = arguments.stage is Stage.STT and os.getenv("AZURE_SPEECH_HOST")
    if on_a_host or arguments.options.get("use_default_credential"):
        arguments.own_credentials = False
    if arguments.stage not in _PLACES:
        return
    if not any((*map(arguments.options.get, _PLACE_OPTIONS), *map(os.getenv, _PLACES[arguments.stage]))):
        raise arguments.refusal(
            "needs the region of its Speech resource",
            "Add an option such as speech_region=westeurope, or set AZURE_SPEECH_REGION.",
        )
    if arguments.stage is Stage.TTS:
        _adapt_voice(arguments)
    elif arguments.language == languages.AUTO:
        raise arguments.refusal(
            "detects a language only among those that it is given",
            """Name them in the option language (--option 'language=["en-US","de-DE"]').""",
        )
    arguments.add_region()
    arguments.give_terms("phrase_list")


def _adapt_voice(arguments: Arguments) -> None:
    arguments.model_class = TTS
    own = languages.of_voice(arguments.voice)
    if arguments.language in (None, languages.AUTO):
        arguments.language = own
        return
    language = languages.base(arguments.language or "")
    if own and languages.base(own) == language:
        arguments.language = own
    elif arguments.voice is None or (own and not _SPEAKS_MANY_LANGUAGES.search(arguments.voice)):
        if arguments.voice or language not in _VOICES:
            arguments.refuse_if_strict(
                f"needs a voice that speaks {language}", "Give one as the voice (--voice)."
            )
        arguments.voice = _VOICES.get(language, arguments.voice)


class TTS(azure.TTS):
    def synthesize(self, text: str, **options: Any) -> tts.ChunkedStream:
        # The plugin puts the text into SSML as it is, so "R&D" would be refused and a tag would be obeyed.
        return super().synthesize(escape(text), **options)
