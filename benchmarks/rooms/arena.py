"""What all contenders share: one LiveKit, one Postgres, the embedder, our runner and the fixed models."""

import asyncio
import contextlib
import sys
from types import SimpleNamespace

import aiohttp
from livekit import api

from benchmarks.storage.corpus import EMBEDDER
from voice_agent.devstack.database import opened
from voice_agent.devstack.service_specs import Service
from voice_agent.devstack.stack import Stack
from voice_agent.runtime import addresses, loopback

# The same from run to run where it is free, as a provider's address is.
_MODELS_PORT = 18080


@contextlib.asynccontextmanager
async def arena(settings, account_id):
    async with contextlib.AsyncExitStack() as exits:
        stack = Stack(settings, [Service.LIVEKIT, Service.MODELS, Service.RUNNER], [EMBEDDER])
        exits.push_async_callback(stack.stop)
        await stack.start()
        port = loopback.free_port(_MODELS_PORT)
        models = await asyncio.create_subprocess_exec(
            sys.executable, "-m", "benchmarks.rooms.models", str(port)
        )
        exits.push_async_callback(models.wait)
        exits.callback(models.kill)
        livekit = addresses.running_livekit(settings)
        database = await exits.enter_async_context(opened(settings))
        shared = SimpleNamespace(
            settings=settings,
            database=database,
            account_id=account_id,
            livekit=livekit,
            api=await exits.enter_async_context(api.LiveKitAPI(livekit.url, livekit.key, livekit.secret)),
            http=await exits.enter_async_context(aiohttp.ClientSession()),
            models_url=f"http://{loopback.HOST}:{port}",
        )
        async with asyncio.timeout(60):
            while not await _answers(shared.http, shared.models_url):
                await asyncio.sleep(0.2)
        yield shared


async def _answers(http, url):
    with contextlib.suppress(aiohttp.ClientError):
        (await http.get(url)).release()
        return True
    return False
