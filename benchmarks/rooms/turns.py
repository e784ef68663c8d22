"""Turns in calls that stay open: how soon each contender replies, and how often it cuts in."""

import asyncio
import itertools
import time
from collections import Counter, defaultdict
from typing import NamedTuple

from benchmarks.rooms import legs
from benchmarks.rooms.caller import PATIENCE_SECONDS
from benchmarks.rooms.figures import held_above, percentile, unheld, with_spread
from benchmarks.targets import Target

# Between the ends of two contenders' utterances, so that no two work out a reply at the same moment.
_APART_SECONDS = 1.5
_ROUNDS_IN_ONE_ORDER = 10


class Result(NamedTuple):
    latencies: list[float]
    cut_ins: int
    chat_requests: float


async def in_turn(callers, clips):
    """Each clip to each caller. Gives their turns and their requests, by contender."""
    before = {name: Counter(await caller.contender.requests()) for name, caller in callers.items()}
    turns, last_end = defaultdict(list), 0.0
    orders = list(itertools.permutations(callers))
    for number, clip in enumerate(clips):
        # The order changes, so that nobody always follows the same neighbour.
        for name in orders[number // _ROUNDS_IN_ONE_ORDER % len(orders)]:
            if turns[name]:
                await turns[name][-1]
            after = max(last_end + _APART_SECONDS - clip.seconds - time.monotonic(), 0)
            last_end = time.monotonic() + after + clip.seconds
            turns[name].append(asyncio.create_task(callers[name].say(clip, after=after)))
    done = {name: await asyncio.gather(*turns[name]) for name in callers}
    requests = {
        name: Counter(await caller.contender.requests()) - before[name] for name, caller in callers.items()
    }
    return done, requests


def latencies(turns):
    """A turn without a reply counts as long as it was waited for."""
    return [1000 * PATIENCE_SECONDS if turn.latency is None else turn.latency for turn in turns]


async def heat(title, callers, clips, count):
    """Of three contenders: more open calls than that slow each other down on two cores."""
    callers = {caller.contender.name: caller for caller in callers}
    turns, requests = await in_turn(callers, itertools.islice(itertools.cycle(clips), count))
    results = {
        name: Result(latencies(its), sum(turn.cut_in for turn in its), requests[name]["chat"] / count)
        for name, its in turns.items()
    }
    print(
        f"\n{title}\nFrom the end of speech to the reply's first sound at the client, in ms, over {count} turns"
    )
    for name, (values, cut_ins, _) in results.items():
        print(
            f"  {name:6} p50 {with_spread(values, 50)}, p95 {with_spread(values, 95)}; cut in: {cut_ins};"
            f" held: {count - len(unheld(values))}, p50 of the rest {percentile(unheld(values), 50):,.0f};"
            f" unanswered: {sum(turn.latency is None for turn in turns[name])};"
            f" requests a turn: {', '.join(f'{s} {requests[name][s] / count:.2f}' for s in ('stt', 'chat', 'tts'))}"
            + (f"; recall missed its deadline: {late}" if (late := requests[name]["late"]) else "")
        )
    print("Between the models, in the turns that were not held: p50 in ms")
    for name, (values, *_) in results.items():
        quick = [turn for turn in turns[name] if turn.latency and turn.latency <= held_above(values)]
        print(f"  {name:6} {legs.described(await callers[name].contender.arrivals(), quick)}")
    return results


def overhead(results):
    measure = "Median reply with our speed levers off, against bare LiveKit"
    return _ratio(measure, results["plain"], {"A": results["A"]}, 50, 1.02)


def against_the_best(results, setting):
    """The best peer is the one that is quickest by that measure. Every turn counts, held or not."""
    ours, peers = results["ours"], {name: result for name, result in results.items() if name != "ours"}
    name, best = min(peers.items(), key=lambda peer: percentile(peer[1].latencies, 50))
    most_requests = 1.1 * max(peer.chat_requests for peer in peers.values())
    return [
        _ratio(f"Median reply against the best peer, {setting}", ours, peers, 50, 0.65),
        _ratio(f"p95 reply against the best peer, {setting}", ours, peers, 95, 0.75),
        Target(
            f"Cutting in, {setting}",
            "no more often than the peer with the best median",
            f"{ours.cut_ins} of {len(ours.latencies)}; {name} {best.cut_ins}",
            ours.cut_ins <= best.cut_ins,
        ),
        Target(
            f"Chat requests a turn, {setting}",
            f"at most 1.1 x the peer with the most, so {most_requests:.2f}",
            f"{ours.chat_requests:.2f}",
            ours.chat_requests <= most_requests,
        ),
    ]


def _ratio(measure, ours, peers, rank, most):
    our = percentile(ours.latencies, rank)
    their, name = min((percentile(peer.latencies, rank), name) for name, peer in peers.items())
    figure = f"{our:,.0f} ms = {our / their:.3f} x {name}'s {their:,.0f}"
    return Target(measure, f"at most {most} x", figure, our <= most * their)
