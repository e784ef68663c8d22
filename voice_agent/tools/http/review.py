"""A tool before and after a change, for the owner's review."""

from knowledge.mcp_servers import Listed, Server, Transport
from knowledge.secrets import Vault
from voice_agent.tools.http.operation import Operation
from voice_agent.tools.http.service import Service, fingerprint
from voice_agent.tools.mcp.tool_definitions import definition

_OPERATORS = "(only the command line shows this)"


def compared(server: Server, tool: Listed, vault: Vault, *, operator: bool) -> tuple[str, str]:
    """The first is empty for a new tool. An HTTP tool's request comes before what the model is told of it."""
    before = definition(tool.previous_description, tool.previous_input_schema)
    now = definition(tool.description, tool.input_schema)
    if server.transport is not Transport.API:
        return before, now
    service = Service.of(server, vault)

    def with_request(text: str, operations: tuple[Operation, ...]) -> str:
        whole = operator or service.public_only
        lines = [line for one in operations if one.name == tool.tool for line in _request(one, whole=whole)]
        return text and "\n".join([*map(service.hidden_in, lines), text])

    return with_request(before, service.replaced), with_request(now, service.operations)


def _request(operation: Operation, *, whole: bool) -> list[str]:
    lines = [
        f"{operation.method} {operation.url if whole else _OPERATORS}",
        "It only reads." if operation.only_reads else "It changes something.",
        *["Its body is a form."] * operation.form,
    ]
    for one in operation.parameters:
        if one.fixed is not None:
            source = f"always {one.fixed if whole else _OPERATORS}"
        else:
            source = f"bound to {one.bound_to}" if one.bound_to else "from the model"
        lines.append(f"{one.place}.{one.name}: {source}")
    # So that a change shows even in what is hidden.
    return [*lines, f"Version {fingerprint(operation)[:8]}"]
