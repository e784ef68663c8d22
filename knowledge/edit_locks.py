"""Keeps a record from changing until the transaction ends, so that it can be compared and then saved.

Each takes its locks in the order in which that record's own changes take them.
"""

from uuid import UUID

from knowledge import agents, lines
from knowledge.accounts import Account
from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.lines import Line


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
