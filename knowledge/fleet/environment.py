"""An agent's .env. Any value may be a secret, so all are kept with the encrypted keys."""

from collections.abc import Mapping
from uuid import UUID

from knowledge import secrets
from knowledge.database import Scope
from knowledge.secrets import Vault

# No name that `key set` takes has a slash.
PREFIX = "agent/"


def key_name(agent_id: UUID, variable: str) -> str:
    return f"{PREFIX}{agent_id}/{variable}"


async def read(scope: Scope, vault: Vault, agent_id: UUID) -> dict[str, str | None]:
    """None for a value that was encrypted under another secret key."""
    own = key_name(agent_id, "")
    return {
        name.removeprefix(own): vault.try_open(sealed)
        for name, sealed in (await secrets.sealed(scope)).items()
        if name.startswith(own)
    }


async def replace(scope: Scope, vault: Vault, agent_id: UUID, variables: Mapping[str, str]) -> bool:
    """Whether anything changed."""
    before = await read(scope, vault, agent_id)
    for name in before.keys() - variables.keys():
        await scope.run("secrets.remove", key_name(agent_id, name))
    for name, value in variables.items():
        if before.get(name) != value:
            await scope.run("secrets.store", key_name(agent_id, name), vault.seal(value))
    return before != variables
