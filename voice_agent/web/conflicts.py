"""Refuses an edit that was made from an older state of its record.

The body's `seen` is the record as it was read. What is stored is compared with it, and not a counter, so a change by
any writer is noticed, and one to a field that the route does not save is no conflict.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from knowledge.database import Scope
from policy.errors import InvalidInputError, NotFoundError
from voice_agent.web.problems import ErrorCode, Rejection
from voice_agent.web.routing import RequestContext

SEEN = "seen"
_ABSENT = object()
# They say that something was changed, and not what.
_VERSIONS = ("updated_at", "pin_version", "secret_version")


class Edit(NamedTuple):
    """One request to change a record, in one of its transactions."""

    ctx: RequestContext
    scope: Scope
    arguments: Mapping[str, Any]

    def of(self, name: str) -> Any:
        return self.arguments[name]


@dataclass(frozen=True)
class Editable:
    # As in "The line was changed".
    what: str
    # Locks the record, and returns it as the API shows it.
    hold: Callable[[Edit], Awaitable[object]]
    # Those that the route saves. `options.consent` is one inside another.
    fields: tuple[str, ...]
    saved_as_operator: bool = False


class _Check:
    """A service may take several transactions to save. Each is checked, up to the one that changes the record."""

    def __init__(
        self, editable: Editable, ctx: RequestContext, arguments: Mapping[str, Any], seen: Mapping[str, Any]
    ) -> None:
        self._editable, self._ctx, self._arguments, self._seen = editable, ctx, arguments, seen
        self._holders: set[object] = set()
        self.over = False

    @asynccontextmanager
    async def around(self, scope: Scope, as_operator: bool) -> AsyncIterator[None]:
        task = asyncio.current_task()
        # A transaction that is opened inside a checked one would wait for that one's lock.
        if self.over or task in self._holders or as_operator != self._editable.saved_as_operator:
            yield
            return
        self._holders.add(task)
        try:
            self._compare(before := await self._stored(scope))
            yield
            try:
                self.over = await self._stored(scope) != before
            except NotFoundError:
                self.over = True  # it was renamed
        finally:
            self._holders.remove(task)

    async def _stored(self, scope: Scope) -> dict[str, Any]:
        record = to_jsonable_python(await self._editable.hold(Edit(self._ctx, scope, self._arguments)))
        return {field: _at(record, field) for field in self._editable.fields}

    def _compare(self, stored: Mapping[str, Any]) -> None:
        changed = [field for field, value in stored.items() if _at(self._seen, field) not in (_ABSENT, value)]
        if not changed:
            return
        names = [field.rpartition(".")[2].removesuffix("_id") for field in changed if field not in _VERSIONS]
        which = f" ({', '.join(names).replace('_', ' ')})" if names else ""
        raise Rejection(
            ErrorCode.CONFLICT,
            f"The {self._editable.what} was changed elsewhere{which}, so nothing was saved.",
            "Make your changes to the newer version.",
            current=_nested(stored),
        )


@contextmanager
def checked(
    editable: Editable | None, ctx: RequestContext, arguments: Mapping[str, Any], seen: object
) -> Iterator[None]:
    """While the route runs."""
    # A route that compares `updated_at` itself needs the lock too.
    if editable is None or (seen is None and not hasattr(arguments["body"], "updated_at")):
        yield
        return
    if seen is not None and all(_at(seen, field) is _ABSENT for field in editable.fields):
        raise InvalidInputError(
            f"`{SEEN}` has none of the fields that this route saves.",
            f"Send the {editable.what} as you read it, with some of {', '.join(editable.fields)}.",
        )
    check = _Check(editable, ctx, arguments, seen if isinstance(seen, dict) else {})
    ctx.around_transactions = check.around
    try:
        yield
    finally:
        # Work that the route began may keep its database.
        check.over = True


def _at(record: object, field: str) -> Any:
    for name in field.split("."):
        record = record.get(name, _ABSENT) if isinstance(record, dict) else _ABSENT
    return record


def _nested(values: Mapping[str, Any]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for field, value in values.items():
        outer, _, name = field.rpartition(".")
        if value is not _ABSENT:
            (record.setdefault(outer, {}) if outer else record)[name] = value
    return record
