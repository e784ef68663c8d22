"""Installs the local models that agents need."""

from collections.abc import Iterable, Sequence

from knowledge import accounts, agents, lines
from knowledge.database import Database
from knowledge.model_choices import Stage
from policy.errors import VoiceAgentError
from voice_agent.models.keys import Keys
from voice_agent.models.local import catalog
from voice_agent.models.selection import (
    LOCAL,
    Selection,
    for_the_phone,
    local_models,
    local_voice,
    select,
    voices_for,
)
from voice_agent.runtime.progress import say
from voice_agent.runtime.settings import Settings


async def every_selection(database: Database, settings: Settings) -> list[Selection]:
    selections = []
    for account in await accounts.every(database):
        async with database.account(account.id) as scope:
            keys = await Keys.load(scope, settings)
            own = {agent.id: agent.models for agent in await agents.every(scope)}
            selections += [select(models, keys) for models in own.values()]
            for line in await lines.every(scope):
                selections.append(of_line := for_the_phone(own[line.agent_id], keys, line.options.language))
                selections += [voices_for(of_line, [code]) for code in line.options.other_languages]
    return selections


async def install_models(settings: Settings, models: Sequence[tuple[Stage, str]]) -> None:
    for stage, model in models:
        if not catalog.is_installed(settings.cache, stage, model):
            from voice_agent.models.local.install import install  # noqa: PLC0415 (needs the `local` extra)

            await install(settings.cache, stage, model)


async def install_fallback_voices(settings: Settings, selections: Iterable[Selection]) -> None:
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
