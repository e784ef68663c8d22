"""Gives the multilingual embedder to an agent that has a language other than English, unless its owner chose one."""

from knowledge import accounts, agents, lines
from knowledge.agents import Agent
from knowledge.database import Database, Scope
from knowledge.model_choices import ModelChoice, Stage, StageChoice
from knowledge.recall import index
from policy.errors import VoiceAgentError
from voice_agent.devstack import provisions
from voice_agent.models.local import catalog
from voice_agent.models.selection import LOCAL
from voice_agent.runtime.progress import say
from voice_agent.runtime.settings import Settings
from voice_agent.services import model_downloads

_MODEL = catalog.MULTILINGUAL_EMBEDDER


async def choose_if_needed(
    database: Database, settings: Settings, agent: Agent, *, operator: bool
) -> list[str]:
    """Returns what there is to tell. A failed download changes nothing, since keywords work in any case."""
    async with database.account(agent.account_id) as scope:
        if not await _needs_it(scope, agent):
            return []
    install = provisions.install_models if operator else model_downloads.wait_until_downloaded
    try:
        await install(settings, [(Stage.EMBEDDINGS, _MODEL)])
    except VoiceAgentError as error:
        return [
            f"{agent.name} recalls other languages than English by keywords alone for now. {error.cause} "
            "Saving a line or a restart tries again."
        ]
    async with database.account(agent.account_id) as scope:
        # The owner may have chosen during the download.
        await agents.lock_all(scope)
        if not await _needs_it(scope, agent):
            return []
        await agents.choose_model(scope, agent, Stage.EMBEDDINGS, ModelChoice(provider=LOCAL, model=_MODEL))
        await index.embed_later(scope, agent.account_id, agent.id)
    return [f"{agent.name} now recalls with {_MODEL}, since the default model knows only English."]


async def choose_wherever_needed(database: Database, settings: Settings) -> None:
    """At a start: for a language that came with an agent.yml, a restore or an upgrade, and after a failed download."""
    for account in await accounts.every(database):
        async with database.account(account.id) as scope:
            every = await agents.every(scope)
        for agent in every:
            for remark in await choose_if_needed(database, settings, agent, operator=True):
                say(remark)


async def _needs_it(scope: Scope, agent: Agent) -> bool:
    chosen = (await agents.find(scope, agent.id)).models
    if chosen.get(Stage.EMBEDDINGS, StageChoice()).primary or not catalog.has_libraries(Stage.EMBEDDINGS):
        return False
    languages = [
        code
        for line in await lines.every(scope)
        if line.agent_id == agent.id
        for code in line.options.languages
    ]
    for stage, own in chosen.items():
        if own.primary and own.primary.language:
            languages.append(own.primary.language)
        elif own.primary and (stage, own.primary.provider) == (Stage.TTS, LOCAL):
            # A local voice's name begins with its language.
            languages.append(own.primary.model or own.primary.voice or "en")
    return any(not code.lower().startswith("en") for code in languages)
