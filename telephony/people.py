"""The person whom the owner means by a number, as people write it, or by a contact's name."""

from collections.abc import Sequence

from knowledge import contacts
from knowledge.database import Scope
from knowledge.people.identity import Person, identify
from telephony import address_book


async def find(scope: Scope, who: str, names: Sequence[str] = (), *, for_them: bool = False) -> Person:
    """A number stands for all who used it, unless what is found is `for_them` to read."""
    if any(character.isalpha() for character in who):
        return await identify(scope, await contacts.find(scope, who), None, names, whole_number=False)
    [number] = await address_book.whole_numbers(scope, [who])
    return await identify(scope, None, number, names, whole_number=not for_them)
