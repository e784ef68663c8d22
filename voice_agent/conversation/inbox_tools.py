"""The tools by which the owner works the inbox in a conversation.

The model has read strangers' words by the time it changes anything, so each change is read back for the owner's yes.
"""

import re
from typing import Any
from uuid import UUID

from knowledge import inbox, inbox_actions, lines, members, text
from knowledge.database import Database, Scope
from knowledge.inbox import Filter, Item, State, Urgency
from knowledge.sessions import Session
from policy import contact_match
from policy.channels import OWNER_CHANNELS, Channel
from policy.errors import InvalidInputError, NotFoundError, RefusedError
from telephony import numbers, outbound
from voice_agent.conversation import inbox_reading
from voice_agent.conversation.sip_api import sip_api
from voice_agent.language.inbox_words import inbox_words
from voice_agent.runtime import addresses
from voice_agent.tools.entrypoint_tools import CALL_BACK, READ_MESSAGES, UPDATE_INBOX
from voice_agent.tools.tool import Caller, Tool, arguments

_AT_ONCE = {Channel.OWNER_VOICE: 5, Channel.OWNER_TEXT: 10}
_AT_ONCE_IN_A_RUN = 50
# How far back an item that is done is looked for by its caller's name.
_LATEST_DONE = 50
_CHANGES = {
    "done": "mark {item}, as done",
    "reopen": "reopen {item}",
    "take": "put you down for {item}",
    "assign": "assign {item}, to {text}",
    "note": "add a note to {item}: {text}",
    "urgent": "mark {item}, as urgent",
    "normal": "mark {item}, as not urgent",
}
_ITEM = {"type": "string", "description": "Its id from read_messages, or its caller's name or number."}
_UPDATE = arguments(
    {
        "item": _ITEM,
        "action": {"type": "string", "enum": list(_CHANGES)},
        "text": {"type": "string", "description": "The note, or the name of the colleague to assign it to."},
    },
    "item",
    "action",
)
_CALL_BACK = arguments(
    {"item": _ITEM, "objective": {"type": "string", "description": "What the owner wants said or asked."}},
    "item",
    "objective",
)
_CHANGED = re.compile(r"Id (\w+), (\w+): .*")


class OwnersInbox:
    def __init__(self, database: Database, session: Session, placed: set[UUID]) -> None:
        """`placed` gains the session of each call back."""
        self._database = database
        self._session = session
        self._placed = placed
        # For the greeting.
        self.news = ""

    async def tools(self) -> list[Tool]:
        """For `join`, whose policy decides which of them the session gets."""
        agent_id = self._session.agent_id
        async with self._database.account(self._session.account_id) as scope:
            has_line = any(line.agent_id == agent_id for line in await lines.every(scope))
            if not (has_line or await inbox.page(scope, Filter(agent_id=agent_id), limit=1)):
                return []
            if self._session.channel is Channel.OWNER_VOICE:
                count, others = await inbox_reading.news(scope, agent_id, "en")
                new = "You have a new message." if count == 1 else f"You have {count} new messages."
                self.news = f"{new if count else ''} {others}".strip()
        reading = "Read the inbox: callers' messages, missed calls, new bookings and unanswered questions."
        ringing = "Ring the caller of an inbox item for the owner, and speak to them. The result comes later."
        return [
            Tool(READ_MESSAGES, reading, inbox_reading.ARGUMENTS, self._read, private=True),
            self.update_tool(),
            Tool(CALL_BACK, ringing, _CALL_BACK, self._call_back, complete=self._exact_call),
        ]

    def update_tool(self) -> Tool:
        description = (
            "Change one inbox item, when the owner asks: done, reopen, take, assign, note or urgency."
        )
        return Tool(UPDATE_INBOX, description, _UPDATE, self._update, complete=self._exact_change)

    async def _read(self, caller: Caller, given: dict[str, Any]) -> str:
        present, most = caller.channel in OWNER_CHANNELS, _AT_ONCE.get(caller.channel, _AT_ONCE_IN_A_RUN)
        wanted = given if present else {"which": "open"} | given
        zone, aloud = caller.account.time_zone, caller.channel is Channel.OWNER_VOICE
        async with caller.scope() as scope:
            reading = await inbox_reading.read(scope, caller.agent.id, wanted, most, "en", zone, aloud=aloud)
            caller.note_read(inbox_reading.sources(reading.items))
            if present and not self._session.is_test:
                await inbox_reading.mark_heard(scope, reading.items)
        return reading.for_the_model()

    async def _exact_change(self, caller: Caller, given: dict[str, Any]) -> dict[str, Any]:
        action, words = given["action"], ""
        async with caller.scope() as scope:
            item = await _meant(scope, caller, given["item"], done=action == "reopen")
            if action in ("note", "assign"):
                words = " ".join(text.bounded(given.get("text", ""), "text", 400).split())
                if not words:
                    raise InvalidInputError("The note, or the colleague's name, is missing.")
            if action == "assign":
                words = await _colleague(scope, item, words)
        change = _CHANGES[action].format(
            item=inbox_reading.in_short(item, caller.account.time_zone), text=words
        )
        return {
            "change": change,
            "id": str(item.id),
            "at": item.at.isoformat(),
            "action": action,
            "text": words,
        }

    async def _update(self, caller: Caller, approved: dict[str, Any]) -> str:
        action, words = approved["action"], approved["text"]
        async with caller.scope() as scope:
            item = await inbox.get(scope, UUID(approved["id"]), lock=True)
            actor = await members.first_owner(scope)
            if self._session.is_test:
                raise RefusedError("A test changes nothing in the inbox.")
            if action == "done":
                if item.at.isoformat() != approved["at"]:
                    raise RefusedError("The caller has added to it just now.", "Read it again first.")
                await inbox_actions.finish(scope, item.id, actor)
            elif action == "reopen":
                await inbox_actions.reopen(scope, item.id, actor)
            elif action == "take":
                await inbox_actions.take(scope, item.id, actor)
            elif action == "assign":
                await inbox_actions.assign(scope, item.id, words, actor)
            elif action == "note":
                await inbox_actions.note(scope, item.id, words, actor)
            else:
                await inbox_actions.set_urgency(scope, item.id, Urgency(action), actor)
        return f"Id {item.short_id}, {action}: {inbox_words('en').changed[action]}"

    async def _exact_call(self, caller: Caller, given: dict[str, Any]) -> dict[str, Any]:
        async with caller.scope() as scope:
            item = await _meant(scope, caller, given["item"], done=False)
            if item.number is None:
                raise RefusedError("The caller withheld their number, so they cannot be rung back.")
            line = await lines.get(scope, item.line_id)
            number = numbers.to_dial(item.number, line.number)
            await outbound.check(scope, line, number, caller.settings.call_limits)
        # A chat may have a runner and nothing else. The owner is not asked about a call that cannot be made.
        if not self._session.is_test:
            addresses.running_livekit(caller.settings)
        spoken = numbers.spoken(number)
        return {
            "to": spoken if item.caller == item.number else f"{item.caller}, on {spoken}",
            "objective": outbound.brief(given["objective"], (), ()).objective,
            "id": str(item.id),
            "number": number,
        }

    async def _call_back(self, caller: Caller, approved: dict[str, Any]) -> str:
        if self._session.is_test:
            raise RefusedError("A test rings nobody back.")
        async with caller.scope() as scope:
            item = await inbox.get(scope, UUID(approved["id"]))
        brief = outbound.brief(approved["objective"], (), ())
        request = outbound.Request(approved["number"], brief, item.line_number)
        async with sip_api(self._database, caller.settings) as sip_client:
            call = await outbound.place(
                sip_client, self._database, caller.agent, request, caller.settings.call_limits
            )
        caller.note_read([call.session_id])
        self._placed.add(call.session_id)
        async with caller.scope() as scope:
            await inbox_actions.called_back(scope, item.id, call.session_id, await members.first_owner(scope))
        return "It is being dialled. The result is not known yet, and the item stays open until it is marked as done."


def changed(result: str) -> tuple[str, str] | None:
    """The item's id and the action, if this is the result of a change that was made."""
    return (found[1], found[2]) if (found := _CHANGED.fullmatch(result)) else None


async def _meant(scope: Scope, caller: Caller, said: str, *, done: bool) -> Item:
    """By its id, its caller, or words in it. With no words, the only one that there is."""
    if re.fullmatch(r"[0-9a-f]{8}(?:[0-9a-f-]{24,28})?", said := said.strip()):
        fitting = [await inbox_actions.find(scope, said)]
    else:
        wanted = Filter(states=(State.DONE,) if done else inbox.OPEN, agent_id=caller.agent.id)
        fitting = _fitting(said, await inbox.page(scope, wanted, limit=_LATEST_DONE if done else None))
    if not fitting:
        raise NotFoundError(
            f"No item that is {'done' if done else 'open'} fits that.", "Ask for the messages."
        )
    caller.note_read(inbox_reading.sources(fitting[:3]))
    if len(fitting) > 1:
        some = "; ".join(inbox_reading.in_short(one, caller.account.time_zone) for one in fitting[:3])
        raise InvalidInputError(f"{len(fitting)} items fit, such as {some}.", "Which one is meant?")
    return fitting[0]


def _fitting(said: str, items: list[Item]) -> list[Item]:
    if not (words := set(contact_match.words(said))):
        return items
    if not any(map(str.isalpha, said)):
        digits = re.sub(r"\D", "", said).lstrip("0")
        return [item for item in items if digits and (item.number or "").endswith(digits)]
    by_name = contact_match.best(said, [(item.caller, "") for item in items], contact_match.NO_VOCABULARY)
    # Many a caller is known only by the name in their message.
    return [items[match.place] for match in by_name] or [
        item for item in items if words <= set(contact_match.words(item.text))
    ]


async def _colleague(scope: Scope, item: Item, said: str) -> str:
    names = [member.name for member in await inbox_actions.assignable(scope, item.id)]
    found = contact_match.best(said, [(name, "") for name in names], contact_match.NO_VOCABULARY)
    if len(found) != 1:
        raise InvalidInputError("It is not clear who is meant.", f"These work that line: {', '.join(names)}.")
    return names[found[0].place]
