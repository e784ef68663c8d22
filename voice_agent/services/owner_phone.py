"""The owner's own numbers, as they write them."""

from collections.abc import Sequence

from knowledge import lines, owner_phone
from knowledge.database import Scope
from policy.errors import InvalidInputError, NotFoundError
from telephony import address_book


async def change_numbers(scope: Scope, add: Sequence[str], remove: Sequence[str], region: str | None) -> None:
    had = (await owner_phone.access(scope)).numbers
    added, removed = [await address_book.whole_numbers(scope, given, region) for given in (add, remove)]
    if unknown := [number for number in removed if number not in had]:
        raise NotFoundError(
            f"{unknown[0]} is not one of your numbers.", "`voice-agent owner-phone show` lists them."
        )
    if answered := [line.number for line in await lines.every(scope) if line.number in added]:
        raise InvalidInputError(
            f"{answered[0]} is a line that your agent answers.", "Give the number that you ring from."
        )
    await owner_phone.set_numbers(scope, [*(number for number in had if number not in removed), *added])
