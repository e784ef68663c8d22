"""Keeps out of what is stored: keyed digits that may be a PIN, and whoever this conversation has erased."""

import re

from knowledge.journal.call_entries import ConfirmedMessage, Progress
from knowledge.journal.entries import Entry
from knowledge.readings import ERASED
from policy.mentions import Finder

_MASK = "[digits withheld]"
# Fewer are found in all kinds of other numbers, and are concealed only where they were keyed.
_SHORTEST_ECHO = 3


class Redaction:
    def __init__(self) -> None:
        self._patterns: list[str] = []
        self.erased: list[Finder] = []

    def add(self, digits: str) -> None:
        if digits:
            self._patterns.append(rf"(?<=\[keypad\] ){re.escape(digits)}(?!\d)")
        if len(digits) >= _SHORTEST_ECHO:
            self._patterns.append(r"[\s,.-]{0,2}".join(map(re.escape, digits)))

    def applied(self, entry: Entry) -> Entry:
        """Digits in a message that the caller heard and confirmed are no secret."""
        if not (self._patterns or self.erased) or isinstance(entry, ConfirmedMessage):
            return entry
        if isinstance(entry, Progress):
            results = {name: self._masked(text) for name, text in entry.text_result.items()}
            return entry.model_copy(update={"text_result": results})
        texts = {name: getattr(entry, name, None) for name in ("text", "arguments", "result", "message")}
        return entry.model_copy(
            update={name: self._masked(text) for name, text in texts.items() if isinstance(text, str)}
        )

    def _masked(self, text: str) -> str:
        for person in self.erased:
            for certain in (True, False):
                for start, end in reversed(person.spans(text, certain=certain)):
                    # "Will" is a part of their name, and "will" is not.
                    if certain or not text[start:end].islower():
                        text = f"{text[:start]}{ERASED}{text[end:]}"
        if not self._patterns:
            return text
        return re.sub("|".join(sorted(self._patterns, key=len, reverse=True)), _MASK, text)
