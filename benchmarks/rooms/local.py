"""The reply latency of the real local models, by stage. It has no target."""

import asyncio
import time

from benchmarks.rooms.caller import Caller
from benchmarks.rooms.figures import percentile
from benchmarks.storage import corpus
from knowledge.journal import transcripts
from voice_agent.conversation.prefill import read_ahead

_STAGES = {"stt": "to the transcript", "llm": "chat's first word", "tts": "speech's first sound"}


async def measure(arena, ours, clips):
    agent = await corpus.agent_of(arena.database, "local models")
    began = time.monotonic()
    await read_ahead(arena.database, arena.settings, agent)
    ahead = time.monotonic() - began
    caller, heard = Caller(ours, patience=120), []
    await caller.enter(agent=agent)
    for clip in clips:
        await caller.until_at_rest()
        heard.append((await caller.say(clip)).latency or float("inf"))
    await caller.until_at_rest()
    await caller.leave()
    await asyncio.sleep(2)
    async with arena.database.account(agent.account_id) as scope:
        turns = (await transcripts.conversation(scope, ours.session_id)).turns[3:]
        await scope.connection.execute("DELETE FROM sessions WHERE status = 'ended'")
    print(
        f"\nLocal models, in ms: reading ahead as `dev` does, {1000 * ahead:,.0f};"
        f" the first reply, with loading the recogniser, {heard[0]:,.0f}; then over {len(heard) - 1} turns"
    )
    stages = {"at the client": heard[1:]} | {
        name: [turn.latency_ms[stage] for turn in turns if stage in turn.latency_ms]
        for stage, name in _STAGES.items()
    }
    for name, values in stages.items():
        print(f"  {name:21} p50 {percentile(values, 50):,.0f}, most {max(values, default=0):,.0f}")
