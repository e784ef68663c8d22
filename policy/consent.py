"""How consent to the storage of a call is obtained, and where it stands."""

import unicodedata
from enum import StrEnum

from policy.answers import words
from policy.phrases import LANGUAGES, Phrasebook


class Mode(StrEnum):
    OFF = "off"
    ASK = "ask"
    NOTICE = "notice"


class Status(StrEnum):
    """Speech is stored under GRANTED alone. Nothing leads there but PENDING."""

    OFF = "off"
    PENDING = "pending"
    GRANTED = "granted"
    DECLINED = "declined"
    WITHDRAWN = "withdrawn"
    ERASED = "erased"


class Method(StrEnum):
    SPOKEN = "spoken"
    KEYPAD = "keypad"
    NOTICE = "notice"
    NO_CLEAR_ANSWER = "no_clear_answer"
    NOT_UNDERSTOOD = "not_understood"
    MACHINE = "machine"
    AGENT = "agent"


MODES_EXPLAINED = {
    Mode.OFF: "Nothing that is said is stored. You still see who called, when, and how it ended.",
    Mode.ASK: "The agent asks first, and stores the words only after key 1 or a clear yes.",
    Mode.NOTICE: "The agent announces that it stores the words, and how to object. Check that your law allows this.",
}

# Of languages that no line can have, to notice that one is being spoken.
_OTHER_LANGUAGES = (
    "je ne pas vous est les une merci bonjour veux moi avec oui non",
    "el que por favor quiero hola gracias una usted esto grabe",
    "sono voglio grazie questo",
    "não obrigado quero você",
    "ik niet het een wil geen",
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
    spoken = words(said).split()
    foreign = sum(word in others for word in spoken)
    return foreign > sum(word in own for word in spoken) and foreign >= min(2, len(spoken))
