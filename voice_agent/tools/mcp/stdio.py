"""A server that is a command. The official client's transport would keep a line of any length in memory."""

import asyncio
import contextlib
import json
import os
import signal
from collections.abc import AsyncIterator, Callable
from typing import Any

import anyio
from anyio.abc import Process
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp import StdioServerParameters, types
from mcp.client.stdio import get_default_environment
from mcp.os.posix.utilities import terminate_posix_process_tree
from mcp.shared.message import SessionMessage

from policy import size_limits
from policy.size_limits import TooLargeError

_EXIT_SECONDS = 2
_COMPLAINT_BYTES = 100_000
_CLOSED = (anyio.ClosedResourceError, anyio.BrokenResourceError, OSError)


@contextlib.asynccontextmanager
async def started(
    server: StdioServerParameters,
    most_bytes: int,
    exceeded: Callable[[TooLargeError], None],
    complaints: bytearray | None,
) -> AsyncIterator[Any]:
    """`complaints` gets the end of its error output."""
    process = await anyio.open_process(
        [server.command, *server.args],
        env=get_default_environment() | (server.env or {}),
        cwd=server.cwd,
        stderr=asyncio.subprocess.DEVNULL if complaints is None else asyncio.subprocess.PIPE,
        start_new_session=True,
    )
    arrived, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
    outgoing, to_send = anyio.create_memory_object_stream[SessionMessage]()
    with arrived, incoming, outgoing, to_send:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(_read, process, arrived, most_bytes, exceeded)
            tasks.start_soon(_write, process, to_send, arrived)
            if complaints is not None:
                tasks.start_soon(_keep_complaints, process, complaints)
            try:
                yield incoming, outgoing
            finally:
                incoming.close()
                with anyio.CancelScope(shield=True):
                    await _stop(process)
                tasks.cancel_scope.cancel()


async def _read(
    process: Process,
    arrived: MemoryObjectSendStream[SessionMessage | Exception],
    most_bytes: int,
    exceeded: Callable[[TooLargeError], None],
) -> None:
    assert process.stdout
    pending = bytearray()
    with arrived, contextlib.suppress(*_CLOSED):
        try:
            async for part in size_limits.limited(process.stdout, most_bytes, per_line=True):
                pending += part
                if b"\n" in part:
                    *lines, pending = pending.split(b"\n")
                    for line in lines:
                        await arrived.send(_message(line.decode(errors="replace")))
        except TooLargeError as error:
            exceeded(error)
            os.killpg(process.pid, signal.SIGKILL)


def _message(line: str) -> SessionMessage | Exception:
    try:
        return SessionMessage(types.jsonrpc_message_adapter.validate_json(line, by_name=False))
    except ValueError:
        # Such as half a surrogate pair in a result. Its request would otherwise wait out its deadline.
        with contextlib.suppress(ValueError, RecursionError, LookupError, TypeError):
            if "result" in (fields := json.loads(line)):
                error = types.ErrorData(code=types.PARSE_ERROR, message="Its result cannot be read.")
                return SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=fields["id"], error=error))
    # Without the line, which may hold speech and would reach a log.
    return ValueError("The server wrote a line that is no message.")


async def _write(
    process: Process,
    to_send: MemoryObjectReceiveStream[SessionMessage],
    arrived: MemoryObjectSendStream[SessionMessage | Exception],
) -> None:
    assert process.stdin
    try:
        with to_send:
            async for one in to_send:
                written = one.message.model_dump_json(by_alias=True, exclude_unset=True)
                await process.stdin.send(f"{written}\n".encode())
    except _CLOSED:
        arrived.close()


async def _keep_complaints(process: Process, complaints: bytearray) -> None:
    assert process.stderr
    with contextlib.suppress(*_CLOSED):
        async for part in process.stderr:
            complaints += part
            del complaints[:-_COMPLAINT_BYTES]


async def _stop(process: Process) -> None:
    """As the specification has it: its input is closed, and then it is asked, and then made, to end."""
    assert process.stdin
    with anyio.move_on_after(_EXIT_SECONDS), contextlib.suppress(*_CLOSED):
        await process.stdin.aclose()
        await process.wait()
    if process.returncode is None:
        await terminate_posix_process_tree(process, _EXIT_SECONDS)
    with anyio.move_on_after(_EXIT_SECONDS), contextlib.suppress(*_CLOSED):
        await process.aclose()
