"""Every table of an account, and what erasing a person does there. A test fails for a table that is in no list."""

from enum import Enum, StrEnum, auto
from typing import NamedTuple


class MentionKind(StrEnum):
    """Where a person is named, outside their own calls and bookings."""

    MEMORY = "memory"
    """The memory is deleted."""
    NOTE = "note"
    """The line leaves the note or the soul, and all their revisions."""
    PLAN = "plan"
    """The step, or other part of the plan, is erased."""
    SCHEDULE = "schedule"
    """The reminder or task is deleted."""
    CHAT = "chat"
    """A chat's question and answer, or a run. Its words are erased."""
    TURN = "turn"
    """A turn of a spoken or imported conversation is deleted."""
    CALL = "call"
    """Someone else's call, or a list of calls. The name or number is cut out."""
    BOOKING = "booking"
    """A booking that was not made from their number. In their name it is deleted, and otherwise the name is cut out."""
    INBOX_NOTE = "inbox_note"
    """A note on someone else's item. The name or number is cut out."""
    CONTACT = "contact"
    """The note on another contact. The name or number is cut out."""
    PRONUNCIATION = "pronunciation"
    """It is deleted."""


class Extent(Enum):
    """How much goes with the name."""

    NAME = auto()
    # A line of a text, or a string of JSON.
    PIECE = auto()
    COLUMN = auto()
    ROW = auto()


class Place(NamedTuple):
    table: str
    columns: tuple[str, ...]
    extent: Extent
    # None for a copy that code made, which goes unasked.
    kind: MentionKind | None = None
    # SQL over the row `held`. Rows with the same kind and subject are one mention.
    subject: str = "held.id"
    session: str = "NULL"
    only: str = "true"


_SESSION = "held.session_id"
_RUN = "(SELECT id FROM runs WHERE runs.session_id = held.session_id)"
_IN_A_CALL = (
    "EXISTS (SELECT FROM sessions WHERE id = held.session_id AND channel IN ('phone', 'phone_verified'))"
)
_TURN = ("text", "speaker")
_CALL, _CHAT = MentionKind.CALL, MentionKind.CHAT

SEARCHED = (
    Place("memories", ("text",), Extent.ROW, MentionKind.MEMORY),
    Place(
        "document_revisions",
        ("after", "before", "old_line", "new_line", "reason"),
        Extent.PIECE,
        MentionKind.NOTE,
        "held.agent_id",
    ),
    Place("plans", ("objective", "criteria", "steps"), Extent.PIECE, MentionKind.PLAN),
    Place("plan_events", ("text",), Extent.PIECE, MentionKind.PLAN, "held.plan_id"),
    Place("schedules", ("brief", "name", "call"), Extent.ROW, MentionKind.SCHEDULE),
    Place("runs", ("brief", "output", "error", "question", "reply"), Extent.PIECE, _CHAT, session=_SESSION),
    Place("runs", ("call",), Extent.NAME, _CHAT, session=_SESSION),
    Place("turns", _TURN, Extent.ROW, _CHAT, _RUN, _SESSION, f"{_RUN} IS NOT NULL"),
    Place(
        "turns",
        _TURN,
        Extent.ROW,
        MentionKind.TURN,
        "held.session_id || held.id",
        _SESSION,
        f"{_RUN} IS NULL AND NOT {_IN_A_CALL}",
    ),
    Place("turns", ("text",), Extent.NAME, _CALL, _SESSION, _SESSION, _IN_A_CALL),
    Place("call_messages", ("text",), Extent.NAME, _CALL, _SESSION, _SESSION),
    Place("call_intake", ("answers",), Extent.NAME, _CALL, _SESSION, _SESSION),
    Place("calls", ("summary", "brief", "text_result", "problem"), Extent.NAME, _CALL, _SESSION, _SESSION),
    Place("call_lists", ("brief", "name"), Extent.NAME, _CALL),
    Place("call_list_entries", ("variables",), Extent.NAME, _CALL, "held.list_id"),
    Place("bookings", ("name",), Extent.ROW, MentionKind.BOOKING),
    Place("bookings", ("fields",), Extent.NAME, MentionKind.BOOKING),
    Place("inbox_notes", ("text",), Extent.NAME, MentionKind.INBOX_NOTE, only="action = 'note'"),
    Place("contacts", ("note",), Extent.NAME, MentionKind.CONTACT),
    Place("pronunciations", ("written",), Extent.ROW, MentionKind.PRONUNCIATION),
    Place("policy_snapshots", ("prompt",), Extent.PIECE, subject=_SESSION, session=_SESSION),
    Place("tool_events", ("arguments", "result"), Extent.COLUMN, session=_SESSION),
    Place("tool_events", ("reason",), Extent.NAME, session=_SESSION),
    Place("session_errors", ("message",), Extent.COLUMN, session=_SESSION),
    Place("approvals", ("arguments",), Extent.ROW, session=_SESSION),
    Place("notices", ("text", "subject"), Extent.ROW, session=_SESSION),
    Place("proposals", ("content", "before", "evidence", "rationale", "assessment"), Extent.PIECE),
    Place("sessions", ("speakers", "name"), Extent.NAME, session="held.id"),
    Place("call_transfers", ("target", "problem", "participants"), Extent.NAME, session=_SESSION),
    Place("call_variables", ("given",), Extent.NAME, subject=_SESSION, session=_SESSION),
    Place("deliveries", ("problem",), Extent.NAME, session=_SESSION),
    Place("import_parts", ("rows",), Extent.PIECE),
    Place("dials", ("target",), Extent.ROW),
    Place("agent_events", ("data",), Extent.ROW, session=_SESSION),
    Place("agent_assets", ("name", "content"), Extent.ROW, session=_SESSION),
)

# Their rows go with the person's calls, bookings, contact or memories, or with a row that is searched.
FOLLOWING = frozenset(
    {
        *("contact_numbers", "remembered_callers", "remembered_calls", "booking_changes", "inbox_items"),
        *("passages", "postings", "run_events", "session_usage", "paused_webhooks", "readings"),
    }
)

# The owner's own settings and files, and the logs that nothing changes. They are searched, and the owner is told.
REPORTED = {
    "lines": "a line's settings, as a refused number or in a transfer list. `voice-agent screening` and "
    "`voice-agent transfer` change those",
    "reference_documents": "the title or address of a document. `voice-agent document remove` removes it",
    "document_passages": "one of your documents. Edit its source and add it again",
    "skills": "a skill. Edit or delete it with `voice-agent skill`",
    "agents": "an agent's name, greeting or persona. Change it with `voice-agent agent`",
    "agent_declarations": "an agent's folder. Edit that and run `voice-agent agent apply`",
    "members": "a member of this account. `voice-agent member remove` removes them",
    "destinations": "a destination of notifications. `voice-agent notify remove` removes it",
    "audit_log": "the audit log, which nothing can change",
    "agent_ledger": "an agent's ledger, which nothing can change",
}

# They hold nothing about a caller: settings, counters, ids, hashes and the owner's own numbers.
IMPERSONAL = frozenset(
    {
        *(
            "accounts",
            "secrets",
            "grants",
            "credentials",
            "member_lines",
            "member_rooms",
            "owner_numbers",
            "owner_pins",
        ),
        *("mcp_servers", "mcp_tools", "mcp_oauth", "route_pins", "skill_files", "skill_rules"),
        *("agent_rates", "role_requests", "learning_accounts", "key_grants", "key_usage", "assigned_numbers"),
        *("line_states", "calendars", "calendar_connections", "calendar_feeds", "calendar_removals"),
        *("term_counts", "document_indexes", "document_entries", "document_terms"),
        *("prices", "cost_caps", "session_costs", "imports"),
    }
)
