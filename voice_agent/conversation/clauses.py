"""Cuts a reply into what is synthesised at once: its first clause, and then sentences."""

import re

from livekit.agents.tokenize import SentenceStream, blingfire, token_stream

# So much takes about as long to say as the rest of its sentence does to come.
_SHORTEST_CLAUSE = 12
# Not inside "1,000" or "10:30". A full stop is left to the sentence splitter, which knows "Dr. Patel".
_CLAUSE_END = re.compile(r"(?<=[^\W\d])[,;?!](?=\s|$)|[,;:?!](?=\s)|[\u2014\uff0c\u3001\uff1b]")


class FirstClause(blingfire.SentenceTokenizer):
    def __init__(self) -> None:
        super().__init__(retain_format=True, min_sentence_len=_SHORTEST_CLAUSE)

    def stream(self, *, language: str | None = None) -> SentenceStream:
        return _Stream(self)


class _Stream(token_stream.BufferedSentenceStream):
    def __init__(self, sentences: blingfire.SentenceTokenizer) -> None:
        super().__init__(tokenizer=self._split, min_token_len=1, min_ctx_len=_SHORTEST_CLAUSE)
        self._sentences = sentences
        self._begun = False

    def _split(self, text: str) -> list[tuple[str, int, int]]:
        """All but the last piece is passed on, so an empty one is added behind a clause that is complete."""
        pieces = self._sentences.tokenize(text)
        if not self._begun and pieces:
            if clause := _CLAUSE_END.search(text, _SHORTEST_CLAUSE, len(pieces[0])):
                pieces = [text[: clause.end()], text[clause.end() :]]
            self._begun = len(pieces) > 1
        placed, start = [], 0
        for piece in pieces:
            placed.append((piece, start, start := start + len(piece)))
        return placed
