"""What code says on the phone, in each language that a line can have. docs/development.md tells how to add one."""

from voice_agent.language.packs import ByLanguage
from voice_agent.language.phrases.phrasebook import Phrasebook

LANGUAGES = ByLanguage(Phrasebook, "phrases")
ENGLISH = LANGUAGES["en"]
GERMAN = LANGUAGES["de"]

__all__ = ["ENGLISH", "GERMAN", "LANGUAGES", "Phrasebook"]
