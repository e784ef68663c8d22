"""The models of an agent's stages, and downloading the local ones."""

from typing import Annotated

from pydantic import BaseModel, Field

from knowledge import accounts
from knowledge.agents import Agent
from knowledge.model_choices import ModelChoice, Stage
from voice_agent.models import plugins
from voice_agent.models.keys import Keys
from voice_agent.runtime import public_urls
from voice_agent.services import model_downloads, overview
from voice_agent.services.models import choose
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Models")

_Name = Annotated[str, Field(min_length=1, max_length=200)]
_Option = bool | int | float | Annotated[str, Field(max_length=4000)]


class ModelsOfAgent(BaseModel, frozen=True):
    stages: list[overview.StageModels]
    plugins: list[str] = Field(description="The providers beside local, openai and compatible.")


class ModelChecks(BaseModel, frozen=True):
    checks: list[overview.ModelCheck]


class ModelSlot(Input, frozen=True):
    fallback: bool = Field(False, description="The model that takes over when the first fails.")


class ModelWanted(Input, frozen=True):
    provider: str = Field(
        pattern=r"^[a-z][a-z0-9_]{0,63}$", description="local, openai, compatible, or a plugin's name."
    )
    model: _Name | None = Field(None, description="Else the provider's default.")
    url: str | None = Field(
        None,
        min_length=1,
        max_length=2000,
        description="Of a compatible server. Only the operator's account may give a private one.",
    )
    voice: _Name | None = None
    language: _Name | None = None
    key: _Name | None = Field(None, description="The name of a stored key.")
    options: dict[str, _Option] = Field({}, max_length=20)


class ModelDownload(Input, frozen=True):
    stage: Stage
    model: _Name


class ModelDownloadQuery(ModelDownload, frozen=True):
    pass


@routes.get("/agents/{agent_id}/models")
async def get_models(ctx: RequestContext, agent: Agent) -> ModelsOfAgent:
    """The model and the fallback of each stage."""
    return _models(agent, await _keys(ctx))


@routes.put("/agents/{agent_id}/models/{model_stage}")
async def choose_model(
    ctx: RequestContext, agent: Agent, model_stage: Stage, query: ModelSlot, body: ModelWanted
) -> ModelsOfAgent:
    """Choose a stage's model. A local one has to be downloaded first."""
    async with ctx.scope() as scope:
        operators = await accounts.is_operator(scope)
    is_own = await public_urls.check_server(body.url, operators_account=operators) if body.url else False
    choice = ModelChoice(**dict(body), public_only=True, own_network=is_own)
    return _models(
        *await choose(
            ctx.database, ctx.settings, agent, model_stage, choice, fallback=query.fallback, download=False
        )
    )


@routes.delete("/agents/{agent_id}/models/{model_stage}")
async def reset_model(
    ctx: RequestContext, agent: Agent, model_stage: Stage, query: ModelSlot
) -> ModelsOfAgent:
    """Go back to a stage's default model, or remove its fallback."""
    return _models(
        *await choose(ctx.database, ctx.settings, agent, model_stage, None, fallback=query.fallback)
    )


@routes.post("/agents/{agent_id}/model-checks")
async def check_models(ctx: RequestContext, agent: Agent) -> ModelChecks:
    """Ask each of the agent's providers whether it answers and takes the key."""
    return ModelChecks(checks=await overview.check_models(agent, await _keys(ctx)))


@routes.get("/model-downloads")
async def get_model_download(ctx: RequestContext, query: ModelDownloadQuery) -> model_downloads.Progress:
    """Whether a local model is on the server, or how far its download is."""
    return model_downloads.progress(ctx.settings.cache, query.stage, query.model)


@routes.post("/model-downloads", 202)
async def download_model(ctx: RequestContext, body: ModelDownload) -> model_downloads.Progress:
    """Begin to download a local model, and answer at once."""
    return model_downloads.start(ctx.settings.cache, body.stage, body.model)


async def _keys(ctx: RequestContext) -> Keys:
    async with ctx.scope() as scope:
        return await Keys.load(scope, ctx.settings)


def _models(agent: Agent, keys: Keys) -> ModelsOfAgent:
    return ModelsOfAgent(stages=overview.stages(agent, keys), plugins=plugins.installed())
