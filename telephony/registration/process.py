"""The SIP client's process, and the lines of JSON that pass to and from it."""

import asyncio
import contextlib
import hashlib
import json
from collections.abc import AsyncIterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from knowledge.lines import Registration
from policy import public_addresses

SOURCE = Path(__file__).with_name("sip_client")
Message = dict[str, Any]
# It has two seconds to hang up, and two to sign off.
_EXIT_SECONDS = 5
_MOST_UNREAD_BYTES = 1 << 20


@dataclass(frozen=True)
class Timing:
    """In seconds."""

    # Routers forget an idle UDP connection after as little as 30.
    ping: float = 20
    # The longest that a restart of the registrar can go unnoticed.
    refresh: float = 60
    reply: float = 6
    # A call ends when nothing at all has come from the other party for this long.
    no_audio: float = 60
    # A call without audio shows a fault if it lasted this long.
    one_way: float = 5


class SipProcess:
    def __init__(self, child: asyncio.subprocess.Process, registration: Registration) -> None:
        assert child.stdin
        assert child.stdout
        self._input, self._output, self._registration = child.stdin, child.stdout, registration

    def send(self, **message: object) -> None:
        if not self._input.is_closing():
            self._input.write(json.dumps(message).encode() + b"\n")

    @property
    def is_behind(self) -> bool:
        return self._input.transport.get_write_buffer_size() > _MOST_UNREAD_BYTES

    async def messages(self) -> AsyncIterator[Message]:
        """Until the process ends."""
        while (line := await self._output.readline()).endswith(b"\n"):
            message = json.loads(line)
            if message["event"] == "address":
                self.send(do="permit", address=message["address"], allowed=self._permits(message["address"]))
            else:
                yield message

    def _permits(self, address: str) -> bool:
        at_home = self._registration.home_network and public_addresses.on_home_network(address)
        return at_home or public_addresses.objection(address) is None


@contextlib.asynccontextmanager
async def started(
    program: Path, registration: Registration, password: str, timing: Timing, line_id: str | None
) -> AsyncIterator[SipProcess]:
    """Without a line's id it only tries the password."""
    # In a session of its own, so that Ctrl-C does not end it before it has hung up.
    child = await asyncio.create_subprocess_exec(
        program,
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        start_new_session=True,
        limit=1 << 20,
    )
    assert child.stdin
    try:
        process = SipProcess(child, registration)
        proxy = urlsplit(f"//{registration.proxy or ''}")
        process.send(
            user=quote(registration.user, safe="!*'()&=+$,%"),
            auth_user=registration.auth_username or registration.user,
            password=password,
            host=registration.host.strip("[]"),
            port=registration.port,
            proxy_host=proxy.hostname,
            proxy_port=proxy.port,
            transport=registration.transport,
            authority=registration.authority,
            public_only=registration.public_only,
            instance=hashlib.sha256((line_id or "").encode()).hexdigest()[:10],
            prove=line_id is None,
            **asdict(timing),
        )
        yield process
    finally:
        child.stdin.close()
        try:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(child.communicate(), _EXIT_SECONDS)
        finally:
            if child.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    child.kill()
                await child.wait()
