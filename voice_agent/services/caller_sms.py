"""The owner's work on a line's confirmations by SMS."""

from typing import NamedTuple

from knowledge import destinations
from knowledge.database import Database
from knowledge.destinations import Service
from knowledge.lines import Line
from policy.caller_sms import CallerSms, SmsMode
from policy.errors import InvalidInputError
from voice_agent.runtime.settings import Settings
from voice_agent.services.line_options import save_options


class SmsChange(NamedTuple):
    """What is None stays as it is. `through` is a destination's name or id, or empty for the line's carrier."""

    mode: SmsMode | None = None
    through: str | None = None
    per_number: int | None = None
    per_day: int | None = None


async def change(
    database: Database, settings: Settings, line: Line, given: SmsChange, *, operator: bool
) -> CallerSms:
    rules = line.options.caller_sms.model_dump()
    rules |= {name: value for name, value in given._asdict().items() if value is not None}
    async with database.account(line.account_id) as scope:
        through = await destinations.find(scope, rules["through"]) if rules["through"] else None
    if through and through.service is not Service.SMS:
        raise InvalidInputError(f"The destination {through.name} does not send SMS.", "Choose one that does.")
    if rules["mode"] is not SmsMode.OFF and not (through or line.options.carrier):
        raise InvalidInputError(
            f"The line {line.number} is not at Twilio or Telnyx, so it cannot send an SMS itself.",
            "Add an SMS destination, and send them through that.",
        )
    rules["through"] = through and through.id
    saved = await save_options(database, settings, line, {"caller_sms": rules}, operator=operator)
    return saved.options.caller_sms
