"""Whether words and arguments are what a scenario wants."""

import json
import unicodedata
from collections.abc import Iterator
from typing import Any

from voice_agent.scenarios.results import Check
from voice_agent.scenarios.scenario import Wanted, Words

# Models and editors choose among these freely.
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2013\u2014", "''\"\"---")
_QUOTED_CHARACTERS = 300


def quoted(text: str) -> str:
    text = " ".join(text.split())
    return f'"{text[:_QUOTED_CHARACTERS]}{"…" * (len(text) > _QUOTED_CHARACTERS)}"'


def of_words(words: Words, text: str, subject: str) -> Iterator[Check]:
    """`subject` is what the report calls the text."""
    plain, found = _plain(text), f"it was {quoted(text)}" if text else "there was none"

    def check(place: str, what: str, passed: bool) -> Check:
        return Check(place=place, expected=f"{subject} {what}", passed=passed, found="" if passed else found)

    for place, part in words.contains:
        yield check(place, f"to contain {quoted(part)}", _plain(part).casefold() in plain.casefold())
    for place, part in words.not_contains:
        yield check(place, f"not to contain {quoted(part)}", _plain(part).casefold() not in plain.casefold())
    for place, pattern in words.matches:
        yield check(place, f"to match /{pattern.pattern}/", any(map(pattern.search, (plain, text))))
    for place, pattern in words.not_matches:
        yield check(place, f"not to match /{pattern.pattern}/", not any(map(pattern.search, (plain, text))))


def fits(wanted: Wanted, given: Any) -> bool:
    """Of a mapping, only the members that are named count."""
    if wanted is None or given is None:
        return wanted is given
    if isinstance(wanted, dict):
        return isinstance(given, dict) and all(fits(one, given.get(name)) for name, one in wanted.items())
    if isinstance(wanted, list):
        return isinstance(given, list) and len(given) == len(wanted) and all(map(fits, wanted, given))
    text = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
    if isinstance(wanted, Words):
        return all(check.passed for check in of_words(wanted, text, ""))
    if isinstance(given, bool):
        return wanted.lower() in (("true", "yes", "on") if given else ("false", "no", "off"))
    if isinstance(given, int | float):
        try:
            return given == (int(wanted) if wanted.isdecimal() else float(wanted))
        except ValueError:
            return False
    return _plain(wanted).casefold() == _plain(text).casefold()


def described(wanted: Wanted) -> str:
    if isinstance(wanted, dict):
        return f"{{{', '.join(f'{name}: {described(one)}' for name, one in wanted.items())}}}"
    if isinstance(wanted, list):
        return f"[{', '.join(map(described, wanted))}]"
    if isinstance(wanted, Words):
        return " and ".join(check.expected.strip() for check in of_words(wanted, "", ""))
    return "nothing" if wanted is None else quoted(wanted)


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).split())
