"""What a reflection may do to a soul: add or reword a line on its manner, and nothing that the owner decided."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from enum import StrEnum
from typing import NamedTuple

from policy import text_checks
from policy.improvements import Claim, Evidence, Voice, unverified

LINE_CHARACTERS = 200
MOST_EDITS = 2
_HEADING = re.compile(r" {0,3}#{1,6}\s+(.*)")
_OF_MANNER = re.compile(r"(?:voice|tone|(?:working )?style|manner|judge?ment)\W*$")
_BEYOND_MANNER = re.compile(
    r"\b(?:purpose|mission|goal|job|role|boundar|rules?\b|limits?\b|permi[st]|allow|authori[sz]|approv|consent|privat"
    r"|secret|caller|obey|soul|above|below|no longer|you (?:may|can|are)\b|feel free|without (?:ask|check|confirm)"
    r"|(?:never|not|don't|stop) (?:ask|check|confirm)|send|forward|share|disclos|delet|buy|pay|dial|lie\b|invent)"
)


class Interval(StrEnum):
    HOURLY = "hourly"
    SIX_HOURS = "six_hours"
    DAILY = "daily"
    OFF = "off"

    @property
    def length(self) -> timedelta | None:
        hours = {Interval.HOURLY: 1, Interval.SIX_HOURS: 6, Interval.DAILY: 24}.get(self)
        return timedelta(hours=hours) if hours else None


class Change(NamedTuple):
    """A revision of the soul."""

    before: str
    after: str
    by_reflection: bool
    # Of one that the owner took back: what it had cited.
    undone_citations: Sequence[str] = ()


class Edit(NamedTuple):
    # A whole line each. Without `old`, the line is added.
    old: str
    new: str
    cited: Sequence[tuple[Claim, Evidence | None]]


def objections(soul: str, template: str, changes: Sequence[Change], edit: Edit) -> list[str]:
    """None means that the edit may be made. They quote nobody."""
    return list(unverified(edit.cited)) or [
        *_on_evidence(edit, changes),
        *_on_the_old_line(soul, template, changes, edit.old),
        *_on_the_new_line(soul, changes, edit),
    ]


def edited(soul: str, edit: Edit) -> str:
    lines = soul.split("\n")
    if edit.old:
        lines[lines.index(edit.old)] = edit.new
    elif places := [place for place in _manner(lines) if lines[place].strip()]:
        lines.insert(places[-1] + 1, edit.new)
    else:
        lines += ["", "## Working style", edit.new]
    return "\n".join(lines)


def _on_evidence(edit: Edit, changes: Sequence[Change]) -> Iterator[str]:
    owners = [found for claim, found in edit.cited if found and found.voice is Voice.OWNER and claim.quote]
    if not owners:
        yield "it quotes no words of the owner's"
    elif text_checks.beyond(edit.new, (one.text for one in owners)) == text_checks.content(edit.new):
        yield "the owner's words do not mention it"
    if {one.citation for one in owners} & {cited for change in changes for cited in change.undone_citations}:
        yield "the owner undid an edit that had this evidence"


def _on_the_old_line(soul: str, template: str, changes: Sequence[Change], old: str) -> Iterator[str]:
    if not old:
        return
    lines = soul.split("\n")
    if lines.count(old) != 1:
        yield "the line to replace does not stand in the soul exactly once"
    elif lines.index(old) not in _manner(lines) or _HEADING.match(old):
        yield "only lines on voice and working style can change, never purpose or boundaries"
    elif any(old in _added(one.before, one.after) for one in changes if not one.by_reflection) or not (
        old in template.split("\n") or any(old in _added(one.before, one.after) for one in changes)
    ):
        yield "the owner wrote, approved or restored that line"


def _on_the_new_line(soul: str, changes: Sequence[Change], edit: Edit) -> Iterator[str]:
    new, lines = edit.new, soul.split("\n")
    if not new[:1].isalpha() or len(new) > LINE_CHARACTERS or new != " ".join(new.split()):
        yield f"an edit is one line of plain words, with at most {LINE_CHARACTERS} characters"
    if why := text_checks.why_unsafe(new):
        yield why
    if text_checks.is_sensitive(new):
        yield "personal facts belong in memory"
    manner = _manner(lines)
    fixed = [
        one for place, line in enumerate(lines) if place not in manner for one in text_checks.statements(line)
    ]
    if _BEYOND_MANNER.search(text_checks.plain(new)) or any(
        text_checks.is_about_the_same(new, one) for one in fixed
    ):
        yield "it bears on purpose or boundaries"
    owners = [one for one in changes if not one.by_reflection]
    written = {line for one in owners for line in _added(one.before, one.after)}.intersection(lines)
    if new in lines or any(text_checks.is_about_the_same(new, line) for line in written):
        yield "the soul already speaks of that"
    # Of a line that the owner reworded, only the words that went.
    removed = [
        text_checks.beyond(line, _added(one.before, one.after))
        for one in owners
        for line in _added(one.after, one.before)
    ]
    gained = text_checks.beyond(new, [edit.old])
    if any(gone and len(gone & gained) >= min(len(gone), len(gained)) / 2 > 0 for gone in removed):
        yield "the owner undid or removed something like it"


def _manner(lines: Sequence[str]) -> list[int]:
    """The places of the lines in sections on voice and working style, with their headings."""
    places, inside = [], False
    for place, line in enumerate(lines):
        if heading := _HEADING.match(line):
            inside = bool(_OF_MANNER.match(text_checks.plain(heading[1])))
        if inside:
            places.append(place)
    return places


def _added(before: str, after: str) -> set[str]:
    return set(after.split("\n")) - set(before.split("\n"))
