"""Holds a call until the owner has decided: in the conversation, or by command. The row in Postgres is the truth."""

import asyncio
import contextlib
import json
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from knowledge import approvals
from knowledge.approvals import Status, Way
from knowledge.database import Database, DatabaseAwayError
from knowledge.sessions import Session
from policy.channels import OWNER_CHANNELS, Channel
from policy.errors import RefusedError
from policy.read_back import ReadBack, read_back
from policy.tools import Offered
from voice_agent.tools.tool_call import ToolCall

_POLL_SECONDS = 0.4


class Reply(NamedTuple):
    approved: bool
    way: Way


# Puts a read-back to the owner, and returns their answer. It is cancelled when the call is settled otherwise.
Approver = Callable[[ToolCall, ReadBack], Awaitable[Reply]]


class PendingApprovals:
    def __init__(self, database: Database, session: Session, seconds: float) -> None:
        self._database = database
        self._session = session
        self._seconds = seconds

    async def until_decided(
        self,
        call: ToolCall,
        offered: Offered,
        arguments: dict[str, Any],
        still_allowed: Callable[[], Awaitable[bool]],
        approver: Approver | None,
    ) -> Status:
        """USED if the call may now run, once. DatabaseAwayError if it could not be put to the owner at all."""
        exact = json.dumps(arguments, ensure_ascii=False)
        async with self._database.account(self._session.account_id) as scope:
            approval_id = await approvals.request(
                scope, self._session.id, offered.address, exact, self._seconds
            )
        call.hold()
        # Whoever is on any other channel is not the owner, whatever they say.
        approver = approver if self._session.channel in OWNER_CHANNELS else None
        asking = asyncio.ensure_future(
            approver(call, read_back(offered, arguments, written=self._session.channel is Channel.OWNER_TEXT))
            if approver
            else asyncio.Future()
        )
        try:
            async with asyncio.timeout(self._seconds + 2 * _POLL_SECONDS):
                while True:
                    await (
                        asyncio.sleep(_POLL_SECONDS)
                        if asking.done()
                        else asyncio.wait([asking], timeout=_POLL_SECONDS)
                    )
                    reply: Reply | None = asking.result() if asking.done() else None
                    allowed = await still_allowed()
                    with contextlib.suppress(DatabaseAwayError):
                        async with self._database.account(self._session.account_id) as scope:
                            if not allowed:
                                await approvals.cancel(scope, approval_id)
                            elif reply:
                                with contextlib.suppress(RefusedError):  # the command came first
                                    await approvals.decide(scope, approval_id, *reply)
                            used = await approvals.use(scope, approval_id, exact)
                            status = (await approvals.get(scope, approval_id)).status
                        # A yes that came between those two statements is used at the next look.
                        if used or status not in (Status.PENDING, Status.APPROVED, Status.USED):
                            return status
                    if reply and not reply.approved:
                        return Status.DECLINED
        except TimeoutError:
            return Status.EXPIRED
        finally:
            asking.cancel()

    async def until_answered(
        self,
        call: ToolCall,
        offered: Offered,
        arguments: dict[str, Any],
        still_allowed: Callable[[], Awaitable[bool]],
        approver: Approver | None,
    ) -> Status:
        """For the owner on the phone. Only their answer there counts, and no row holds words that may lack consent."""
        if approver is None or not (question := read_back(offered, arguments)).complete:
            return Status.EXPIRED
        call.hold()
        try:
            reply = await asyncio.wait_for(approver(call, question), self._seconds)
        except TimeoutError:
            return Status.EXPIRED
        return Status.USED if reply.approved and await still_allowed() else Status.DECLINED
