"""What a change to a line may hold when it comes through the API, and so not from the operator."""

import re
from collections.abc import Mapping

from knowledge.lines import Options, Trunk
from policy.errors import InvalidInputError
from voice_agent.runtime import public_urls


async def check(before: Options, after: Options, passwords: Mapping[str, str], webhook: str | None) -> None:
    """Only what is new: a private address that the operator gave may stay."""
    if webhook:
        await public_urls.check(webhook)
    for target in set(after.transfers.values()) - set(before.transfers.values()):
        if target.startswith("sip"):
            # A `maddr` parameter says where the request goes, whatever the host is.
            for host in re.findall(r"(?:@|;maddr=)([^;]*)", target, re.I):
                await public_urls.check_host(host)
    old, new = before.trunk or Trunk(), after.trunk or Trunk()
    moved = bool(new.address) and new.address != old.address
    if moved and new.address:
        await public_urls.check_host(new.address)
    # A stored password must not answer the challenge of a server that it was not given for.
    if new.username and (moved or new.username != old.username) and "password" not in passwords:
        raise InvalidInputError(
            "A new address or username for calls out needs its password.", "Give the password with it."
        )
    if new.inbound_username not in (None, "", old.inbound_username) and "inbound_password" not in passwords:
        raise InvalidInputError(
            "A new username for calls in needs its password.", "Give the password with it."
        )
