"""How the owner wants words to be said, by every agent of the account."""

from uuid import UUID

from pydantic import BaseModel

from knowledge import text
from knowledge.database import Scope
from policy.errors import InvalidInputError, NotFoundError

# Each is looked for in every sentence that is spoken.
MOST = 500
_CHARACTERS = 200


class Pronunciation(BaseModel, frozen=True):
    id: UUID
    written: str
    spoken: str


async def put(scope: Scope, written: str, spoken: str) -> Pronunciation:
    """In place of any for the same word, in whatever case."""
    written, spoken = _words(written, "word"), _words(spoken, "pronunciation")
    others = [one for one in await every(scope) if one.written.lower() != written.lower()]
    if len(others) >= MOST:
        raise InvalidInputError(f"An account has at most {MOST} pronunciations.", "Remove one first.")
    return await scope.one(Pronunciation, "pronunciations.put", written, spoken)


async def every(scope: Scope) -> list[Pronunciation]:
    return await scope.all(Pronunciation, "pronunciations.list")


async def remove(scope: Scope, id_or_word: str) -> Pronunciation:
    if removed := await scope.first(Pronunciation, "pronunciations.remove", _words(id_or_word, "word")):
        return removed
    raise NotFoundError("There is no such pronunciation.", "`voice-agent pronunciation list` shows them.")


def _words(given: str, what: str) -> str:
    words = text.bounded(" ".join(given.split()), what, _CHARACTERS)
    if not (words.isprintable() and any(map(str.isalnum, words))):
        raise InvalidInputError(
            f"The {what} has no letter or digit, or holds a control character.", "Write it in plain letters."
        )
    return words
