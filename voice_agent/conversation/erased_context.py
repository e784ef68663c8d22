"""Takes out of a live conversation what it has read of a call that has since been erased."""

import time
from datetime import datetime
from typing import TYPE_CHECKING
from uuid import UUID

from knowledge import readings
from knowledge.database import Database
from knowledge.journal.reading_entries import Forgot
from knowledge.journal.recorder import Recorder
from knowledge.readings import ERASED

if TYPE_CHECKING:
    # A runner that has had no conversation does not load it.
    from livekit.agents import llm


class ErasedContext:
    def __init__(self, database: Database, recorder: Recorder) -> None:
        self._database = database
        self._recorder = recorder
        self._found: dict[UUID, datetime] = {}
        self._taken: set[UUID] = set()
        # By time.time. Any turn in one of them may repeat the call, so none is shown.
        self._spans: list[tuple[float, float]] = []

    async def look(self) -> None:
        if self._recorder.has_read:
            session = self._recorder.session
            async with self._database.account(session.account_id) as scope:
                self._found |= await readings.erased(scope, session.id)

    def take(self, chat_ctx: "llm.ChatContext") -> bool:
        """Before a request. Whether there was a new erasure, which `shown` leaves out from now on."""
        if not (new := self._found.keys() - self._taken):
            return False
        self._taken |= new
        since = min(self._found[one].timestamp() for one in new)
        asked = [one.created_at for one in chat_ctx.messages() if one.role == "user"]
        # The turn that is being answered is the owner's own and is needed, unless tools have run for it already.
        is_new_turn = asked and asked[-1] >= chat_ctx.items[-1].created_at
        # A stored time is rounded.
        self._spans.append((since - 0.001, asked[-1] if is_new_turn else time.time()))
        self._recorder.record(Forgot(readings=tuple(new)))
        return True

    def covers(self, item: "llm.ChatItem") -> bool:
        return any(start <= item.created_at < end for start, end in self._spans)

    def shown(self, item: "llm.ChatItem") -> "llm.ChatItem":
        if not self.covers(item):
            return item
        if item.type == "function_call":
            return item.model_copy(update={"arguments": "{}"})
        if item.type == "function_call_output":
            return item.model_copy(update={"output": ERASED})
        if item.type == "message" and item.role != "system":
            return item.model_copy(update={"content": [ERASED], "extra": {}})
        return item
