"""Starting everything, as `dev` and `service run` do."""

import asyncio
import contextlib
import shutil
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from voice_agent.cli.command import CommandContext, Opened
from voice_agent.models.selection import local_models
from voice_agent.runtime.progress import say, step

if TYPE_CHECKING:
    from voice_agent.devstack.stack import Stack


@contextlib.asynccontextmanager
async def everything_running(ctx: CommandContext, *, sip: bool) -> AsyncIterator[tuple["Stack", Opened]]:
    from voice_agent.devstack import provisions, service_specs, stack
    from voice_agent.services import multilingual_embedder

    settings = ctx.settings
    if sip:
        service_specs.sip_media_ports(settings)
    if sip and not shutil.which(service_specs.SIP_PROGRAM):
        sip = False
        say(service_specs.NO_SIP)
    async with stack.as_dev(settings), contextlib.AsyncExitStack() as exits:
        with step("starting", overall=True):
            database, _, agent = opened = await exits.enter_async_context(ctx.opened())
            # The first import takes seconds, which the installing of LiveKit need not wait for.
            from voice_agent.conversation.prefill import read_ahead

            await multilingual_embedder.choose_wherever_needed(database, settings)
            models = local_models(selections := await provisions.every_selection(database, settings))
            await provisions.install_fallback_voices(settings, selections)
            say("Starting.")
            running = await exits.enter_async_context(stack.all_services(settings, models, sip=sip))
        reading = asyncio.create_task(read_ahead(database, settings, agent))
        exits.callback(reading.cancel)
        yield running, opened
