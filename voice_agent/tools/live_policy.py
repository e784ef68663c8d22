"""What is left of a session's snapshot, now that the owner may have revoked some of it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from uuid import UUID

from policy.channels import Channel
from policy.delegation import Ancestor
from policy.errors import VoiceAgentError
from policy.resolution import Inputs, Policy, current_decision
from policy.tools import Offered, Withheld, authorise

logger = logging.getLogger(__name__)


class LivePolicy:
    def __init__(
        self,
        snapshot: Policy,
        inputs_of: Callable[[UUID, Channel], Awaitable[Inputs]],
        holders: Sequence[Ancestor],
    ) -> None:
        """`holders` are the session's own agent and channel, and for a subagent each above it."""
        self._inputs_of = inputs_of
        self._holders = holders
        self._reads: set[asyncio.Task[bool]] = set()
        self.offered: dict[str, Offered] = {tool.name: tool for tool in snapshot.tools}
        # A tool that is lost stays so: granting it again is a new grant, which waits for the next session.
        self.withheld: dict[str, Withheld] = {tool.name: tool for tool in snapshot.withheld}

    async def refresh(self, seconds: float) -> bool:
        """Whether Postgres answered in time. A late answer counts for the next call."""
        task = asyncio.create_task(self._read())
        self._reads.add(task)
        task.add_done_callback(self._reads.discard)
        await asyncio.wait([task], timeout=seconds)
        return task.done() and task.result()

    def lose(self, name: str, reason: str) -> None:
        if tool := self.offered.pop(name, None):
            self.withheld[name] = Withheld(name, tool.server, tool.tool, reason)

    async def _read(self) -> bool:
        try:
            every = [
                (channel, await self._inputs_of(agent_id, channel)) for agent_id, channel in self._holders
            ]
        except VoiceAgentError:
            logger.warning("Revocations could not be read", exc_info=True)
            return False
        for channel, inputs in every:
            now = authorise(channel, inputs.tools, inputs.grants)
            for name, tool in list(self.offered.items()):
                if isinstance(current := current_decision(tool, now), Offered):
                    self.offered[name] = current
                else:
                    self.lose(name, f"revoked during the session: {current.reason}")
        return True
