"""Cartesia's recognisers and voices (`stt`, `tts`).

The key's variable is `CARTESIA_API_KEY`. `--voice` takes a voice's ID. It cannot detect the language. On a
German line, `ink-2` gives way to `ink-whisper`.
"""

from knowledge.model_choices import Stage
from voice_agent.models.plugins import languages
from voice_agent.models.plugins.arguments import Arguments

_ENGLISH = "ink-2"
_MULTILINGUAL = "ink-whisper"


def adapt(arguments: Arguments) -> None:
    if arguments.language == languages.AUTO:
        raise arguments.refusal("does not detect the language", "Give the language (--language de).")
    arguments.remove_region()
    if arguments.stage is Stage.TTS:
        arguments.aligns_text_as_sent = not arguments.options.get("use_normalized_timestamps")
    elif arguments.model == _ENGLISH and languages.is_other_than_english(arguments.language):
        arguments.refuse_if_strict(f"hears only English as {_ENGLISH}", f"Choose {_MULTILINGUAL}.")
        arguments.model = _MULTILINGUAL
