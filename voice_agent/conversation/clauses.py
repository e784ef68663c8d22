"""Cuts a reply into what is synthesised at once: its first clause, and then sentences."""

import re
from collections.abc import AsyncIterable, AsyncIterator

from livekit.agents.tokenize import SentenceStream, blingfire, token_stream
from livekit.agents.voice.transcription.filters import filter_markdown

from voice_agent.models.spoken_form.german import BEFORE_OBLIQUE_ORDINAL, BEFORE_PLAIN_ORDINAL

# So much takes about as long to say as the rest of its sentence does to come.
_SHORTEST_CLAUSE = 12
# Not inside "1,000" or "10:30". A full stop is left to the sentence splitter, which knows "Dr. Patel".
_CLAUSE_END = re.compile(r"(?<=[^\W\d])[,;?!](?=\s|$)|[,;:?!](?=\s)|[\u2014\uff0c\u3001\uff1b]")
# Before a word that opens a phrase, where a speaker could draw breath.
_PHRASE_END = re.compile(
    r"(?<=[^\W\d]{3})(?= (?:and|but|or|because|if|when|where|which|while|that|in|on|at|for|with|from|by|about)(?:\s|$))"
)
_SHORTEST_PHRASE = 16
# Once so much is being said, a slow model has the time to finish a sentence.
_SLOW_LEAD = 45
_BEFORE_ORDINAL = rf"{BEFORE_OBLIQUE_ORDINAL}|{BEFORE_PLAIN_ORDINAL}|bis|ab|seit|\w+(?:tag|woch),"
_GERMAN_ORDINAL = re.compile(rf"(?i)\b(?:{_BEFORE_ORDINAL}) \d{{1,3}}\.$")
# A mark at which the Markdown filter splits, and a character that no text has.
_SPLIT_HERE = "\uff1b\uffff"


async def without_markdown(text: AsyncIterable[str]) -> AsyncIterator[str]:
    """By itself, the filter holds a clause's last mark until the model has written the next word."""

    async def marked() -> AsyncIterator[str]:
        async for part in text:
            yield part + _SPLIT_HERE if part.endswith((",", ";", "?")) else part

    async for part in filter_markdown(marked()):
        yield part.replace(_SPLIT_HERE, "")


class FirstClause(blingfire.SentenceTokenizer):
    def __init__(self, *, alone: bool = True, slow: bool = False) -> None:
        """Unless the first clause stands `alone`, it stays with its sentence. A `slow` model's first few phrases do."""
        super().__init__(retain_format=True, min_sentence_len=_SHORTEST_CLAUSE)
        self._lead = (_SLOW_LEAD if slow else 1) if alone else 0

    def stream(self, *, language: str | None = None) -> SentenceStream:
        return _Stream(self, self._lead)


class _Stream(token_stream.BufferedSentenceStream):
    def __init__(self, sentences: blingfire.SentenceTokenizer, lead: int) -> None:
        """Sentences are cut until `lead` characters have been passed on."""
        super().__init__(tokenizer=self._split, min_token_len=1, min_ctx_len=_SHORTEST_CLAUSE)
        self._sentences = sentences
        self._lead = lead
        self._passed = 0

    def _split(self, text: str) -> list[tuple[str, int, int]]:
        """All but the last piece is passed on, so an empty one is added behind a clause that is complete."""
        pieces: list[str] = []
        for piece in self._sentences.tokenize(text):
            if pieces and _goes_on(pieces[-1], piece):
                pieces[-1] += piece
            else:
                pieces.append(piece)
        if self._passed < self._lead and pieces:
            clause = _CLAUSE_END.search(text, _SHORTEST_CLAUSE, len(pieces[0]))
            # A sentence that is complete is better said whole.
            if not clause and self._lead == _SLOW_LEAD and not re.search(r"[.?!](\s|$)", text):
                clause = _PHRASE_END.search(text, max(_SHORTEST_PHRASE, self._passed))
            if clause:
                pieces = [text[: clause.end()], text[clause.end() :]]
            self._passed += sum(map(len, pieces[:-1]))
        placed, start = [], 0
        for piece in pieces:
            placed.append((piece, start, start := start + len(piece)))
        return placed


def _goes_on(sentence: str, following: str) -> bool:
    """Whether what was taken for a sentence's end is inside a figure, as in "12.50" and "am 3. März"."""
    if not re.search(r"\d\.$", sentence):
        return False
    return bool(following[:1].isdigit() or _GERMAN_ORDINAL.search(sentence))
