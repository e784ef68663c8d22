"""A call's limits in time. They go by the clock and by words, so neither a stalled model nor noise holds them off.

The caller's silence is counted only while they could speak. Our own work has a limit of its own.
"""

import math
import time
from collections.abc import Callable

from knowledge.sessions import EndReason
from voice_agent.conversation.turn_events import Activity, Failed
from voice_agent.conversation.turn_machine import TurnMachine
from voice_agent.runtime.settings import Settings
from voice_agent.worker.ending import STALLED
from voice_agent.worker.room_status import REST_SECONDS

# A long answer and a noisy line look alike. They get this many times as long as silence does, and so does our work.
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
        # The state as it was last seen, and for how long we have kept the caller waiting since either side spoke.
        self._seen, self._seen_at, self._worked = turns.state, math.inf, 0.0
        self._has_used_a_tool = False

    @property
    def on_hold(self) -> bool:
        return self._held_since is not None

    def heard(self) -> None:
        """Music does not end a hold that the network has signalled."""
        self._last_sign, self._prompted = time.monotonic(), False
        self._seen_at, self._worked, self._has_used_a_tool = self._last_sign, 0.0, False
        self._held_since = self._held_since if self._signalled else None
        self._turns.wake()

    def hold(self) -> None:
        self._held_since = self._held_since or time.monotonic()
        self._turns.wake()

    async def run_out(self) -> EndReason:
        """They start when this is called: at the answer."""
        self._last_sign = self._seen_at = time.monotonic()
        longest = self._last_sign + self._settings.call_seconds
        while (now := time.monotonic()) < longest:
            self._follow_signal()
            # Two people may keep each other on hold for as long as they like.
            if self._held_since is not None and Activity.TRANSFER not in self._turns.state.under_way:
                due, reason = self._held_since + self._settings.hold_seconds, EndReason.HOLD_LIMIT
            else:
                due, reason = self._track_silence(now)
            if now < due:
                await self._turns.changed(min(due, longest))
            elif reason is EndReason.ERROR:
                self._turns.send(Failed(STALLED))
                return reason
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

    def _track_silence(self, now: float) -> tuple[float, EndReason]:
        """Notes who has the turn. Returns when the prompt is due, or the end and its reason."""
        state, was_agents_turn = self._turns.state, self._agents_turn
        self._leave_out_our_time(now)
        # A script has bounds of its own.
        self._agents_turn = (
            state.agent_speaks or state.awaiting_answer or Activity.TRANSFER in state.under_way
        )
        self._idle_since = math.inf if state.busy else min(self._idle_since, now)
        if (was_agents_turn or self._agents_turn) and not self._prompted:
            self._last_sign = now
        if state.keeps_user_waiting:
            return now + self._longest_work() - self._worked, EndReason.ERROR
        if state.agent_speaks:
            return math.inf, EndReason.SILENCE
        seconds = self._settings.silence_seconds / (1 if self._prompted else 2)
        if_idle = max(self._last_sign + seconds, self._idle_since + REST_SECONDS)
        return min(if_idle, self._last_sign + seconds * self._patience), EndReason.SILENCE

    def _leave_out_our_time(self, now: float) -> None:
        before, passed = self._seen, now - self._seen_at
        self._seen, self._seen_at = self._turns.state, now
        if before.keeps_user_waiting or before.agent_speaks:
            self._last_sign += passed
        if before.agent_speaks:
            self._worked, self._has_used_a_tool = 0.0, False
        elif before.keeps_user_waiting:
            self._worked += passed
        self._has_used_a_tool |= Activity.TOOL_CALL in self._seen.under_way

    def _longest_work(self) -> float:
        settings = self._settings
        # Reaching a tool's server may take as long as the tool.
        for_a_tool = settings.approval_seconds + 2 * settings.tool_deadline_seconds
        return settings.silence_seconds * self._patience + (for_a_tool if self._has_used_a_tool else 0)
