"""A request for a run whose answer was lost can be repeated, and is still one run."""

from collections.abc import Awaitable, Callable
from uuid import UUID

from knowledge import runs
from knowledge.database import Scope
from knowledge.runs import Run


async def once(scope: Scope, about: UUID, key: str | None, start: Callable[[], Awaitable[Run]]) -> Run:
    """The run of the earlier request with this key, else that of `start`. A run keeps the key of its last request."""
    if key is None:
        return await start()
    key = f"request {about} {key}"
    await scope.run("run_requests.lock", key)
    if earlier := await scope.value("runs.with_key", key):
        return await runs.get(scope, earlier)
    run = await start()
    await scope.run("run_requests.note", run.id, key)
    return run
