"""How the voice says names and other words."""

from uuid import UUID

from pydantic import Field

from knowledge import pronunciations
from knowledge.pronunciations import Pronunciation
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Pronunciations")


class PronunciationToSet(Input, frozen=True):
    written: str = Field(description="A word or phrase as it is written, in any case.")
    spoken: str = Field(description="The same, spelled as it sounds.")


@routes.get("/pronunciations")
async def list_pronunciations(ctx: RequestContext, query: Paging) -> Page[Pronunciation]:
    """This account's pronunciations."""
    async with ctx.scope() as scope:
        return query.among(await pronunciations.every(scope), lambda one: one.written)


@routes.post("/pronunciations")
async def set_pronunciation(ctx: RequestContext, body: PronunciationToSet) -> Pronunciation:
    """Set how a word is said, in place of any earlier way. The next session uses it."""
    async with ctx.scope() as scope:
        return await pronunciations.put(scope, body.written, body.spoken)


@routes.delete("/pronunciations/{pronunciation_id}")
async def remove_pronunciation(ctx: RequestContext, pronunciation_id: UUID) -> None:
    """Leave a word to the voice again."""
    async with ctx.scope() as scope:
        await pronunciations.remove(scope, str(pronunciation_id))
