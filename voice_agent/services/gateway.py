"""The gateway as a process: its ways in, its port and its signals."""

import asyncio
import contextlib
import logging
import signal

from knowledge.database import Database
from knowledge.lines import Line
from policy.errors import UnavailableError
from telephony.carriers.server import CarrierServer
from telephony.connection import Connection, Reports
from telephony.registration.client import RegisteredLine
from voice_agent.devstack import sip_client
from voice_agent.devstack.service_specs import Service
from voice_agent.gateway.fork_server import ForkServer
from voice_agent.gateway.server import Gateway
from voice_agent.runtime import gateway_address, loopback, processes
from voice_agent.runtime.carrier_network import carrier_network
from voice_agent.runtime.settings import Settings
from voice_agent.runtime.task_group import task_group

logger = logging.getLogger(__name__)


async def serve(database: Database, settings: Settings) -> None:
    """SIGTERM lets calls finish. SIGINT, or a second signal, hangs up on them."""
    fork_server = ForkServer(settings.log_level)
    carriers = CarrierServer(carrier_network(settings), settings.call_seconds)

    async def connect(line: Line, secret: str, reports: Reports) -> Connection:
        await fork_server.start()
        if line.options.carrier:
            return carriers.connection(line.number, line.options.carrier, secret, reports)
        return RegisteredLine(await sip_client.install(settings), line, secret, reports)

    gateway, drain = Gateway(settings, database, connect, fork_server.fork), asyncio.Event()
    async with contextlib.AsyncExitStack() as exits:
        exits.push_async_callback(fork_server.aclose)
        host, port = settings.gateway_host, _port(settings)
        try:
            await exits.enter_async_context(carriers.listening(host, port))
        except OSError as error:
            raise UnavailableError(
                f"The gateway cannot listen on {host}:{port} ({error.strerror}).",
                "Change VOICE_AGENT_GATEWAY_HOST or VOICE_AGENT_GATEWAY_PORT.",
            ) from None
        group = await exits.enter_async_context(task_group())
        running = group.create_task(gateway.run(drain))
        announcing = group.create_task(_announce(gateway, settings, port))
        running.add_done_callback(lambda _: announcing.cancel())

        def quit_now() -> None:
            # A second cancellation would cut the hanging up short.
            if not running.cancelling():
                running.cancel()

        loop = asyncio.get_running_loop()
        loop.add_signal_handler(signal.SIGINT, quit_now)
        loop.add_signal_handler(signal.SIGTERM, lambda: quit_now() if drain.is_set() else drain.set())


def _port(settings: Settings) -> int:
    usual = gateway_address.port(settings)
    port = settings.gateway_port or loopback.free_port(usual)
    if port != usual:
        # Registered lines need no port, and a carrier's line then reports that its URL leads elsewhere.
        logger.warning("Port %d is taken, so a tunnel that leads there does not reach this gateway", usual)
    return port


async def _announce(gateway: Gateway, settings: Settings, port: int) -> None:
    await gateway.started.wait()
    processes.announce(settings.home, Service.GATEWAY, port=port)
    logger.info("The carriers' routes are at %s", gateway_address.url(settings, port))
