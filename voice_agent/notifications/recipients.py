"""Whom a delivery goes to, and with whose account."""

from knowledge import destinations, lines
from knowledge.database import Scope
from knowledge.destinations import Destination
from knowledge.lines import Line
from knowledge.secrets import Vault
from policy.errors import RefusedError, UnavailableError
from telephony import sms_numbers
from voice_agent.notifications.forms import FORM, Form, Sms


async def form_of(scope: Scope, vault: Vault, destination: Destination) -> Form:
    if (plain := vault.try_open(destination.address)) is None:
        raise UnavailableError(
            f"The destination {destination.name} was stored under another secret key.",
            "Set VOICE_AGENT_SECOND_SECRET_KEY to that one, or remove the destination and add it again.",
        )
    return await with_credentials(scope, vault, FORM.validate_json(plain))


async def with_credentials(scope: Scope, vault: Vault, form: Form) -> Form:
    """An SMS without a key of its own borrows its line's, as that is now."""
    if isinstance(form, Sms) and not form.key:
        return _through_line(await lines.find(scope, form.sender), vault, form.to)
    return form


async def form_for_caller(scope: Scope, vault: Vault, line: Line, number: str) -> Form:
    """A destination's form still names its own recipient."""
    sms_numbers.check(number, line)
    if through := line.options.caller_sms.through:
        return await form_of(scope, vault, await destinations.find(scope, through))
    return _through_line(line, vault, number)


def _through_line(line: Line, vault: Vault, to: str) -> Sms:
    if not (carrier := line.options.carrier):
        raise RefusedError(
            f"The line {line.number} is not at Twilio or Telnyx, so it cannot send an SMS.",
            "Give an account's key with `voice-agent notify add sms`.",
        )
    # The account may be the operator's, who decides which countries it reaches.
    sms_numbers.check(to, line)
    return Sms(to=to, sender=line.number, account=carrier.account or "", key=line.opened(vault).password)
