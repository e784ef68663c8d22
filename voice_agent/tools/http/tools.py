"""A service's operations, as tools of a session."""

import json
from typing import Any

from knowledge import mcp_servers
from knowledge.database import Database
from knowledge.mcp_servers import Listed, Server
from policy.errors import RefusedError
from voice_agent.runtime.addresses import vault
from voice_agent.runtime.settings import Settings
from voice_agent.tools.http import client, request
from voice_agent.tools.http.operation import Operation
from voice_agent.tools.http.service import Service, fingerprint
from voice_agent.tools.tool import Caller, Tool


def of_service(
    database: Database, settings: Settings, server: Server, listed: Listed, *, reads: bool
) -> Tool:
    async def current() -> tuple[Service, Operation]:
        """Read for each call, so that a new secret holds in live sessions."""
        async with database.account(server.account_id) as scope:
            service = Service.of(await mcp_servers.get(scope, server.id), vault(settings))
        operation = service.operation(listed.tool)
        if operation is None or fingerprint(operation) != listed.fingerprint:
            raise RefusedError("it has changed since it was granted")
        return service, operation

    async def complete(caller: Caller, given: dict[str, Any]) -> dict[str, Any]:
        """The owner approves the bound values too, and is not asked about a request that cannot be made."""
        service, operation = await current()
        values = request.completed(operation, given, caller.fact)
        request.built(service, operation, values)
        return values

    async def prepare() -> None:
        await current()

    async def run(_: Caller, values: dict[str, Any]) -> str:
        service, operation = await current()
        made = request.built(service, operation, values)
        return await client.send(service, made, settings.tool_result_bytes, only_reads=reads)

    # With `prepare`, the gate takes a call that passes its deadline for one that may have happened.
    schema, before = json.loads(listed.input_schema), None if reads else prepare
    return Tool(listed.name, listed.description, schema, run, before, complete, always_replaced=True)
