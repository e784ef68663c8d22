"""Choosing agents' models, and getting the local ones."""

from collections.abc import Sequence

from knowledge import accounts, agents, lines
from knowledge.agents import Agent
from knowledge.database import Database
from knowledge.model_choices import ModelChoice, Stage
from knowledge.recall import index
from policy.errors import InvalidInputError, RefusedError
from voice_agent.devstack import downloads
from voice_agent.models import plugins
from voice_agent.models.keys import OPENAI, Keys
from voice_agent.models.local import catalog
from voice_agent.models.selection import (
    COMPATIBLE,
    LOCAL,
    PIPELINE,
    Selection,
    checked,
    completed,
    for_the_phone,
    local_models,
    select,
)
from voice_agent.runtime.settings import Settings


async def choose(
    database: Database,
    settings: Settings,
    agent: Agent,
    stage: Stage,
    choice: ModelChoice | None,
    *,
    fallback: bool,
    download: bool = True,
) -> tuple[Agent, Keys]:
    """Store a choice once it is known to be usable; None removes one. `download` fetches a missing local model."""
    async with database.account(agent.account_id) as scope:
        keys = await Keys.load(scope, settings)
    if choice is not None:
        choice = checked(stage, choice, keys, fallback=fallback)
        if fallback and stage not in {*select(agent.models, keys), *PIPELINE}:
            raise InvalidInputError(
                f"{agent.name} does not use a {stage} model now.", "Choose the model before its fallback."
            )
        if choice.provider not in (LOCAL, OPENAI, COMPATIBLE):
            plugins.model_class(stage.served_as, choice.provider)
        whole = completed(stage, choice)
        if download:
            await install_models(settings, local_models([{stage: (whole,)}]))
        elif whole.provider == LOCAL and not downloads.is_ready(settings.cache, stage, whole.model or ""):
            raise RefusedError(f"{whole.model} is not on the server yet.", "Download it, and then choose it.")
    async with database.account(agent.account_id) as scope:
        agent = await agents.choose_model(scope, agent, stage, choice, fallback=fallback)
        if stage is Stage.EMBEDDINGS:
            await index.embed_later(scope, agent.account_id, agent.id)
    return agent, keys


async def every_selection(database: Database, settings: Settings) -> list[Selection]:
    selections = []
    for account in await accounts.every(database):
        async with database.account(account.id) as scope:
            keys = await Keys.load(scope, settings)
            own = {agent.id: agent.models for agent in await agents.every(scope)}
            selections += [select(models, keys) for models in own.values()]
            selections += [
                for_the_phone(own[line.agent_id], keys, line.options.language)
                for line in await lines.every(scope)
            ]
    return selections


async def install_models(settings: Settings, models: Sequence[tuple[Stage, str]]) -> None:
    for stage, model in models:
        if not catalog.is_installed(settings.cache, stage, model):
            from voice_agent.models.local.install import install  # needs the `local` extra

            await install(settings.cache, stage, model)
