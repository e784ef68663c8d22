"""Calling back the caller of an inbox item."""

import asyncio
import contextlib
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from knowledge import inbox_actions, members
from knowledge.calls import Call
from knowledge.inbox import Item
from knowledge.members import Actor
from knowledge.model_choices import Stage
from policy.errors import InvalidInputError, UnavailableError
from voice_agent.cli.call import call_rows
from voice_agent.cli.command import CommandContext, Opened
from voice_agent.cli.output import table
from voice_agent.runtime.progress import say as tell

if TYPE_CHECKING:
    from voice_agent.client.steps import Step

_NO_MICROPHONE = "Call back in the console, or have the agent ring with --objective."


async def call(
    ctx: CommandContext,
    item_id: Annotated[str, typer.Argument(metavar="ID", help="An id, or its start.")],
    objective: Annotated[str | None, typer.Option(help="Have the agent ring, for this.")] = None,
    say: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="In place of the microphone: speak this, synthesised."),
    ] = None,
    audio: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="In place of the microphone: play this file.")
    ] = None,
) -> None:
    """Take an item, and ring its caller from its line.

    You talk with the microphone and the speaker, until they hang up or you press Ctrl-C. No model listens, and
    no word is stored. The outcome goes into the item's history, and the item stays open.
    """
    from voice_agent.client import steps
    from voice_agent.services import call_backs, calls

    given = {"say": iter(say or ()), "audio": iter(audio or ())}
    script = [steps.read(kind, next(given[kind]), ctx.settings) for kind in ctx.option_order if kind in given]
    if script and objective is not None:
        raise InvalidInputError("Either you talk, or the agent does.", "Leave out --objective, or the steps.")
    async with ctx.opened() as opened:
        database, account, _ = opened
        async with database.account(account.id) as scope:
            item, actor = await inbox_actions.find(scope, item_id), await members.first_owner(scope)
            wanted = None if objective is None else await call_backs.for_the_agent(scope, item, objective)
        if wanted:
            noted = partial(call_backs.note_agents_call, database, account.id, item, actor)
            placed = await calls.place(database, ctx.settings, *wanted, wait=True, placed=noted)
        else:
            placed = await _in_person(ctx, opened, item, actor, script)
    ctx.show(placed, table((), [("Session", placed.session_id), *call_rows(placed)]))
    if placed.status in ("failed", "refused"):
        raise UnavailableError(placed.problem or f"The call failed: {placed.end_reason}.")


async def _in_person(
    ctx: CommandContext, opened: Opened, item: Item, actor: Actor, script: "list[Step]"
) -> Call:
    from voice_agent.client import call_back, microphones, steps
    from voice_agent.client.room_client import RoomClient
    from voice_agent.models.selection import local_models
    from voice_agent.runtime import addresses
    from voice_agent.services import call_backs, calls

    settings, (database, account, _) = ctx.settings, opened
    async with database.account(account.id) as scope:
        line, _number = await call_backs.check(scope, settings, item, actor)
    selection, keys = await calls.models_of(database, settings, line)
    speaks = any(isinstance(step, steps.Say) for step in script)
    voice = steps.voice_for(selection, line.options.language) if speaks else None
    models = local_models([{Stage.TTS: (voice,)}] if voice else [])
    with contextlib.nullcontext() if script else microphones.real_microphone(_NO_MICROPHONE) as microphone:
        async with calls.ready_to_dial(database, settings, line, models):
            playable = await steps.spoken(script, voice, keys)
            placed = await call_backs.in_person(database, settings, account.id, item, actor)
            calls.say_calling(item.caller, line)
            if placed.quiet_hours:
                tell("It is quiet hours, so they may not expect a call. Ctrl-C hangs up.")
            client = RoomClient(keep_audio=False)
            entrance = placed.entrance.model_copy(update={"url": addresses.running_livekit(settings).url})
            with contextlib.suppress(asyncio.CancelledError):
                if microphone:
                    await call_back.live(client, entrance, microphone)
                else:
                    await call_back.scripted(client, entrance, playable)
            return await calls.until_over(database, settings, account.id, placed.session_id)
