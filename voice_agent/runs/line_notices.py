"""Tells an owner that their line is in trouble: once for each spell of a kind, and not for a blip.

A runner does it, since a gateway that is gone cannot.
"""

import time
from uuid import UUID

from knowledge import dials, line_states, lines, notices
from knowledge.database import Database

NOTICE = "line"
_BLIP_SECONDS = 60
# These do not pass by themselves.
_AT_ONCE = ("password", "one_way_audio", "no_audio", "encryption")


class LineNotices:
    def __init__(self) -> None:
        # By this process's clock: after a night switched off, the stored times make every start look like an outage.
        self._first_seen: dict[UUID, float] = {}

    async def look(self, database: Database) -> None:
        every = await lines.of_all_accounts(database)
        if not every:
            return
        async with database.operator() as scope:
            await dials.delete_expired(scope)
            states = await line_states.of_lines(scope, every)
        now = time.monotonic()
        self._first_seen = {key: self._first_seen.get(key, now) for key, one in states.items() if one.problem}
        for line in every:
            if (state := states.get(line.id)) is None or (problem := state.problem) is None:
                continue
            if problem.kind in _AT_ONCE or now - self._first_seen[line.id] >= _BLIP_SECONDS:
                spell = f"{line.id} {problem.kind} {state.since}"
                async with database.account(line.account_id) as scope:
                    await notices.post(
                        scope, NOTICE, spell, f"Line {line.number}: {problem.cause} {problem.remedy}"
                    )
