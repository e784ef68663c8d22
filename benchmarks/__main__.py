"""`make bench`: our agent against its peers. docs/performance.md has the method."""

import argparse
import asyncio
import contextlib
import sys
from pathlib import Path

from benchmarks.rooms import greetings, load, local, memory, outages, turns, utterances
from benchmarks.rooms.arena import arena
from benchmarks.rooms.caller import Caller
from benchmarks.rooms.contenders import Bare, Ours, Piped
from benchmarks.storage import corpus, mem0_peer, pages, search, start
from benchmarks.targets import report
from knowledge.model_choices import Stage
from voice_agent.devstack import postgres, stack
from voice_agent.devstack.provisions import install_models
from voice_agent.devstack.service_specs import Service
from voice_agent.models.local import catalog
from voice_agent.runtime import environment, processes

_PARTS = ("latency", "pauses", "greeting", "storage", "local", "memory", "load", "outages")
_AS_A = {
    "speech_options": {"response_format": "mp3"},
    "VOICE_AGENT_SPEED_LEVERS": "off",
    "VOICE_AGENT_TURN_DETECTOR": "audio",
    "VOICE_AGENT_UNFINISHED_PAUSE_SECONDS": "2.5",
}


async def measured(given):
    settings, parts, targets = corpus.bench_settings(), given.parts or _PARTS, []
    environment.bypass_proxies()
    await install_models(settings, [(Stage(stage), model) for stage, model in catalog.DEFAULTS.items()])
    fluent, hesitant = utterances.load(settings)
    async with contextlib.AsyncExitStack() as exits:
        await exits.enter_async_context(stack.postgres_left_as_found(settings))
        agent = await corpus.prepare(settings, given.locomo, given.rows)
        shared = await exits.enter_async_context(arena(settings, agent.account_id))
        callers = {}

        async def call(contender):
            callers[contender.name] = Caller(contender)
            if await callers[contender.name].enter() is None:
                raise SystemExit(f"{contender.name} did not greet: see {settings.home.folder('logs')}.")

        async def start_and_call(contender):
            exits.push_async_callback(contender.stop)
            await contender.start()
            await call(contender)
            return contender

        async def hang_up(*names):
            for name in set(names) & set(callers):
                await (caller := callers.pop(name)).leave()
                if name not in ("A", "ours"):
                    await caller.contender.stop()

        exits.push_async_callback(lambda: hang_up(*callers))
        bare = await start_and_call(Bare("A", shared))
        if "latency" in parts:
            plain = await start_and_call(Ours("plain", shared, **_AS_A))
            plain.hold_back()
        ours = await start_and_call(Ours("ours", shared))
        long_call = memory.LongCall(callers["ours"], given.minutes)

        if "latency" in parts:
            heats = [await turns.heat(callers, fluent, given.turns)]
            targets.append(memory.against(bare, plain))
            await hang_up("A", "plain")
            await start_and_call(Bare("B", shared, WITH_MEMORY="1", **await mem0_peer.environment(settings)))
        if {"latency", "pauses"} & set(parts):
            await start_and_call(Piped("C", shared))
        if "latency" in parts:
            targets += turns.of_heats([*heats, await turns.heat(callers, fluent, given.turns)])
            await hang_up("B")
            await call(bare)
        if "pauses" in parts:
            targets += await turns.hesitant(callers, hesitant, max(given.turns // 20, 1))
        await hang_up("A", "C")
        if "greeting" in parts:
            targets += await greetings.measure(bare, ours, max(given.turns // 7, 3))
        if "storage" in parts:
            targets += await search.targets(settings, given.locomo, given.rows)
            targets += [*await pages.targets(settings), *await asyncio.to_thread(start.targets)]
        if "local" in parts:
            await local.measure(shared, ours, fluent[:9])
        if "memory" in parts:
            targets.append(await long_call.finish(fluent))
        await hang_up("ours")
        if "load" in parts:
            targets += await load.measure(bare, ours, lambda: _beside_ours(settings), fluent)
        if "outages" in parts:
            await ours.stop()
            holding = Ours("holding", shared, holds=True)
            exits.push_async_callback(holding.stop)
            await holding.start()
            targets += await outages.measure(shared, holding, fluent)
    print()
    return targets


def _beside_ours(settings):
    database = postgres.running(settings.home).process
    upkeep = [
        processes.find(settings.home, service).process() for service in (Service.MODELS, Service.RUNNER)
    ]
    return [database, *database.children(), *upkeep]


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(_PARTS)}; by default all.")
    parser.add_argument("--locomo", type=Path, required=True, metavar="FILE", help="LoCoMo's JSON file.")
    parser.add_argument(
        "--turns", type=int, default=100, help="For each contender; the other counts follow it."
    )
    parser.add_argument(
        "--rows", type=int, default=corpus.ROWS, help="To recall from. Fewer are prepared sooner."
    )
    parser.add_argument("--minutes", type=float, default=30, help="Of the long call.")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(_PARTS):
        parser.error(f"there is no part {unknown.pop()!r}")
    if given.turns < 1:
        parser.error("--turns must be at least 1")
    if not given.locomo.is_file():
        parser.error(
            f"there is no file {given.locomo}: get locomo10.json of snap-research/locomo, and set LOCOMO"
        )
    sys.stdout.reconfigure(line_buffering=True)
    return report(asyncio.run(measured(given)))


if __name__ == "__main__":
    sys.exit(main())
