"""What an agent's roles keep by name. It is in Postgres, so any runner finds it and a call's erasure reaches it."""

from uuid import UUID

from pydantic import BaseModel

from knowledge.database import Scope
from knowledge.fleet import origins
from knowledge.fleet.origins import Origin
from policy.errors import InvalidInputError, RefusedError

_NAME_CHARACTERS = 255


class Asset(BaseModel, frozen=True):
    content: str
    # Then the content is Base64.
    is_binary: bool


async def write(scope: Scope, agent_id: UUID, name: str, asset: Asset, origin: Origin) -> None:
    await origins.refuse_without_consent(scope, origin)
    if not await scope.value(
        "fleet.write_asset", agent_id, _checked(name), asset.content, asset.is_binary, *origin
    ):
        raise RefusedError(
            "An asset is erased with the call that it arose from, so a call shares none with other work.",
            "Put the call's id in the name.",
        )


async def read(scope: Scope, agent_id: UUID, name: str) -> Asset | None:
    return await scope.first(Asset, "fleet.read_asset", agent_id, _checked(name))


async def names(scope: Scope, agent_id: UUID, prefix: str = "") -> list[str]:
    return [row[0] for row in await scope.records("fleet.asset_names", agent_id, prefix)]


async def delete(scope: Scope, agent_id: UUID, name: str) -> bool:
    return bool(await scope.value("fleet.delete_asset", agent_id, _checked(name)))


def _checked(name: str) -> str:
    if (
        len(name) > _NAME_CHARACTERS
        or not name.isprintable()
        or {"", ".", ".."} & set(name.replace("\\", "/").split("/"))
    ):
        raise InvalidInputError(
            f"An asset's name is a relative path of up to {_NAME_CHARACTERS} characters, without `..`.",
            "Use one like notes/today.txt.",
        )
    return name
