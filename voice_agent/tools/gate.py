"""The one gate. A call runs only if it is in the snapshot, not revoked, valid and approved; all are recorded."""

import asyncio
import contextlib
import json
import logging
from collections.abc import Awaitable, Callable
from typing import Any

from knowledge import approvals, audit
from knowledge.database import DatabaseAwayError, UnconfirmedCommitError
from knowledge.journal.entries import NO_SUCH_TOOL, Audited, ToolStatus
from knowledge.journal.recorder import Recorder
from policy.channels import Channel
from policy.errors import RefusedError, VoiceAgentError
from policy.tools import Offered
from voice_agent.runtime.settings import Settings
from voice_agent.tools import schemas
from voice_agent.tools.builtin import UNRECORDED
from voice_agent.tools.live_policy import LivePolicy
from voice_agent.tools.pending_approvals import Approver, PendingApprovals
from voice_agent.tools.tool import Caller, CallerDeclinedError, OutcomeUnknownError, Tool
from voice_agent.tools.tool_call import ToolCall
from voice_agent.tools.toolbox import CALL, Toolbox

logger = logging.getLogger(__name__)

# How long a call waits to learn of revocations. A built-in then goes by what was last known; a server's is denied.
_BUILT_IN_SECONDS = 0.25
_SERVER_SECONDS = 2.0
_UNKNOWN = (
    "Outcome unknown: it may or may not have happened. Tell the owner so, and do not try again unless asked."
)
_MAY_HAVE_ACTED = (ToolStatus.OK, ToolStatus.UNKNOWN)


class _Refusal(Exception):
    def __init__(self, status: ToolStatus, reason: str, detail: str = "") -> None:
        # The reason is for the audit log, so it never quotes arguments. The detail is for the model.
        self.status, self.reason, self.detail = status, reason, detail


class Gate:
    def __init__(
        self,
        standing: LivePolicy,
        toolbox: Toolbox,
        pending: PendingApprovals,
        caller: Caller,
        recorder: Recorder,
        settings: Settings,
    ) -> None:
        self.toolbox = toolbox
        self._pending = pending
        self._standing = standing
        self._caller = caller
        self._recorder = recorder
        self._settings = settings
        self._closed = False
        # Every call of the session, in order.
        self.calls: list[ToolCall] = []
        # Awaited before a tool with side effects runs. If it raises, the tool does not.
        self.before_effect: Callable[[], Awaitable[None]] | None = None
        self._passing: dict[asyncio.Task[None], ToolCall] = {}
        # Calls to servers whose outcome the owner has not heard yet, by tool and arguments.
        self._unreported: dict[tuple[str, str], ToolCall] = {}

    def submit(
        self,
        name: str,
        arguments: str,
        approver: Approver | None = None,
        on_change: Callable[[], None] = lambda: None,
    ) -> ToolCall:
        """`arguments` is what the model wrote, before any repair. Without an approver, only a command can approve."""
        call = self._new_call(name, arguments, on_change)
        task = asyncio.create_task(self._pass(call, approver))
        self._passing[task] = call
        task.add_done_callback(self._passing.pop)
        return call

    def record_refusal(self, name: str, arguments: str) -> None:
        """Record a call that the framework refused before it came here. This never runs a tool."""
        call = self._new_call(name, arguments)
        try:
            self._admit(call)
            raise _Refusal(ToolStatus.INVALID, f"it has to be called through {CALL}")
        except _Refusal as refusal:
            self._refuse(call, refusal)

    def reported(self, as_of: float) -> None:
        """The owner has heard a whole reply that knew of the calls over by then. To repeat one is now a new request."""
        self._unreported = {key: call for key, call in self._unreported.items() if call.ended_at > as_of}

    def offers(self, name: str) -> bool:
        return name in self._standing.offered

    def withhold(self, name: str, reason: str) -> None:
        self._standing.lose(name, reason)
        self.toolbox.lost.add(name)
        self._audit(name, "withheld", reason)

    async def aclose(self) -> None:
        """A call that is running is waited for, so that its true outcome is recorded. The others are dropped."""
        self._closed = True
        for task, call in self._passing.items():
            if call.status is not ToolStatus.RUNNING:
                task.cancel()
        await asyncio.gather(*self._passing, return_exceptions=True)
        await self.toolbox.aclose()

    def _new_call(self, name: str, arguments: str, on_change: Callable[[], None] = lambda: None) -> ToolCall:
        if name == CALL and CALL in self.toolbox.search_tools:
            with contextlib.suppress(_Refusal):
                outer = _parsed(arguments, self.toolbox.search_tools[CALL])
                name, arguments = outer["name"], json.dumps(outer.get("arguments", {}), ensure_ascii=False)
        most_bytes = self._settings.tool_result_bytes
        self.calls.append(
            ToolCall(
                name,
                arguments,
                self._recorder,
                most_bytes,
                unrecorded=name in UNRECORDED,
                on_change=on_change,
            )
        )
        return self.calls[-1]

    async def _pass(self, call: ToolCall, approver: Approver | None) -> None:
        try:
            await self._check_revocations(call)
            tool, arguments = self._admit(call)
            offered, call.private = call.offered, tool.private
            if tool.complete:
                arguments = await self._complete(tool, arguments)
            reason = offered.reason if offered else "the catalog is too large for the prompt"
            asks = offered is not None and (offered.approval or tool.needs_approval(arguments))
            if offered and (offered.fingerprint or asks):
                await self._refuse_repeat(call, arguments)
            if offered and asks:
                await self._get_approval(call, offered, arguments, approver)
                reason += ", and approved by the owner"
            if tool.prepare:
                await self._prepare(call, tool)
                # That may have taken seconds.
                await self._check_revocations(call)
                self._admit(call)
                if offered and call.offered and call.offered.approval != offered.approval:
                    raise _Refusal(ToolStatus.DENIED, "it has come to need approval", "Call it again.")
            changes = offered is not None and not offered.read_only
            if self.before_effect and changes:
                await self._announce(self.before_effect)
            self._audit(call.name, "allowed", reason)
            call.start(reason)
            status, result = await self._run(tool, arguments, changes=changes)
            call.finish(status, reason, result)
        except _Refusal as refusal:
            self._refuse(call, refusal)
        except asyncio.CancelledError:
            status = ToolStatus.EXPIRED if call.status is ToolStatus.HELD else ToolStatus.DENIED
            if call.status is not ToolStatus.RUNNING:
                self._refuse(call, _Refusal(status, "the session ended first"))
            raise
        except Exception:
            logger.exception("The gate failed")
            self._refuse(call, _Refusal(ToolStatus.DENIED, "the gate could not decide"))

    async def _check_revocations(self, call: ToolCall) -> None:
        offered = self._standing.offered.get(call.name)
        of_server = offered is not None and offered.server is not None
        fresh = await self._standing.refresh(_SERVER_SECONDS if of_server else _BUILT_IN_SECONDS)
        self.toolbox.lost |= self.toolbox.tools.keys() - self._standing.offered.keys()
        if of_server and not fresh:
            raise _Refusal(ToolStatus.DENIED, "its grant cannot be checked while Postgres is away")

    def _admit(self, call: ToolCall) -> tuple[Tool, dict[str, Any]]:
        if (tool := self.toolbox.search_tools.get(call.name)) is None:
            call.offered = self._standing.offered.get(call.name)
            if call.offered is None or (tool := self.toolbox.tools.get(call.name)) is None:
                withheld = self._standing.withheld.get(call.name)
                raise _Refusal(ToolStatus.DENIED, withheld.reason if withheld else NO_SUCH_TOOL)
        return tool, _parsed(call.arguments, tool)

    async def _refuse_repeat(self, call: ToolCall, arguments: dict[str, Any]) -> None:
        """A model that was interrupted tends to make its call again. That must not have a second effect."""
        key = (call.name, json.dumps(arguments, sort_keys=True))
        first = self._unreported.get(key)
        if first is not None:
            await first.idle.wait()
            if not first.over.is_set():
                first.repeated.set()
                raise _Refusal(ToolStatus.DUPLICATE, "the same call is waiting for the owner's approval")
            if first.status in (*_MAY_HAVE_ACTED, ToolStatus.DECLINED):
                raise _Refusal(
                    ToolStatus.DUPLICATE, "the same call was just made", f"Its result was: {first.result}"
                )
        self._unreported[key] = call

    async def _get_approval(
        self, call: ToolCall, offered: Offered, arguments: dict[str, Any], approver: Approver | None
    ) -> None:
        async def still_allowed() -> bool:
            await self._standing.refresh(_BUILT_IN_SECONDS)
            return call.name in self._standing.offered and not self._closed

        # The owner would have to be shown the arguments, which are the caller's words.
        on_own_call = self._caller.channel is Channel.OWNER_PHONE
        if not (self._recorder.keeps_speech or on_own_call):
            raise _Refusal(ToolStatus.DENIED, "it needs approval, and the call has no consent")
        try:
            self._audit(call.name, "held", "it needs the owner's approval")
            until_decided = self._pending.until_answered if on_own_call else self._pending.until_decided
            status = await until_decided(call, offered, arguments, still_allowed, approver)
        except DatabaseAwayError:
            raise _Refusal(ToolStatus.DENIED, "approval cannot be asked for while Postgres is away") from None
        call.set_idle(False)
        self._admit(call)
        if status is approvals.Status.DECLINED:
            raise _Refusal(ToolStatus.DECLINED, "the owner declined it", "Nothing was done.")
        if status is not approvals.Status.USED:
            raise _Refusal(ToolStatus.EXPIRED, "the owner did not approve it in time", "Nothing was done.")

    async def _complete(self, tool: Tool, arguments: dict[str, Any]) -> dict[str, Any]:
        assert tool.complete
        try:
            return await tool.complete(self._caller, arguments)
        except VoiceAgentError as error:
            raise _Refusal(ToolStatus.INVALID, "it cannot be done as asked", str(error)) from None

    async def _prepare(self, call: ToolCall, tool: Tool) -> None:
        assert tool.prepare
        try:
            await asyncio.wait_for(tool.prepare(), self._settings.tool_deadline_seconds)
        except RefusedError as error:
            self._standing.lose(call.name, error.cause)
            raise _Refusal(ToolStatus.DENIED, error.cause) from None
        except (VoiceAgentError, TimeoutError):
            raise _Refusal(ToolStatus.FAILED, "its server cannot be reached", "Nothing was done.") from None

    async def _announce(self, before_effect: Callable[[], Awaitable[None]]) -> None:
        try:
            await before_effect()
        except RefusedError as error:
            raise _Refusal(ToolStatus.DENIED, error.cause) from None
        except DatabaseAwayError:
            raise _Refusal(ToolStatus.DENIED, "it cannot be noted while Postgres is away") from None

    async def _run(self, tool: Tool, arguments: dict[str, Any], *, changes: bool) -> tuple[ToolStatus, str]:
        try:
            async with asyncio.timeout(tool.seconds or self._settings.tool_deadline_seconds):
                return ToolStatus.OK, await tool.run(self._caller, arguments)
        except TimeoutError:
            late = "The tool did not answer in time."
            return (
                (ToolStatus.UNKNOWN, f"{late} {_UNKNOWN}") if tool.prepare else (ToolStatus.TIMED_OUT, late)
            )
        except OutcomeUnknownError as error:
            return ToolStatus.UNKNOWN, f"{error} {_UNKNOWN}"
        except CallerDeclinedError as error:
            return ToolStatus.CALLER_DECLINED, str(error)
        except VoiceAgentError as error:
            if changes and isinstance(error, UnconfirmedCommitError):
                return ToolStatus.UNKNOWN, f"{error.cause} {_UNKNOWN}"
            return ToolStatus.FAILED, f"The tool failed: {error}"
        except Exception:
            logger.exception("The tool %s failed", tool.name)
            return ToolStatus.FAILED, "The tool failed."

    def _refuse(self, call: ToolCall, refusal: _Refusal) -> None:
        self._audit(call.name, "refused", refusal.reason)
        call.finish(
            refusal.status,
            refusal.reason,
            f"The call was not made: {refusal.reason}. {refusal.detail}".strip(),
        )

    def _audit(self, name: str, decision: str, reason: str) -> None:
        session = self._recorder.session
        known = self._standing.offered.get(name) or self._standing.withheld.get(name)
        entry = audit.Decision(
            kind=audit.Kind.GATE,
            agent_id=session.agent_id,
            session_id=session.id,
            channel=session.channel,
            # An invented name is a model's words, and those stay out of the append-only log.
            tool=known.address if known else name if name in self.toolbox.search_tools else None,
            decision=decision,
            reason=reason,
        )
        self._recorder.record(Audited(decisions=(entry,)))


def _parsed(arguments: str, tool: Tool) -> dict[str, Any]:
    try:
        parsed: dict[str, Any] = json.loads(arguments.strip() or "{}")
        # What cannot be sent on or stored as it is: NaN, a number too large, half a surrogate pair.
        json.dumps(parsed, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        raise _Refusal(ToolStatus.INVALID, "the arguments are not JSON") from None
    if problem := schemas.violation(tool.schema, parsed):
        raise _Refusal(ToolStatus.INVALID, "the arguments do not fit the schema", problem)
    return parsed
