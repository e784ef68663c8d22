"""What is understood in each language: example clauses in a TOML file, and patterns in a module."""

from voice_agent.models.intent.languages.english import ENGLISH
from voice_agent.models.intent.languages.german import GERMAN

PATTERNS = {"en": ENGLISH, "de": GERMAN}
