"""A call's limits in time. They go by the clock and by words, so neither a stalled model nor noise holds them off."""

import math
import time
from collections.abc import Callable

from knowledge.sessions import EndReason
from voice_agent.conversation.turn_events import Activity
from voice_agent.conversation.turn_machine import TurnMachine
from voice_agent.runtime.settings import Settings
from voice_agent.worker.room_status import REST_SECONDS

# A long answer, a slow model and a noisy line all look alike, and get this many times as long as silence does.
_PATIENCE = 3
# On a small machine, a local chat model can need minutes to read a call's prompt for the first time.
_LOCAL_PATIENCE = 10


class Timers:
    def __init__(
        self,
        settings: Settings,
        turns: TurnMachine,
        prompt: Callable[[], None],
        *,
        local_model: bool = False,
        held: Callable[[], bool] = lambda: False,
    ) -> None:
        """`prompt` asks whether anyone is still there. `held` is whether the network says that we are on hold."""
        self._held = held
        self._signalled = False
        self._patience = _LOCAL_PATIENCE if local_model else _PATIENCE
        self._settings = settings
        self._turns = turns
        self._prompt = prompt
        self._prompted = self._agents_turn = False
        self._last_sign = self._idle_since = math.inf
        self._held_since: float | None = None

    @property
    def on_hold(self) -> bool:
        return self._held_since is not None

    def heard(self) -> None:
        """Music does not end a hold that the network has signalled."""
        self._last_sign, self._prompted = time.monotonic(), False
        self._held_since = self._held_since if self._signalled else None
        self._turns.wake()

    def hold(self) -> None:
        self._held_since = self._held_since or time.monotonic()
        self._turns.wake()

    async def run_out(self) -> EndReason:
        """They start when this is called: at the answer."""
        self._last_sign = time.monotonic()
        longest = self._last_sign + self._settings.call_seconds
        while (now := time.monotonic()) < longest:
            self._follow_signal()
            # Two people may keep each other on hold for as long as they like.
            if self._held_since is not None and Activity.TRANSFER not in self._turns.state.under_way:
                due, reason = self._held_since + self._settings.hold_seconds, EndReason.HOLD_LIMIT
            else:
                due, reason = self._track_silence(now), EndReason.SILENCE
            if now < due:
                await self._turns.changed(min(due, longest))
            elif self._prompted or self.on_hold:
                return reason
            else:
                self._prompted = True
                self._prompt()
        return EndReason.TIME_LIMIT

    def _follow_signal(self) -> None:
        if (held := self._held()) != self._signalled:
            self._signalled = held
            (self.hold if held else self.heard)()

    def _track_silence(self, now: float) -> float:
        """Notes who has the turn. Returns when the prompt is due, or after the prompt the end."""
        state, was_agents_turn = self._turns.state, self._agents_turn
        # A script has bounds of its own.
        self._agents_turn = (
            state.agent_speaks or state.awaiting_answer or Activity.TRANSFER in state.under_way
        )
        self._idle_since = math.inf if state.busy else min(self._idle_since, now)
        if (was_agents_turn or self._agents_turn) and not self._prompted:
            self._last_sign = now
        seconds = self._settings.silence_seconds / (1 if self._prompted else 2)
        if_idle = max(self._last_sign + seconds, self._idle_since + REST_SECONDS)
        return min(if_idle, self._last_sign + seconds * self._patience)
