"""A size limit for what a server answers to a notification.

Apprise reads whole answers with requests and smtplib, and neither takes a limit. So the two methods that do the
reading are wrapped, and only a thread that asks for it is affected.
"""

import io
import smtplib
from collections.abc import Iterator
from contextvars import ContextVar
from functools import cache
from typing import Any

import urllib3

from policy.size_limits import MIB

_MOST_BYTES = MIB
_limited: ContextVar[bool] = ContextVar("limited", default=False)


def limit_in_this_thread() -> None:
    _install()
    _limited.set(True)


class _Replies(io.BufferedReader):
    """All of one mail server's. Past the limit they read as a closed connection."""

    _count = 0

    def readline(self, size: int | None = -1, /) -> bytes:
        self._count += len(line := super().readline(size))
        return line if self._count <= _MOST_BYTES else b""


@cache
def _install() -> None:
    stream, getreply = urllib3.HTTPResponse.stream, smtplib.SMTP.getreply

    def limited_stream(self: urllib3.HTTPResponse, *given: Any, **named: Any) -> Iterator[bytes]:
        """Cut and not failed, since the status has already said whether the notification arrived."""
        count = 0
        for part in stream(self, *given, **named):
            if (count := count + len(part)) > _MOST_BYTES and _limited.get():
                self.close()
                return
            yield part

    def limited_getreply(self: smtplib.SMTP) -> tuple[int, bytes]:
        if _limited.get() and self.file is None and self.sock:
            self.file = _Replies(self.sock.makefile("rb", 0))
        return getreply(self)

    urllib3.HTTPResponse.stream = limited_stream  # type: ignore[method-assign,assignment]
    smtplib.SMTP.getreply = limited_getreply  # type: ignore[method-assign]
