"""An account's MCP servers, and the tools that each was last seen to have."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from enum import StrEnum
from uuid import UUID

import asyncpg
from pydantic import BaseModel, Field

from knowledge import audit, notices
from knowledge.database import Scope
from policy.errors import InvalidInputError, NotFoundError


class Transport(StrEnum):
    STDIO = "stdio"
    HTTP = "http"
    SSE = "sse"
    # No MCP: its tools are HTTP requests that the owner declared.
    API = "api"


class Auth(StrEnum):
    NONE = "none"
    BEARER = "bearer"
    HEADER = "header"
    OAUTH = "oauth"


class Status(StrEnum):
    UNTESTED = "untested"
    OK = "ok"
    FAILED = "failed"
    NEEDS_LOGIN = "needs_login"


class Server(BaseModel, frozen=True):
    id: UUID
    account_id: UUID
    name: str
    preset: str | None
    transport: Transport
    auth: Auth
    address: str
    connection: bytes = Field(exclude=True, repr=False)
    secret_version: int = Field(exclude=True)
    enabled: bool
    status: Status
    problem: str | None
    checked_at: datetime | None


class Listed(BaseModel, frozen=True):
    """A tool as its server describes it."""

    tool: str
    name: str
    fingerprint: str
    unusable: str | None = None
    description: str
    input_schema: str
    previous_description: str | None = None
    previous_input_schema: str | None = None
    # The owner's word, of an HTTP tool. It is stored for policy alone.
    read_only: bool = Field(False, exclude=True)


async def add(
    scope: Scope,
    name: str,
    preset: str | None,
    transport: Transport,
    auth: Auth,
    address: str,
    connection: bytes,
) -> Server:
    try:
        server = await scope.one(Server, "mcp.add", name, preset, transport, auth, address, connection)
    except asyncpg.UniqueViolationError:
        raise _taken(name) from None
    await _audit(scope, server, "added")
    return server


async def reconfigure(
    scope: Scope,
    server: Server,
    auth: Auth,
    connection: bytes,
    decision: str = "given credentials",
    *,
    new_secret: bool = True,
) -> Server:
    await _audit(scope, server, decision)
    return await scope.one(Server, "mcp.reconfigure", server.id, auth, connection, new_secret)


async def note_secret_revoked(scope: Scope, server: Server) -> None:
    """An HTTP service's was replaced or removed, and a restore must not bring it back."""
    await scope.run("mcp.note_secret_revoked", server.id)


async def every(scope: Scope) -> list[Server]:
    return await scope.all(Server, "mcp.list", None)


async def hold(scope: Scope, name: str) -> Server | None:
    """Nobody else changes it until the transaction ends."""
    return await scope.first(Server, "mcp.hold", name)


async def find(scope: Scope, name: str) -> Server:
    if server := await scope.first(Server, "mcp.list", name.strip().lower()):
        return server
    raise NotFoundError(f"This account has no server {name!r}.", "`voice-agent mcp list` shows them.")


async def get(scope: Scope, server_id: UUID) -> Server:
    if server := await scope.first(Server, "mcp.get", server_id):
        return server
    raise NotFoundError("This account has no such server.", "It may have been removed.")


async def set_enabled(scope: Scope, server: Server, enabled: bool) -> Server:
    await _audit(scope, server, "enabled" if enabled else "disabled")
    return await scope.one(Server, "mcp.set_enabled", server.id, enabled)


async def rename(scope: Scope, server: Server, name: str, model_names: Mapping[str, str]) -> Server:
    """`model_names` has the model's new name for each of its tools."""
    try:
        renamed = await scope.first(Server, "mcp.rename", server.id, server.name, name, dict(model_names))
    except asyncpg.UniqueViolationError:
        raise _taken(name) from None
    if renamed is None:
        raise NotFoundError(f"{server.name} has just been renamed or removed.", "Look at it again.")
    await scope.run("mcp.follow_name", server.id, server.name, name, dict(model_names))
    await _audit(scope, renamed, "renamed", f"by the owner, from {server.name}")
    return renamed


async def remove(scope: Scope, server: Server) -> None:
    """With its grants, so that a later server of the same name starts with none."""
    await scope.run("mcp.remove", server.id, f"{server.name}/")
    await _audit(scope, server, "removed")


async def forget_tool(scope: Scope, server: Server, tool: str) -> None:
    """So that no grant holds for a later tool of its name."""
    await scope.run("mcp.forget_tool", f"{server.name}/", tool)


async def follow_tool_name(scope: Scope, server: Server, old: Listed, new: Listed) -> None:
    """Every agent's grants for a tool that is being renamed."""
    await forget_tool(scope, server, new.tool)
    await scope.run(
        "mcp.follow_tool_name", f"{server.name}/", old.tool, new.tool, old.fingerprint, new.fingerprint
    )
    await _audit(scope, server, "changed", f"by the owner, who renamed its tool {old.tool} to {new.tool}")


async def note_status(scope: Scope, server: Server, status: Status, problem: str | None = None) -> None:
    before = await scope.value("mcp.note_status", server.id, status, problem)
    if status is Status.NEEDS_LOGIN and before == Status.OK:
        subject = f"{server.id} {server.checked_at}"
        await notices.post(scope, "server_needs_login", subject, problem or server.name)


async def store_tools(scope: Scope, server: Server, tools: Sequence[Listed]) -> None:
    """Replace the catalog. The owner gets a notice of each tool that has changed."""
    await note_status(scope, server, Status.OK)
    facts = [(one.name, one.tool, one.fingerprint, one.unusable, *[True] * one.read_only) for one in tools]
    await scope.run("mcp.store_facts", server.id, facts)
    for record in await scope.records("mcp.store_tools", server.id, [tool.model_dump() for tool in tools]):
        text = f"{server.name}/{record['tool']} has changed. See `voice-agent mcp review {server.name}`."
        await notices.post(scope, "tool_changed", f"{server.id} {record['fingerprint']}", text)


async def tools_of(scope: Scope, server: Server) -> list[Listed]:
    return await scope.all(Listed, "mcp.tools_of", server.id)


async def count_tools(scope: Scope, server: Server) -> int:
    return int(await scope.value("mcp.count_tools", server.id))


async def summaries(scope: Scope, characters: int) -> dict[str, str]:
    """The start of every tool's description, by the model's name for it."""
    return {record["name"]: record["summary"] for record in await scope.records("mcp.summaries", characters)}


async def tools_named(scope: Scope, names: Sequence[str]) -> list[Listed]:
    return await scope.all(Listed, "mcp.tools_named", list(names))


def _taken(name: str) -> InvalidInputError:
    return InvalidInputError(
        f"There is already a server named {name}.", "Choose another name, or remove that one first."
    )


async def _audit(scope: Scope, server: Server, decision: str, reason: str = "by the owner") -> None:
    entry = audit.Decision(kind=audit.Kind.SERVER, tool=f"{server.name}/*", decision=decision, reason=reason)
    await audit.append(scope, entry)
