"""Numbers and names as people dictate them, written as they are meant."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import phonenumbers

from voice_agent.language.dictation_words import WORDS, DictationWords

_SHORTEST_NUMBER = 7
_LONGEST_NUMBER = 15
# As in "neuf cent quatre-vingt-dix-neuf".
_MOST_WORDS_IN_A_GROUP = 6
# Written forms that are no part of a phone number: a time, a price, a date, years, thousands, a decimal.
_OTHER_FIGURE = (
    r"\d+(?::\d\d)+|[$€£] ?\d[\d,.]*\d|[$€£] ?\d|\d[\d,.]* ?[%€]"
    r"|(?<![\d.,/-])(?:\d{4}-[01]\d-[0-3]\d|[0-3]?\d(?P<by>[./-])[0-3]?\d(?P=by)(?:19|20)\d\d"
    r"|(?:19|20)\d\d-(?:19|20)\d\d"
    r"|[0-3]?\d(?P<short>[./])[0-3]?\d(?P=short)\d\d|[1-9]\d{0,2}(?:[,.]\d{3})+|\d+[.,]\d\d?)(?![.,/-]?\d)"
)
_TOKEN = re.compile(rf"(?P<other>{_OTHER_FIGURE})|\+|\w+(?:['\u2019]\w+)?")
_WRITTEN_NUMBER = re.compile(
    rf"(?P<other>{_OTHER_FIGURE})|(?<![\w+])\+?\(?\d+(?:(?:\) ?| ?\(|[./-])\d+)*(?!\w)"
)
_BETWEEN_GROUPS = re.compile(r"[\s,.…()/\u2013\u2014-]*")


class _Group(NamedTuple):
    start: int
    end: int
    digits: str
    # Said digit by digit, as no amount or year is.
    single: bool


def normalised(text: str, language: str) -> str:
    """A dictated number becomes one string of digits, and spelled letters one word."""
    words = WORDS[language]
    text = _with_sound_alikes(text, words)
    numbers = [
        number
        for run in _runs(text, words)
        for number in _separate_numbers(_without_prose(run, text, words), text)
        if _is_dictated(number, text) and not _is_a_list(number, text, words)
    ]
    return _spelled_as_words(_with_digits(text, numbers), words)


def last_groups(text: str, language: str) -> list[str]:
    """The groups of digits with which a text ends, however they are said or written."""
    runs = list(_runs(text, WORDS[language]))
    ends_so = runs and not re.search(r"\w", text[runs[-1][-1].end :])
    return [group.digits for group in runs[-1]] if ends_so else []


def phone_numbers(text: str, shortest: int = _SHORTEST_NUMBER) -> list[str]:
    """The digits of each phone-like number in a normalised text, with its plus if it has one."""
    found = (re.sub(r"[^\d+]", "", one[0]) for one in _WRITTEN_NUMBER.finditer(text) if not one["other"])
    return [number for number in found if shortest <= len(number.lstrip("+")) <= _LONGEST_NUMBER]


def corrected(number: str, turn: str, language: str) -> str | None:
    """The number with the one part changed that the turn corrects. None where that part is in doubt."""
    words = WORDS[language]
    number, turn = re.sub(r"[^\d+]", "", number), turn.lower().replace("\u2019", "'")
    turn, count = _without_count(turn, words)
    turn = _with_digits(turn, list(_runs(turn, words)))
    if set(re.findall(r"[^\W\d]+(?:'\w+)?", turn)) - {*words.correcting.split(), *words.ordinals}:
        return None
    right: list[str] = []
    wrong: list[str] = []
    for part in re.finditer(
        rf"(\b(?:{words.instead_of}|{words.negation})\b[^\d,.;]{{0,16}})?(\+?\d+)\b", turn
    ):
        (wrong if part[1] else right).append(part[2])
    if len(right) != 1 or len(wrong) > 1 or count not in (None, len(right[0])):
        return None
    if (span := _named_part(number, right[0], turn, words)) is None and wrong:
        places = [found.start() for found in re.finditer(f"(?={re.escape(wrong[0])})", number)]
        span = (places[0], places[0] + len(wrong[0]), right[0]) if len(places) == 1 else None
    if span is None or not 0 <= span[0] <= span[1] <= len(number):
        return None
    return number[: span[0]] + span[2] + number[span[1] :]


def _without_count(turn: str, words: DictationWords) -> tuple[str, int | None]:
    """The "four" of "the last four are", which is no digit of the number."""
    counts = {word: value for word, value in words.numbers.items() if 0 < value < 8}
    counts |= {str(value): value for value in counts.values()}
    for found in re.finditer(rf"\b(?:{words.before_count}) (\w+)", turn):
        if found[1] in counts:
            # "The last one" may be a digit or a group.
            count = counts[found[1]] if counts[found[1]] > 1 else None
            return turn[: found.start(1)] + turn[found.end(1) :], count
    return turn, None


def _named_part(number: str, digits: str, turn: str, words: DictationWords) -> tuple[int, int, str] | None:
    """Where the part is that the turn names, and what belongs there."""

    def says(pattern: str) -> bool:
        return bool(re.search(rf"\b(?:{pattern})\b", turn))

    national, area_digits = _layout(number, words.region)
    # After a country code, the zero that is dialled within the country is left out.
    opening = digits.removeprefix("0") if number.startswith("+") else digits
    if says(words.area_code):
        return None if area_digits is None else (national, national + area_digits, opening)
    place = next((place for place, word in enumerate(words.ordinals) if place and says(word)), None)
    if says(words.last):
        return None if place or says(words.first) else (len(number) - len(digits), len(number), digits)
    if says(words.first):
        return (0, len(digits), digits) if "+" in digits else (national, national + len(opening), opening)
    if place and len(digits) == 1 and says(words.digit) and not number.startswith("+"):
        return place, place + 1, digits
    return None


def _layout(number: str, region: str) -> tuple[int, int | None]:
    """Where the number begins behind its country code, and the length of its area code if that is known."""
    try:
        parsed = phonenumbers.parse(number, region)
    except phonenumbers.NumberParseException:
        return 0, None
    significant = phonenumbers.national_significant_number(parsed)
    prefix = len(number) - len(significant)
    if parsed.country_code == 1:
        return prefix, {7: 0, 10: 3}.get(len(significant))
    if not prefix:
        return 0, 0
    length = phonenumbers.length_of_national_destination_code(parsed)
    if number.startswith("+"):
        return prefix, length or None
    return 0, prefix + length if length else None


def _with_sound_alikes(text: str, words: DictationWords) -> str:
    """The "To" of "412 To 68 4142" is a digit, since with it and only with it the number is whole."""
    for found in reversed(list(re.finditer(r"\b[A-Z][a-z]+\b", text))):
        if digit := words.sound_alikes.get(found[0]):
            tried = text[: found.start()] + digit + text[found.end() :]
            run = next(
                (one for one in _runs(tried, words) if one[0].start <= found.start() < one[-1].end), None
            )
            if run is None:
                continue
            earlier = _digits([group for group in run if group.end <= found.start()])
            among_digits = run[-1].start > found.start() and (earlier or all(group.single for group in run))
            if among_digits and len(_digits(run)) in (7, 10) and len(earlier) != _SHORTEST_NUMBER:
                text = tried
    return text


def _runs(text: str, words: DictationWords) -> Iterator[list[_Group]]:
    """Groups of digits with nothing but pauses between them."""
    run: list[_Group] = []
    for group in _groups(text, words):
        between = text[run[-1].end : group.start] if run else ""
        between = re.sub(rf"\b(?:{words.fillers})\b", "", between, flags=re.IGNORECASE)
        if run and (group.digits == "+" or not _BETWEEN_GROUPS.fullmatch(between)):
            yield run
            run = []
        run.append(group)
    if run:
        yield run


def _groups(text: str, words: DictationWords) -> Iterator[_Group]:
    tokens = list(_TOKEN.finditer(text))
    at = 0
    while at < len(tokens):
        # The words from here on that have no pause between them.
        phrase = [tokens[at][0].lower()]
        for before, token in pairwise(tokens[at : at + _MOST_WORDS_IN_A_GROUP]):
            if text[before.end() : token.start()] not in (" ", "-"):
                break
            phrase.append(token[0].lower())
        digits, length = _read_group(phrase, words)
        if digits:
            single = len(digits) == 1 or digits[0] == "0" or phrase[0] in words.repeats
            yield _Group(tokens[at].start(), tokens[at + length - 1].end(), digits, single)
        at += length


def _read_group(phrase: list[str], words: DictationWords) -> tuple[str, int]:
    """The digits with which a phrase begins, and how many of its words they take."""
    first, second, third, *_ = *phrase, "", ""
    if first == "+" or re.fullmatch(words.plus, first):
        return "+", 1
    if first in words.repeats:
        length = 3 if re.fullmatch(words.fillers, second) else 2
        digit, _ = _read_group([third if length == 3 else second], words)
        return (digit * words.repeats[first], length) if digit.isdigit() and len(digit) == 1 else ("", 1)
    if first in words.oh or (first.isascii() and first.isdigit()):
        return "0" if first in words.oh else first, 1
    value = words.numbers.get(first)
    if value is not None and second and second == words.thousand:
        return f"{value}000", 2
    if value is not None and second and second == words.hundred:
        skipped = 3 if third == words.after_hundred else 2
        rest, length = _read_group(phrase[skipped:] or [""], words)
        # "Eight hundred five five five" is 800 555, and "two hundred and two" is 202.
        if rest.isdigit() and (len(rest) == 2 or (len(rest) == 1 and third == words.after_hundred)):
            return f"{value}{rest:0>2}", skipped + length
        return f"{value}00", 2
    for length in range(len(phrase), 0, -1):
        if (value := words.numbers.get(" ".join(phrase[:length]))) is not None:
            return str(value), length
    return "", 1


def _without_prose(run: list[_Group], text: str, words: DictationWords) -> list[_Group]:
    """Without the ends that belong to the sentence around it, as in "Oh, 555 0123. One more thing"."""

    def gap(at: int) -> str:
        return text[run[at - 1].end : run[at].start].strip()

    if re.search(rf"\b(?:{words.months}) $", text[: run[0].start], re.IGNORECASE):
        run = run[2:] if len(run) > 1 and len(run[1].digits) == 4 else run[1:]
    if len(run) > 2 and text[run[0].start : run[0].end].lower() in words.oh and gap(1) not in ("", gap(2)):
        run = run[1:]
    if len(run) < 2:
        return run
    last, after = run[-1], text[run[-1].end :]
    if re.match(rf"\.? ?(?:{words.units}|{words.months})\b", after, re.IGNORECASE):
        return run[:-1]
    goes_on = re.match(r",? \w" if text[last.start : last.end].lower() in words.oh else r" \w", after)
    set_apart = gap(-1) in (".", ",") and (len(run) == 2 or gap(-2) != gap(-1))
    whole_without = len(_digits(run[:-1])) >= _SHORTEST_NUMBER
    return run[:-1] if goes_on and set_apart and whole_without and len(last.digits) <= 2 else run


def _separate_numbers(run: list[_Group], text: str) -> Iterator[list[_Group]]:
    for at in range(1, len(run)):
        paused = text[run[at - 1].end : run[at].start].strip() in (",", ".")
        halves = len(_digits(run[:at])), len(_digits(run[at:]))
        national = not run[0].digits.startswith(("+", "00"))
        if paused and national and halves[0] == halves[1] >= _SHORTEST_NUMBER:
            yield from (run[:at], run[at:])
            return
    yield run


def _is_dictated(run: list[_Group], text: str) -> bool:
    if len(run) < 2:
        return False
    digits, singles = _digits(run), sum(len(group.digits) for group in run if group.single)
    if all(re.fullmatch(r"(?:19|20)\d\d|[1-9]\d*0", group.digits) for group in run):
        return False
    if re.fullmatch(r"\d{3}-(?:\d{3}-)?\d{4}", text[run[0].start : run[-1].end]):
        return False
    return len(digits) >= _SHORTEST_NUMBER or (len(digits) >= 4 and singles >= 3 and digits[0] != "+")


def _is_a_list(run: list[_Group], text: str, words: DictationWords) -> bool:
    """As in "rooms 101, 102, 103"."""
    named = re.search(r"([\w']+):? $", text[: run[0].start])
    return (
        named is not None
        and not re.fullmatch(words.leading, named[1], re.IGNORECASE)
        and len({len(group.digits) for group in run}) == 1
        and not any(group.single for group in run)
        and all("," in text[one.end : other.start] for one, other in pairwise(run))
    )


def _digits(run: list[_Group]) -> str:
    return "".join(group.digits for group in run)


def _with_digits(text: str, runs: list[list[_Group]]) -> str:
    for run in reversed(runs):
        start, end = run[0].start, run[-1].end
        # The bracket of "(412) 555 0143".
        start -= text[:start].endswith("(") and ")" in text[start:end]
        text = text[:start] + _digits(run) + text[end:]
    return text


def _spelled_as_words(text: str, words: DictationWords) -> str:
    letter = (
        rf"(?<![\w'\u2019])(?:(?i:({words.doubled}))[ -])?([A-ZÀ-ÖØ-Ý]|[a-z](?=-[a-z]\b)|(?<=\b[a-z]-)[a-z])"
        rf"(?![\w'\u2019])(,? (?:{words.as_in}) (?i:\2)\w+)?"
    )
    runs: list[list[re.Match[str]]] = []
    for found in re.finditer(letter, text):
        # Where letters are joined with hyphens, a space begins the next word.
        hyphenated = (
            runs and text[: runs[-1][-1].start()].endswith("-") and text[found.end() :].startswith("-")
        )
        gaps = "-" if hyphenated else r"[,.]? |-|\.\.\. ?"
        if runs and re.fullmatch(gaps, text[runs[-1][-1].end() : found.start()]):
            runs[-1].append(found)
        else:
            runs.append([found])
    for run in reversed(runs):
        # The "I" of "S, M, I, T, H. I called yesterday."
        if run[-1][0] in ("I", "A") and re.match(r" [a-z]", text[run[-1].end() :]):
            pauses = [text[one.end() : other.start()] for one, other in pairwise(run)]
            if len(pauses) > 1 and pauses[-1] != pauses[-2]:
                run.pop()
        name = "".join(found[2] * (2 if found[1] else 1) for found in run).upper()
        explained = any(found[3] for found in run)
        if len(set(name)) > 1 and (len(name) >= 3 or explained):
            is_word = re.search("[AEIOUYÀ-ÆÈ-ÏÒ-ÖØ-Ý]", name)
            text = text[: run[0].start()] + (name.capitalize() if is_word else name) + text[run[-1].end() :]
    return text
