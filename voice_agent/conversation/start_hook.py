"""Asking a line's URL for a call's variables."""

import asyncio
import json
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Literal
from uuid import UUID

import aiohttp
from pydantic import BaseModel

from knowledge.calls import Direction
from knowledge.start_hooks import StartHook
from policy.errors import UnavailableError
from voice_agent.runtime import webhooks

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
