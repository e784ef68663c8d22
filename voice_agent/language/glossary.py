"""A list of names and terms as a prompt for Whisper, and the words in a transcript that may be one of them."""

import difflib
import re
from collections.abc import Sequence

from policy.words import folded

LABEL = "Glossary"
_SHORTEST = 3
_ALIKE = 0.75
_SHORT_SOUND = 4
_MOST_ALIKE = 4
# Letters that sound alike become one, and so do all vowels.
_SOUNDS = str.maketrans("eiouyzcqgdbvwn", "aaaaaskkktpffm", "h")


def as_prompt(terms: Sequence[str]) -> str:
    return f"{LABEL}: {', '.join(terms)}."


def terms_in(prompt: str) -> list[str]:
    """None for any other kind of prompt."""
    listed = re.fullmatch(rf"{LABEL}: (.+)\.", prompt)
    return listed[1].split(", ") if listed else []


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", folded(text))


def misheard(text: str, terms: Sequence[str]) -> list[str]:
    """The terms with a word that the text lacks, but sounds like one or two of its words. The closest come first."""
    said = words(text)
    runs = {_sound("".join(said[at : at + count])) for at in range(len(said)) for count in (1, 2)}
    closeness: dict[str, float] = {}
    for term in terms:
        for word in words(term):
            if len(word) >= _SHORTEST and word not in said:
                sound = _sound(word)
                # Almost any sentence has something that is near a short name.
                for run in difflib.get_close_matches(
                    sound, runs, 1, _ALIKE if len(sound) > _SHORT_SOUND else 1
                ):
                    closeness[term] = max(
                        closeness.get(term, 0), difflib.SequenceMatcher(None, run, sound).ratio()
                    )
    return sorted(closeness, key=lambda term: -closeness[term])[:_MOST_ALIKE]


def only_adds(terms: Sequence[str], before: str, after: str) -> bool:
    """Whether `after` is `before` with some of its words put right by the terms' words, and nothing else."""
    old, new, known = words(before), words(after), set(words(" ".join(terms)))
    changes = [one for one in difflib.SequenceMatcher(None, old, new).get_opcodes() if one[0] != "equal"]
    return bool(changes) and all(
        kind == "replace" and known.issuperset(new[begin:end]) and _are_alike(old[start:stop], new[begin:end])
        for kind, start, stop, begin, end in changes
    )


def _are_alike(heard: list[str], meant: list[str]) -> bool:
    return difflib.SequenceMatcher(None, _sound("".join(heard)), _sound("".join(meant))).ratio() >= 0.6


def _sound(word: str) -> str:
    return re.sub(r"(.)\1+", r"\1", word.replace("ph", "f").translate(_SOUNDS))
