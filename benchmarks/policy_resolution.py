"""How long a join takes to resolve its policy with 500 tools, and in how many round trips to Postgres.

    python -m benchmarks.policy_resolution

It runs on the embedded Postgres of a temporary home. The tools are those of 10 servers, three of them with routes.
"""

import asyncio
import contextlib
import gc
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.targets import Target, report
from knowledge import accounts, agents, mcp_servers
from knowledge.agents import Agent
from knowledge.database import Database
from knowledge.mcp_servers import Auth, Transport
from policy.channels import Channel
from tests.rig.proxy import Proxy
from voice_agent.devstack import postgres
from voice_agent.devstack.database import opened
from voice_agent.runtime.settings import Settings
from voice_agent.services import grants
from voice_agent.tools import catalog
from voice_agent.tools.mcp import presets, tool_definitions

SERVERS = ("exa", "tavily", "brave", "github", *(f"own{n}" for n in range(6)))
TOOLS_EACH = 50
RUNS = 1000
MOST_MS = 10
SCHEMA = {"type": "object", "properties": {f"field{n}": {"type": "string"} for n in range(8)}}


async def filled(database: Database, name: str, *, grant_each: bool) -> Agent:
    account = await accounts.add(database, name, "UTC")
    async with database.account(account.id) as scope:
        agent = await agents.find(scope)
        for server in SERVERS:
            preset = server if server in presets.every() else None
            names = [*presets.trusted(preset), *(f"tool_number_{n}" for n in range(TOOLS_EACH))][:TOOLS_EACH]
            added = await mcp_servers.add(scope, server, preset, Transport.HTTP, Auth.NONE, "", b"")
            described = [tool_definitions.Described(tool, "What it does. " * 30, SCHEMA) for tool in names]
            await mcp_servers.store_tools(scope, added, tool_definitions.listed(server, described))
            for tool in names if grant_each else ["*"]:
                await grants.allow(scope, agent, f"{server}/{tool}")
            await grants.deny(scope, agent, f"{server}/{names[-1]}")
        await grants.prefer(scope, agent, "web.fetch", "tavily")
    return agent


async def measure(database: Database, agent: Agent, label: str) -> Target:
    gc.freeze()  # as in a job's process
    times, used_before = [], time.process_time()
    for _ in range(RUNS):
        began = time.perf_counter()
        policy = await catalog.policy_of(database, agent, Channel.OWNER_VOICE)
        times.append(1000 * (time.perf_counter() - began))
    used = 1000 * (time.process_time() - used_before) / RUNS
    with contextlib.closing(await asyncio.to_thread(Proxy, database.url)) as proxy:
        async with Database(proxy.url) as counted:
            await catalog.policy_of(counted, agent, Channel.OWNER_VOICE)
            before = proxy.round_trips
            await catalog.policy_of(counted, agent, Channel.OWNER_VOICE)
            trips = proxy.round_trips - before
    percentiles = statistics.quantiles(times, n=100)
    return Target(
        f"Resolving a policy with {label}: {len(policy.tools)} offered, {len(policy.withheld)} withheld",
        f"p95 {MOST_MS} ms",
        f"p50 {percentiles[49]:.1f} ms, p95 {percentiles[94]:.1f} ms; {trips} round trip, "
        f"and {used:.1f} ms of processor time outside Postgres",
        percentiles[94] <= MOST_MS,
    )


async def targets() -> list[Target]:
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(VOICE_AGENT_HOME=Path(home), DATABASE_URL=None)
        try:
            async with opened(settings) as database:
                return [
                    await measure(database, await filled(database, label, grant_each=grant_each), label)
                    for label, grant_each in (
                        ("a grant for each server", False),
                        ("a grant for each tool", True),
                    )
                ]
        finally:
            gc.unfreeze()
            await postgres.stop(settings.home)


if __name__ == "__main__":
    sys.exit(report(asyncio.run(targets())))
