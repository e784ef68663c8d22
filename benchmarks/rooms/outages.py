"""How soon a caller hears the holding phrase while a provider is away, and whether the answer follows."""

import asyncio

from benchmarks.rooms.caller import Caller
from benchmarks.rooms.models import REPLY
from benchmarks.targets import Target
from knowledge.journal import transcripts

_AWAY_SECONDS = 10
_PHRASE_MS = 3000
_OUTAGES = [
    (stages, how) for stages in (["stt"], ["llm"], ["tts"], ["stt", "llm", "tts"]) for how in ("fail", "hang")
]


async def measure(arena, ours, clips):
    caller, heard = Caller(ours), []
    await caller.enter()
    await caller.say(clips[0], after=2)
    for (stages, how), clip in zip(_OUTAGES, clips[1:], strict=False):
        await ours.take_away(stages, how, clip.seconds + _AWAY_SECONDS)
        heard.append((await caller.say(clip)).latency or float("inf"))
        await asyncio.sleep(_AWAY_SECONDS)
        await caller.until_at_rest()
        print(f"{', '.join(stages)} {how}: the first sound came after {heard[-1]:,.0f} ms")
    await caller.leave()
    await asyncio.sleep(2)
    async with arena.database.account(arena.account_id) as scope:
        turns = (await transcripts.conversation(scope, ours.session_id)).turns
    # A phrase may come between two of the reply's sentences.
    answered = sum(turn.text.endswith(REPLY.rpartition(". ")[2]) for turn in turns) - 1
    return [
        Target(
            "The holding phrase while a provider is away",
            f"within {_PHRASE_MS:,} ms of the caller's last sound",
            f"{min(heard):,.0f} to {max(heard):,.0f} ms",
            max(heard) <= _PHRASE_MS,
        ),
        Target(
            f"Turns answered after {_AWAY_SECONDS} s without the provider",
            "all",
            f"{answered} of {len(_OUTAGES)}",
            answered == len(_OUTAGES),
        ),
    ]
