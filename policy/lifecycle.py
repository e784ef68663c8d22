"""An agent's states, the steps between them, and what it takes on in each."""

import shlex
from enum import StrEnum


class State(StrEnum):
    """An agent's state. It outlasts restarts."""

    BOOTING = "booting"
    """It waits for a runner to start its roles."""
    IDLE = "idle"
    """It has `autostart: false`, and waits for `agent start`."""
    ACTIVE = "active"
    """It takes work."""
    PAUSING = "pausing"
    """It takes nothing new, and finishes its sessions and runs."""
    PAUSED = "paused"
    """Callers are turned away unanswered. Tasks and events wait, and a scheduled call becomes a notice."""
    RESUMING = "resuming"
    """It handles the events that waited, in order."""
    STOPPING = "stopping"
    """As `pausing`."""
    STOPPED = "stopped"
    """As `paused`, and the process of its roles has ended."""
    FAILED = "failed"
    """Its roles' process could not be started, or its `.env` could not be decrypted."""


_NEXT = {
    State.BOOTING: {State.IDLE, State.ACTIVE, State.FAILED, State.STOPPING},
    State.IDLE: {State.BOOTING, State.STOPPING},
    State.ACTIVE: {State.PAUSING, State.STOPPING},
    State.PAUSING: {State.PAUSED, State.STOPPING},
    State.PAUSED: {State.RESUMING, State.STOPPING},
    State.RESUMING: {State.ACTIVE, State.STOPPING},
    State.STOPPING: {State.STOPPED},
    State.STOPPED: {State.BOOTING},
    State.FAILED: {State.BOOTING},
}
_OPEN = frozenset({State.BOOTING, State.ACTIVE, State.RESUMING})


def may_go(state: State, to: State) -> bool:
    return to in _NEXT[state]


def takes_work(state: State) -> bool:
    return state in _OPEN


def how_to_activate(name: str, state: State) -> str:
    """What its owner can do to have an agent in this state active."""
    if state in _OPEN:
        return "" if state is State.ACTIVE else "It becomes active by itself, once a runner is running."
    verb = "resume" if state in (State.PAUSING, State.PAUSED) else "start"
    wait = "Once it has finished what it is doing, run" if state in (State.PAUSING, State.STOPPING) else "Run"
    return f"{wait} `voice-agent agent {verb} {shlex.quote(name)}`."
