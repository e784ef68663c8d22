"""How a route is declared. Its function's annotations say what it takes and gives, to the server and to OpenAPI.

    @routes.put("/agents/{agent_id}/plans/{number}")
    async def change_plan(ctx: RequestContext, agent: Agent, number: int, body: PlanChange) -> Plan: ...

`agent` is looked up from `{agent_id}`, `query` and `body` are models, and any other parameter is in the path.
A function returns a model, None (204), a Download, or an async iterator of models (server-sent events).

A route is for owners alone unless it says `staff=True`. For staff, `ctx.scope()` and `ctx.database` then reach only
what a migration has opened to them, on their own lines.

A route that saves a form also needs a line in web/editable.py, which gives it its conflict check.
"""

import inspect
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, get_type_hints
from uuid import UUID

from aiohttp import web
from pydantic import BaseModel, TypeAdapter

from knowledge.credentials import Credential
from knowledge.database import AroundTransactions, Database, Scope
from knowledge.members import Actor
from voice_agent.runtime.settings import Settings

Function = TypeVar("Function", bound=Callable[..., Any])

PREFIX = "/api"
DATABASE = web.AppKey("database", Database)
SETTINGS = web.AppKey("settings", Settings)
ACCOUNT = web.RequestKey("account", UUID)


class Input(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """A request's body or query. A misspelt field is an error, and not a change that silently is not made."""

    @classmethod
    def most_bytes(cls, settings: Settings) -> int:
        """As a body."""
        return settings.request_bytes


class Download(NamedTuple):
    content: bytes
    media_type: str
    file_name: str | None = None


@dataclass
class RequestContext:
    """One request, and whom it acts for."""

    request: web.Request
    # None on a public route.
    signed_in: Credential | None = None
    # To set on the response; None deletes one.
    cookies: dict[str, str | None] = field(default_factory=dict)
    # What the audit log says was changed, in place of ids. Never anything of a caller's.
    subject: str = ""
    # The conflict check of an edit.
    around_transactions: AroundTransactions | None = None

    @property
    def database(self) -> Database:
        if self.signed_in and self.actor.is_staff:
            return self.account_database.for_staff(self.actor.member_id)
        return self.account_database

    @property
    def account_database(self) -> Database:
        """Not confined for staff. First read what is acted on through `scope()`, which shows that it is theirs."""
        database = self.request.app[DATABASE].wrapped(self.around_transactions)
        return database.on_behalf_of(self.account_id) if self.signed_in else database

    @property
    def actor(self) -> Actor:
        return self.credential.actor

    @property
    def settings(self) -> Settings:
        return self.request.app[SETTINGS]

    @property
    def credential(self) -> Credential:
        assert self.signed_in, "a public route acts for nobody"
        return self.signed_in

    @property
    def account_id(self) -> UUID:
        return self.credential.account_id

    def scope(self) -> AbstractAsyncContextManager[Scope]:
        return self.database.account(self.account_id)


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    tag: str
    function: Callable[..., Any]
    status: int
    public: bool
    staff: bool

    @property
    def name(self) -> str:
        return self.function.__name__

    @cached_property
    def _hints(self) -> dict[str, Any]:
        return get_type_hints(self.function, include_extras=True)

    @property
    def query(self) -> type[BaseModel] | None:
        return self._hints.get("query")

    @property
    def body(self) -> type[BaseModel] | None:
        return self._hints.get("body")

    @property
    def result(self) -> Any:
        return self._hints["return"]

    @cached_property
    def in_path(self) -> dict[str, TypeAdapter[Any]]:
        own = [
            name
            for name in inspect.signature(self.function).parameters
            if name not in ("ctx", "query", "body")
        ]
        kinds = dict(("agent_id", UUID) if name == "agent" else (name, self._hints[name]) for name in own)
        return {name: TypeAdapter(kind) for name, kind in kinds.items()}

    @property
    def wants_agent(self) -> bool:
        return "agent" in self._hints

    @property
    def streams(self) -> bool:
        return inspect.isasyncgenfunction(self.function)


class Routes(list[Route]):
    def __init__(self, tag: str, prefix: str = PREFIX) -> None:
        self._tag = tag
        self._prefix = prefix

    def get(self, path: str, *, public: bool = False, staff: bool = False) -> Callable[[Function], Function]:
        return self._adding("GET", path, public=public, staff=staff)

    def post(
        self, path: str, status: int = 200, *, public: bool = False, staff: bool = False
    ) -> Callable[[Function], Function]:
        return self._adding("POST", path, status, public=public, staff=staff)

    def put(self, path: str, *, staff: bool = False) -> Callable[[Function], Function]:
        return self._adding("PUT", path, staff=staff)

    def patch(self, path: str, *, staff: bool = False) -> Callable[[Function], Function]:
        return self._adding("PATCH", path, staff=staff)

    def delete(self, path: str, *, staff: bool = False) -> Callable[[Function], Function]:
        return self._adding("DELETE", path, staff=staff)

    def _adding(
        self, method: str, path: str, status: int = 200, *, public: bool = False, staff: bool
    ) -> Callable[[Function], Function]:
        def add(function: Function) -> Function:
            self.append(Route(method, self._prefix + path, self._tag, function, status, public, staff))
            return function

        return add
