"""What code says on the phone, in each language that a line can have.

To add a language:

1. Add its `Phrasebook` here, and list it in `LANGUAGES`.
2. Teach the classifiers its yes and no, as voice_agent/models/intent/languages/__init__.py describes.
3. Run tests/language/test_languages.py. It names the other tables that need an entry.
4. For better speech, add it to spoken_form, local/short_words.py and plugins/languages.py in voice_agent/models, and
   to voice_agent/language/claims.py.
"""

from voice_agent.language.phrases.english import ENGLISH
from voice_agent.language.phrases.german import GERMAN
from voice_agent.language.phrases.phrasebook import Phrasebook

LANGUAGES: dict[str, Phrasebook] = {book.code: book for book in (ENGLISH, GERMAN)}

__all__ = ["ENGLISH", "LANGUAGES", "Phrasebook"]
