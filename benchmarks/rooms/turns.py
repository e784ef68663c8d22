"""Turns in calls that stay open: reply latency on fluent speech, and cutting in at pauses.

The `words` detector was written with 13 of the 23 hesitant sentences known. Cutting in is any sound from the
agent before the sentence is over, or within half a second of that.
"""

import asyncio
import itertools
from collections import Counter, defaultdict
from typing import NamedTuple

from benchmarks.rooms import legs
from benchmarks.rooms.caller import PATIENCE_SECONDS
from benchmarks.rooms.figures import held_above, percentile, unheld, with_spread
from benchmarks.targets import Target

PAUSES_MS = range(300, 1300, 100)
# Between the ends of two contenders' utterances, so that no two work out a reply at the same moment.
_APART_SECONDS = 1.7
_LONGEST_CLIP_SECONDS = 2.2
_ROUNDS_IN_ONE_ORDER = 10


class Heat(NamedTuple):
    latencies: dict[str, list[float]]
    our_chat_requests: float


async def in_turn(callers, utterances):
    """Each utterance to each caller. Gives their turns and their requests, by contender."""
    before = {name: Counter(await caller.contender.requests()) for name, caller in callers.items()}
    turns = defaultdict(list)
    orders = list(itertools.permutations(callers))
    for number, (clips, pause) in enumerate(utterances):
        # The order changes, so that nobody always follows the same neighbour.
        for name in orders[number // _ROUNDS_IN_ONE_ORDER % len(orders)]:
            if turns[name]:
                await turns[name][-1]
            # They are lined up by their first part's end.
            lead = max(_LONGEST_CLIP_SECONDS - clips[0].seconds, 0)
            turns[name].append(asyncio.create_task(callers[name].say(*clips, pause=pause, after=lead)))
            await asyncio.sleep(_APART_SECONDS)
    done = {name: await asyncio.gather(*turns[name]) for name in callers}
    requests = {
        name: Counter(await caller.contender.requests()) - before[name] for name, caller in callers.items()
    }
    return done, requests


def latencies(turns):
    """A turn without a reply counts as long as it was waited for."""
    return [1000 * PATIENCE_SECONDS if turn.latency is None else turn.latency for turn in turns]


async def heat(callers, clips, count):
    """Of ours and two others: more open calls than that slow each other down on two cores."""
    said = list(itertools.islice(itertools.cycle(clips), count))
    turns, requests = await in_turn(callers, [((clip,), 0) for clip in said])
    every = {name: latencies(of_one) for name, of_one in turns.items()}
    print(f"\nReply latency in ms over {count} turns each, with 95% confidence intervals")
    for name, values in every.items():
        quick, held = unheld(values), [value for value in values if value > held_above(values)]
        print(
            f"  {name:6} not held: p50 {with_spread(quick, 50)}, p95 {with_spread(quick, 95)};"
            f" held: {len(held)}, p50 {percentile(held, 50):,.0f};"
            f" all: p50 {with_spread(values, 50)}, p95 {with_spread(values, 95)};"
            f" unanswered: {sum(turn.latency is None for turn in turns[name])};"
            f" requests a turn: {', '.join(f'{s} {requests[name][s] / count:.2f}' for s in ('stt', 'chat', 'tts'))}"
            + (f"; recall missed its deadline: {late}" if (late := requests[name]["late"]) else "")
        )
    print("Between the models, in the turns that were not held: p50 in ms")
    for name, values in every.items():
        quick = [turn for turn in turns[name] if turn.latency and turn.latency <= held_above(values)]
        print(f"  {name:6} {legs.described(await callers[name].contender.arrivals(), quick)}")
    return Heat(every, requests["ours"]["chat"] / count)


def of_heats(heats):
    chats = max(one.our_chat_requests for one in heats)
    return [
        _ratio("Reply latency, p50, with A's settings and our speed levers off", heats, "plain", "A", 1.03),
        _ratio("Reply latency, p50, with our defaults", heats, "ours", "ABC", 0.8),
        Target("Chat requests a turn, on fluent speech", "at most 1.1", f"{chats:.2f}", chats <= 1.1),
    ]


def _ratio(measure, heats, ours, peers, most):
    """It has to hold against each peer within their heat, both with and without the turns that were held."""
    figures, ratios = [], []
    for which, kept in (("not held", unheld), ("all turns", list)):
        p50s = [
            {name: percentile(kept(values), 50) for name, values in one.latencies.items()} for one in heats
        ]
        pairs = [(p50[ours], p50[peer], peer) for p50 in p50s for peer in peers if peer in p50]
        our_p50, their_p50, best = max(pairs, key=lambda pair: pair[0] / pair[1])
        ratios.append(our_p50 / their_p50)
        figures.append(f"{which}: {our_p50:,.0f} ms = {ratios[-1]:.3f} x {best}'s {their_p50:,.0f}")
    against = peers if len(peers) == 1 else f"the best of {', '.join(peers)}"
    return Target(measure, f"at most {most} x {against}", "; ".join(figures), max(ratios) <= most)


async def hesitant(callers, hesitations, rounds):
    # There are more sentences than pauses, so each round pairs them anew.
    said = list(zip(itertools.cycle(hesitations), [pause / 1000 for pause in PAUSES_MS] * rounds))
    turns, requests = await in_turn(callers, said)
    cut = {
        name: Counter(
            round(1000 * pause) for (_, pause), turn in zip(said, of_one, strict=True) if turn.cut_in
        )
        for name, of_one in turns.items()
    }
    print(f"\nCut in, of {rounds} sentences, at pauses of {', '.join(map(str, PAUSES_MS))} ms")
    for name, counts in cut.items():
        print(f"  {name:6} {' '.join(f'{counts[pause]:2}' for pause in PAUSES_MS)}")
    targets = []
    for pauses, peer in ((PAUSES_MS[:7], "A"), (PAUSES_MS[7:], "C")):
        ours, theirs = (sum(cut[name][pause] for pause in pauses) for name in ("ours", peer))
        measure = f"Cutting in at pauses of {pauses[0]:,} to {pauses[-1]:,} ms"
        figure = f"{ours} of {rounds * len(pauses)}; {peer} {theirs}"
        targets.append(Target(measure, f"no more often than {peer}", figure, ours <= theirs))
    ours, theirs = (requests[name]["chat"] / len(said) for name in ("ours", "A"))
    figure = f"{ours:.2f}; A {theirs:.2f}"
    return [
        *targets,
        Target("Chat requests a turn, with pauses", "at most 1.1 x A", figure, ours <= 1.1 * theirs),
    ]
