"""The Markdown pages of an export. What was said or stored is shown as text, and never becomes markup."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import groupby
from zoneinfo import ZoneInfo

from knowledge.calls import NO_NUMBER, Direction
from knowledge.plans import Plan
from knowledge.snapshots.export import ExportedConversation, ExportedMemory, ExportedTurn

# A caller's words could otherwise make a viewer fetch an image, or pass for the owner's turn.
_MARKUP = re.compile(r"[\\`*\[\]<~|]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
_BLOCK_START = re.compile(r"^(\d*)((?<=\d)[.)](?=\s|$)|(?<!\d)[#>+=-])")


def contents(account: str, at: datetime, agents: Mapping[str, str], rows: Mapping[str, int]) -> str:
    return "\n".join(
        [
            f"# {_plain(account)}",
            "",
            f"Exported on {at:%Y-%m-%d at %H:%M}. Times are in {at.tzinfo} here, and in UTC in the JSON files.",
            "Keys, passwords, PINs, sign-ins and the search index are left out, so this cannot be restored.",
            "",
            "| Where | What |",
            "|---|---|",
            *(
                f"| `agents/{folder}/` | {_plain(name)}: soul, note, memories, plans and conversations |"
                for folder, name in agents.items()
            ),
            *(
                ["| `skills/` | A folder for each skill, as `voice-agent skill import` takes it |"]
                * bool(rows["skills"])
            ),
            *(f"| `data/{name}.json` | Rows: {count:,} |" for name, count in rows.items() if count),
        ]
    )


def memories(found: Sequence[ExportedMemory], zone: ZoneInfo) -> str:
    lines = ["# Memories"]
    for status, group in groupby(found, lambda memory: memory.status):
        lines += ["", f"## {status.capitalize()}", ""]
        lines += [
            f"- {_plain(one.text)} "
            f"({one.kind}, {'sensitive, ' * (one.sensitivity == 'sensitive')}for {one.audience}, "
            f"{one.created_at.astimezone(zone):%Y-%m-%d})"
            for one in group
        ]
    return "\n".join(lines)


def plans(found: Sequence[Plan]) -> str:
    lines = ["# Plans"]
    for plan in found:
        lines += ["", f"## {plan.number}. {_plain(plan.objective)}", ""]
        lines.append(f"Status: {plan.status.words}. Priority: {plan.priority}.")
        lines += (
            ["", "Done when:", "", *(f"- {_plain(one)}" for one in plan.criteria)] if plan.criteria else []
        )
        lines += ["", "Steps:", ""] if plan.steps else []
        for number, step in enumerate(plan.steps, 1):
            note = f": {_plain(step.note)}" if step.note else ""
            lines.append(f"{number}. {_plain(step.text)} ({step.status.words}{note})")
    return "\n".join(lines)


def conversation(
    agent: str, session: ExportedConversation, spoken: Sequence[ExportedTurn], zone: ZoneInfo
) -> str:
    title, party = f"Conversation ({session.channel.replace('_', ' ')})", "You"
    if session.is_chat:
        title = f"Chat: {session.name}" if session.name else "Chat"
    elif session.imported_as:
        title = f"Imported conversation {session.imported_as}"
    elif session.direction:
        party = session.contact or session.number or NO_NUMBER[Direction(session.direction)]
        title = f"Call {'from' if session.direction == 'inbound' else 'to'} {party}"
    facts = [f"Began {session.started_at.astimezone(zone):%Y-%m-%d %H:%M}."]
    if session.end_reason and not session.is_chat:
        facts.append(f"End: {session.end_reason.replace('_', ' ')}.")
    if session.consent_status not in (None, "granted"):
        facts.append(f"What was said is not kept (consent: {session.consent_status}).")
    if session.consent_answer not in (None, session.consent_status):
        facts.append(f"Consent had been {session.consent_answer}.")
    parts = [f"# {_plain(title)}", " ".join(facts)]
    parts += [f"Summary: {_plain(session.summary)}"] if session.summary else []
    names = {
        "user": party,
        "agent": agent,
        "notice": "Notice",
        "message": f"Message from {party}",
        "unconfirmed message": f"Unconfirmed message from {party}",
        "intake": f"Details from {party}",
        "unconfirmed intake": f"Unconfirmed details from {party}",
    }
    day = session.started_at.astimezone(zone).date()
    for turn in spoken:
        if day != (day := turn.at.astimezone(zone).date()):
            parts.append(f"## {day}")
        who = _plain(" ".join((turn.speaker or names[turn.role]).split()))
        parts.append(f"**{who}** ({turn.at.astimezone(zone):%H:%M:%S}): {_plain(turn.text)}")
    return "\n\n".join(parts)


def _plain(text: str) -> str:
    lines = [_BLOCK_START.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", line.strip())) for line in text.splitlines()]
    return "  \n  ".join(filter(None, lines))
