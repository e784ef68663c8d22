"""What the host does when a role asks. Its refusals never quote the role's words, which may be a caller's."""

import json
import logging
from contextlib import AbstractAsyncContextManager
from functools import cached_property
from typing import Any
from uuid import UUID

from pydantic import ValidationError, validate_call

from knowledge import agents
from knowledge.agents import Agent
from knowledge.database import Database, Scope
from knowledge.fleet import assets, events, ledger
from knowledge.fleet.declarations import Declaration
from knowledge.fleet.origins import Origin
from policy.errors import InvalidInputError, NotFoundError, RefusedError, VoiceAgentError
from voice_agent.fleet import gateway, role_files
from voice_agent.fleet.role_config import RoleConfig, load_config
from voice_agent.runtime.settings import Settings

logger = logging.getLogger(__name__)

_EVENT_BYTES = 64 * 1024
_MOST_ENTRIES = 1000


class RoleRequests:
    def __init__(self, database: Database, settings: Settings, agent: Agent, declared: Declaration) -> None:
        self._database = database
        self._settings = settings
        self._agent = agent
        self._declared = declared

    async def serve(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            call_id, speech = request["origin"]
            origin = Origin(call_id and UUID(call_id), speech)
            service = validate_call(getattr(self, f"_{request['service']}"))
            return {"value": await service(request["role"], origin, **request["arguments"])}
        except VoiceAgentError as error:
            return {"error": str(error)}
        except ValidationError as error:
            first = error.errors(include_input=False)[0]
            return {"error": f"The argument {first['loc'][0]} is wrong: {first['msg']}."}
        except Exception:
            logger.exception("A role of agent %s could not be served", self._agent.id)
            return {"error": "That failed in the runner, whose log has more."}

    def _scope(self) -> AbstractAsyncContextManager[Scope]:
        return self._database.account(self._agent.account_id)

    async def _config(self) -> RoleConfig:
        """Read anew, so that a changed model or key holds at once."""
        async with self._scope() as scope:
            return await load_config(scope, self._settings, await agents.find(scope, self._agent.id))

    async def _generate(self, role: str, origin: Origin, prompt: str, system: str) -> str:
        from voice_agent.fleet.llm_capability import generate  # noqa: PLC0415 (its client is slow to import)

        return await generate(self._database, await self._config(), prompt, system)

    async def _send_text(self, role: str, origin: Origin, channel: str, recipient: str, text: str) -> None:
        await gateway.send_text(self._database, await self._config(), origin, channel, recipient, text)

    async def _write_asset(self, role: str, origin: Origin, name: str, content: str, is_binary: bool) -> None:
        async with self._scope() as scope:
            await assets.write(
                scope, self._agent.id, name, assets.Asset(content=content, is_binary=is_binary), origin
            )

    async def _read_asset(self, role: str, origin: Origin, name: str) -> assets.Asset | None:
        async with self._scope() as scope:
            return await assets.read(scope, self._agent.id, name)

    async def _asset_names(self, role: str, origin: Origin, prefix: str) -> list[str]:
        async with self._scope() as scope:
            return await assets.names(scope, self._agent.id, prefix)

    async def _delete_asset(self, role: str, origin: Origin, name: str) -> bool:
        async with self._scope() as scope:
            return await assets.delete(scope, self._agent.id, name)

    @cached_property
    def _literals(self) -> set[object]:
        return role_files.literals(self._declared.sources.values())

    async def _append(self, role: str, origin: Origin, kind: str, facts: dict[str, ledger.Fact]) -> None:
        for value in (kind, *facts, *facts.values()):
            # On a call, a number may be what the caller said or keyed.
            could_be_speech = isinstance(value, str) or (origin.speech and type(value) in (int, float))
            if could_be_speech and value not in self._literals:
                raise RefusedError(
                    "The ledger cannot be erased, so it takes only texts that stand in the roles' files, "
                    "and no numbers from a call's speech.",
                    "Keep anything else as an asset.",
                )
        async with self._scope() as scope:
            await ledger.append(scope, self._agent.id, role, kind, facts, origin.call_id)

    async def _entries(self, role: str, origin: Origin, kind: str | None, limit: int) -> list[ledger.Entry]:
        async with self._scope() as scope:
            return await ledger.recent(scope, self._agent.id, kind, max(0, min(limit, _MOST_ENTRIES)))

    async def _emit(self, role: str, origin: Origin, event: str, data: dict[str, Any]) -> None:
        if event in events.BUILT_IN:
            raise InvalidInputError(f"{event} is the runtime's own event.", "Give yours another name.")
        async with self._scope() as scope:
            await events.post(scope, self._agent, event, _checked(data), origin)

    async def _tell_parent(self, role: str, origin: Origin, data: dict[str, Any]) -> None:
        async with self._scope() as scope:
            own = await agents.find(scope, self._agent.id)
            if own.master_id is None:
                raise NotFoundError(f"{own.name} has no parent.", "Give it a master_id.")
            parent = await agents.find(scope, own.master_id)
            await events.post(scope, parent, events.CHILD_MESSAGE, _checked(data), origin, own.name)

    async def _tell_child(self, role: str, origin: Origin, child: str, data: dict[str, Any]) -> None:
        async with self._scope() as scope:
            own = await agents.find(scope, self._agent.id)
            below = [one for one in await agents.every(scope) if one.master_id == own.id]
            found = next(
                (
                    one
                    for one in below
                    if child.lower() in (one.name.lower(), (one.declared_id or "").lower())
                ),
                None,
            )
            if found is None:
                raise NotFoundError(f"{own.name} has no such child.", "See `voice-agent agent describe`.")
            await events.post(scope, found, events.PARENT_MESSAGE, _checked(data), origin, own.name)

    async def _children(self, role: str, origin: Origin) -> list[str]:
        async with self._scope() as scope:
            return [one.name for one in await agents.every(scope) if one.master_id == self._agent.id]


def _checked(data: dict[str, Any]) -> dict[str, Any]:
    written = json.dumps(data, ensure_ascii=False)
    if len(written.encode()) > _EVENT_BYTES or "\\u0000" in written.replace("\\\\", ""):
        raise InvalidInputError(
            f"An event holds up to {_EVENT_BYTES:,} bytes, and no NUL.", "Keep the rest as an asset."
        )
    return data
