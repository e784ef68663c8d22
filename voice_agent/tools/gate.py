"""The one gate: a call runs only if it is in the snapshot, not revoked and valid; all are recorded."""

import asyncio
import json
import logging
import time
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from knowledge import audit
from knowledge.journal.entries import Audited, ToolEvent, ToolStatus
from knowledge.journal.recorder import Recorder
from policy.errors import VoiceAgentError
from policy.tools import Policy, ToolSpec
from voice_agent.runtime.settings import Settings
from voice_agent.tools.tool import Caller, Tool

logger = logging.getLogger(__name__)

CUT_MARKER = "\n[cut: the rest was too long]"
# How long a call waits to learn of revocations. A slow database must not make the agent pause.
_REVOCATION_SECONDS = 0.25


class _Refusal(Exception):
    def __init__(self, status: ToolStatus, reason: str, detail: str = "") -> None:
        # The reason is for the audit log, so it never quotes arguments. The detail is for the model.
        self.status, self.reason, self.detail = status, reason, detail


class Gate:
    def __init__(
        self,
        snapshot: Policy,
        tools: Iterable[Tool],
        caller: Caller,
        recorder: Recorder,
        current_policy: Callable[[], Awaitable[Policy]],
        settings: Settings,
    ) -> None:
        self._snapshot = snapshot
        self._tools = {tool.spec.name: tool for tool in tools}
        self._caller = caller
        self._recorder = recorder
        self._current_policy = current_policy
        self._settings = settings
        self._revoked: dict[str, str] = {}
        self._checks: set[asyncio.Task[None]] = set()

    @property
    def offered(self) -> list[ToolSpec]:
        return [self._tools[tool.name].spec for tool in self._snapshot.tools]

    async def call(self, name: str, arguments: str) -> str:
        """What the model is told. `arguments` is what it wrote, before any repair."""
        await self._learn_revocations()
        try:
            tool, parsed, reason = self._admit(name, arguments)
        except _Refusal as refusal:
            return self._refuse(name, arguments, refusal)
        self._audit(name, "allowed", reason)
        event = ToolEvent(tool=name, status=ToolStatus.RUNNING, reason=reason, arguments=self._cut(arguments))
        self._recorder.record(event)
        started = time.monotonic()
        status, result = await self._run(tool, parsed)
        result = self._cut(result)
        duration_ms = round(1000 * (time.monotonic() - started))
        self._recorder.record(
            ToolEvent(**dict(event) | {"status": status, "result": result, "duration_ms": duration_ms})
        )
        return result

    def turned_away(self, name: str, arguments: str) -> None:
        """Record a call that the framework refused before it came here. This never runs a tool."""
        try:
            self._admit(name, arguments)
        except _Refusal as refusal:
            self._refuse(name, arguments, refusal)

    def _admit(self, name: str, arguments: str) -> tuple[Tool, dict[str, Any], str]:
        offered = self._snapshot.offered(name)
        if offered is None:
            withheld = {tool.name: tool.reason for tool in self._snapshot.withheld}
            raise _Refusal(ToolStatus.DENIED, withheld.get(name, "there is no such tool"))
        if name in self._revoked:
            raise _Refusal(ToolStatus.DENIED, f"revoked during the session: {self._revoked[name]}")
        tool = self._tools[name]
        try:
            parsed = json.loads(arguments.strip() or "{}", parse_constant=_not_json)
        except (ValueError, RecursionError):
            raise _Refusal(ToolStatus.INVALID, "the arguments are not JSON") from None
        if problem := best_match(Draft202012Validator(tool.spec.parameters).iter_errors(parsed)):
            raise _Refusal(ToolStatus.INVALID, "the arguments do not fit the schema", problem.message[:300])
        return tool, parsed, offered.reason

    async def _run(self, tool: Tool, arguments: dict[str, Any]) -> tuple[ToolStatus, str]:
        try:
            async with asyncio.timeout(self._settings.tool_deadline_seconds):
                return ToolStatus.OK, await tool.run(self._caller, arguments)
        except TimeoutError:
            return ToolStatus.TIMED_OUT, "The tool did not answer in time."
        except VoiceAgentError as error:
            return ToolStatus.FAILED, f"The tool failed: {error}"
        except Exception:
            logger.exception("The tool %s failed", tool.spec.name)
            return ToolStatus.FAILED, "The tool failed."

    async def _learn_revocations(self) -> None:
        """If Postgres is slow, the call goes by what was last known, and the answer counts for the next."""

        async def check() -> None:
            try:
                current = await self._current_policy()
            except VoiceAgentError:
                logger.warning("Revocations could not be read", exc_info=True)
            else:
                self._revoked |= {tool.name: tool.reason for tool in current.withheld}

        task = asyncio.create_task(check())
        self._checks.add(task)
        task.add_done_callback(self._checks.discard)
        await asyncio.wait([task], timeout=_REVOCATION_SECONDS)

    def _refuse(self, name: str, arguments: str, refusal: _Refusal) -> str:
        told = f"The call was refused: {refusal.reason}. {refusal.detail}".strip()
        self._audit(name, "refused", refusal.reason)
        self._recorder.record(
            ToolEvent(
                tool=name[:200],
                status=refusal.status,
                reason=refusal.reason,
                arguments=self._cut(arguments),
                result=told,
            )
        )
        return told

    def _audit(self, name: str, decision: str, reason: str) -> None:
        session = self._recorder.session
        entry = audit.Decision(
            kind=audit.Kind.GATE,
            agent_id=session.agent_id,
            session_id=session.id,
            channel=self._snapshot.channel,
            # An invented name is a model's words, and those stay out of the append-only log.
            tool=name if name in self._tools else None,
            decision=decision,
            reason=reason,
        )
        self._recorder.record(Audited(decision=entry))

    def _cut(self, text: str) -> str:
        encoded, limit = text.encode(errors="replace"), self._settings.tool_result_bytes
        if len(encoded) <= limit:
            return encoded.decode()
        return encoded[: limit - len(CUT_MARKER)].decode(errors="ignore") + CUT_MARKER


def _not_json(constant: str) -> None:
    raise ValueError(constant)
