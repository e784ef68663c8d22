"""Text on its way into Postgres."""

import re
import unicodedata

from policy.errors import InvalidInputError

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
NAME_CHARACTERS = 80


def storable(text: str) -> str:
    """Postgres takes neither NUL nor half a surrogate pair. Each becomes the replacement character."""
    return _UNSTORABLE.sub("\ufffd", text)


def bounded(text: str, what: str, limit: int) -> str:
    text = unicodedata.normalize("NFC", storable(text)).strip()
    if len(text) > limit:
        raise InvalidInputError(
            f"The {what} has {len(text):,} characters, and the limit is {limit:,}.", "Shorten it."
        )
    return text


def optional_name(text: str, of: str) -> str:
    """Empty for none."""
    return name(text, of) if text.strip() else ""


def name(text: str, of: str) -> str:
    """A name on one line, with single spaces."""
    text = bounded(" ".join(text.split()), f"{of}'s name", NAME_CHARACTERS)
    if not text or any(unicodedata.category(character) == "Cc" for character in text):
        raise InvalidInputError(
            f"The {of}'s name is empty or holds a control character.", "Give a name that can be read."
        )
    return text
