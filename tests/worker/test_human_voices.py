"""Calls made of other people's recorded voices (AN4), on the local models."""

import contextlib
import time
from pathlib import Path

import pytest

from knowledge.model_choices import ModelChoice, Stage
from policy.phrases import ENGLISH
from tests.rig.phone import phone_of
from voice_agent.client import steps
from voice_agent.client.microphones import SAMPLE_RATE
from voice_agent.models.keys import Keys
from voice_agent.models.selection import completed
from voice_agent.runtime import audio

FOLDER = Path(__file__).parents[3] / "shared/data/short-answers"
# The yeses are soft, and the number is loud.
YES, OTHER_YES, NUMBER = "an251-fash-b.wav", "an254-fash-b.wav", "cen7-mdcs-b.wav"

pytestmark = [
    pytest.mark.timeout(900),
    pytest.mark.skipif(not FOLDER.is_dir(), reason="It needs outside data: the clips of short answers."),
]


async def play(phone, what):
    """Nobody in the recordings says a sentence, so that is synthesised."""
    if what.endswith(".wav"):
        samples = audio.read(FOLDER / what, SAMPLE_RATE)
    else:
        voice = completed(Stage.TTS, ModelChoice(provider="local"))
        samples = (await steps.synthesised(what, voice, Keys(phone.settings, {}))).samples
    began = time.monotonic()
    await phone.telephone.microphone.play(samples)
    await phone.room_client.wait_for_answer(began)


async def test_a_caller_consents_leaves_a_number_and_withdraws(site, local_models):
    async with phone_of(site.home, contextlib.nullcontext, consent="ask") as phone:
        await phone.call("anonymous")
        await play(phone, YES)
        assert (await phone.latest()).consent.status == "granted", str(phone.room_client.said)

        await play(phone, NUMBER)
        await play(phone, OTHER_YES)
        assert phone.heard[-1] == ENGLISH.message_taken, str(phone.room_client.said)

        # Either half will do, since the voice says it a little differently each time.
        await play(phone, "Please stop the recording, and delete this conversation.")
        stored = await phone.hang_up()

    assert [message.rstrip(".") for message in stored.call.messages] == ["4124223578"]
    assert (stored.consent.status, stored.turns) == ("withdrawn", [])
