"""AssemblyAI's recognisers (`stt`).

The key's variable is `ASSEMBLYAI_API_KEY`. The Pro models take a `--language`. On a German line,
`universal-streaming-english` gives way to `universal-streaming-multilingual`.
"""

from voice_agent.models.plugins import languages
from voice_agent.models.plugins.arguments import Arguments

_ENGLISH = "universal-streaming-english"
_MULTILINGUAL = "universal-streaming-multilingual"


def adapt(arguments: Arguments) -> None:
    if arguments.model == _ENGLISH:
        if languages.is_other_than_english(arguments.language):
            arguments.refuse_if_strict(f"hears only English as {_ENGLISH}", "Leave out the model's name.")
            arguments.model = _MULTILINGUAL
        arguments.language = None
    elif arguments.model == _MULTILINGUAL:
        arguments.leave_out_language()
    arguments.give_terms("keyterms_prompt")
