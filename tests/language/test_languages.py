from pathlib import Path
from typing import get_args

import pytest

from knowledge.lines import Language
from voice_agent import web
from voice_agent.language.corrections import CORRECTIONS
from voice_agent.language.dictation_words import WORDS
from voice_agent.language.phrases import LANGUAGES
from voice_agent.models.intent.languages import PATTERNS


@pytest.mark.parametrize(("code", "phrases"), LANGUAGES.items())
def test_a_lines_language_is_in_every_table_that_a_call_or_the_console_looks_it_up_in(code, phrases):
    console = (Path(web.__file__).parent / "ui/src/areas/calls/names.ts").read_text()
    has_it = {
        "models/intent/languages/__init__.py": code in PATTERNS,
        "language/dictation_words.py": code in WORDS,
        "language/corrections.py": phrases.name in CORRECTIONS,
        "knowledge/lines.py": code in get_args(Language),
        "web/ui/src/areas/calls/names.ts": f'{code}: "{phrases.name}"' in console,
    }

    assert [file for file, found in has_it.items() if not found] == []
