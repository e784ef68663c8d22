"""Whether a worker can serve one more session."""

from enum import StrEnum
from typing import NamedTuple

# Joining is a session's busiest moment, and what it will cost LiveKit and the voice has not been measured yet.
_JOINING_WEIGHT = 2
# The scheduler gives sessions this part of their share whatever else runs, since they sleep most of the time.
_ASSURED = 0.4
_SESSION_BYTES = 150 * 2**20
_SPARE_BYTES = 200 * 2**20


class Full(StrEnum):
    """Why a worker takes no session."""

    DRAINING = "draining"
    SESSIONS = "sessions"
    LOCAL_MODELS = "local_models"
    MEMORY = "memory"
    CPU = "cpu"

    @property
    def problem(self) -> str:
        return f"No worker could take the call: {_CAUSES[self]}. Try again in a moment."


_CAUSES = {
    Full.DRAINING: "one is being stopped or restarted",
    Full.SESSIONS: "one has all the sessions that VOICE_AGENT_WORKER_SESSIONS allows",
    Full.LOCAL_MODELS: "the local models are busy with other conversations (VOICE_AGENT_LOCAL_SESSIONS)",
    Full.MEMORY: "there is too little free memory",
    Full.CPU: "the processors are too busy (VOICE_AGENT_WORKER_CPU_PERCENT)",
}


class Limits(NamedTuple):
    sessions: int
    local_sessions: int
    # Of all cores, from 0 to 1. None lets them be as busy as they get.
    cpu_share: float | None


class Sessions(NamedTuple):
    """The worker's own. `total` includes those that are joining."""

    total: int
    joining: int = 0


class Usage(NamedTuple):
    """Processor time is in cores."""

    cores: float
    # By one session that has joined.
    per_session: float
    # By everything but this worker's sessions.
    by_others: float
    free_bytes: int


def why_full(sessions: Sessions, usage: Usage, limits: Limits) -> Full | None:
    if not sessions.total:
        return None
    if sessions.total >= limits.sessions:
        return Full.SESSIONS
    joining = sessions.joining + 1
    if usage.free_bytes < _SPARE_BYTES + joining * _SESSION_BYTES:
        return Full.MEMORY
    if limits.cpu_share is None:
        return None
    allowed = limits.cpu_share * usage.cores
    if (sessions.total + 1) * usage.per_session <= _ASSURED * allowed:
        return None
    weighted = sessions.total - sessions.joining + _JOINING_WEIGHT * joining
    return Full.CPU if usage.by_others + weighted * usage.per_session > allowed else None


def why_not_local(local_sessions: int, limits: Limits) -> Full | None:
    """For a session that would use the local chat model or recogniser, beside so many that do."""
    return Full.LOCAL_MODELS if local_sessions >= limits.local_sessions else None
