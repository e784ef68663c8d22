"""What a conversation or a run has of the telephone: placing a call, and the inbox."""

from typing import Any
from uuid import UUID

from knowledge import agents, contacts, lines
from knowledge.database import Database
from knowledge.sessions import Session
from telephony import numbers, outbound
from voice_agent.conversation.inbox_tools import OwnersInbox
from voice_agent.conversation.sip_api import sip_api
from voice_agent.runtime import addresses
from voice_agent.runtime.settings import Settings
from voice_agent.tools import entrypoint_tools
from voice_agent.tools.builtin.call_lists import BRIEF
from voice_agent.tools.builtin.contacts import meant
from voice_agent.tools.tool import Caller, Tool, arguments

_CALL = arguments(
    {"to": {"type": "string", "description": "A contact, as the owner named them, or a number."}, **BRIEF},
    "to",
    "objective",
)


class OwnersPhone:
    def __init__(self, database: Database, settings: Settings, session: Session) -> None:
        self._database = database
        self._settings = settings
        self._session = session
        # The sessions of the calls that it has placed.
        self.placed: set[UUID] = set()
        self.news = ""

    async def tools(self) -> list[Tool]:
        """For `join`, whose policy decides which of them the session gets."""
        async with self._database.account(self._session.account_id) as scope:
            has_line = any(line.agent_id == self._session.agent_id for line in await lines.every(scope))
        tools = []
        if has_line:
            description = "Ring someone for the owner. The result comes later."
            tools.append(
                Tool(
                    entrypoint_tools.PLACE_CALL,
                    description,
                    _CALL,
                    self._place,
                    complete=self._with_number,
                    needs_approval=lambda exact: "asked_for" in exact,
                )
            )
        inbox = OwnersInbox(self._database, self._session, self.placed)
        tools += await inbox.tools()
        self.news = inbox.news
        return tools

    async def _with_number(self, _: Caller, given: dict[str, Any]) -> dict[str, Any]:
        """The owner approves the number itself, not a name that might come to mean another."""
        brief = outbound.brief(given["objective"], given.get("facts", ()), given.get("result_fields", ()))
        async with self._database.account(self._session.account_id) as scope:
            line = await outbound.line_of(scope, await agents.find(scope, self._session.agent_id), None)
            to, is_guess = await meant(scope, given["to"])
            number = await outbound.number_of(scope, line, to)
            contact = await contacts.dialled_as(scope, to, number)
            outbound.check_fields(line, brief)
            await outbound.check(scope, line, number, self._settings.call_limits)
        # A chat may have a runner and nothing else. The owner is not asked about a call that cannot be made.
        if not self._session.is_test:
            addresses.running_livekit(self._settings)
        named = ({"to": contact.name} if contact else {}) | ({"asked_for": given["to"]} if is_guess else {})
        return named | {
            "number": numbers.spoken(number),
            "objective": brief.objective,
            "facts_to_disclose": list(brief.facts),
            "result_fields": given.get("result_fields", []),
        }

    async def _place(self, caller: Caller, approved: dict[str, Any]) -> str:
        brief = outbound.brief(
            approved["objective"], approved["facts_to_disclose"], approved["result_fields"]
        )
        request = outbound.Request(approved["number"].replace(",", "").replace(" ", ""), brief)
        async with self._database.account(self._session.account_id) as scope:
            agent = await agents.find(scope, self._session.agent_id)
        async with sip_api(self._database, self._settings) as sip_client:
            call = await outbound.place(
                sip_client, self._database, agent, request, self._settings.call_limits
            )
        self.placed.add(call.session_id)
        caller.note_read([call.session_id])
        return entrypoint_tools.DIALLING
