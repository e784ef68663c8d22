"""Installs the programs and models that the tests use, so that no test waits for a download."""

import asyncio

from knowledge.model_choices import Stage
from tests.rig import real_servers
from voice_agent.devstack import livekit_server, postgres, provisions, service_specs, sip_client
from voice_agent.models.local import catalog
from voice_agent.runtime.settings import from_environment


async def provision():
    settings = from_environment()
    await postgres.install(settings.cache)
    await service_specs.install_valkey(settings.cache)
    await livekit_server.install(settings)
    await sip_client.install(settings)
    await provisions.install_models(settings, [(Stage(s), model) for s, model in catalog.DEFAULTS.items()])
    await real_servers.install(settings)


if __name__ == "__main__":
    asyncio.run(provision())
