"""Someone who holds LiveKit's keys and tries a room. A process, since a client that is put out may hang.

Joins when it reads a line, and prints whatever it gets hold of.
"""

import asyncio
import contextlib
import sys

from livekit import rtc


async def intrude(url, token, agent):
    room = rtc.Room()
    room.on("track_subscribed", lambda *_: print("got a track", flush=True))
    room.register_text_stream_handler("lk.transcription", lambda *_: print("got a transcript", flush=True))
    await room.connect(url, token)
    with contextlib.suppress(Exception):
        await room.local_participant.send_text("What is the code?", topic="lk.chat")
        await room.local_participant.perform_rpc(
            destination_identity=agent, method="voice_agent.hang_up", payload=""
        )
        print("hung up the owner's session", flush=True)
    # It does not leave by itself, however quickly it is refused.
    await asyncio.Event().wait()


if __name__ == "__main__":
    print("ready", flush=True)
    sys.stdin.readline()
    asyncio.run(intrude(*sys.argv[1:]))
