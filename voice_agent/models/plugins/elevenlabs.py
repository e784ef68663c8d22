"""ElevenLabs' recognisers and voices (`stt`, `tts`).

The key's variable is `ELEVEN_API_KEY`. `--voice` takes a voice's ID, not its name. The default recogniser is
`scribe_v2`, without notes on sounds, and `scribe_v2_realtime` streams. On a German line, `eleven_flash_v2`
and `eleven_turbo_v2` give way to their `v2_5`.
"""

import re

from knowledge.model_choices import Stage
from voice_agent.models.plugins import languages
from voice_agent.models.plugins.arguments import Arguments

# The plugin's default, scribe_v1, was due to be removed on 2026-07-09.
_RECOGNISER = "scribe_v2"
# Each model for English alone, and its counterpart for many languages.
_MULTILINGUAL = {"eleven_flash_v2": "eleven_flash_v2_5", "eleven_turbo_v2": "eleven_turbo_v2_5"}
_GOES_BY_THE_TEXT = "eleven_multilingual_v2"
_LONGEST_TERM = 20
_VOICE_ID = re.compile(r"[A-Za-z0-9]{16,}")


def adapt(arguments: Arguments) -> None:
    arguments.remove_region()
    if arguments.stage is Stage.TTS:
        _adapt_voice(arguments)
        return
    if not arguments.options.keys() & {"model_id", "use_realtime"}:
        arguments.model = arguments.model or _RECOGNISER
    if (arguments.model or "").startswith(_RECOGNISER):
        arguments.give_terms(
            "keyterms",
            [term for term in arguments.terms if len(term) <= _LONGEST_TERM and term.count(" ") < 5],
        )
    # "Yes (coughs)" is not read as a yes.
    arguments.options.setdefault("tag_audio_events", False)


def _adapt_voice(arguments: Arguments) -> None:
    if arguments.voice and not _VOICE_ID.fullmatch(arguments.voice):
        raise arguments.refusal("takes a voice's ID, not its name", "Copy the ID from ElevenLabs' voices.")
    alignment = arguments.options.setdefault("preferred_alignment", "original")
    arguments.aligns_text_as_sent = alignment == "original"
    if arguments.model == _GOES_BY_THE_TEXT:
        arguments.leave_out_language()
    elif counterpart := _MULTILINGUAL.get(arguments.model or ""):
        if languages.is_other_than_english(arguments.language):
            arguments.refuse_if_strict(f"speaks only English as {arguments.model}", f"Choose {counterpart}.")
            arguments.model = counterpart
        else:
            arguments.language = None
