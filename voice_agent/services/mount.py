"""Our entrypoints on an AgentServer that someone else made and runs."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from livekit.agents import AgentServer, JobProcess

from knowledge import accounts
from voice_agent.conversation.invitation import dispatch_name
from voice_agent.devstack.database import local_time_zone, opened
from voice_agent.runtime import environment
from voice_agent.runtime.addresses import running_livekit
from voice_agent.runtime.settings import Settings
from voice_agent.worker import job


def mount(server: AgentServer, settings: Settings) -> None:
    livekit = running_livekit(settings)
    # In a thread, since the caller may be inside an event loop.
    with ThreadPoolExecutor(1) as thread:
        database_url, name = thread.submit(asyncio.run, _installation(settings)).result()
    environment.configure_livekit_agents(audio_turn_detector=settings.turn_detector == "audio")
    server.rtc_session(job.enter, agent_name=name, on_session_end=job.finish)
    server.update_options(
        ws_url=livekit.url,
        api_key=livekit.key,
        api_secret=livekit.secret,
        initialize_process_timeout=120,
        shutdown_process_timeout=30,
    )
    server.setup_fnc = partial(_prepare, server.setup_fnc, settings.with_database(database_url))


async def _installation(settings: Settings) -> tuple[str, str]:
    async with opened(settings, 1) as database:
        await accounts.default(database, local_time_zone())
        return database.url, await dispatch_name(database)


def _prepare(theirs: Callable[[JobProcess], object] | None, settings: Settings, process: JobProcess) -> None:
    # Theirs first, so that any log handler that it adds is kept from speech too.
    if theirs:
        theirs(process)
    job.prepare(settings, process)
