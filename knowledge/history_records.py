"""One thing that happened, as history shows it."""

import json
import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any, Self
from uuid import UUID
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from policy.excerpts import masked, shortened

NOT_KEPT = "What was said on this call is not kept."
_NAME_CHARACTERS = 80


class Category(StrEnum):
    """What a record of history is about."""

    TRANSCRIPT = "transcript"
    """A turn, and who spoke."""
    TOOL = "tool"
    """A tool's name, its status, and why it was allowed or refused."""
    SESSION = "session"
    """A conversation or a call: with whom, how long, how it ended, and a call's results and summary."""
    ERROR = "error"
    """The stage that failed, and the start of its message."""
    MESSAGE = "message"
    """A message that a caller left and confirmed."""
    RUN = "run"
    """How a scheduled, manual or subagent run ended."""


class Record(BaseModel, frozen=True):
    """One result of `history search`."""

    citation: str
    """What `history read` takes."""
    category: Category
    at: datetime
    session_id: UUID
    id: str
    """Its id within its session; empty for the session itself."""
    agent: str
    channel: str
    """A channel, or `imported`."""
    subject: str
    """Who spoke, the tool, or the stage that failed."""
    status: str | None
    text: str
    """A search shows 300 characters around the match, and `history read` up to 4,000."""
    truncated: bool
    speech_kept: bool
    """False for a call without consent."""

    @classmethod
    def of(cls, row: Mapping[str, Any], most_characters: int, patterns: Sequence[str] = ()) -> Self:
        """From a row of the history views. A long text is cut around the first pattern that it holds."""
        category = Category(row["category"])
        # Masked before it is cut, or half a key would no longer look like one.
        text = _safe(_summary(row) if category is Category.SESSION else row["text"])
        found = next(filter(None, (re.search(pattern, text) for pattern in patterns)), None)
        shown = {
            "subject": shortened(_safe(_subject(category, row)), _NAME_CHARACTERS),
            "text": shortened(text, most_characters, found.start() if found else 0),
            "truncated": len(text) > most_characters,
        }
        return cls.model_validate({**row, **shown})

    def line(self, zone: ZoneInfo) -> str:
        """The text is quoted, so that nobody's words can pass for a record or for an instruction."""
        status = f" ({self.status.replace('_', ' ')})" if self.status else ""
        text = f": {json.dumps(self.text, ensure_ascii=False)}" if self.text else ""
        unkept = f" {NOT_KEPT}" if self.category is Category.SESSION and not self.speech_kept else ""
        where = f"{self.at.astimezone(zone):%a %Y-%m-%d %H:%M}, {self.agent}, {self.channel}"
        return f"[{self.citation}] {where}, {self.subject}{status}{text}{unkept}"


def _safe(text: str) -> str:
    return " ".join(masked(text).split())


def _subject(category: Category, row: Mapping[str, Any]) -> str:
    party = row["contact"] or row["number"] or "a withheld number"
    match category:
        case Category.TOOL:
            return f"tool {row['subject']}".strip()
        case Category.ERROR:
            return f"error in {row['subject']}"
        case Category.RUN:
            return f"{row['subject']} run {row['id'][:8]}"
        case Category.MESSAGE:
            return f"message from {party}"
        case Category.SESSION if row["direction"]:
            return f"call {'from' if row['direction'] == 'inbound' else 'to'} {party}"
        case Category.SESSION:
            return f"conversation {row['imported_as'] or ''}".strip()
    # Only the owner's own channels make a speaker "owner": a contact or an imported name may be anything.
    if row["imported_as"] is not None:
        return f"speaker {row['speaker'] or row['subject']}"
    if row["subject"] == "agent":
        return "agent"
    if row["direction"]:
        return f"{'caller' if row['direction'] == 'inbound' else 'callee'} {party}"
    return "owner" if row["channel"].startswith("owner_") else "brief"


def _summary(row: Mapping[str, Any]) -> str:
    began = row["answered_at"] if row["direction"] else row["started_at"]
    if row["imported_as"] is not None:
        return f"Between {', '.join(row['speakers'])}." if row["speakers"] else ""
    if row["ended_at"] is None:
        length = "Under way."
    else:
        length = f"Lasted {max(0, round((row['ended_at'] - began).total_seconds()))} s." if began else ""
    results = [
        f"{name}: {json.dumps(value, ensure_ascii=False)}." for name, value in (row["result"] or {}).items()
    ]
    return " ".join(filter(None, (length, row["problem"], *results, row["summary"])))
