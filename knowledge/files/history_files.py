"""Conversations from elsewhere: a row for each turn, in JSON Lines, JSON or CSV."""

import hashlib
import re
import warnings
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from dateutil import parser

from knowledge.files import rows
from knowledge.files.rows import Problem, Row
from knowledge.imported import Said
from knowledge.text import bounded
from policy.errors import InvalidInputError

TURN_CHARACTERS = 100_000
_NAME_CHARACTERS = 200
_NAMES = {
    "conversation": ("conversation", "conversationid", "session", "sessionid", "thread", "chat"),
    "id": ("id", "turnid", "messageid"),
    "speaker": ("speaker", "role", "author", "sender", "from", "name", "user"),
    "text": ("text", "content", "message"),
    "at": ("at", "timestamp", "createdat", "datetime", "date", "time"),
}
_IN_DIGITS = re.compile(r"(?<![\d./:-])(\d\d?)[./-](\d\d?)[./-]\d{2,4}")


class Contents(NamedTuple):
    # Each with its line.
    turns: dict[Said, int]
    problems: list[Problem]


def read(text: str, zone: ZoneInfo, day_first: bool | None = None) -> Contents:
    """Times that name no zone are in `zone`."""
    text = rows.plain(text)
    given = (
        rows.of_json(text, _NAMES)
        if re.search(r"(?m)^\s*[\[{]", text[:2000])
        else rows.of_table(text, _NAMES)
    )
    if given is None:
        raise InvalidInputError(
            "The file is neither JSON Lines nor CSV with a header.",
            'Give one turn a line: {"conversation", "id", "speaker", "text", "at"}.',
        )
    turns: dict[tuple[str, str], tuple[Said, int]] = {}
    problems, every = [], list(given)
    day_first = _order_shown(every) if day_first is None else day_first
    for row in every:
        if isinstance(row, Problem):
            problems.append(row)
        elif not str(row.fields.get("text", "")).strip():
            problems.append(Problem(row.line, "It has no text."))
        else:
            try:
                said = _said(row.fields, zone, day_first)
            except InvalidInputError as error:
                problems.append(Problem(row.line, str(error)))
                continue
            first, line = turns.setdefault((said.conversation, said.id), (said, row.line))
            if first != said:
                problems.append(Problem(row.line, f"Line {line} has the same conversation and id."))
    return Contents(dict(turns.values()), problems)


def _order_shown(every: list[Row | Problem]) -> bool | None:
    """Whether the day comes first, if the file's dates leave only one answer."""
    dates = (_IN_DIGITS.search(str(row.fields.get("at"))) for row in every if isinstance(row, Row))
    shown = {int(one[1]) > 12 for one in dates if one and max(int(one[1]), int(one[2])) > 12}
    return shown.pop() if len(shown) == 1 else None


def _said(fields: dict[str, Any], zone: ZoneInfo, day_first: bool | None) -> Said:
    for name in ("conversation", "speaker", "at"):
        if name not in fields:
            raise InvalidInputError(f"It has no `{name}`.")
    for name, value in fields.items():
        if isinstance(value, list | dict | bool):
            raise InvalidInputError(f"Its `{name}` is neither text nor a number.")
    text = bounded(str(fields["text"]), "text", TURN_CHARACTERS)
    at = _moment(str(fields["at"]).strip(), zone, day_first)
    conversation, given_id, speaker = (
        bounded(" ".join(str(fields.get(name, "")).split()), name, _NAME_CHARACTERS)
        for name in ("conversation", "id", "speaker")
    )
    turn_id = given_id or hashlib.sha256(f"{speaker} {at.timestamp()} {text}".encode()).hexdigest()[:16]
    return Said(conversation, turn_id, speaker, text, at)


@lru_cache(maxsize=1000)
def _moment(written: str, zone: ZoneInfo, day_first: bool | None) -> datetime:
    try:
        if re.fullmatch(r"\d{9,10}(\.\d+)?|\d{12,13}", written):
            return datetime.fromtimestamp(float(written) / (1000 if float(written) > 1e11 else 1), UTC)
        try:
            at = datetime.fromisoformat(written)
        except ValueError:
            at = _spelt(written, day_first)
        at = (at if at.tzinfo else at.replace(tzinfo=zone)).astimezone(UTC)
        if not 1900 <= at.year <= 2200:
            raise ValueError
        return at
    except (ValueError, OverflowError, Warning):
        raise InvalidInputError(
            f"{written[:40]!r} is not a date that can be read.", "Write it as 2026-05-08T13:56:00+02:00."
        ) from None


def _spelt(written: str, day_first: bool | None) -> datetime:
    # dateutil reads GMT+2 as POSIX does, two hours behind. A browser adds the zone's name in brackets.
    written = re.sub(r"\b(?:GMT|UTC)(?=[+-]\d)|\s*\([^)]*\)$", "", written)
    digits = _IN_DIGITS.search(written)
    if digits and day_first is None:
        first, second = int(digits[1]), int(digits[2])
        if first != second and max(first, second) <= 12:
            raise InvalidInputError(
                f"{digits[0]} can be read two ways.",
                "Say whether the day or the month comes first (--day-first, --month-first).",
            )
    # A zone's abbreviation that it does not know would be dropped with a warning, and a missing part filled in.
    with warnings.catch_warnings(action="error"):
        one, other = (
            parser.parse(written, default=datetime(year, n, n), dayfirst=bool(digits and day_first))  # noqa: DTZ001
            for year, n in ((2000, 1), (2004, 3))
        )
    if one != other:
        raise ValueError
    parsed: datetime = one
    return parsed
