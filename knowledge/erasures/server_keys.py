"""An MCP server's keys that were replaced or removed. The log has each one's place in the encrypted connection."""

import json
from collections.abc import Iterator
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel

from knowledge.database import Scope
from knowledge.secrets import Vault


class Place(BaseModel, frozen=True):
    # `client` is the OAuth client that the owner registered.
    part: Literal["headers", "env", "client"]
    name: str


async def note_revoked(scope: Scope, vault: Vault, server_id: UUID, before: bytes, after: bytes) -> None:
    """Of each key that the connection had before and has no longer."""
    old, new = (dict(_keys(json.loads(vault.try_open(one) or "{}"))) for one in (before, after))
    for place, key in old.items():
        if new.get(place) != key:
            await scope.run("erasures.note_server_key", server_id, place)


async def drop(scope: Scope, vault: Vault, server_id: UUID, place: Place) -> bool:
    """For the operator. Whether the server had a key there."""
    sealed = await scope.value("erasures.connection", server_id)
    connection = json.loads((sealed and vault.try_open(sealed)) or "{}")
    if not (found := [one for one, _ in _keys(connection) if _folded(one) == _folded(place)]):
        return False
    for one in found:
        del connection[one.part][one.name]
    await scope.run("erasures.set_connection", server_id, vault.seal(json.dumps(connection)))
    if not (connection["headers"] or connection["oauth"]):
        await scope.run("erasures.clear_auth", server_id)
    return True


def _keys(connection: dict[str, Any]) -> Iterator[tuple[Place, str]]:
    for part in ("headers", "env"):
        yield from ((Place(part=part, name=name), key) for name, key in connection.get(part, {}).items())
    if secret := (connection.get("client") or {}).get("client_secret"):
        yield Place(part="client", name="client_secret"), secret


def _folded(place: Place) -> tuple[str, str]:
    return place.part, place.name.lower() if place.part == "headers" else place.name
