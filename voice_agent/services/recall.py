"""Recall and its index for a command, with or without a running stack."""

import contextlib
import time
from collections.abc import Sequence

from pydantic import BaseModel

from knowledge.agents import Agent
from knowledge.database import Database, DatabaseAwayError
from knowledge.model_choices import Stage
from knowledge.recall import index, vectors
from knowledge.recall.document_search import FoundPassage
from knowledge.recall.search import Found, Meaning, Reach
from policy.errors import UnavailableError, VoiceAgentError
from voice_agent.conversation import recall_preview
from voice_agent.devstack import provisions
from voice_agent.models import embedder as embedders
from voice_agent.models.embedder import Embedder
from voice_agent.models.keys import Keys
from voice_agent.models.local import catalog
from voice_agent.models.selection import LOCAL, select
from voice_agent.runs import embeddings
from voice_agent.runtime.progress import say
from voice_agent.runtime.settings import Settings

# A search embeds what is still waiting, unless that would keep it long.
_FEW = 1000
_PROGRESS_SECONDS = 10


class Reindexed(BaseModel, frozen=True):
    model: str
    embedded: int


async def recalled(
    database: Database, settings: Settings, reach: Reach, queries: Sequence[str], limit: int
) -> list[list[Found]]:
    """As a live conversation would, had it no deadline."""
    if embedder := await _optional_embedder(database, settings, reach.agent):
        await _embed(database, reach.agent, embedder, at_most=_FEW)
    return await recall_preview.searched(database, reach, embedder, queries, limit)


async def passages(
    database: Database, settings: Settings, reach: Reach, conversations: Sequence[Sequence[str]], limit: int
) -> list[list[FoundPassage]]:
    """What the last turn of each conversation finds in the documents."""
    if embedder := await _optional_embedder(database, settings, reach.agent):
        await _embed(database, reach.agent, embedder, at_most=_FEW)
    return await recall_preview.searched_documents(database, reach, embedder, conversations, limit)


async def meanings(
    database: Database, settings: Settings, agent: Agent, texts: Sequence[str]
) -> Sequence[Meaning | None]:
    """For a search that should not miss what is still waiting to be embedded."""
    if embedder := await _optional_embedder(database, settings, agent):
        await _embed(database, agent, embedder, at_most=_FEW)
    return await meanings_by(embedder, texts)


async def meanings_by(embedder: Embedder | None, texts: Sequence[str]) -> Sequence[Meaning | None]:
    """None where it cannot be had. It closes the embedder."""
    if embedder:
        async with contextlib.aclosing(embedder):
            with contextlib.suppress(UnavailableError):
                return [Meaning(embedder.name, vector) for vector in await embedder.embed(texts)]
    return [None] * len(texts)


async def after_import(database: Database, settings: Settings, agent: Agent, *, embed: bool) -> None:
    """What is not embedded here, the runner embeds."""
    await embeddings.count_terms(database, agent)
    await index.tidy(database)
    if embed and (embedder := await _optional_embedder(database, settings, agent)):
        async with contextlib.aclosing(embedder):
            if await _embed(database, agent, embedder) > _FEW:
                await index.tidy(database)


async def reindex(
    database: Database, settings: Settings, agent: Agent, *, everything: bool = False
) -> Reindexed:
    """Embed what has no vector of the agent's current model; with `everything`, also what has."""
    if not (embedder := await _embedder(database, settings, agent)):
        raise UnavailableError("No embedding model can be used.", "Run `voice-agent doctor`.")
    async with contextlib.aclosing(embedder):
        if everything:
            # The old vectors go only once the model has shown that it can make new ones.
            await embedder.embed(["ready"])
        async with database.account(agent.account_id) as scope:
            if everything:
                await vectors.clear(scope, agent.id, embedder.name)
            # For the runner to finish, if this is interrupted.
            await index.embed_later(scope, agent.account_id, agent.id)
        await embeddings.count_terms(database, agent)
        embedded = await _embed(database, agent, embedder, must_finish=True)
    async with database.account(agent.account_id) as scope:
        if waiting := await vectors.count_unembedded(scope, agent.id, embedder.name):
            raise UnavailableError(
                f"Passages that {embedder.name} has not embedded: {waiting:,}.",
                "Run `voice-agent reindex` again.",
            )
    if embedded > _FEW:
        await index.tidy(database)
    return Reindexed(model=embedder.name, embedded=embedded)


async def _embedder(database: Database, settings: Settings, agent: Agent) -> Embedder | None:
    async with database.account(agent.account_id) as scope:
        keys = await Keys.load(scope, settings)
    selection = select(agent.models, keys)
    [choice] = selection[Stage.EMBEDDINGS]
    if choice.provider == LOCAL and catalog.has_libraries(Stage.EMBEDDINGS):
        await provisions.install_models(settings, [(Stage.EMBEDDINGS, choice.model or "")])
        return embedders.InProcess(choice, settings.cache)
    return embedders.selected(selection, keys)


async def _optional_embedder(database: Database, settings: Settings, agent: Agent) -> Embedder | None:
    try:
        return await _embedder(database, settings, agent)
    except DatabaseAwayError:
        raise
    except VoiceAgentError as error:
        say(f"Recall has keywords alone for now. {error}")
        return None


async def _embed(
    database: Database,
    agent: Agent,
    embedder: Embedder,
    at_most: int | None = None,
    *,
    must_finish: bool = False,
) -> int:
    async with database.account(agent.account_id) as scope:
        waiting = await vectors.count_unembedded(scope, agent.id, embedder.name)
    if at_most is not None and waiting > at_most:
        say(f"{waiting:,} rows are found by keywords alone, until the runner has embedded them.")
        return 0
    done, told = 0, time.monotonic()

    def note(size: int) -> None:
        nonlocal done, told
        done += size
        if time.monotonic() - told > _PROGRESS_SECONDS:
            told = time.monotonic()
            say(f"Embedded {done:,} of {waiting:,}. All is stored: after Ctrl-C, the runner does the rest.")

    try:
        await embeddings.catch_up(database, agent, embedder, note)
    except UnavailableError as error:
        if must_finish:
            raise
        say(f"{error.cause} Keywords work, and the runner will try again.")
    return done
