"""Choosing an agent's models."""

from knowledge import agents, lines
from knowledge.agents import Agent
from knowledge.database import Database
from knowledge.model_choices import ModelChoice, Stage
from knowledge.recall import index
from policy.errors import InvalidInputError, RefusedError, VoiceAgentError
from voice_agent.devstack.provisions import install_models
from voice_agent.models.keys import Keys
from voice_agent.models.selection import (
    LOCAL,
    PIPELINE,
    checked,
    completed,
    local_models,
    select,
)
from voice_agent.runtime.progress import say
from voice_agent.runtime.settings import Settings
from voice_agent.services import model_downloads, multilingual_embedder
from voice_agent.services.model_options import check_options


async def choose(
    database: Database,
    settings: Settings,
    agent: Agent,
    stage: Stage,
    choice: ModelChoice | None,
    *,
    fallback: bool,
    download: bool = True,
    ask_provider: bool = False,
) -> tuple[Agent, Keys]:
    """Store a choice once it is known to be usable; None removes one.

    `download` fetches a missing local model, and `ask_provider` sends any other a request.
    """
    async with database.account(agent.account_id) as scope:
        keys = await Keys.load(scope, settings)
        languages = {line.options.language for line in await lines.every(scope) if line.agent_id == agent.id}
    if choice is not None:
        choice = checked(stage, choice, keys, fallback=fallback)
        if fallback and stage not in {*select(agent.models, keys), *PIPELINE}:
            raise InvalidInputError(
                f"{agent.name} does not use a {stage} model now.", "Choose the model before its fallback."
            )
        whole = completed(stage, choice)
        check_options(stage, whole)
        if whole.provider != LOCAL:
            await _try(stage.served_as, whole, keys, languages, ask_provider=ask_provider)
        elif download:
            await install_models(settings, local_models([{stage: (whole,)}]))
        elif not model_downloads.is_ready(settings.cache, stage, whole.model or ""):
            raise RefusedError(f"{whole.model} is not on the server yet.", "Download it, and then choose it.")
    async with database.account(agent.account_id) as scope:
        agent = await agents.choose_model(scope, agent, stage, choice, fallback=fallback)
        if stage is Stage.EMBEDDINGS:
            await index.embed_later(scope, agent.account_id, agent.id)
    if choice is not None and stage in (Stage.STT, Stage.TTS, Stage.REALTIME):
        for remark in await multilingual_embedder.choose_if_needed(
            database, settings, agent, operator=download
        ):
            say(remark)
        async with database.account(agent.account_id) as scope:
            agent = await agents.find(scope, agent.id)
    return agent, keys


async def _try(
    stage: Stage, choice: ModelChoice, keys: Keys, languages: set[str], *, ask_provider: bool
) -> None:
    """A provider that is away, or whose key is still to come, does not stand in the way of choosing it."""
    # Only now, since they take seconds.
    from voice_agent.models.errors import Kind, ModelError  # noqa: PLC0415
    from voice_agent.models.probe import check_settings, probe  # noqa: PLC0415

    await check_settings(stage, choice, keys, languages)
    try:
        if ask_provider and (last_day := await probe(stage, choice, keys, languages)):
            say(f"{choice.model} shuts down on {last_day}.")
    except ModelError as error:
        if error.kind is not Kind.TRANSIENT:
            remedy = f"{error.advice} Nothing was changed (--no-check chooses it all the same)."
            raise InvalidInputError(error.describe(explained=True, with_url=True), remedy) from None
        say(f"It could not be tried: {error.describe(explained=True, with_url=True)} {error.advice}")
    except VoiceAgentError as error:
        say(f"It could not be tried: {error}")
