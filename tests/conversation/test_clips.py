from contextlib import aclosing
from types import SimpleNamespace

import numpy as np
import pytest
from livekit.agents.utils import http_context

from knowledge.model_choices import Stage
from policy.errors import UnavailableError
from tests.conversation.test_stt import SPEECH as WORDS
from tests.rig.providers.deepgram import Deepgram
from tests.rig.providers.server import KEY, isolate, stored, tone
from voice_agent.conversation import clips
from voice_agent.models.factory import Factory
from voice_agent.models.failover import Unobserved
from voice_agent.models.stt import Recognizer
from voice_agent.runtime import g711


async def test_a_clip_is_streamed_to_a_recogniser_that_streams(tmp_path, monkeypatch, clock):
    isolate(monkeypatch, tmp_path)
    samples = g711.transmitted(np.frombuffer(tone(0.3, g711.SAMPLE_RATE), np.int16), clips.SAMPLE_RATE)
    async with (
        http_context.open(),
        Deepgram() as server,
        aclosing(Factory({Stage.STT: (server.choice(),)}, stored(tmp_path, {"deepgram": KEY}))) as factory,
    ):
        recognizer = Recognizer(factory, Unobserved())

        assert recognizer.streams
        assert await clips.transcribed(samples, recognizer) == ["Hello."]


async def test_a_recognisers_failure_is_not_taken_for_silence():
    async def recognize(frames):
        raise UnavailableError("The recogniser is away.")

    with pytest.raises(UnavailableError):
        await clips.transcribed(WORDS, SimpleNamespace(streams=False, recognize=recognize))
