"""The targets of a whole run."""

import math

from benchmarks.chaos import checks
from benchmarks.chaos.record import Errand, Kind
from benchmarks.targets import Target


def targets(scenes, wanted):
    def none(measure, check, among, count):
        """Finding nothing among nothing proves nothing."""
        wrong = sum(len(list(check(played))) for played in scenes)
        return Target(measure, "none", f"{wrong} among {count} {among}", count > 0 and not wrong)

    everyone = [one for played in scenes for one in played.conversations]
    held = [one for one in everyone if one.session_id]
    cut = sum(one.dropped is not None for one in held)
    due = sum(len(checks.due(played, one)) for played in scenes for one in played.conversations)
    private = sum(
        any(line.role == "user" for line in one.lines) for played in scenes for one in checks.private(played)
    )
    # The same search has to find what may be stored.
    found = len({marker for played in scenes for marker in played.evidence.places})
    spared = sum(
        not any(fault.may_end(one) for fault in played.faults)
        for played in scenes
        for one in played.conversations
    )
    owners = sum(one.kind is Kind.OWNER for one in held)
    sessions = max((len(played.evidence.sessions) for played in scenes), default=0)
    effects = sum(len(played.evidence.effects) for played in scenes)
    kept = [played.evidence.kept[one.caller_id] for played in scenes for one in played.conversations]
    messages, bookings, transfers = (
        sum(one.errand is errand and one.confirmed_at < math.inf for one in everyone) for errand in Errand
    )
    far = sum(one.way is not None for one in held)
    errands = [
        none("Confirmed messages lost or doubled", checks.wrong_messages, "messages", messages),
        none("Confirmed bookings lost or doubled", checks.wrong_bookings, "bookings", bookings),
        none(
            "Notifications lost, or doubled without cause",
            checks.wrong_notifications,
            "mails",
            sum(len(one.mails) for one in kept),
        ),
        none("Inbox items missing or doubled", checks.wrong_inbox_items, "errands", messages + bookings),
    ]
    put_through = none("Transfers left open or misreported", checks.wrong_transfers, "transfers", transfers)
    asked = {one.errand for one in everyone}
    return [
        Target(
            "Conversations",
            f"at least {wanted}",
            f"{len(held)} ({owners} of owners, {len(held) - owners} calls, {far} through the gateway), "
            f"of which faults cut {cut}; "
            f"{len(everyone) - len(held)} more were turned away",
            len(held) >= wanted,
        ),
        none("Lost turns that ended over a second before a fault", checks.lost_turns, "turns", due),
        none("Doubled turns", checks.doubled_turns, "turns", due),
        none(
            "Speech stored without consent",
            checks.speech_without_consent,
            f"calls; the same search finds {found} markers that may be stored",
            private if found else 0,
        ),
        none("Sessions left open", checks.open_sessions, "sessions", sessions),
        none("Leaked slots, processes and spools", checks.leaked_slots, "sessions", sessions),
        none("Calls dropped that no fault had to end", checks.dropped_calls, "conversations", spared),
        none("Tool effects doubled or missing", checks.wrong_effects, "effects", effects),
        none(
            "Runs and schedules doubled, missed or failed without cause",
            checks.wrong_runs,
            "tasks",
            sum(len(played.tasks) for played in scenes),
        ),
        *(errands if asked & {Errand.MESSAGE, Errand.BOOKING} else ()),
        *([put_through] if Errand.TRANSFER in asked else ()),
        *(target for played in scenes for target in played.targets),
    ]
