"""For `line show`: the settings of a line that other commands set."""

from collections.abc import Iterable, Mapping
from urllib.parse import urlsplit
from uuid import UUID

from knowledge.lines import Line, Options
from knowledge.secrets import Vault
from policy import zones
from policy.errors import UnavailableError
from voice_agent.services.hours import HoursShown

Facts = dict[str, object]


def hooks(line: Line, vault: Vault) -> Facts:
    """Only their hosts, since the rest of such a URL may be a secret."""
    try:
        credentials = line.opened(vault)
    except UnavailableError:
        return dict.fromkeys(("webhook", "start_hook"), "stored under another secret key")
    return {
        "webhook": urlsplit(credentials.webhook_url).hostname,
        "start_hook": urlsplit(credentials.start_hook.url).hostname,
    }


def by_command(
    options: Options, hours: HoursShown, start_hook: object, names: Mapping[UUID, str]
) -> dict[str, Facts]:
    """`names` are those of the account's contacts and destinations."""

    def named(ids: Iterable[UUID | None]) -> list[str]:
        return [names.get(one, "one that was removed") for one in ids if one]

    screening, urgency, sms = options.screening, options.urgency, options.caller_sms
    return {
        "hours": {
            "Open": hours.weekly or "always",
            "Time zone": zones.shown(hours.time_zone),
            "Holidays": hours.holidays,
            "Exceptions": [f"{one.dates} {one.hours}" for one in hours.exceptions],
            "Greeting when closed": hours.closed_greeting,
            "Straight through when closed": hours.straight_through_when_closed,
            "Always reachable": hours.always_reachable,
        },
        "transfer": {
            "Warm transfers": [
                f"{name}={', '.join(targets)}" for name, targets in options.ordered_transfer_lists.items()
            ],
            "Listening in": options.listen_in,
        },
        "screening": {
            "Straight through": named(screening.straight_through),
            "They ring": screening.ring,
            "Refused": screening.refused,
            "Withheld numbers": screening.withheld,
            "Ends silent calls": screening.end_silent_calls,
            "Ends sales calls": screening.end_sales_calls,
        },
        "service": {
            "Bookable": [
                f"{one.name} ({one.minutes} min, {one.buffer_before} before, {one.buffer_after} after, "
                f"{one.notice_minutes} notice, every {one.step_minutes}, {one.days_ahead} days ahead)"
                for one in options.booking.services
            ],
        },
        "calendar": {"Calendar": options.booking.calendar},
        "intake": {
            "Asks for": [
                f"{one.name} ({' or '.join(one.choices) or one.kind}, "
                f"{'required' if one.required else 'optional'}, for {one.asked_for}) {one.question}".strip()
                for one in options.intake.fields
            ],
        },
        "caller": {
            "Remembers callers": options.returning.enabled,
            "Greets them by name": options.returning.greet_by_name,
        },
        "urgency": {
            "The usual urgent words": urgency.usual_words,
            "Urgent words": urgency.words,
            "Urgent kinds": urgency.kinds,
            "Urgent contacts": named(urgency.contacts),
            "Urgent answers": [f"{one.field}={one.value}" for one in urgency.answers],
            "Repeated every": f"{urgency.repeat_minutes} min",
        },
        "notify": {
            "SMS to callers": sms.mode,
            "Sent through": named([sms.through]),
            "At most": f"{sms.per_number} to a number, and {sms.per_day} in all, a day",
        },
        "variable": {
            "Variables": [f"{name}={value}" for name, value in options.variables.defaults.items()],
            "Start hook": start_hook,
            "Its deadline": f"{options.variables.deadline_seconds:g} s",
        },
    }
