"""A session that keeps no copy of its events."""

from typing import Any

from livekit import rtc
from livekit.agents import AgentSession


class UnrecordedSession(AgentSession[None]):
    """livekit-agents keeps each for a report to its cloud, which is never sent. That is over 1 MB a minute."""

    def emit(self, event: Any, arg: Any) -> None:
        rtc.EventEmitter.emit(self, event, arg)
