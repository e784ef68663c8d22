"""Asking a line's URL for a call's variables."""

import asyncio
import contextlib
import json
import logging
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Literal
from uuid import UUID

import aiohttp
from pydantic import BaseModel

from knowledge import notices
from knowledge.calls import Call, Direction
from knowledge.database import Database
from knowledge.lines import Line
from knowledge.start_hooks import StartHook
from policy.channels import Channel
from policy.errors import UnavailableError, VoiceAgentError
from voice_agent.conversation.variables import Variables
from voice_agent.runtime import addresses, webhooks
from voice_agent.runtime.app_types import Context
from voice_agent.runtime.settings import Settings

logger = logging.getLogger(__name__)

_ANSWER_BYTES = 65536
_SHAPE = 'Have it answer with JSON like {"variables": {"name": "Ann"}}.'


class CallStart(BaseModel, frozen=True):
    """What a hook is told. Nothing that was said is in it."""

    session_id: UUID
    direction: Direction
    line_number: str
    number: str | None
    verified_contact: str | None = None
    # Those that a call out was placed with.
    variables: dict[str, str] = {}
    is_test: bool = False


async def supply(
    database: Database, settings: Settings, line: Line, call: Call, context: Context, variables: Variables
) -> None:
    """Whatever fails, the call goes on with what it has, and the owner is told once a day."""
    # A test's line has no credentials, and so no hook.
    if context.is_test or not line.credentials or context.channel == Channel.OWNER_PHONE:
        return
    start = CallStart(
        session_id=call.session_id,
        direction=call.direction,
        line_number=line.number,
        number=call.number,
        verified_contact=context.verified_contact,
        variables=variables.own,
    )
    try:
        if (hook := line.opened(addresses.vault(settings)).start_hook).url:
            variables.supply(await ask(hook, start, line.options.variables.deadline_seconds))
    except VoiceAgentError as error:
        logger.warning("The hook of session %s supplied no variables", call.session_id)
        text = f"The hook of {line.number} supplied no variables, so a call went on without them. {error}"
        with contextlib.suppress(VoiceAgentError):
            async with database.account(line.account_id) as scope:
                await notices.post(scope, "start_hook_failed", f"{line.id} {call.started_at.date()}", text)


async def ask(hook: StartHook, call: CallStart, seconds: float) -> Mapping[str, object]:
    """Once, with no retry. An UnavailableError names neither the URL nor anything that it answered."""
    kind: Literal["started", "verified"] = "verified" if call.verified_contact else "started"
    try:
        async with asyncio.timeout(seconds):
            answer = await webhooks.post(
                hook.url,
                [webhooks.signing_key(secret) for secret in hook.secrets(datetime.now(UTC))],
                f"{kind}_{call.session_id.hex}",
                f'{{"type": "call.{kind}", "data": {call.model_dump_json()}}}'.encode(),
                public_only=hook.public_only,
                answer_bytes=_ANSWER_BYTES,
            )
    except TimeoutError:
        raise UnavailableError(
            f"It did not answer within {seconds:g} seconds.", "Make it faster, or raise the deadline."
        ) from None
    except (aiohttp.ClientError, ValueError):
        raise UnavailableError("It cannot be reached.", "Check its URL, and that it is running.") from None
    try:
        body = json.loads(answer) if answer.strip() else {}
    except (ValueError, RecursionError):
        raise UnavailableError("Its answer is not JSON.", _SHAPE) from None
    if body == {}:
        return {}
    if not (isinstance(body, dict) and isinstance(given := body.get("variables"), dict)):
        raise UnavailableError("Its answer has no object named variables.", _SHAPE)
    return given
