"""Tries a registration's password once."""

import asyncio
from pathlib import Path

from knowledge.lines import Registration
from telephony.connection import Trouble
from telephony.registration import process, troubles

_REPLIES = 2.5


async def prove(
    program: Path, registration: Registration, password: str, timing: process.Timing | None = None
) -> None:
    """It asks only for the account's bindings, so a line that is registered stays so."""
    timing = timing or process.Timing()
    trouble: Trouble | None = troubles.CLIENT_STOPPED
    try:
        async with (
            process.started(program, registration, password, timing, None) as client,
            asyncio.timeout(_REPLIES * timing.reply),
        ):
            async for message in client.messages():
                trouble = message["trouble"] and troubles.of_registration(message["trouble"], registration)
                break
    except TimeoutError:
        trouble = troubles.of_registration({"kind": "unreachable"}, registration)
    except OSError as error:
        raise troubles.RegistrationError(troubles.CLIENT_STOPPED) from error
    if trouble:
        raise troubles.RegistrationError(trouble)
