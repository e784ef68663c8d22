"""Keeps a record from changing until the transaction ends, so that it can be compared and then saved.

Each takes its locks in the order in which that record's own changes take them.
"""

from uuid import UUID

from knowledge import agents, bookings, calendars, lines, mcp_servers
from knowledge.accounts import Account
from knowledge.agents import Agent
from knowledge.bookings import Booking
from knowledge.database import Scope
from knowledge.lines import Line
from knowledge.mcp_servers import Server


async def account(scope: Scope, account_id: UUID) -> Account:
    """As the operator, who alone can change one."""
    return await scope.one(Account, "edit_locks.account", account_id)


async def agent(scope: Scope, agent_id: UUID) -> Agent:
    await scope.run("agents.lock")
    return await agents.find(scope, agent_id)


async def line(scope: Scope, line_id: UUID) -> Line:
    number = (await lines.get(scope, line_id)).number
    await scope.run("lines.lock", number)
    await scope.run("lines.hold", number)
    return await lines.get(scope, line_id)


async def cost_cap(scope: Scope) -> float | None:
    monthly: float | None = await scope.value("edit_locks.cost_cap")
    return monthly


async def contact(scope: Scope, contact_id: UUID) -> None:
    await scope.run("contacts.lock")
    await scope.run("edit_locks.contact", contact_id)


async def destination(scope: Scope, destination_id: UUID) -> None:
    await scope.run("edit_locks.destination", destination_id)


async def memory(scope: Scope, memory_id: UUID) -> None:
    await scope.run("edit_locks.memory", memory_id)


async def skill(scope: Scope, slug: str) -> None:
    await scope.run("edit_locks.skill", slug)


async def plans(scope: Scope, agent_id: UUID) -> None:
    await scope.run("plans.lock", agent_id)


async def server(scope: Scope, name: str) -> None:
    await scope.run("mcp.hold", name)


async def grants(scope: Scope, agent_id: UUID, tool: str) -> None:
    await scope.run("edit_locks.new_grants", agent_id)
    await scope.run("edit_locks.grants", agent_id, tool)


async def server_by_id(scope: Scope, server_id: UUID) -> Server:
    await scope.run("edit_locks.server", server_id)
    return await mcp_servers.get(scope, server_id)


async def credential(scope: Scope, credential_id: UUID) -> None:
    await scope.run("edit_locks.credential", credential_id)


async def chat(scope: Scope, chat_id: UUID) -> None:
    await scope.run("edit_locks.chat", chat_id)


async def owner_phone(scope: Scope) -> None:
    await scope.run("owner_phone.lock")


async def booking(scope: Scope, booking_id: UUID) -> Booking:
    """Staff can lock none. Their change is made in a later transaction, which is not confined."""
    found = await bookings.get(scope, booking_id)
    if scope.database and scope.database.is_for_staff:
        return found
    await calendars.lock(scope, found.calendar_id)
    await scope.run("edit_locks.booking", booking_id)
    return await bookings.get(scope, booking_id)


async def route(scope: Scope, agent_id: UUID, action: str) -> str | None:
    """The server that it is pinned to."""
    await entry(scope, "routes")
    pinned_to: str | None = await scope.value("edit_locks.pinned_server", agent_id, action)
    return pinned_to


async def entry(scope: Scope, of_list: str) -> None:
    """Against other checked edits of a list whose entries are saved by name, such as the prices."""
    await scope.run("edit_locks.entry", of_list)
