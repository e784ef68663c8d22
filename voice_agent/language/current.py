"""The language that a conversation is in now. On a line that offers several, it follows the caller."""

from collections.abc import Callable, Sequence

from voice_agent.language.phrases import LANGUAGES, Phrasebook


class CurrentLanguage:
    def __init__(self, first: str = "en", others: Sequence[str] = ()) -> None:
        self.code = first
        self.offered = tuple(dict.fromkeys((first, *others)))
        self._watchers: list[Callable[[], None]] = []

    @property
    def phrases(self) -> Phrasebook:
        return LANGUAGES[self.code]

    def on_change(self, watcher: Callable[[], None]) -> None:
        self._watchers.append(watcher)

    def change_to(self, code: str) -> None:
        assert code in self.offered
        if code != self.code:
            self.code = code
            for watcher in self._watchers:
                watcher()
