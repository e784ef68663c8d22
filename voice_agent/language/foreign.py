"""Whether a caller speaks another language than their line's."""

import unicodedata

from voice_agent.language.answers import words
from voice_agent.language.identification import IDENTIFICATION
from voice_agent.language.phrases import LANGUAGES, Phrasebook

# Of languages that no line can have, to notice that one is being spoken.
_OTHER_LANGUAGES = (
    "nie jest proszę chcę",
    "bir değil lütfen istemiyorum",
)
_OTHER_WORDS = frozenset(word for language in _OTHER_LANGUAGES for word in language.split())


def seems_foreign(said: str, phrases: Phrasebook) -> bool:
    """Whether this is another language than the line's, in which an objection would go unnoticed."""
    letters = [character for character in said if character.isalpha()]
    if sum("LATIN" not in unicodedata.name(letter, "") for letter in letters) > len(letters) / 3:
        return True
    own = set(phrases.common_words.split())
    others = _OTHER_WORDS.union(*(book.common_words.split() for book in LANGUAGES.values())) - own
    others -= IDENTIFICATION[phrases.code].known
    spoken = words(said).split()
    foreign = sum(word in others for word in spoken)
    return foreign > sum(word in own for word in spoken) and foreign >= min(2, len(spoken))
