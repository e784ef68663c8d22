"""What an answer to a closed question can be, and the form in which words are compared."""

import re
import unicodedata
from enum import StrEnum


class Answer(StrEnum):
    YES = "yes"
    NO = "no"
    UNCLEAR = "unclear"


def words(said: str) -> str:
    """In lower case, with single spaces and nothing else between."""
    return " ".join(re.findall(r"[^\W_]+", folded(said)))


def folded(said: str) -> str:
    """In lower case and without apostrophes, which recognisers and keyboards write in many ways."""
    return re.sub(
        r"['`\u2018\u2019\u02bc]", "", unicodedata.normalize("NFKC", said.replace("\xb4", "")).casefold()
    )
