"""Providers' keys, which go in and never come out."""

from datetime import datetime

from pydantic import BaseModel, Field, SecretStr

from knowledge import key_grants, secrets
from knowledge.key_grants import Allowance
from voice_agent.models.keys import Keys
from voice_agent.runtime.addresses import vault
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Keys")


class KeyName(BaseModel, frozen=True):
    name: str
    source: str = Field(description="`stored`, or `environment` for the operator's.")
    updated_at: datetime | None = Field(description="When it was stored. Null for the operator's.")


class KeyToStore(Input, frozen=True):
    name: str = Field(description="openai, a plugin's name, or one of your own.")
    key: SecretStr


@routes.get("/keys")
async def list_keys(ctx: RequestContext, query: Paging) -> Page[KeyName]:
    """The names of the keys that this account has."""
    async with ctx.scope() as scope:
        sources = (await Keys.load(scope, ctx.settings)).sources()
        stored_at = await secrets.stored_at(scope)
    return query.among(
        (KeyName(name=name, source=how, updated_at=stored_at.get(name)) for name, how in sources.items()),
        lambda one: one.name,
    )


@routes.get("/allowance")
async def get_allowance(ctx: RequestContext) -> Allowance:
    """How much this account may use the operator's keys in a day, and how much it has today."""
    async with ctx.scope() as scope:
        return await key_grants.current(scope)


@routes.post("/keys")
async def store_key(ctx: RequestContext, body: KeyToStore) -> None:
    """Store a key, encrypted, in place of any of that name. The next session uses it."""
    async with ctx.scope() as scope:
        await secrets.store(scope, vault(ctx.settings), body.name, body.key.get_secret_value())


@routes.delete("/keys/{key_name}")
async def remove_key(ctx: RequestContext, key_name: str) -> None:
    """Remove a stored key."""
    async with ctx.scope() as scope:
        await secrets.remove(scope, key_name)
