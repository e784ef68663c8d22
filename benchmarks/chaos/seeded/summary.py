"""The targets of a range of seeds."""

from collections import Counter

from benchmarks.chaos.seeded.plan import Trouble
from benchmarks.targets import Target

# Each check's measure, and what it is among.
_MEASURES = {
    "words_without_consent": ("words kept without consent", "private", "calls without it"),
    "lost_turns": ("answered turns lost", "answered", "turns"),
    "wrong_messages": ("confirmed messages lost or doubled", "messages", "messages"),
    "wrong_bookings": ("confirmed bookings lost or doubled", "bookings", "bookings"),
    "wrong_notifications": ("notifications lost, or doubled without cause", "mails", "mails"),
    "wrong_inbox_items": ("inbox items missing or doubled", "items", "items"),
    "unfinished": ("sessions left open, and calls that failed without a fault", "calls", "calls"),
}
_NAMED_SEEDS = 10


def targets(results, wanted):
    counts = sum((Counter(one["counts"]) for one in results), Counter(calls=len(results)))
    struck = Counter(trouble for one in results for trouble in one["struck"])
    faults = ", ".join(f"{struck[one]} {one.replace('_', ' ')}" for one in Trouble)
    found = [
        Target(
            "Seeded conversations",
            str(wanted),
            f"{len(results)}, with {struck.total()} faults ({faults}); "
            f"the search for words finds {counts['findable']} that may be stored; "
            f"{counts['doubts']} callers were told that a booking's outcome is not known",
            len(results) >= wanted and counts["findable"] > 0,
        )
    ]
    for check, (measure, counted, among) in _MEASURES.items():
        seeds = sorted(one["seed"] for one in results if check in one["wrong"])
        figure = f"{len(seeds)} among {counts[counted]} {among}"
        figure += f"; replay with --seeds {' or '.join(map(str, seeds[:_NAMED_SEEDS]))}" * bool(seeds)
        found.append(Target(f"In them, {measure}", "none", figure, counts[counted] > 0 and not seeds))
    return found
