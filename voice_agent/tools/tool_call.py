"""One call on its way through the gate."""

import asyncio
import time
from collections.abc import Callable
from datetime import UTC, datetime

from knowledge.journal.entries import ToolEvent, ToolStatus
from knowledge.journal.recorder import Recorder
from policy.tools import Offered

CUT_MARKER = "\n[cut: the rest was too long]"


class ToolCall:
    """It goes on whatever becomes of the reply that made it, and writes each of its states to the journal."""

    def __init__(
        self,
        name: str,
        arguments: str,
        recorder: Recorder,
        most_bytes: int,
        *,
        unrecorded: bool,
        on_change: Callable[[], None],
    ) -> None:
        self.name = name
        self.arguments = arguments
        # Known once the call is found in the snapshot.
        self.offered: Offered | None = None
        self.private = False
        # None while it is being checked.
        self.status: ToolStatus | None = None
        # What the model is told, once the call is over.
        self.result: str | None = None
        # Set while the call does not move by itself: when it is held for the owner, and when it is over.
        self.idle = asyncio.Event()
        self.over = asyncio.Event()
        # Set when the model makes the same call again while this one is held.
        self.repeated = asyncio.Event()
        # By time.time.
        self.ended_at = float("inf")
        self._recorder = recorder
        self._on_change = on_change
        self._most_bytes = most_bytes
        self._unrecorded = unrecorded
        self._event = ToolEvent(tool=name[:200], status=ToolStatus.RUNNING, reason="")
        self._started: float | None = None

    def hold(self) -> None:
        self._record(ToolStatus.HELD, "it waits for the owner's approval")
        self.set_idle(True)

    def set_idle(self, idle: bool) -> None:
        """A held call is no longer idle once it has its answer."""
        if idle:
            self.idle.set()
        else:
            self.idle.clear()
        self._on_change()

    def start(self, reason: str) -> None:
        self._started = time.monotonic()
        self._record(ToolStatus.RUNNING, reason)

    def finish(self, status: ToolStatus, reason: str, result: str) -> None:
        self.result, self.ended_at = self._cut(result), time.time()
        self._record(status, reason)
        self.over.set()
        self.set_idle(True)

    def _record(self, status: ToolStatus, reason: str) -> None:
        self.status = status
        ran = self._started is not None and self.result is not None
        self._recorder.record(
            ToolEvent(
                id=self._event.id,
                at=self._event.at,
                tool=self.name[:200],
                status=status,
                reason=reason,
                arguments=None if self._unrecorded else self._cut(self.arguments),
                result=None if self.private or self._unrecorded else self.result,
                duration_ms=round(1000 * (time.monotonic() - (self._started or 0))) if ran else None,
                ended_at=None if self.result is None else datetime.fromtimestamp(self.ended_at, UTC),
            )
        )

    def _cut(self, text: str) -> str:
        encoded = text.encode(errors="replace")
        if len(encoded) <= self._most_bytes:
            return encoded.decode()
        return encoded[: self._most_bytes - len(CUT_MARKER)].decode(errors="ignore") + CUT_MARKER
