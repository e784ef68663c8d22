"""Talking to an agent."""

import asyncio
import contextlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from knowledge.fleet import lifecycle
from knowledge.model_choices import Stage
from policy.errors import InvalidInputError, UnavailableError
from voice_agent.cli.command import CommandContext, NoStart, Opened, command, group
from voice_agent.cli.output import hanging, printable, table
from voice_agent.models.keys import Keys
from voice_agent.models.selection import local_models, select
from voice_agent.runtime import addresses, processes
from voice_agent.runtime.progress import say

if TYPE_CHECKING:
    from livekit import rtc

    from voice_agent.client.room_client import Said
    from voice_agent.client.steps import Step

app = group()

OverClips = Annotated[
    list[str] | None,
    typer.Option(
        "--over",
        metavar="SECONDS:FILE",
        help="Talk over the agent: play this file so long after its reply to the step before begins.",
    ),
]


@command(app)
async def talk(
    ctx: CommandContext,
    audio: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Play this WAV, MP3, Ogg, FLAC, M4A or WebM file."),
    ] = None,
    say: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="Speak this, synthesised: up to 2,000 characters."),
    ] = None,
    typed: Annotated[
        list[str] | None, typer.Option("--type", metavar="TEXT", help="Type this in the chat.")
    ] = None,
    over: OverClips = None,
    record: Annotated[Path | None, typer.Option(metavar="OUT.wav", help="Save the agent's audio.")] = None,
    no_start: NoStart = False,
) -> None:
    """Talk to your agent in a real room.

    Steps are played in the order given, each after the agent has finished. With no step, the microphone and
    the speaker are used until Ctrl-C.

    It uses the home's running services, or starts them for as long as it needs them. If Postgres is away at
    the end, the JSON has what it heard, with `"stored": false`.
    """
    from voice_agent.client import microphones, steps
    from voice_agent.devstack import stack

    given = {
        "audio": iter(audio or ()),
        "say": iter(say or ()),
        "typed": iter(typed or ()),
        "over": iter(over or ()),
    }
    script = [
        steps.read(kind.replace("typed", "type"), next(given[kind]), ctx.settings)
        for kind in ctx.option_order
        if kind in given
    ]
    if record is not None:
        check_writable(record)
    with contextlib.nullcontext() if script else microphones.real_microphone() as microphone:
        async with stack.postgres_left_as_found(ctx.settings), ctx.opened() as opened:
            await _converse(ctx, opened, script, microphone, record, start=not no_start)


@command(app, "room-token")
async def room_token(ctx: CommandContext) -> None:
    """Print a URL and a token for one session, for LiveKit's Agents Playground or any LiveKit client.

    Whoever holds the token is the owner. After a reload or a short drop, joining again with it carries on the
    same session. The local LiveKit listens on loopback, so its clients must be on this machine.
    """
    from voice_agent.client.reachability import check_livekit
    from voice_agent.conversation.invitation import invite

    settings = ctx.settings
    async with ctx.opened() as (database, _, agent):
        livekit = addresses.running_livekit(settings)
        await check_livekit(livekit)
        invited = await invite(database, livekit, agent, settings)
    if not processes.find(settings.home, "worker"):
        say("This home has no worker running. Unless one runs elsewhere, start `voice-agent worker`.")
    ctx.show(
        invited,
        f"URL    {invited.url}\nToken  {invited.token}\n\n"
        f"Join within {settings.ticket_seconds / 60:g} minutes. "
        f"Whoever holds the token is the owner to {agent.name}, for one session.",
    )


async def _converse(
    ctx: CommandContext,
    opened: Opened,
    script: "list[Step]",
    microphone: "rtc.LocalAudioTrack | None",
    record: Path | None,
    *,
    start: bool,
) -> None:
    from voice_agent.client import microphones, steps, talk
    from voice_agent.client.reachability import check_livekit
    from voice_agent.client.room_client import RoomClient
    from voice_agent.conversation.invitation import invite
    from voice_agent.devstack import stack
    from voice_agent.devstack.service_specs import USUAL, Service
    from voice_agent.runtime import addresses, audio

    settings, (database, account, agent) = ctx.settings, opened
    async with database.account(account.id) as scope:
        await lifecycle.refuse_new(scope, agent.id, spoken=True)
        keys = await Keys.load(scope, settings)
    selection = select(agent.models, keys)
    voice = steps.voice_for(selection) if any(isinstance(step, steps.Say) for step in script) else None
    models = local_models([selection if start else {}, {Stage.TTS: (voice,)} if voice else {}])
    wanted = USUAL if start else [Service.MODELS] if models else []

    if configured := addresses.livekit(settings) if settings.livekit_url else None:
        await check_livekit(configured)
    async with stack.ensure_running(settings, wanted, models):
        playable = await steps.spoken(script, voice, keys)
        livekit = addresses.running_livekit(settings)
        invited = await invite(database, livekit, agent, settings)
        room_client = RoomClient(live_printer(ctx, agent.name), keep_audio=record is not None)
        if microphone is None:
            await talk.scripted(room_client, invited, livekit, playable, settings)
        else:
            say("Speak when you hear the greeting. Ctrl-C hangs up.")
            with contextlib.suppress(asyncio.CancelledError):
                await talk.live(room_client, invited, livekit, microphone, settings)
        if record is not None:
            audio.write_wav(record, room_client.heard, microphones.SAMPLE_RATE)
        result = await talk.outcome(room_client, invited, database, agent, settings)
    ending = [("Session", result.session_id), ("Ended", result.end_reason or "not stored yet")]
    ctx.show(result.conversation, f"\n{table((), ending)}")
    if result.problem:
        raise UnavailableError(result.problem)


def live_printer(ctx: CommandContext, agent: str) -> "Callable[[Said], None]":
    def print_live(said: "Said") -> None:
        if not ctx.as_json:
            print(
                hanging(
                    f"{'You' if said.role == 'user' else agent}: ", printable(" ".join(said.text.split()))
                ),
                flush=True,
            )

    return print_live


def check_writable(path: Path, what: str = "recording") -> None:
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InvalidInputError(
            f"The {what} cannot be written to {path}.", "Name a file in a folder of yours."
        )
