"""Deepgram's recognisers and voices (`stt`, `tts`).

The key's variable is `DEEPGRAM_API_KEY`. A voice, such as `aura-2-elara-de`, is also the model. On a German
line, `flux-general-en` gives way to `flux-general-multi`, and a special model such as `nova-3-medical` to
`nova-3`.
"""

import re

from livekit.plugins import deepgram

from knowledge.model_choices import Stage
from voice_agent.language.phrases import LANGUAGES
from voice_agent.models.plugins import languages
from voice_agent.models.plugins.arguments import Arguments

_VOICES = languages.default_voices("deepgram")
_WHOLE_VOICE = re.compile(r".+-[a-z]+-(?P<language>[a-z]{2})")
# Such as nova-2-phonecall and nova-3-medical.
_ENGLISH_ONLY = re.compile(r"(?P<family>nova-\d)-(?!general$)\w+")
_FLUX_MULTILINGUAL = "flux-general-multi"


def adapt(arguments: Arguments) -> None:
    if arguments.stage is Stage.TTS:
        _adapt_voice(arguments)
    elif (arguments.model or "").startswith("flux"):
        _adapt_flux(arguments)
    else:
        _adapt_nova(arguments)


def _adapt_nova(arguments: Arguments) -> None:
    special = _ENGLISH_ONLY.fullmatch(arguments.model or "")
    if special and languages.is_other_than_english(arguments.language):
        arguments.refuse_if_strict(f"hears only English as {special[0]}", f"Choose {special['family']}.")
        arguments.model = special["family"]
    if (arguments.model or "nova-3").startswith("nova-3") and "keyterms" not in arguments.options:
        arguments.give_terms("keyterm")
    if arguments.language == languages.AUTO:
        # The plugin's detect_language works for recordings, and fails a stream.
        arguments.language = "multi"
    elif arguments.language == "de-DE":
        # Deepgram has de-CH, and no other German with a region.
        arguments.remove_region()


def _adapt_flux(arguments: Arguments) -> None:
    # Flux has an API, and so a class, of its own.
    arguments.model_class = deepgram.STTv2
    if "keyterms" not in arguments.options:
        arguments.give_terms("keyterm")
    language, arguments.language = arguments.language, None
    if arguments.model != _FLUX_MULTILINGUAL and languages.is_other_than_english(language):
        arguments.refuse_if_strict(
            f"hears only English as {arguments.model}", f"Choose {_FLUX_MULTILINGUAL}."
        )
        arguments.model = _FLUX_MULTILINGUAL
    if arguments.model == _FLUX_MULTILINGUAL and language and language != languages.AUTO:
        arguments.options.setdefault("language_hint", [languages.base(language)])


def _adapt_voice(arguments: Arguments) -> None:
    """A voice is a model, named for its family, its speaker and its one language."""
    family, voice = arguments.model, arguments.voice
    if family and _WHOLE_VOICE.fullmatch(family):
        if voice not in (None, family):
            raise arguments.refusal("was given two voices, since its model is its voice", "Give one of them.")
        family, voice = None, family
    own = _WHOLE_VOICE.fullmatch(voice or "")
    if voice and not own:
        raise arguments.refusal("needs the whole name of a voice", f"Give one such as {_VOICES['en']}.")
    if family and voice and not voice.startswith(f"{family}-"):
        raise arguments.refusal(f"has no voice {voice} in {family}", "Leave out the model's name.")
    voice = voice or family
    if arguments.language not in (None, languages.AUTO):
        language = languages.base(arguments.language or "")
        if voice is None or (own and own["language"] != language):
            if language in LANGUAGES and language not in _VOICES:
                # An English voice would make a consent question unintelligible. The local one stands in.
                raise arguments.refusal(f"has no voice that speaks {language}", "Choose another provider.")
            if voice or language not in _VOICES:
                arguments.refuse_if_strict(
                    f"needs a voice that speaks {language}", f"Give one that ends in -{language}."
                )
            voice = _VOICES.get(language, voice)
    arguments.model, arguments.voice, arguments.language = voice, None, None
    if (voice or "").startswith("flux"):
        arguments.model_class = deepgram.TTSv2
