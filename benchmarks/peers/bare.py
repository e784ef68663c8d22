"""Peers A and B: a livekit-agents agent with its local defaults, and the same with mem0.

It runs in the peers' environment. AGENT_NAME is its dispatch name; with WITH_MEMORY set it is B. A dispatch's
metadata names its variants:

- "ready" gets a greeting that was synthesised beforehand.
- With "unheld", the turn detector runs and holds no turn.
- "quick" has the settings that answer soonest: raw audio from the voice, synthesis before the turn has ended, and
  small frames.
- "streams" has the streaming recogniser.
"""

import asyncio
import os
from functools import partial

import httpx2
from livekit import rtc
from livekit.agents import Agent, AgentServer, AgentSession, inference, room_io
from livekit.plugins import deepgram, openai

from benchmarks.peers import memory

INSTRUCTIONS = "You are a voice assistant. Answer in one or two short, plain sentences."
GREETING = "Hello, how can I help you today?"


class Remembering(Agent):
    def __init__(self, search):
        super().__init__(instructions=INSTRUCTIONS)
        self._search = search

    async def on_user_turn_completed(self, turn_ctx, new_message):
        if found := await self._search(new_message.text_content):
            told = "\n".join(["Relevant memories:", *(one["memory"] for one in found)])
            turn_ctx.add_message(role="assistant", content=told)
            await self.update_chat_ctx(turn_ctx)


def prepare(process):
    asked = {"input": GREETING, "response_format": "pcm"}
    process.userdata["greeting"] = httpx2.post(
        f"{os.environ['OPENAI_BASE_URL']}/audio/speech", json=asked
    ).content
    if os.environ.get("WITH_MEMORY"):
        search = process.userdata["search"] = partial(memory.search, memory.open_memory())
        # The first search loads its language model.
        asyncio.run(search("When did Jon go to Paris?"))


async def enter(ctx):
    search = ctx.proc.userdata.get("search")
    variants = ctx.job.metadata.split()
    quick, listen = "quick" in variants, f"{os.environ['OPENAI_BASE_URL']}/listen"
    session = AgentSession(
        stt=deepgram.STT(base_url=listen, api_key="none")
        if "streams" in variants
        else openai.STT(model="fixed"),
        llm=openai.LLM(model="fixed"),
        tts=openai.TTS(model="fixed", response_format="pcm" if quick else "mp3"),
        # Its defaults away from LiveKit's cloud, named so that nothing can choose the cloud's.
        turn_handling={
            "turn_detection": inference.TurnDetector(version="v1-mini"),
            "interruption": {"mode": "vad"},
            "endpointing": {"max_delay": 0.3} if "unheld" in variants else {},
            "preemptive_generation": {"preemptive_tts": quick},
        },
    )
    agent = Remembering(search) if search else Agent(instructions=INSTRUCTIONS)
    heard = room_io.AudioInputOptions(frame_size_ms=20) if quick else True
    await session.start(
        agent, room=ctx.room, record=False, room_options=room_io.RoomOptions(audio_input=heard)
    )
    if "ready" in variants:
        session.say(GREETING, audio=_frames(ctx.proc.userdata["greeting"]))
    else:
        session.generate_reply(instructions="Greet the user.")


async def _frames(pcm):
    yield rtc.AudioFrame(pcm, 24000, 1, len(pcm) // 2)


def main():
    # Without a limit on load, which would refuse calls before their latency could be seen to grow.
    server = AgentServer(
        host="127.0.0.1", port=0, setup_fnc=prepare, load_fnc=lambda: 0.0, initialize_process_timeout=120
    )
    server.rtc_session(enter, agent_name=os.environ["AGENT_NAME"])
    server.on("worker_registered", lambda *_: print("ready", flush=True))
    asyncio.run(server.run())


if __name__ == "__main__":
    main()
