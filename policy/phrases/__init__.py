"""What code says on the phone, in each language that a line can have."""

from policy.phrases.english import ENGLISH
from policy.phrases.german import GERMAN
from policy.phrases.phrasebook import Phrasebook

LANGUAGES: dict[str, Phrasebook] = {book.code: book for book in (ENGLISH, GERMAN)}

__all__ = ["ENGLISH", "LANGUAGES", "Phrasebook"]
