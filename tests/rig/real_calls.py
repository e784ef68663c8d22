"""A whole installation, and the steps of a softphone's call to it."""

import asyncio
import contextlib
import shutil
import signal

from tests.rig.fixtures import run
from tests.rig.home import UsedHome
from tests.rig.owner import SPEECH
from tests.rig.waiting import eventually
from voice_agent.runtime import audio, loopback

LOOPBACK = {"allowed_addresses": ["127.0.0.1/32"]}


@contextlib.contextmanager
def running_dev(folder, cluster, *options):
    assert shutil.which("livekit-sip"), "put livekit-sip on PATH"
    home = UsedHome(
        folder,
        DATABASE_URL=run(cluster.create()),
        # The default agent is not used, and this keeps its local models from being loaded.
        OPENAI_BASE_URL=f"http://127.0.0.1:{loopback.free_port()}/v1",
        VOICE_AGENT_QUIET_HOURS="off",
        VOICE_AGENT_SIP_MEDIA_PORTS="10000-10100",
        VOICE_AGENT_RING_SECONDS="6",
        VOICE_AGENT_TRANSFER_SECONDS="6",
    )
    dev = home.start("dev", *options)
    run(eventually(lambda: "Ready." in home.output("dev") or dev.poll() is not None, 200))
    assert dev.poll() is None, home.output("dev")
    audio.write_wav(home.folder / "speech.wav", SPEECH, 24000)
    try:
        yield home
    finally:
        dev.send_signal(signal.SIGINT)
        dev.wait(60)


async def said(phone, words):
    await eventually(lambda: any(words in line for line in phone.models.spoken))


async def stored_turn(phone, words):
    async def is_stored():
        return any(words in turn.text for turn in (await phone.latest()).turns)

    await eventually(is_stored, 25)


async def speak(home, phone, softphone, words, *replies):
    phone.models.transcripts.append(words)
    phone.models.replies.extend(replies)
    await softphone.play(home.folder / "speech.wav")


async def ring_in(home, phone, softphone):
    await softphone.dial(phone.line.number, home.bridge)
    await softphone.event("CALL_ESTABLISHED")
    await said(phone, "star key")
    # A key that comes before the first word of the question is no answer to it.
    await asyncio.sleep(1)
    await softphone.press("1#")
    await stored_turn(phone, "How can I help?")
