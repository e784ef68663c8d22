"""The owner's contacts, by what the owner calls them."""

import json
from typing import Any, NamedTuple

from knowledge import contacts
from knowledge.database import Scope
from policy.channels import OWNER_CHANNELS, Capability
from policy.contact_match import MatchedBy
from policy.errors import NotFoundError
from voice_agent.language.contact_words import vocabulary
from voice_agent.tools.tool import Caller, Tool, arguments, built_in

FIND_CONTACT = "find_contact"
_ASK_WHICH = "Ask the owner which one they mean."


class Meant(NamedTuple):
    # A number, which may still be as it was written.
    to: str
    # Then the owner has to confirm it, whatever the grant says.
    is_guess: bool


async def meant(scope: Scope, said: str) -> Meant:
    """Whom to ring for these words. If several fit, the model is told to ask."""
    if not contacts.is_name(said):
        return Meant(said, is_guess=False)
    found = await contacts.matching(scope, said, vocabulary())
    if not found:
        raise NotFoundError(f"No contact fits {said!r}.", "Ask the owner for the name or the number.")
    if len(found) > 1:
        raise NotFoundError(f"Several contacts fit {said!r}: {contacts.offered(found)}.", _ASK_WHICH)
    return Meant(found[0].number_to_dial(), is_guess=found[0].matched_by is not MatchedBy.NAME)


async def _find(caller: Caller, given: dict[str, Any]) -> str:
    async with caller.scope() as scope:
        found = await contacts.matching(scope, given["name"], vocabulary())
    told = [
        one.model_dump(include={"name", "note", "numbers", "blocked", "matched_by"})
        for one in found[: contacts.MOST_OFFERED]
    ]
    advice = {"next": _ASK_WHICH} if len(found) > 1 else {}
    return json.dumps({"fit": len(found), "contacts": told} | advice, ensure_ascii=False)


_FIND = Tool(
    FIND_CONTACT,
    "Look up the owner's contacts by name, trade or note. The spelling need not be right.",
    arguments({"name": {"type": "string", "description": "As the owner said it."}}, "name"),
    _find,
    private=True,
)
TOOLS = (built_in(_FIND, Capability.DIALLING, OWNER_CHANNELS, read_only=True),)
