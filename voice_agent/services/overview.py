"""An agent's models and the installation's health as an account's owner sees them: no path, address or key."""

import asyncio
from pathlib import PurePath

from pydantic import BaseModel, Field, JsonValue

from knowledge.agents import Agent
from knowledge.fleet import environment
from knowledge.model_choices import ModelChoice, Stage, StageChoice
from voice_agent.devstack.service_specs import Service
from voice_agent.models import endpoints
from voice_agent.models.keys import Keys
from voice_agent.models.local import catalog
from voice_agent.models.public_choices import HARMLESS_OPTIONS
from voice_agent.models.selection import LOCAL, in_use, label
from voice_agent.runtime import processes
from voice_agent.runtime.settings import Settings
from voice_agent.services import doctor


class Model(BaseModel, frozen=True):
    provider: str
    model: str | None
    url: str | None
    voice: str | None
    language: str | None
    key: str | None = Field(description="The name of a stored key.")
    options: dict[str, JsonValue]
    partly_hidden: bool = Field(
        description="The operator gave it a URL, file, key or option that is left out."
    )
    downloadable: bool


class StageModels(BaseModel, frozen=True):
    stage: Stage
    chosen: bool = Field(description="False while it has its default.")
    primary: Model | None
    fallback: Model | None
    local_models: list[str] = Field(description="Some that the provider `local` has for it.")


class ModelCheck(BaseModel, frozen=True):
    stage: Stage
    fallback: bool
    state: doctor.State
    problem: str


class Part(BaseModel, frozen=True):
    part: str
    state: doctor.State


def stages(agent: Agent, keys: Keys) -> list[StageModels]:
    selection, found = in_use(agent.models, keys), []
    for stage in Stage:
        models = [_shown(stage, choice) for choice in selection.get(stage, ())]
        local = [] if stage is Stage.REALTIME else catalog.offered(stage.served_as)
        found.append(
            StageModels(
                stage=stage,
                chosen=agent.models.get(stage, StageChoice()).primary is not None,
                primary=models[0] if models else None,
                fallback=models[1] if models[1:] else None,
                local_models=sorted({*local, *catalog.installed(keys.settings.cache, stage.served_as)}),
            )
        )
    return found


async def check_models(agent: Agent, keys: Keys) -> list[ModelCheck]:
    """It asks each provider."""

    async def check(stage: Stage, choice: ModelChoice, fallback: bool) -> ModelCheck:
        found = await doctor.of_model(stage, stage, choice, keys)
        said = "" if found.state is doctor.State.OK else f"{found.detail} {found.remedy}".strip()
        if choice.provider == LOCAL and found.state is doctor.State.TODO and catalog.has_libraries(stage):
            said = "It is not on the server yet."
        elif said and _shown(stage, choice).partly_hidden:
            said = "It does not work. The operator, who set it up, can see why with `voice-agent doctor`."
        problem = said.replace(label(choice), "The provider")
        return ModelCheck(stage=stage, fallback=fallback, state=found.state, problem=problem)

    await asyncio.to_thread(endpoints.certificates)
    return await asyncio.gather(
        *(
            check(stage, choice, place > 0)
            for stage, choices in in_use(agent.models, keys).items()
            for place, choice in enumerate(choices)
        )
    )


async def parts(settings: Settings) -> list[Part]:
    """The doctor's verdicts without its details."""
    states = {check.part: check.state async for check in doctor.of_machine(settings)}
    if processes.find(settings.home, Service.SIP):
        states[Service.SIP] = doctor.State.OK
    return [Part(part=part, state=state) for part, state in states.items()]


def _shown(stage: Stage, choice: ModelChoice) -> Model:
    def name(given: str | None) -> str | None:
        return PurePath(given).name if given and given.startswith(("/", "~")) else given

    seen = choice
    if not choice.public_only:
        seen = choice.model_copy(
            update={
                "model": name(choice.model),
                "voice": name(choice.voice),
                "url": None,
                "key": None if (choice.key or "").startswith(environment.PREFIX) else choice.key,
                "options": {one: value for one, value in choice.options.items() if one in HARMLESS_OPTIONS},
            }
        )
    return Model(
        **seen.model_dump(exclude={"public_only", "own_network"}),
        partly_hidden=seen != choice,
        downloadable=choice.provider == LOCAL
        and not catalog.is_own_file(stage.served_as, choice.model or ""),
    )
