"""`make bench`: our agent against its peers. docs/performance.md has the method."""

import argparse
import asyncio
import contextlib
import signal
import sys
from pathlib import Path

from benchmarks import first_start, policy_resolution
from benchmarks.rooms import greetings, load, local, memory, outages, overload, turns, utterances, ways_in
from benchmarks.rooms.arena import arena
from benchmarks.rooms.caller import calling
from benchmarks.rooms.contenders import Bare, Ours, Piped
from benchmarks.storage import corpus, mem0_peer, pages, search, start
from benchmarks.targets import report
from benchmarks.turn_taking import __main__ as turn_taking
from knowledge.model_choices import Stage
from voice_agent.devstack import postgres, stack
from voice_agent.devstack.provisions import install_models
from voice_agent.devstack.service_specs import Service
from voice_agent.models.local import catalog
from voice_agent.runtime import environment, processes

_RECOGNISERS = {"replies": ("whole utterances", ""), "streaming": ("a streaming recogniser", "streams")}
_IN_THE_ARENA = (
    *("overhead", *_RECOGNISERS, "greeting", "storage", "memory"),
    *("cpu", "ramp", "overload", "outages"),
)
_PARTS = (*_IN_THE_ARENA, "ways-in", "turn-taking", "local", "policy", "first-start")
# Like A, it runs LiveKit's turn detector, and neither waits for more when that is unsure.
_AS_A = {
    "speech_options": {"response_format": "mp3"},
    "VOICE_AGENT_SPEED_LEVERS": "off",
    "VOICE_AGENT_TURN_DETECTOR": "audio",
    "VOICE_AGENT_UNFINISHED_PAUSE_SECONDS": "0.5",
}


async def measured(given):
    settings, parts, targets = corpus.bench_settings(), given.parts or _PARTS, []
    environment.bypass_proxies()
    await install_models(settings, [(Stage(stage), model) for stage, model in catalog.DEFAULTS.items()])
    if set(parts) & set(_IN_THE_ARENA):
        targets += await _in_the_arena(settings, parts, given)
    if "ways-in" in parts:
        targets += await ways_in.targets(given.turns)
    if "turn-taking" in parts:
        targets += await turn_taking.targets(given.data)
    if "local" in parts:
        targets += await local.targets(settings, _first(given.data, "speech"))
    if "policy" in parts:
        targets += await policy_resolution.targets()
    if "first-start" in parts:
        targets += await first_start.targets()
    print()
    return targets


def _first(folders, *names):
    return next((folder / name for name in names for folder in folders if (folder / name).is_dir()), None)


async def _in_the_arena(settings, parts, given):
    fluent, human, targets = utterances.synthetic(settings), [], []
    if set(parts) & set(_RECOGNISERS):
        print(f"People's turns are from {given.people}.")
        human = await utterances.human(settings, given.people)
    async with contextlib.AsyncExitStack() as exits:
        await exits.enter_async_context(stack.postgres_left_as_found(settings))
        agent = await corpus.prepare(settings, given.locomo, given.rows)
        shared = await exits.enter_async_context(arena(settings, agent.account_id))
        bare = await exits.enter_async_context(Bare("A", shared).running())
        if "overhead" in parts:
            targets += await _overhead(shared, bare, fluent, given.turns)
        async with Ours("ours", shared).running() as ours:
            for part in (part for part in _RECOGNISERS if part in parts):
                targets += await _replies(shared, bare, ours, human, given.turns, part)
            if "greeting" in parts:
                targets += await greetings.measure(bare, ours, max(given.turns // 4, 3))
            async with calling(ours) if "memory" in parts else contextlib.nullcontext() as caller:
                long_call = caller and memory.LongCall(caller, given.minutes)
                if "storage" in parts:
                    targets += await search.targets(settings, given.locomo, given.rows)
                    targets += [*await pages.targets(settings), *await asyncio.to_thread(start.targets)]
                if long_call:
                    targets.append(await long_call.finish(fluent))
            if "cpu" in parts:
                targets.append(await load.cpu_per_call(bare, ours, lambda: _beside_ours(settings), fluent))
            if "ramp" in parts:
                targets.append(await load.calls_at_once(bare, ours, fluent))
        if "overload" in parts:
            targets += await overload.measure(shared, fluent)
        if "outages" in parts:
            async with Ours("holding", shared, holds=True).running() as holding:
                targets += await outages.measure(shared, holding, fluent)
    return targets


async def _overhead(shared, bare, clips, count):
    remembering = Bare("B", shared, WITH_MEMORY="1", **await mem0_peer.environment(shared.settings))
    async with (
        Ours("plain", shared, **_AS_A).running() as plain,
        remembering.running(),
        calling(plain) as first,
        calling(bare, variant="unheld") as second,
        calling(remembering, variant="unheld") as third,
    ):
        title = "Overhead, on synthetic speech. Plain is ours set up like A, which is bare LiveKit; B is A with mem0."
        results = await turns.heat(title, (first, second, third), clips, count)
        return [turns.overhead(results), memory.against(bare, plain)]


async def _replies(shared, bare, ours, clips, count, part):
    setting, streams = _RECOGNISERS[part]
    async with (
        Piped("C", shared, STREAMS=streams).running() as piped,
        calling(piped) as first,
        calling(bare, variant=f"quick {streams}") as second,
        calling(ours, streams=bool(streams)) as third,
    ):
        title = (
            f"Replies to people, with {setting}. A is bare LiveKit and C is Pipecat, each at its quickest."
        )
        return turns.against_the_best(await turns.heat(title, (first, second, third), clips, count), setting)


def _beside_ours(settings):
    database = postgres.running(settings.home).process
    models, runner = (
        processes.find(settings.home, one).process() for one in (Service.MODELS, Service.RUNNER)
    )
    return {"Postgres": [database, *database.children()], "embedder": [models], "runner": [runner]}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(_PARTS)}; by default all.")
    parser.add_argument("--locomo", type=Path, required=True, metavar="FILE", help="LoCoMo's JSON file.")
    parser.add_argument(
        "--data",
        type=Path,
        action="append",
        default=[],
        metavar="FOLDER",
        help="With recordings of people, as `python -m benchmarks.turn_taking --help` lists them. It can be repeated.",
    )
    parser.add_argument(
        "--turns", type=int, default=40, help="For each contender; the other counts follow it."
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
    given.people = _first(given.data, "dialogues/held-out", "short-answers")
    if set(given.parts or _PARTS) & set(_RECOGNISERS) and not given.people:
        parser.error("replies are timed on people's turns: set DATA to a folder that has dialogues/held-out")
    # Like Ctrl-C, so that the contenders are stopped too.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    sys.stdout.reconfigure(line_buffering=True)
    return report(asyncio.run(measured(given)))


if __name__ == "__main__":
    sys.exit(main())
