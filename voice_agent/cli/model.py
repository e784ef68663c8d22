"""Choosing an agent's models."""

import json
from typing import Annotated, Any

import typer

from knowledge.agents import Agent
from knowledge.model_choices import ModelChoice, Stage
from policy import duplicates
from policy.errors import InvalidInputError
from voice_agent.cli.command import CommandContext, command, group, one_of
from voice_agent.cli.output import table
from voice_agent.devstack import provisions
from voice_agent.language.phrases import LANGUAGES
from voice_agent.models.keys import Keys
from voice_agent.models.selection import Selection, local_models, local_voice
from voice_agent.services.models import choose

app = group()

StageArgument = Annotated[
    str, typer.Argument(metavar="STAGE", help="stt, llm, tts, realtime, embeddings or learning.")
]
Fallback = Annotated[bool, typer.Option("--fallback", help="The model that takes over when the first fails.")]


@command(app)
async def show(ctx: CommandContext) -> None:
    """Show the model of each stage."""
    async with ctx.scope() as (scope, agent):
        keys = await Keys.load(scope, ctx.settings)
    _show(ctx, agent, keys)


@command(app, "set")
async def set_model(
    ctx: CommandContext,
    stage: StageArgument,
    provider: Annotated[
        str, typer.Argument(metavar="PROVIDER", help="local, openai, compatible, or a livekit-agents plugin.")
    ],
    model: Annotated[
        str | None, typer.Argument(metavar="[MODEL]", help="Else the provider's default.")
    ] = None,
    url: Annotated[str | None, typer.Option(help="Of a compatible server, usually ending in /v1.")] = None,
    voice: Annotated[str | None, typer.Option(help="For tts and realtime.")] = None,
    language: Annotated[str | None, typer.Option(help="For stt: a code such as de, or auto.")] = None,
    key: Annotated[str | None, typer.Option(metavar="NAME", help="The name of a key from `key set`.")] = None,
    option: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=VALUE",
            help="Repeatable: an argument for the plugin's class. A value that is JSON is passed as such.",
        ),
    ] = None,
    fallback: Fallback = False,
    no_check: Annotated[bool, typer.Option("--no-check", help="Send its provider no request.")] = False,
) -> None:
    """Choose a stage's model. A local one is downloaded, and any other is tried with one small request.

    If the provider refuses that request, nothing is changed. A provider that cannot be reached, or that has
    no key yet, is chosen with a warning.

    For an openai or compatible chat model, an option is a field of a Chat Completions request, or extra_body,
    extra_headers or extra_query. OpenAI's chat models reason as little as they can unless you set
    reasoning_effort. A compatible speech server is asked for pcm at 24 kHz unless you set
    response_format=wav.
    """
    options = [_option(one) for one in option or ()]
    duplicates.check_names((name for name, _ in options), "options")
    choice = ModelChoice(
        provider=provider.strip().lower().replace("-", "_"),
        model=model,
        url=url,
        voice=voice,
        language=language,
        key=key,
        options=dict(options),
    )
    chosen_stage = one_of(Stage, stage, "stage")
    async with ctx.opened() as (database, _, agent):
        agent, keys = await choose(
            database, ctx.settings, agent, chosen_stage, choice, fallback=fallback, ask_provider=not no_check
        )
    _show(ctx, agent, keys)


@command(app)
async def reset(ctx: CommandContext, stage: StageArgument, fallback: Fallback = False) -> None:
    """Go back to a stage's default model, or with --fallback remove its fallback."""
    chosen_stage = one_of(Stage, stage, "stage")
    async with ctx.opened() as (database, _, agent):
        agent, keys = await choose(database, ctx.settings, agent, chosen_stage, None, fallback=fallback)
    _show(ctx, agent, keys)


@command(app)
async def download(
    ctx: CommandContext,
    voices: Annotated[
        bool, typer.Option("--voices", help="Only each language's default voice. It needs no database.")
    ] = False,
) -> None:
    """Download the local models that any agent uses.

    They come from the Hugging Face hub at a pinned commit, and are checked against its checksums. After an
    interruption, the files that were whole are kept. HF_ENDPOINT, HF_HUB_OFFLINE, HTTPS_PROXY, NO_PROXY and
    SSL_CERT_FILE are honoured, and no token is sent. To remove a model, delete its folder under `models/` in
    the cache.
    """
    selections: list[Selection] = [{Stage.TTS: tuple(map(local_voice, LANGUAGES))}]
    if not voices:
        async with ctx.opened() as (database, _, _):
            selections = await provisions.every_selection(database, ctx.settings)
    await provisions.install_models(ctx.settings, models := local_models(selections))
    await provisions.install_fallback_voices(ctx.settings, selections)
    ctx.show(
        [{"stage": stage, "model": model} for stage, model in models],
        table(("stage", "installed"), models, "No agent uses a local model."),
    )


def _show(ctx: CommandContext, agent: Agent, keys: Keys) -> None:
    from voice_agent.services.status import stages_of  # noqa: PLC0415

    stages = stages_of(agent, keys)
    ctx.show(stages, table((), [(stage, shown.described) for stage, shown in stages.items()]))


def _option(given: str) -> tuple[str, Any]:
    name, separator, value = given.partition("=")
    if not (separator and name.isidentifier()):
        raise InvalidInputError("An --option is not NAME=VALUE.", "Write it like temperature=0.3.")
    try:
        return name, json.loads(value, parse_constant=str)
    except ValueError:
        return name, value
