"""The owner's work on their HTTP tools: declaring, importing, testing, giving a secret, removing."""

import asyncio
import difflib
import time
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, Literal, NamedTuple
from uuid import UUID

from pydantic import BaseModel, Field
from pydantic_core import from_json

from knowledge import accounts, mcp_servers
from knowledge.database import Database, Scope
from knowledge.mcp_servers import Server, Transport
from policy.errors import InvalidInputError, NotFoundError, RefusedError, UnavailableError
from voice_agent.runtime import public_urls
from voice_agent.runtime.addresses import vault
from voice_agent.runtime.settings import Settings
from voice_agent.services import grants
from voice_agent.tools import call_facts, schemas
from voice_agent.tools.http import client, openapi, openapi_files, request
from voice_agent.tools.http.openapi import Candidate
from voice_agent.tools.http.operation import Operation, Parameter
from voice_agent.tools.http.service import Service, listed
from voice_agent.tools.mcp import tool_definitions
from voice_agent.tools.mcp.connection import HIDDEN
from voice_agent.tools.tool import OutcomeUnknownError, ToolFailedError


class ParameterShown(Parameter, frozen=True):
    """As it was declared, with every key."""


class ToolShown(BaseModel, frozen=True):
    name: str
    description: str
    method: str
    url: str | None = Field(
        description="With anything like a key hidden. Null for the operator's, in the API."
    )
    form: bool
    read_only: bool = Field(description="Otherwise a call needs approval, unless its grant says not.")
    parameters: list[ParameterShown]
    arguments: dict[str, Any] = Field(description="The JSON Schema of what the model gives.")


class ServiceShown(BaseModel, frozen=True):
    """The HTTP tools of one origin, as `tool list` prints them."""

    id: UUID
    name: str
    origin: str
    enabled: bool
    secret_in: str | None = Field(description="Where its secret goes. Null if it has none.")
    secret_version: int = Field(description="It changes with the secret.")
    by_operator: bool = Field(description="Added at the command line, which alone can change its tools.")
    problem: str | None
    tools: list[ToolShown]
    unreviewed: list[str] = Field(
        description="Granted tools that are withheld because they are new or changed."
    )


class Offer(BaseModel, frozen=True):
    """An operation of an OpenAPI description."""

    name: str
    method: str
    path: str
    summary: str
    origin: str | None
    secret_in: str | None
    problem: str | None = Field(description="Why it cannot be a tool.")


class Tried(BaseModel, frozen=True):
    """What `tool test` prints."""

    status: Literal["ok", "failed", "not_sent"]
    request: str = Field(description="With the secret hidden.")
    result: str = Field(description="What the model would be told.")
    milliseconds: int | None = None


class Secret(NamedTuple):
    """What is None stays as it is. An empty value removes the secret."""

    value: str | None = None
    place: str | None = None


class HttpTools:
    def __init__(self, database: Database, settings: Settings, account_id: UUID, *, operator: bool) -> None:
        """Anyone but the operator reaches public addresses only, and the operator's account its own servers."""
        self._database, self._settings, self._account_id = database, settings, account_id
        self._operator = operator
        self._vault = vault(settings)

    async def every(self) -> list[ServiceShown]:
        async with self._database.account(self._account_id) as scope:
            servers = [one for one in await mcp_servers.every(scope) if one.transport is Transport.API]
            return [await self._shown(scope, one) for one in servers]

    async def find(self, which: str | UUID) -> Server:
        async with self._database.account(self._account_id) as scope:
            for one in await mcp_servers.every(scope):
                if one.transport is Transport.API and str(which).strip().lower() in (one.name, str(one.id)):
                    return one
        raise NotFoundError("This account has no such HTTP service.", "`voice-agent tool list` shows them.")

    async def show(self, server: Server) -> ServiceShown:
        async with self._database.account(self._account_id) as scope:
            return await self._shown(scope, await mcp_servers.get(scope, server.id))

    async def put(
        self,
        name: str,
        operations: Sequence[Operation],
        secret: Secret,
        *,
        keep_bindings: bool = False,
        replace: bool = True,
        may_be_own: bool = True,
    ) -> ServiceShown:
        """All or none. One of the same name is replaced or refused, and nothing is granted."""
        name, origin = tool_definitions.server_name(name), operations[0].checked().origin
        is_own = await self._check_reach(origin, may_be_own=may_be_own)
        async with self._database.account(self._account_id) as scope:
            server = await mcp_servers.hold(scope, name)
            if server and server.transport is not Transport.API:
                raise InvalidInputError(f"{name} is an MCP server.", "Choose another name.")
            service = (
                self._changeable(server)
                if server
                else Service(origin=origin, public_only=not self._operator, own_network=is_own)
            )
            known = {one.name: one for one in service.operations}
            for new in operations:
                if new.name in known and not replace:
                    raise InvalidInputError(
                        f"{name} has a tool {new.name} already. Nothing was changed.", "Edit that one."
                    )
                if keep_bindings and new.name in known:
                    new = _with_bindings_of(known[new.name], new)
                if HIDDEN in new.url:
                    raise InvalidInputError("A part of the URL is hidden.", "Give the whole URL again.")
                known[new.name] = new.checked()
            service = _with_secret(service, secret).with_operations(known.values())
            return await self._store(scope, name, server, service.checked())

    async def offers(self, text: str | None, url: str | None, base_url: str | None) -> list[Candidate]:
        """Of a description that is given as text, or else fetched."""
        source, named_outside = "", False
        if text is None:
            is_own = await self._check_reach(url := (url or "").strip())
            text, source = await openapi_files.fetched(
                url, public_only=not self._operator, own_network=is_own
            )
            named_outside = not (is_own or base_url)
        document = await asyncio.to_thread(openapi_files.parsed, text)
        found = await asyncio.to_thread(openapi.candidates, document, base_url, source)
        return [one._replace(named_outside=named_outside) for one in found]

    async def import_chosen(
        self,
        name: str,
        chosen: Sequence[Candidate],
        bindings: Mapping[str, str],
        secret: Secret,
        fixed: Mapping[str, str] = {},
        *,
        replace: bool = True,
    ) -> ServiceShown:
        """A tool that is imported again keeps its bound and fixed parameters."""
        operations = [one.operation for one in chosen if one.operation]
        settled = {name: {"bound_to": to} for name, to in bindings.items()}
        settled |= {name: settled.get(name, {}) | {"fixed": value} for name, value in fixed.items()}
        if unknown := settled.keys() - {one.name for each in operations for one in each.parameters}:
            raise InvalidInputError(
                f"No chosen operation has a parameter {min(unknown)}.", "Check its spelling."
            )
        if secret.value and secret.place is None:
            secret = secret._replace(place=next((one.secret_in for one in chosen if one.secret_in), None))
        bound = [_changed(one, settled) for one in operations]
        may_be_own = not any(one.named_outside for one in chosen)
        return await self.put(name, bound, secret, keep_bindings=True, replace=replace, may_be_own=may_be_own)

    async def give_secret(self, server: Server, secret: Secret) -> ServiceShown:
        """Live sessions use it from their next request on."""
        async with self._database.account(self._account_id) as scope:
            held = await self._held(scope, server)
            service = Service.of(held, self._vault)
            if secret.place not in (None, service.secret_in):
                self._changeable(held)
            return await self._store(scope, held.name, held, _with_secret(service, secret).checked())

    async def set_enabled(self, server: Server, enabled: bool) -> ServiceShown:
        async with self._database.account(self._account_id) as scope:
            return await self._shown(scope, await mcp_servers.set_enabled(scope, server, enabled))

    async def rename_tool(self, server: Server, tool: str, name: str) -> ServiceShown:
        """Its grants follow. A session that is under way loses it."""
        async with self._database.account(self._account_id) as scope:
            held = await self._held(scope, server)
            service = Service.of(held, self._vault)
            old = _operation(held, service, tool)
            if (name := name.strip()) == old.name:
                return await self._shown(scope, held)
            if service.operation(name):
                raise InvalidInputError(f"{held.name} has a tool {name} already.", "Choose another name.")
            new = old.model_copy(update={"name": name}).checked()
            await mcp_servers.follow_tool_name(scope, held, listed(held.name, old), listed(held.name, new))
            renamed = service.with_operations(new if one is old else one for one in service.operations)
            return await self._store(scope, held.name, held, renamed.checked())

    async def remove(self, server: Server, tool: str | None = None) -> None:
        """With its grants. A service goes with its last tool, and its secret with it."""
        async with self._database.account(self._account_id) as scope:
            held = await self._held(scope, server)
            if tool is not None:
                service = Service.of(held, self._vault)
                gone = _operation(held, service, tool)
                if left := tuple(one for one in service.operations if one is not gone):
                    await mcp_servers.forget_tool(scope, held, tool)
                    await self._store(scope, held.name, held, service.with_operations(left))
                    return
            await mcp_servers.remove(scope, held)

    async def test(
        self, server: Server, tool: str, given: Mapping[str, Any], facts: Mapping[str, str], *, send: bool
    ) -> Tried:
        """With the owner in the model's place. What changes something is sent only with `send`."""
        service = Service.of(server, self._vault)
        operation = _operation(server, service, tool)
        if not (self._operator or service.public_only):
            raise RefusedError(
                f"The operator added {server.name}.", "They test it with `voice-agent tool test`."
            )
        given = {name: _argument(operation, name, value) for name, value in given.items()}
        if problem := schemas.violation(operation.arguments_schema, given):
            raise InvalidInputError(
                f"The arguments do not fit: {problem}.", "`voice-agent tool show` lists them."
            )
        for one in operation.parameters:
            if one.bound_to and not facts.get(one.bound_to):
                raise InvalidInputError(
                    f"{one.name} is bound to {call_facts.described(one.bound_to)}.",
                    f"Give the fact {one.bound_to} a value for this test.",
                )
        made = request.built(service, operation, request.completed(operation, given, facts.__getitem__))
        lines = [f"{made.method} {made.url}", *(f"{name}: {value}" for name, value in made.headers.items())]
        shown = service.hidden_in("\n".join([*lines, "", (made.body or b"").decode()]).strip())
        if not (operation.only_reads or send):
            return Tried(status="not_sent", request=shown, result="It changes something, so it was not sent.")
        began, seconds = time.monotonic(), self._settings.tool_deadline_seconds
        status: Literal["ok", "failed"] = "failed"
        try:
            async with asyncio.timeout(seconds):
                most = self._settings.tool_result_bytes
                result, status = await client.send(service, made, most, only_reads=operation.only_reads), "ok"
        except TimeoutError:
            result = f"It did not answer within {seconds:g} seconds."
        except (ToolFailedError, OutcomeUnknownError) as error:
            result = str(error)
        took = round(1000 * (time.monotonic() - began))
        return Tried(
            status=status, request=shown, result=result.encode(errors="replace").decode(), milliseconds=took
        )

    async def _check_reach(self, url: str, *, may_be_own: bool = True) -> bool:
        """Returns whether it is the operator's own server, given through the API."""
        if self._operator:
            return False
        async with self._database.account(self._account_id) as scope:
            operators = may_be_own and await accounts.is_operator(scope)
        return await public_urls.check_server(url, operators_account=operators)

    async def _held(self, scope: Scope, server: Server) -> Server:
        await mcp_servers.hold(scope, server.name)
        return await mcp_servers.get(scope, server.id)

    def _changeable(self, server: Server) -> Service:
        """The operator's may be at a private address, where a new path or header could reach anything."""
        service = Service.of(server, self._vault)
        if not (self._operator or service.public_only):
            raise RefusedError(
                f"The operator added {server.name}, and alone changes its requests.", "Choose another name."
            )
        return service

    async def _store(self, scope: Scope, name: str, server: Server | None, service: Service) -> ServiceShown:
        sealed = service.sealed(self._vault)
        if server is None:
            server = await mcp_servers.add(
                scope, name, None, Transport.API, service.auth, service.origin, sealed
            )
        else:
            if (old := Service.of(server, self._vault).secret) not in ("", service.secret):
                await mcp_servers.note_secret_revoked(scope, server)
            server = await mcp_servers.reconfigure(
                scope, server, service.auth, sealed, "changed", new_secret=old != service.secret
            )
        await mcp_servers.store_tools(scope, server, await asyncio.to_thread(service.listed, name))
        return await self._shown(scope, server)

    async def _shown(self, scope: Scope, server: Server) -> ServiceShown:
        try:
            service, problem = Service.of(server, self._vault), None
        except UnavailableError as error:
            service, problem = Service(origin=server.address), str(error)
        whole = self._operator or service.public_only
        tools = [
            ToolShown(
                name=one.name,
                description=one.description,
                method=one.method,
                url=service.hidden_in(one.url) if whole else None,
                form=one.form,
                read_only=one.only_reads,
                parameters=[
                    ParameterShown(**dict(each)) for each in one.parameters if whole or each.fixed is None
                ],
                arguments=one.arguments_schema,
            )
            for one in service.operations
        ]
        return ServiceShown(
            id=server.id,
            name=server.name,
            origin=service.origin,
            enabled=server.enabled,
            secret_in=service.secret_in if service.secret else None,
            secret_version=server.secret_version,
            by_operator=not service.public_only,
            problem=problem,
            tools=tools,
            unreviewed=[one.tool for one in await grants.unreviewed(scope, server)],
        )


def offer(one: Candidate) -> Offer:
    return Offer(**one._asdict(), origin=one.operation and one.operation.origin)


def chosen(offered: Sequence[Candidate], wanted: Sequence[str]) -> list[Candidate]:
    """By name, or by a pattern with stars, which passes over those that cannot be tools."""
    found: dict[str, Candidate] = {}
    for pattern in wanted:
        matching = [one for one in offered if one.name == pattern] or [
            one for one in offered if fnmatchcase(one.name.lower(), pattern.lower())
        ]
        if not matching:
            close = difflib.get_close_matches(pattern, [one.name for one in offered], 1)
            raise InvalidInputError(
                f"The description has no operation {pattern[:100]!r}.",
                f"Did you mean {close[0]}?"
                if close
                else "Import it without naming any (--only) to list them.",
            )
        if not (usable := {one.name: one for one in matching if one.operation}):
            raise InvalidInputError(f"{matching[0].name} cannot be a tool. {matching[0].problem}")
        found |= usable
    return list(found.values())


def _operation(server: Server, service: Service, tool: str) -> Operation:
    if found := service.operation(tool):
        return found
    raise NotFoundError(f"{server.name} has no tool {tool[:100]!r}.", "`voice-agent tool list` shows them.")


def _with_secret(service: Service, secret: Secret) -> Service:
    """A stored secret is not moved: in a query or another header, the server might show it to the model."""
    if secret.value is None:
        if service.secret and secret.place not in (None, service.secret_in):
            raise InvalidInputError("A new place for the secret needs the secret.", "Give it again.")
        secret = secret._replace(value=service.secret)
    changes = {"secret": (secret.value or "").strip(), "secret_in": secret.place or service.secret_in}
    return service.model_copy(update=changes)


def _changed(operation: Operation, changes: Mapping[str, Mapping[str, Any]]) -> Operation:
    parameters = tuple(one.model_copy(update=changes.get(one.name)) for one in operation.parameters)
    return operation.model_copy(update={"parameters": parameters})


def _with_bindings_of(old: Operation, new: Operation) -> Operation:
    anew = {one.name for one in new.parameters if not one.is_the_models}
    kept = {
        one.name: {"bound_to": one.bound_to, "fixed": one.fixed}
        for one in old.parameters
        if not (one.is_the_models or one.name in anew)
    }
    return _changed(new, kept).model_copy(update={"changes": old.changes})


def _argument(operation: Operation, name: str, value: Any) -> Any:
    """A person types everything as text, so that is read as JSON where the parameter is no text."""
    parameter = operation.by_argument.get(name)
    if not (parameter and isinstance(value, str)) or "string" in parameter.json_schema.get("type", ()):
        return value
    try:
        return from_json(value, allow_inf_nan=False)
    except ValueError:
        return value
