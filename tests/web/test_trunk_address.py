"""A name that was public when it was saved can be made to lead inside."""

import socket
from types import SimpleNamespace
from unittest.mock import AsyncMock

from knowledge import lines
from telephony import dialling, trunks


async def test_a_trunk_from_the_api_is_not_dialled_once_its_name_leads_to_this_machine(
    console, internet, monkeypatch
):
    number, trunk = "+12025550109", {"address": "public.test:5060", "allowed_addresses": ["192.0.2.0/24"]}
    async with console.scope() as scope:
        await scope.run("assigned_numbers.add", number, None)
    await console.ask("POST", "/agents/{agent}/lines", {"number": number, "trunk": trunk})
    async with console.scope() as scope:
        leg = SimpleNamespace(line=await lines.find(scope, number), dial=AsyncMock(), drop=AsyncMock())
    monkeypatch.setattr(trunks, "outbound_trunk", AsyncMock())
    addresses, dialled, resolve = ["1.2.3.4", "127.0.0.1"], [], socket.getaddrinfo
    monkeypatch.setattr(
        socket,
        "getaddrinfo",
        lambda host, *rest: resolve(addresses.pop(0) if host == "public.test" else host, *rest),
    )

    for _ in range(2):
        failure = await dialling.dial(SimpleNamespace(call_seconds=60), None, leg, "+12025550177", 20)
        dialled.append(leg.dial.await_count)

    assert (dialled, "only public" in failure.problem) == ([1, 1], True)
