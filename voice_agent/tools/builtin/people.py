"""What is held about a caller, and erasing it. The results have counts, and none of a caller's words."""

from typing import Any

from knowledge import calls
from knowledge.people import erasure, holdings
from knowledge.people.holdings import PersonHoldings, counted_as
from policy.channels import OWNER_CHANNELS, Capability
from policy.errors import NotFoundError, RefusedError
from policy.tools import Risk
from telephony import people
from voice_agent.calendars.upkeep import remove_erased
from voice_agent.tools.tool import Caller, Tool, arguments, built_in

SHOW, ERASE = "show_person", "erase_person"
_SECONDS = 120


async def _show(caller: Caller, given: dict[str, Any]) -> str:
    async with caller.scope() as scope:
        held = await holdings.of(scope, await people.find(scope, given["who"]))
    if held.is_empty:
        return "Nothing is held about them."
    return f"Held: {_in_words(held)}. The owner can read it, or export it for them, in the console."


async def _exactly(caller: Caller, given: dict[str, Any]) -> dict[str, Any]:
    """Code says whom it found and what goes, and that is what the owner says yes to."""
    async with caller.scope() as scope:
        person = await people.find(scope, given["who"])
        held = await holdings.of(scope, person)
    if held.is_empty:
        raise NotFoundError("Nothing is held about them.")
    if held.on_a_call:
        raise RefusedError("They are on a call now.", "Ask again when it is over.")
    by_name = person.contact and any(character.isalpha() for character in given["who"])
    named = [person.contact.name] if person.contact else []
    return {
        "who": str(person.contact.id) if person.contact and by_name else given["who"],
        "person": ", ".join(dict.fromkeys([*named, *person.numbers])),
        "held": _in_words(held),
    }


async def _erase(caller: Caller, approved: dict[str, Any]) -> str:
    async with caller.scope() as scope:
        await calls.lock(scope)
        person = await people.find(scope, approved["who"])
        done = await erasure.erase(scope, person, asked_in=caller.session_id)
    caller.note_erased(person.finder)
    caller.recall.start_afresh()
    owed = await remove_erased(caller.database, caller.settings, caller.account.id)
    # Not the reasons themselves, which may have a name that a caller gave.
    stays = [
        "earlier backups, and what was already sent elsewhere",
        *[f"{counted_as(len(done.kept_mentions), 'mention')} that may be about someone else"]
        * bool(done.kept_mentions),
        *["their events in a calendar that cannot be reached just now"] * bool(owed),
    ]
    return (
        f"They are erased. Do not repeat their name or number. What stays: {'; '.join(stays)}. "
        "`voice-agent person show` with their number lists anything else, such as a block."
    )


def _in_words(held: PersonHoldings) -> str:
    parts = [held.summary] if held.summary else []
    if certain := sum(one.certain for one in held.mentions):
        parts.append(f"{counted_as(certain, 'mention')} in memories, notes or conversations")
    if ahead := held.upcoming_bookings:
        parts.append(
            f"including {counted_as(len(ahead), 'appointment')} still ahead, "
            f"from {ahead[0].local_start:%A %-d %B}"
        )
    return ", ".join(parts) or "only mentions of a name that may be another person's"


_WHO = arguments(
    {"who": {"type": "string", "minLength": 1, "description": "A phone number, or a contact's name."}}, "who"
)
TOOLS = (
    built_in(
        Tool(SHOW, "Say what data is held about a caller.", _WHO, _show, seconds=_SECONDS),
        Capability.HISTORY,
        OWNER_CHANNELS,
        read_only=True,
    ),
    built_in(
        Tool(
            ERASE,
            "Erase all data about a caller, when the owner asks for that.",
            _WHO,
            _erase,
            complete=_exactly,
            seconds=_SECONDS,
            unrecorded=True,
        ),
        Capability.HISTORY,
        OWNER_CHANNELS,
        read_only=False,
        risk=Risk.HIGH,
    ),
)
