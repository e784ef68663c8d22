import asyncio
import socket
import struct

from tests.rig.waiting import eventually


async def test_a_client_that_resets_a_stream_before_its_first_event_is_no_failure(
    console, caplog, monkeypatch
):
    reached, over = asyncio.Event(), asyncio.Event()

    async def record(route, ctx, *_):
        reached.set()
        await eventually(lambda: ctx.request.transport is None)
        asyncio.current_task().add_done_callback(lambda _: over.set())

    monkeypatch.setattr("voice_agent.web.audit_trail.record", record)
    host = console.url.removeprefix("http://")
    with socket.create_connection(("127.0.0.1", int(host.partition(":")[2]))) as client:
        client.sendall(
            f"GET /api/events HTTP/1.1\r\nHost: {host}\r\nAuthorization: Bearer {console.token}\r\n\r\n".encode()
        )
        await reached.wait()
        client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    await over.wait()

    assert [one.getMessage() for one in caplog.records if one.levelname == "ERROR"] == []
