"""The language that a conversation is in now. On a line that offers several, it follows the caller."""

from collections.abc import Callable, Sequence

from policy.errors import InvalidInputError
from voice_agent.language.phrases import LANGUAGES, Phrasebook


def check(codes: Sequence[str]) -> None:
    for code in codes:
        if code not in LANGUAGES:
            raise InvalidInputError(
                f"There are no phrases in {code!r}.", f"Choose from: {', '.join(LANGUAGES)}."
            )


class CurrentLanguage:
    def __init__(self, first: str = "en", *others: str) -> None:
        self.code = first
        self.offered = tuple(dict.fromkeys((first, *others)))
        self._watchers: list[Callable[[], None]] = []

    @property
    def phrases(self) -> Phrasebook:
        return LANGUAGES[self.code]

    @property
    def first(self) -> str:
        return self.offered[0]

    def offer_no_other(self) -> None:
        self.offered = (self.code,)

    def on_change(self, watcher: Callable[[], None]) -> None:
        self._watchers.append(watcher)

    def change_to(self, code: str) -> None:
        assert code in self.offered
        if code != self.code:
            self.code = code
            for watcher in self._watchers:
                watcher()
