"""Compares a scene's clients with what is stored. Each check yields one sentence for each thing that is wrong.

Each utterance is recorded speech with a number mixed in as tones, which the scripted transcriber turns into a
marker. A turn may be missing only if the fault could end its conversation, and the turn ended less than a
second before the fault, or later. Markers of calls without consent are looked for in every table, the homes,
the logs at DEBUG, temporary files, Postgres's own files and the spools.
"""

import functools
import math
from collections import Counter

from benchmarks.chaos import outcomes
from benchmarks.chaos.record import Errand, Kind
from benchmarks.chaos.speech import MARKER, message_of, number_in, slot_of

GRACE_SECONDS = 1


def due(played, conversation):
    """The turns that have to be stored."""
    if conversation.kind not in (Kind.OWNER, Kind.CONSENTS):
        return []
    stored = played.evidence.sessions.get(conversation.session_id)
    lived = stored is not None and stored.end_reason != "lost"
    answered = set(MARKER.findall(" ".join(line.text for line in conversation.lines if line.role == "agent")))
    safe_until = _safe_until(played, conversation)
    return [
        line
        for line in conversation.lines
        if line.ended_at >= conversation.consented_at
        # A process that lived on has no excuse for what it went on to answer.
        and (line.ended_at < safe_until or (lived and answered.intersection(MARKER.findall(line.text))))
    ]


def lost_turns(played):
    for conversation in played.conversations:
        turns = _turns(played, conversation)
        for line in due(played, conversation):
            # A caption can lack its last words, and two utterances can become one turn.
            wanted = MARKER.search(line.text)[0] if line.role == "user" else line.text
            if not any(role == line.role and wanted in text for role, text in turns):
                yield f"{_named(conversation)} lacks the {line.role}'s {line.text!r}"


def doubled_turns(played):
    for conversation in played.conversations:
        turns = _turns(played, conversation)
        said = Counter((line.role, line.text) for line in conversation.lines)
        for role, text in {*turns, *(one for one in said if one[0] == "user")}:
            if role == "user":
                if not MARKER.search(text):
                    continue
                times = sum(whole.count(text) for who, whole in turns if who == role)
                allowed = max(1, said[role, text])
            else:
                times = turns.count((role, text))
                allowed = max(1, sum(n for (who, part), n in said.items() if who == role and part in text))
            if times > allowed:
                yield f"{_named(conversation)} has the {role}'s {text!r} {times} times"


def private(played):
    """The conversations of which no word may be left."""
    return [
        one
        for one in played.conversations
        if one.kind in (Kind.UNASKED, Kind.DECLINES)
        or (one.kind is Kind.WITHDRAWS and one.withdrew_at < _safe_until(played, one))
    ]


def speech_without_consent(played):
    evidence = played.evidence
    for conversation in private(played):
        # Until it was withdrawn there was consent, and Postgres overwrites its files in its own time.
        searched = (
            [evidence.places] if conversation.kind is Kind.WITHDRAWS else [evidence.places, evidence.traces]
        )
        for found in searched:
            for marker, places in found.items():
                if number_in(marker) == conversation.number:
                    yield f"{marker} of {_named(conversation)} is in {', '.join(sorted(places))}"
        if turns := _turns(played, conversation):
            yield f"{_named(conversation)} has {len(turns)} turns"


def dropped_calls(played):
    for conversation in played.conversations:
        met = [fault for fault in played.faults if fault.meets(conversation)]
        refused = conversation.errand and not conversation.dropped and conversation.confirmed_at == math.inf
        if conversation.dropped and not any(fault.may_end(conversation) for fault in met):
            yield f"{_named(conversation)}: {conversation.dropped}"
        elif refused and not any(fault.stops_bookings for fault in met):
            yield f"{_named(conversation)} was refused its {conversation.errand.name.lower()}"
        if conversation.left_in_silence:
            yield f"{_named(conversation)} was left on a silent line"


def owed(played, conversation):
    def states(errand, one):
        if conversation.errand is not errand or conversation.agreed_at == math.inf:
            return [()]
        if conversation.confirmed_at < math.inf:
            return [(one,)]
        return [(), (one,)] if conversation.dropped else [()]

    return outcomes.Owed(
        states(Errand.MESSAGE, message_of(conversation.number)),
        states(Errand.BOOKING, slot_of(conversation.number)),
        any(fault.repeats_mail for fault in played.faults),
    )


def _of_each_call(check):
    @functools.wraps(check)
    def of_scene(played):
        for one in played.conversations:
            for wrong in check(owed(played, one), played.evidence.kept[one.caller_id]):
                yield f"{_named(one)} {wrong}"

    return of_scene


wrong_messages, wrong_bookings, wrong_notifications, wrong_inbox_items = map(_of_each_call, outcomes.ALL)


def wrong_transfers(played):
    for conversation in played.conversations:
        ends = played.evidence.kept[conversation.caller_id].transfers
        was_put_through = conversation.errand is Errand.TRANSFER and not conversation.dropped
        if None in ends or len(ends) > 1 or (was_put_through and ends != ["accepted"]):
            yield f"{_named(conversation)} has transfers that ended as {ends}"


def wrong_effects(played):
    effects = played.evidence.effects
    yield from (f"{marker} was written {times} times" for marker, times in effects.items() if times > 1)
    for conversation in played.conversations:
        met = [fault for fault in played.faults if fault.meets(conversation)]
        if not (conversation.dropped or any(one.stops_tools or one.may_end(conversation) for one in met)):
            yield from (f"{marker} was not written" for marker in conversation.writes if not effects[marker])


def wrong_runs(played):
    allowed = {"succeeded"}.union(*(fault.ends_runs_as for fault in played.faults))
    had_tools = not any(fault.stops_tools for fault in played.faults)
    for task in played.tasks:
        statuses = played.evidence.runs.get(task.marker, [])
        if len(statuses) != 1 or statuses[0] not in allowed:
            yield f"the task {task.marker} has the runs {statuses}"
        elif (
            task.writes
            and had_tools
            and statuses == ["succeeded"]
            and not played.evidence.effects[task.marker]
        ):
            yield f"the task {task.marker} succeeded without its effect"


def open_sessions(played):
    return played.evidence.open_sessions


def leaked_slots(played):
    return played.evidence.held_slots


ALL = (
    lost_turns,
    doubled_turns,
    speech_without_consent,
    open_sessions,
    leaked_slots,
    dropped_calls,
    wrong_effects,
    wrong_runs,
    wrong_messages,
    wrong_bookings,
    wrong_notifications,
    wrong_inbox_items,
    wrong_transfers,
)


def _safe_until(played, conversation):
    cuts = [fault.at for fault in played.faults if fault.may_end(conversation)]
    return min(cuts, default=math.inf) - GRACE_SECONDS


def _turns(played, conversation):
    stored = played.evidence.sessions.get(conversation.session_id)
    return stored.turns if stored else []


def _named(conversation):
    return f"conversation {conversation.number} ({conversation.kind}, session {conversation.session_id})"
