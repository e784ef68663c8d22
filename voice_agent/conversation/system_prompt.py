"""A session's prompt. It changes only when the soul, the maxims or the plans do, so that providers can cache it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from knowledge import documents, memories, plans
from knowledge.database import Database, Scope
from knowledge.recall.search import Reach
from policy.channels import PHONE_CHANNELS, Capability, ceiling
from voice_agent.conversation import prompt
from voice_agent.conversation.variables import Variables
from voice_agent.language.current import CurrentLanguage

logger = logging.getLogger(__name__)


class SystemPrompt:
    def __init__(
        self, database: Database, reach: Reach, frame: prompt.Frame, language: CurrentLanguage
    ) -> None:
        # Whatever else has to be looked at again for each turn.
        self.beside: list[Callable[[], Awaitable[object]]] = []
        self._database = database
        self._reach = reach
        self._frame = frame
        self._language = language
        self._refreshing: asyncio.Task[None] | None = None
        self._stored = ""
        # Set once the snapshot is stored, which must not hold them.
        self.variables = Variables()
        # Nor what the model may know of a returning caller.
        self.caller = ""

    @property
    def text(self) -> str:
        stored = self._stored.replace(
            prompt.speak(self._language.first), prompt.speak(self._language.code), 1
        )
        return "\n".join(filter(None, (self.variables.added_to(stored), self.caller)))

    async def load(self, scope: Scope) -> None:
        agent, channel, contact_id, *_ = self._reach
        soul = (
            None if channel in PHONE_CHANNELS else await documents.current(scope, agent, documents.Kind.SOUL)
        )
        self._stored = prompt.whole(
            self._frame,
            soul.text if soul else "",
            await memories.maxims(scope, agent, channel, contact_id, for_a_call=self._reach.for_a_call),
            await plans.in_brief(scope, agent.id) if Capability.PLANS in ceiling(channel) else [],
        )

    def refresh(self) -> "asyncio.Task[None]":
        """In the background. While Postgres is away the prompt stays as it is."""
        if self._refreshing is None or self._refreshing.done():
            self._refreshing = asyncio.create_task(self._read())
        return self._refreshing

    def close(self) -> None:
        if self._refreshing:
            self._refreshing.cancel()

    async def _read(self) -> None:
        try:
            async with self._database.account(self._reach.agent.account_id) as scope:
                await self.load(scope)
            for look in self.beside:
                await look()
        except Exception:
            logger.warning("The prompt could not be read again", exc_info=True)
