"""A language's example clauses and word lists, and the model that is counted from them at start.

Its `intent_answers.toml` has:

- `[clauses]`: examples of each kind, with `;` or a new line between them. `(a|b|)` gives alternatives, `_` is any
  word, and `0` is any number. Its `reason` is how callers begin to say why they are calling.
- `[spellings]`: contractions and fillers, under what they are replaced with. Examples use the replacement.
- `[groups]`: words that count as one word, such as "great" and "perfect" under `good`.
- `acknowledging`: words that open a turn without answering anything.
- `asking`, `instructing`: words that begin a question, and words that keep a change in a question's form from
  being one.
- `yes`, `no`, `agreeing`: the plain words for yes and no, and the words of which an assent needs one unless it is
  an example itself.
- `negating`, `limiting`: words that may stand in or beside a yes only as they do in an example, such as "no" in
  "no problem".
- `addressing`: words that are bound to their examples within a question, so that "can you move it" stays a change.
- `reserving`: words such as "but", with which a question keeps a yes from being consent or approval.
- `keeping`: words for storing a call, with which a yes is no yes to erasing it.
- `rhetorical`: the one question that is a yes, "why not?"
"""

import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from voice_agent.language import packs
from voice_agent.language.answers import folded
from voice_agent.models.intent.clauses import ClauseModel, Kind, Words

NUMBER = "0"
_LONGEST_ASSENT = 30


class Examples:
    def __init__(self, language: str) -> None:
        self._file = packs.read("intent_answers", language)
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
        self.keeping = frozenset(self.tokens(self._file["keeping"]))
        self.rhetorical = self.tokens(self._file["rhetorical"])

    def spelled_out(self, turn: str) -> list[str]:
        """Without punctuation, contractions and fillers. An emoji is a word, since it may turn a yes round."""
        found = re.findall(r"[^\W_]+|[^\w\s]", folded(turn))
        words = (word for word in found if word.isalnum() or unicodedata.category(word) == "So")
        return self._respelled(words)

    def tokens(self, turn: str) -> Words:
        return self._grouped(self.spelled_out(turn))

    @cached_property
    def model(self) -> ClauseModel:
        addressing = frozenset(self.tokens(self._file["addressing"]))
        return ClauseModel({kind: list(self._of(kind)) for kind in Kind}, self.guarded, addressing)

    @cached_property
    def assents(self) -> frozenset[Words]:
        return frozenset(words for words, _ in self._of(Kind.ASSENT))

    @cached_property
    def courtesies(self) -> frozenset[Words]:
        return frozenset(words for words, _ in self._of(Kind.COURTESY))

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(word for kind in Kind for words, _ in self._of(kind) for word in words)

    def is_plain_assent(self, words: Words) -> bool:
        """Whether it is made of whole examples: an assent, and then only more of them and courtesies."""
        if not 0 < len(words) <= _LONGEST_ASSENT:
            return False
        ends = {0}
        for start in range(len(words)):
            for end in range(start + 1, len(words) + 1) if start in ends else ():
                if words[start:end] in self.assents or (start and words[start:end] in self.courtesies):
                    ends.add(end)
        return len(words) in ends and words not in self._others

    @cached_property
    def _others(self) -> frozenset[Words]:
        """Such as "OK, bye" and "right now"."""
        kinds = (Kind.REFUSAL, Kind.CHANGE, Kind.DOUBT, Kind.OTHER)
        return frozenset(words for kind in kinds for words, _ in self._of(kind))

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
                [self._grouped(self._respelled(choice.split())) for choice in part.split("|")]
                for part in re.split(r"[()]", template)
            ]
            examples = [sum(chosen, ()) for chosen in itertools.product(*parts)]
            yield from ((words, len(examples) ** -0.6) for words in examples if words)

    def _respelled(self, words: Iterable[str]) -> list[str]:
        return " ".join(self._spellings.get(word, word) for word in words).split()

    def _grouped(self, words: list[str]) -> Words:
        return tuple(NUMBER if word[0].isdigit() else self._groups.get(word, word) for word in words)

    def _by_member(self, table: str) -> dict[str, str]:
        return {word: name for name, members in self._file[table].items() for word in folded(members).split()}


@cache
def examples(language: str) -> Examples:
    return Examples(language)
