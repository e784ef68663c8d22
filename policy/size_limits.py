"""Counting what another program sends as it arrives, so that an answer without end cannot fill the memory."""

from collections.abc import AsyncIterable, AsyncIterator

from policy.errors import UnavailableError

MIB = 2**20


class TooLargeError(UnavailableError):
    def __init__(self, most_bytes: int) -> None:
        super().__init__(f"It sent more than {most_bytes / MIB:g} MiB in one answer, which was broken off.")


async def limited(
    parts: AsyncIterable[bytes], most_bytes: int, *, per_line: bool = False
) -> AsyncIterator[bytes]:
    """Give it the parts once they are unpacked. `per_line` is for a stream that stays open for many messages."""
    count = 0
    async for part in parts:
        end = part.find(b"\n") if per_line else -1
        count += len(part) if end < 0 else end
        if count > most_bytes:
            raise TooLargeError(most_bytes)
        if end >= 0:
            count = len(part) - part.rfind(b"\n") - 1
        yield part


async def read(parts: AsyncIterable[bytes], most_bytes: int) -> bytes:
    return b"".join([part async for part in limited(parts, most_bytes)])
