"""Choosing agents' models, and getting the local ones."""

from collections.abc import Iterable, Sequence

from knowledge import accounts, agents, lines
from knowledge.agents import Agent
from knowledge.database import Database
from knowledge.model_choices import ModelChoice, Stage
from knowledge.recall import index
from policy.errors import InvalidInputError, RefusedError, VoiceAgentError
from voice_agent.devstack import downloads
from voice_agent.devstack.progress import say
from voice_agent.models.keys import Keys
from voice_agent.models.local import catalog
from voice_agent.models.selection import (
    LOCAL,
    PIPELINE,
    Selection,
    checked,
    completed,
    for_the_phone,
    local_models,
    local_voice,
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
        if whole.provider != LOCAL:
            await _try(stage.served_as, whole, keys, languages, ask_provider=ask_provider)
        elif download:
            await install_models(settings, local_models([{stage: (whole,)}]))
        elif not downloads.is_ready(settings.cache, stage, whole.model or ""):
            raise RefusedError(f"{whole.model} is not on the server yet.", "Download it, and then choose it.")
    async with database.account(agent.account_id) as scope:
        agent = await agents.choose_model(scope, agent, stage, choice, fallback=fallback)
        if stage is Stage.EMBEDDINGS:
            await index.embed_later(scope, agent.account_id, agent.id)
    return agent, keys


async def _try(
    stage: Stage, choice: ModelChoice, keys: Keys, languages: set[str], *, ask_provider: bool
) -> None:
    """A provider that is away, or whose key is still to come, does not stand in the way of choosing it."""
    # Only now, since they take seconds.
    from voice_agent.models.errors import Kind, ModelError
    from voice_agent.models.probe import check_settings, probe

    await check_settings(stage, choice, keys, languages)
    try:
        if ask_provider and (last_day := await probe(stage, choice, keys, languages)):
            say(f"{choice.model} shuts down on {last_day}.")
    except ModelError as error:
        if error.kind is not Kind.TRANSIENT:
            remedy = f"{error.advice} Nothing was changed; --no-check chooses it all the same."
            raise InvalidInputError(error.describe(explained=True), remedy) from None
        say(f"It could not be tried: {error.describe(explained=True)} {error.advice}")
    except VoiceAgentError as error:
        say(f"It could not be tried: {error}")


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


async def install_spare_voices(settings: Settings, selections: Iterable[Selection]) -> None:
    """The local voices that stand in for hosted ones. An installation can start without them."""
    hosted = [
        choices[0] for one in selections if (choices := one.get(Stage.TTS)) and choices[0].provider != LOCAL
    ]
    for voice in local_models(
        [{Stage.TTS: tuple(local_voice(one.language) for one in hosted)}], strict=False
    ):
        try:
            await install_models(settings, [voice])
        except VoiceAgentError as error:
            say(f"No local voice can stand in for the provider's. {error}")
