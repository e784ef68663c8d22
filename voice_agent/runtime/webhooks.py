"""Posting a webhook, signed as the Standard Webhooks specification has it."""

import asyncio
import base64
import hmac
import time
from collections.abc import Sequence

import aiohttp

from policy.errors import UnavailableError
from voice_agent.runtime import public_clients

_PREFIX = "whsec_"


def signing_key(secret: str) -> bytes:
    """ValueError if what follows `whsec_` is not Base64. Any other secret is its own bytes."""
    return base64.b64decode(secret.removeprefix(_PREFIX)) if secret.startswith(_PREFIX) else secret.encode()


async def post(
    url: str,
    keys: Sequence[bytes],
    message_id: str,
    body: bytes,
    *,
    public_only: bool = False,
    answer_bytes: int = 0,
) -> bytes:
    """Returns the answer's body, or its first `answer_bytes`."""
    now = str(int(time.time()))
    signed = f"{message_id}.{now}.".encode() + body
    signatures = [base64.b64encode(hmac.digest(key, signed, "sha256")).decode() for key in keys]
    headers = {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": now,
        "webhook-signature": " ".join(f"v1,{signature}" for signature in signatures),
    }
    connector = public_clients.connector() if public_only else None
    try:
        async with (
            aiohttp.ClientSession(
                connector=connector, timeout=aiohttp.ClientTimeout(15), trust_env=not public_only
            ) as http,
            http.post(url, data=body, headers=headers, allow_redirects=False) as answer,
        ):
            if not 200 <= answer.status < 300:
                raise UnavailableError(f"The webhook answered {answer.status}.")
            try:
                return await answer.content.readexactly(answer_bytes)
            except asyncio.IncompleteReadError as shorter:
                return shorter.partial
    except aiohttp.ClientConnectorError as error:
        if refusal := public_clients.refusal_behind(error):
            raise UnavailableError(refusal.cause, refusal.remedy) from None
        raise
