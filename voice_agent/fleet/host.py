"""One agent's roles, kept running: their boot, their commands, and their events one after another."""

import asyncio
import logging
import time
from collections.abc import Coroutine
from contextlib import AbstractAsyncContextManager
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from knowledge import agents, notices
from knowledge.database import Database, DatabaseAwayError, Scope
from knowledge.fleet import declarations, events, ledger, lifecycle, rates, requests
from knowledge.fleet.declarations import Declaration, DeclaredRole
from knowledge.fleet.origins import Origin
from knowledge.text import storable
from policy.lifecycle import State
from voice_agent.fleet import local_files, role_capabilities
from voice_agent.fleet.process import RoleFailure, RoleProcess
from voice_agent.fleet.role_config import RoleConfig, load_config
from voice_agent.fleet.role_requests import RoleRequests
from voice_agent.runtime.settings import Settings

logger = logging.getLogger(__name__)

# For Python to start on a busy machine, which is no role's doing.
_START_SECONDS = 60
_LONGEST_PAUSE_SECONDS = 60
_OTHER_KEY = "Its .env was encrypted under another secret key. Set VOICE_AGENT_SECOND_SECRET_KEY to it, or apply again."


class Host:
    """For one revision of the agent. Its runner calls `attend` whenever it has looked at Postgres."""

    def __init__(
        self,
        database: Database,
        settings: Settings,
        keys: requests.KeyPair,
        account_id: UUID,
        agent_id: UUID,
        revision: int,
    ) -> None:
        self.revision = revision
        self._database = database
        self._settings = settings
        self._keys = keys
        self._account_id = account_id
        self._agent_id = agent_id
        self._declared: Declaration | None = None
        self._process: RoleProcess | None = None
        self._active: list[DeclaredRole] = []
        # Roles that failed to boot stay disabled until the next revision.
        self._broken: dict[str, str] = {}
        self._booted = False
        self._boot_at = 0.0
        self._pause = 0.0
        self._closing = False
        self._tasks: set[asyncio.Task[None]] = set()
        # One of each runs at a time.
        self._single: dict[str, asyncio.Task[None]] = {}

    def handle_pending(self, *, has_requests: bool, has_events: bool) -> None:
        if self._booted and self._process and not self._process.alive:
            self._booted = False
        if not self._booted:
            if time.monotonic() >= self._boot_at and not self._tasks:
                self._spawn(self._boot())
            return
        for name, wanted, work in (
            ("requests", has_requests, self._take_requests),
            ("events", has_events, self._handle_events),
        ):
            if wanted and (name not in self._single or self._single[name].done()):
                self._single[name] = self._spawn(work())

    async def close(self, seconds: float) -> None:
        """What is in hand has that long to finish."""
        self._closing = True
        try:
            if self._tasks and seconds:
                await asyncio.wait(self._tasks, timeout=seconds)
        finally:
            for task in self._tasks:
                task.cancel()
            if self._process:
                await self._process.aclose()

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(self._guarded(work))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _guarded(self, work: Coroutine[Any, Any, None]) -> None:
        try:
            await work
        except Exception as error:
            if not isinstance(error, DatabaseAwayError):
                logger.exception("The roles of agent %s could not be looked after", self._agent_id)
            await asyncio.sleep(1)

    def _scope(self) -> AbstractAsyncContextManager[Scope]:
        return self._database.account(self._account_id)

    async def _boot(self) -> None:
        # A process that keeps dying is started ever more slowly.
        lasted = time.monotonic() - self._boot_at > _LONGEST_PAUSE_SECONDS or not self._boot_at
        self._pause = 0.25 if lasted else min(2 * self._pause, _LONGEST_PAUSE_SECONDS)
        self._boot_at = time.monotonic() + self._pause
        async with self._scope() as scope:
            declared = self._declared = await declarations.of(scope, self._agent_id)
            config = await load_config(scope, self._settings, await agents.find(scope, self._agent_id))
        if declared is None or declared.revision != self.revision:
            return
        lacking = role_capabilities.problems(declared.roles, declared.sources, config)
        failure = _OTHER_KEY if None in config.own.values() else None
        try:
            while not failure and not await self._start(declared, config, lacking):
                logger.debug("The roles of agent %s start again, without one", self._agent_id)
        except (OSError, RoleFailure) as error:
            failure = f"The process for its roles could not be started ({error}). Run `voice-agent doctor`."
        problems = {role.name: failure for role in declared.roles} if failure else lacking | self._broken
        self._active = [role for role in declared.roles if role.name not in problems]
        if self._process and not self._active:
            await self._process.aclose()
            self._process = None
        async with self._scope() as scope:
            # The agent's row first, as `apply` locks it.
            await lifecycle.locked_state(scope, self._agent_id)
            if await declarations.set_problems(scope, declared, problems):
                await lifecycle.end_boot(
                    scope, self._agent_id, State.FAILED if failure else State.ACTIVE, failure
                )
                for role in problems.keys() - declared.problems.keys():
                    told = f"The role {role} of {config.agent.name} is disabled. {problems[role]}"
                    await notices.post(
                        scope, "role_disabled", f"{self._agent_id} {self.revision} {role}", told
                    )
        self._booted = True

    async def _start(self, declared: Declaration, config: RoleConfig, lacking: dict[str, str]) -> bool:
        """False if a role failed. The process is then not kept, since that role may have left anything behind."""
        if self._process:
            await self._process.aclose()
        roles = [role for role in declared.roles if role.name not in lacking | self._broken]
        if not roles:
            return True
        manifest, seconds = declared.manifest, self._settings.role_seconds
        about = {
            "name": config.agent.name,
            "id": manifest.id,
            "rules": manifest.rules or "",
            "messages": manifest.messages,
            "capabilities": role_capabilities.mounted(roles),
            "folder": local_files.folder_of(self._settings.home, config.agent),
        }
        services = RoleRequests(self._database, self._settings, config.agent, declared)
        process = self._process = await RoleProcess.start(services.serve)
        variables = role_capabilities.variables(roles, config)
        await process.order(
            "set_up", _START_SECONDS, Origin(), about=about, sources=declared.sources, variables=variables
        )
        boot = {"name": events.BOOT, "data": {}, "at": datetime.now(UTC)}
        try:
            for role in roles:
                step = "loading"
                await process.order("load", seconds, Origin(), role=role.name, class_name=role.class_name)
            for role in roles:
                step = "on_boot"
                if events.BOOT in role.events:
                    await process.order("handle", seconds, Origin(), role=role.name, event=boot)
        except RoleFailure as failure:
            # The process has been handed no speech yet, so the text can be kept, but for the agent's secrets.
            text = "" if failure.text in failure.what else " ".join(failure.text.split())
            for value in sorted(variables.values(), key=len, reverse=True):
                text = text.replace(value, "…") if len(value) > 5 else text
            self._broken[role.name] = storable(
                f"In {step}, {failure.what}{f': {text[:300]}' if text else ''}."
            )
            return False
        return True

    async def _take_requests(self) -> None:
        async with self._scope() as scope:
            taken = await requests.take(scope, self._agent_id, self._keys)
        for request in taken:
            self._spawn(self._answer(request))

    async def _answer(self, request: requests.ClaimedRequest) -> None:
        question, failure = request.question, None
        # A role's fingerprint covers its name.
        role = next((one for one in self._active if one.fingerprint == question.fingerprint), None)
        if role is None or self._process is None:
            answer = requests.Answer(
                text="Its role has been changed or disabled. Nothing was done.", failed=True
            )
        else:
            try:
                text = await self._process.order(
                    "command",
                    self._settings.role_seconds,
                    question.origin,
                    role=role.name,
                    name=question.command,
                    given=question.arguments,
                )
                answer = requests.Answer(text=text[: self._settings.tool_result_bytes + 1])
            except RoleFailure as error:
                failure = error
                text = error.text if error.meant else f"In the role {role.name}, {error.what}."
                answer = requests.Answer(text=text, failed=True, unknown=error.cut_off)
        async with self._scope() as scope:
            await requests.answer(scope, self._keys, request, answer)
            if role:
                await self._note(
                    scope, role.name, "command", question.command, question.origin.call_id, failure
                )

    async def _handle_events(self) -> None:
        while (
            not self._closing and (self._process is None or self._process.alive) and await self._handle_next()
        ):
            await asyncio.sleep(0)

    async def _handle_next(self) -> bool:
        """A handler gets an event at most once: one that was cut off may have sent something already."""
        assert self._declared
        async with self._scope() as scope:
            if (event := await events.next_for(scope, self._agent_id, self._keys.public)) is None:
                return False
            if event.in_hand:
                lost = RoleFailure("its runner ended or lost Postgres", cut_off=True)
                await self._note(scope, event.in_hand, "event", event.name, event.session_id, lost)
                return await events.mark_dispatched(scope, event, None)
            due = [
                role for role in self._active if event.name in role.events and role.name not in event.handed
            ]
            contents = await events.contents(scope, event) if due else None
            if contents is None or self._process is None:
                if not event.handed:
                    facts = {"name": event.name, "outcome": "no active role handles it"}
                    await ledger.append(scope, self._agent_id, None, "event", facts, event.session_id)
                await events.forget(scope, event)
                return True
            admitted = event.handed or await rates.admits(scope, self._declared, rates.Counted.EVENTS)
            if admitted and not await events.mark_dispatched(
                scope, event, due[0].name, self._settings.role_seconds
            ):
                return True
        if not admitted:
            await asyncio.sleep(0.5)
            return False
        given = {
            "name": event.name,
            "data": contents.data,
            "at": event.at,
            "sender": event.sender,
            "call_id": event.session_id,
        }
        failure = None
        try:
            await self._process.order(
                "handle", self._settings.role_seconds, contents.origin, role=due[0].name, event=given
            )
        except RoleFailure as error:
            failure = error
        async with self._scope() as scope:
            await (events.mark_dispatched(scope, event, None) if due[1:] else events.forget(scope, event))
            await self._note(scope, due[0].name, "event", event.name, event.session_id, failure)
        return True

    async def _note(
        self, scope: Scope, role: str, kind: str, name: str, call_id: UUID | None, failure: RoleFailure | None
    ) -> None:
        assert self._declared
        facts = {"name": name, "outcome": failure.what if failure else "ok"}
        await ledger.append(scope, self._agent_id, role, kind, facts, call_id)
        # Whoever gave a command has its error. Nobody would learn of a handler's.
        if failure and kind == "event":
            told = (
                f"The role {role} of {self._declared.manifest.name} failed at the event {name}: {failure.what}. "
                "See `voice-agent agent ledger`."
            )
            subject = f"{self._agent_id} {self.revision} {role} {name} {datetime.now(UTC).date()}"
            await notices.post(scope, "role_failed", subject, told)
