"""A person's name, as they say it and spell it."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from voice_agent.language import dictation
from voice_agent.language.birth_dates import folded, whole_number
from voice_agent.language.intake_words import intake_words
from voice_agent.language.spoken_times.symbols import symbols

_WORD = r"[^\W\d_]+(?:['\u2019-][^\W\d_]+)*"
_MOST_CHARACTERS = 600
_MOST_WORDS = 6
_LONGEST = 80
# How alike a spelled word has to be to the one that it puts right.
_ALIKE = 0.5


class Name(NamedTuple):
    text: str
    # Those of its words that were spelled, and so are read back letter by letter.
    spelled: tuple[str, ...] = ()
    # What else the turn says.
    rest: str = ""


class _Turn(NamedTuple):
    # With spelled letters joined to words.
    text: str
    as_said: frozenset[str]
    language: str

    @classmethod
    def of(cls, said: str, language: str) -> "_Turn":
        said = said[:_MOST_CHARACTERS].replace("\u2019", "'")
        return cls(dictation.normalised(said, language), frozenset(re.findall(_WORD, said)), language)

    def after(self, pattern: str) -> list[int]:
        return [found.end() for found in re.finditer(rf"\b(?:{pattern})\b", self.text, re.IGNORECASE)]


def name_in(said: str, language: str, earlier: str = "", *, asked: bool = True) -> Name | None:
    """Spelled letters alone put a word of the `earlier` name right.

    Where none was `asked` for, a name has to be announced, or be the whole turn.
    """
    words = intake_words(language)
    if asked and (two_words := re.fullmatch(rf"\W*(\w+) ({_WORD})\W*", said[:_MOST_CHARACTERS])):
        meant = dict(words.misheard_names).get(two_words[1].lower())
        # After another first name, "and Smith" is no Ann.
        if meant and two_words[2].istitle() and earlier.split()[:1] in ([], [meant]):
            said = f"{meant} {two_words[2]}"
    turn = _Turn.of(said, language)
    introduced_at, perhaps_at = turn.after(words.introductions), turn.after(words.perhaps_before_name)
    # Where a name may begin, the likeliest first, and whether it is so sure that it needs no capitals.
    starts = [(at, True) for at in turn.after(words.before_name)] + [(at, False) for at in introduced_at]
    if asked:
        # "Under Smith" does not begin with a first name.
        if not re.match(rf"\W*(?:{words.perhaps_before_name}) \w+\W*$", turn.text, re.IGNORECASE):
            starts.append((0, True))
        starts += [(at, True) for at in (*introduced_at, *perhaps_at)]
    else:
        starts += [(at, False) for at in perhaps_at]
    names = [name for at, sure in starts if (name := _name_at(turn, at, earlier, sure=sure))]
    if not names and not asked:
        whole = _name_at(turn, 0, earlier, sure=False)
        return whole if whole and " " in whole.text and not whole.rest.strip(" ,.!") else None
    # Neither "it's S M Y T H" nor "and my last name is Lee" is the whole name, if more of it came before.
    names.sort(key=lambda name: " " not in name.text or set(name.text.split()) <= set(name.spelled))
    return next(iter(names), None)


def introduced(text: str, language: str) -> Name | None:
    """The full name with which someone introduces themselves in passing."""
    turn = _Turn.of(text, language)
    names = (_name_at(turn, at, "", sure=False) for at in turn.after(intake_words(language).introductions))
    return next((one for one in names if one and " " in one.text and not re.search(r"'s\b", one.text)), None)


def to_greet(name: str, language: str) -> str:
    """As little of a name as a greeting needs: the first name, or a title with the last."""
    first, *rest = name.split()
    return name if rest and re.fullmatch(intake_words(language).titles, first, re.IGNORECASE) else first


def read_out(name: Name) -> str:
    return ", ".join([name.text, *(", ".join(word.upper()) for word in name.spelled)])


def _name_at(turn: _Turn, start: int, earlier: str, *, sure: bool) -> Name | None:
    words = intake_words(turn.language)
    plain, spelled, end = _words_at(turn, start, sure=sure)
    if plain and _is_a_time(plain, turn.language, sure=sure):
        return None
    if not plain and any(_likeness(word, one) >= _ALIKE for word in earlier.split() for one in spelled):
        plain = earlier.split()
    parts = list(dict.fromkeys(plain))
    for word in spelled:
        closest = max(parts, key=lambda part: _likeness(part, word), default="")
        if _likeness(closest, word) >= _ALIKE:
            parts[parts.index(closest)] = word
        else:
            parts.append(word)
    name = " ".join(
        part.title() if _lacks_case(part) and not re.fullmatch(words.particles, part) else part
        for part in parts
    )
    if not 1 < len(name) <= _LONGEST or len(parts) > _MOST_WORDS or re.fullmatch(words.titles, name, re.I):
        return None
    return Name(name, tuple(spelled), f"{turn.text[:start]}, {turn.text[end:]}")


def _words_at(turn: _Turn, start: int, *, sure: bool) -> tuple[list[str], list[str], int]:
    """The name's words as they were said, those that were spelled, and where the former end."""
    language, words = turn.language, intake_words(turn.language)
    dropped = f"{words.spelling}|{words.introductions}|{words.lead_ins}|{words.fillers}"
    # Commas keep the places of the other words.
    text = re.sub(
        rf"(?<![\w'-])(?:{dropped})(?![\w'-])", lambda found: "," * len(found[0]), turn.text, flags=re.I
    )
    plain: list[re.Match[str]] = []
    spelled: list[str] = []
    is_over = False
    for found in re.compile(rf"(\W*)({_WORD}|\d)").finditer(text, start):
        gap, word = found[1], found[2]
        said = [one[2] for one in plain]
        is_particle = re.fullmatch(words.particles, word if plain else word.lower()) and (
            gap == " " if plain else word.istitle()
        )
        # Mary Good is a person.
        is_surname = plain and gap == " " and word.isalpha() and word.istitle() and len(word) > 1
        if not (is_particle or is_surname) and _stops(word, language):
            break
        if word not in turn.as_said:
            spelled.append(word)
        elif not (is_over := is_over or not (is_particle or _goes_on(turn, said, gap, word, sure=sure))):
            plain.append(found)
    while plain and re.fullmatch(words.particles, plain[-1][2]):
        plain.pop()
    return [one[2] for one in plain], spelled, plain[-1].end() if plain else start


def _goes_on(turn: _Turn, name: list[str], gap: str, word: str, *, sure: bool) -> bool:
    """Whether the word, which comes after that gap, belongs to the name so far."""
    if not name:
        return sure or (word[0].isupper() and "," not in gap)
    # Where the recogniser writes capitals, the name ends with them.
    has_capitals = name[0][0].isupper() and len(turn.text.split()) > 2
    if word.islower() and (has_capitals or not sure or "," in gap):
        return False
    # A stop ends it, but not that of "Dr." or of an initial, or a pause after the first name.
    if re.search(r"[.?!]", gap) and len(name[-1]) > 3 and (len(name) > 1 or not sure):
        return False
    before_figures = len(name) > 1 and re.search(rf"{re.escape(word)}\W+\d", turn.text)
    stands_apart = gap != " " or word.islower() or before_figures
    return not (stands_apart and "_" not in symbols(word, turn.language))


def _is_a_time(name: list[str], language: str, *, sure: bool) -> bool:
    """April Jones is a person, and so is May, but Tuesday is none."""
    read = [symbols(word, language) for word in name]
    if sure and all(re.fullmatch(r" M\d+ ", one) for one in read):
        return False
    return "_" not in "".join(read) or (bool(read[0].strip()) and "_" not in read[0] and name[-1].islower())


def _stops(word: str, language: str) -> bool:
    """Whether it cannot be in a name. With a capital a number can: Otto is an Italian eight."""
    return bool(
        re.fullmatch(intake_words(language).not_names, word, re.IGNORECASE)
        or (
            word[0].islower()
            and len(word) > 3
            and "'" not in word
            and whole_number(word, language) is not None
        )
        or word.isdigit()
    )


def _lacks_case(word: str) -> bool:
    return word.islower() or (word.isupper() and len(word) > 2)


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, folded(one), folded(other)).ratio()
