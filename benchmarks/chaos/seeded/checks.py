"""What is wrong with one seed's call, once all is at rest."""

import math
import re

from benchmarks.chaos import outcomes
from benchmarks.chaos.checks import GRACE_SECONDS
from benchmarks.chaos.seeded.plan import MARKER, Goal, Trouble


def went_unheard(call, found):
    """A notice rests on an objection being heard, so speech that the recogniser failed on erases the call."""
    may_have = call.plan.consent_mode == "notice" and call.recogniser_failed
    return may_have and call.plan.caller_id in found.not_understood


def is_private(call, found):
    """Whether no word may be left but what was read back and agreed to."""
    caller = call.caller
    in_time = caller.pressed_star_at and caller.pressed_star_at + GRACE_SECONDS < (call.killed_at or math.inf)
    return bool(not caller.consented or caller.told_of_no_record or in_time or went_unheard(call, found))


def words_without_consent(call, found):
    if not is_private(call, found):
        return
    caller = call.caller
    places = dict(found.places)
    if not caller.consented:
        places["its spool, at some time"] = set(re.findall(MARKER, b" ".join(call.spooled).decode()))
    for place, markers in places.items():
        if left := markers & caller.markers - caller.confirmed_markers:
            yield f"{', '.join(sorted(left))} is in {place}"
    if turns := found.turns.get(call.plan.caller_id):
        yield f"has {turns} turns"


def lost_turns(call, found):
    caller = call.caller
    lost = caller.answered_markers - found.places["the tables"]
    if lost and not (caller.withdrew or is_private(call, found)):
        yield f"{', '.join(sorted(lost))} was answered and is not stored"


def unfinished(call, found):
    """A call that gets nowhere breaks no promise, so those without a fault have to get to their end."""
    if call.plan.caller_id in found.open_sessions:
        yield "its session is open"
    yield from (f"could not be played: {error!r}" for error in call.errors)
    steps = [one for one in call.plan.steps if one.goal is not Goal.TALK]
    undisturbed = set(call.struck) <= {Trouble.MAIL_REFUSED, Trouble.MAIL_LATE}
    if undisturbed and all(one.agrees for one in steps) and call.caller.promises != len(steps):
        yield f"met no fault, and got {call.caller.promises} of its {len(steps)} errands done"


def wrong_with(call, found):
    """Each check's sentences, by its name."""
    kept = found.kept[call.plan.caller_id]
    kept.messages = [text.rstrip(".") for text in kept.messages]
    wrong = {
        check.__name__: list(check(call, found)) for check in (words_without_consent, lost_turns, unfinished)
    }
    wrong |= {check.__name__: list(check(call.caller.owed, kept)) for check in outcomes.ALL}
    return {name: sentences for name, sentences in wrong.items() if sentences}
