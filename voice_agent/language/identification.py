"""Which language some words are in, and whether they ask for one."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

from voice_agent.language.answers import words
from voice_agent.language.packs import ByLanguage, Pack

# A "ciao", a "merci beaucoup" or the name of a dish is no change of language.
_FEWEST_WORDS = 3
_LEAD = 2
# Of a turn's words, which keeps a long name or an address from deciding.
_LEAST_SHARE = 0.4
_MOST_CHARACTERS = 600


class Identification(Pack, frozen=True):
    # With spaces between, in lower case and without apostrophes. A word that other languages have too belongs here.
    frequent_words: str

    # Regular expressions, in the same form.
    # Found in words of this language and of hardly any other.
    spelling: str
    # What this language is called, in itself and in others.
    names: str
    # All of a clause that asks for a language. {language} stands for its name.
    asks_for: str
    # What may stand around such a clause. Never a "no", which would turn it round.
    courtesies: str

    @cached_property
    def known(self) -> frozenset[str]:
        return frozenset(self.frequent_words.split())


IDENTIFICATION = ByLanguage(Identification, "identification")


def likeliest(said: str, within: int = 0) -> list[str]:
    """The languages that have most of its words, or `within` so many of that. All of them, if none has any."""
    counts = _counts(said)
    return [code for code, count in counts.items() if count >= max(counts.values()) - within]


def spoken_in(said: str, current: str, offered: Sequence[str]) -> str:
    """The offered language that these words are plainly in, and otherwise the `current` one."""
    counts, length = _counts(said), len(set(words(said[:_MOST_CHARACTERS]).split()))
    best = [code for code in likeliest(said) if code in offered]
    if len(best) != 1 or length < _FEWEST_WORDS:
        return current
    count = counts[best[0]]
    # Between languages as close as Spanish and Portuguese, a sentence may have only one word that tells.
    lead = 1 if count == length > _FEWEST_WORDS else _LEAD
    plain = count >= max(_FEWEST_WORDS, _LEAST_SHARE * length) and count - counts[current] >= lead
    return best[0] if plain else current


def asked_for(said: str, offered: Sequence[str]) -> str | None:
    """As in "¿Habla español?" and "Can we speak French, please?", but not "I teach French"."""
    clauses = [words(clause) for clause in re.split(r"[.,;!?]", said[:_MOST_CHARACTERS])]
    asking = [IDENTIFICATION[code] for code in offered]
    courtesies = "|".join(one.courtesies for one in asking)
    for code in offered:
        request = "|".join(one.asks_for for one in asking).replace(
            "{language}", f"(?:{IDENTIFICATION[code].names})"
        )
        whole = re.compile(f"(?:(?:{courtesies}) )*(?:{request})(?: (?:{courtesies}))*")
        if any(map(whole.fullmatch, (words(said[:_MOST_CHARACTERS]), *clauses))):
            return code
    return None


def is_only_a_name(said: str, offered: Sequence[str]) -> str | None:
    """As in "Español, por favor". It asks for a language only where it can answer nothing else."""
    courtesies = "|".join(IDENTIFICATION[code].courtesies for code in offered)
    name = re.sub(rf"\b(?:{courtesies})\b", "", words(said)).strip()
    return next((code for code in offered if re.fullmatch(IDENTIFICATION[code].names, name)), None)


# Several classifiers ask about each turn.
@lru_cache(maxsize=1)
def _counts(said: str) -> dict[str, int]:
    spoken = set(words(said[:_MOST_CHARACTERS]).split())
    known = {code: spoken & one.known for code, one in IDENTIFICATION.items()}
    unknown = spoken.difference(*known.values())
    return {
        code: len(known[code]) + sum(bool(re.search(one.spelling, word)) for word in unknown)
        for code, one in IDENTIFICATION.items()
    }
