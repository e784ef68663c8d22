"""An agent's states, the steps between them, and what it takes on in each."""

import shlex
from enum import StrEnum


class State(StrEnum):
    BOOTING = "booting"
    IDLE = "idle"
    ACTIVE = "active"
    PAUSING = "pausing"
    PAUSED = "paused"
    RESUMING = "resuming"
    STOPPING = "stopping"
    STOPPED = "stopped"
    FAILED = "failed"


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


def way_on(name: str, state: State) -> str:
    """What its owner can do to have an agent in this state active."""
    if state in _OPEN:
        return "" if state is State.ACTIVE else "It becomes active by itself, once a runner is running."
    verb = "resume" if state in (State.PAUSING, State.PAUSED) else "start"
    wait = "Once it has finished what it is doing, run" if state in (State.PAUSING, State.STOPPING) else "Run"
    return f"{wait} `voice-agent agent {verb} {shlex.quote(name)}`."
