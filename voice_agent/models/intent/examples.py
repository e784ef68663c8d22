"""A language's example clauses and word lists, and the model that is counted from them."""

import itertools
import re
import tomllib
import unicodedata
from collections.abc import Iterator
from functools import cache, cached_property
from importlib import resources

from policy.answers import folded
from voice_agent.models.intent.clauses import ClauseModel, Kind, Words

NUMBER = "0"


class Examples:
    def __init__(self, language: str) -> None:
        file = resources.files("voice_agent.models.intent.languages") / f"{language}.toml"
        self._file = tomllib.loads(file.read_text(encoding="utf-8"))
        self._spellings = self._by_member("spellings")
        self._groups = self._by_member("groups")
        [self.yes] = self.tokens(self._file["yes"])
        [self.no] = self.tokens(self._file["no"])
        self.acknowledging = frozenset(self.tokens(self._file["acknowledging"]))
        self.asking = frozenset(self.tokens(self._file["asking"]))
        self.agreeing = frozenset(self.tokens(self._file["agreeing"]))
        self.reserving = frozenset(self.tokens(self._file["reserving"]))
        self.instructing = frozenset(self.tokens(f"{self._file['instructing']} {self._file['addressing']}"))
        self.guarded = frozenset(self.tokens(f"{self._file['negating']} {self._file['limiting']}"))
        self.rhetorical = self.tokens(self._file["rhetorical"])

    def spelled_out(self, turn: str) -> list[str]:
        """Without punctuation, contractions and fillers. An emoji is a word, since it may turn a yes round."""
        found = re.findall(r"[^\W_]+|[^\w\s]", folded(turn))
        words = (word for word in found if word.isalnum() or unicodedata.category(word) == "So")
        return " ".join(self._spellings.get(word, word) for word in words).split()

    def tokens(self, turn: str) -> Words:
        return self._grouped(self.spelled_out(turn))

    @cached_property
    def model(self) -> ClauseModel:
        addressing = frozenset(self.tokens(self._file["addressing"]))
        return ClauseModel({kind: list(self._of(kind)) for kind in Kind}, self.guarded, addressing)

    @cached_property
    def assents(self) -> frozenset[Words]:
        return frozenset(words for words, _ in self._of(Kind.ASSENT))

    def before_the_reason(self, words: Words) -> Words:
        """The words up to where a caller begins to say why they are calling."""
        starts = (
            at for at in range(len(words)) for end in range(at, at + 9) if words[at:end] in self._reasons
        )
        return words[: next(starts, len(words))]

    @cached_property
    def _reasons(self) -> frozenset[Words]:
        return frozenset(words for words, _ in self._of("reason"))

    def _of(self, kind: str) -> Iterator[tuple[Words, float]]:
        """A template with many alternatives counts for more than one example, but not for all of them."""
        for template in filter(str.strip, re.split(r"[;\n]", folded(self._file["clauses"][kind]))):
            parts = [
                [self._grouped(choice.split()) for choice in part.split("|")]
                for part in re.split(r"[()]", template)
            ]
            examples = [sum(chosen, ()) for chosen in itertools.product(*parts)]
            yield from ((words, len(examples) ** -0.6) for words in examples if words)

    def _grouped(self, words: list[str]) -> Words:
        return tuple(NUMBER if word[0].isdigit() else self._groups.get(word, word) for word in words)

    def _by_member(self, table: str) -> dict[str, str]:
        return {word: name for name, members in self._file[table].items() for word in folded(members).split()}


@cache
def examples(language: str) -> Examples:
    return Examples(language)
