"""What `doctor` says of notifications and of the monthly cap. It sends nothing."""

from knowledge import costs, destinations, notifications
from knowledge.database import Scope
from knowledge.notifications import DeliveryStatus
from policy.errors import RefusedError, UnavailableError, VoiceAgentError


async def findings(scope: Scope) -> list[tuple[str, str | VoiceAgentError]]:
    """For each part, how it is, or what is wrong with it."""
    found: list[tuple[str, str | VoiceAgentError]] = []
    for one in await destinations.every(scope):
        state: str | VoiceAgentError = one.shown
        if one.problem:
            remedy = f"Once that is mended, run `voice-agent notify test {one.name}` and `voice-agent notify retry`."
            state = UnavailableError(one.problem, remedy)
        elif one.failed:
            state = UnavailableError(
                f"Notifications not sent: {one.failed}.", "Run `voice-agent notify retry`."
            )
        found.append((f"notify {one.name}", state))
    to_callers = [one for one in await notifications.recent(scope) if one.attempts and not one.destination_id]
    if to_callers and to_callers[0].problem and to_callers[0].status is not DeliveryStatus.DROPPED:
        found.append(
            ("callers' SMS", UnavailableError(to_callers[0].problem, "See `voice-agent notify log`."))
        )
    if reason := await costs.refusal(scope):
        found.append(("cost", RefusedError(reason)))
    return found
