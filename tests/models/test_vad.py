from contextlib import aclosing
from itertools import pairwise

import numpy as np
import pytest
from livekit import rtc
from livekit.agents import inference, vad

from tests.conversation.test_stt import RATE, SPEECH
from voice_agent.models.vad import QUIET_PROBABILITY, VoiceDetector


async def events_of(detector, samples, rate=RATE):
    async with aclosing(detector.stream()) as stream:
        for part in np.split(samples, range(480, len(samples), 480)):
            stream.push_frame(rtc.AudioFrame(part.tobytes(), rate, 1, len(part)))
        stream.end_input()
        return [event async for event in stream]


@pytest.mark.parametrize("rate", [16000, 24000])
async def test_its_events_are_those_of_livekit_agents_own_detector(rate):
    talk = np.concatenate([np.pad(SPEECH, (0, round(pause * RATE))) for pause in (0.1, 0.4, 1.0, 0.6)])
    talk = np.interp(np.arange(0, len(talk), RATE / rate), np.arange(len(talk)), talk).astype(np.int16)

    ours = await events_of(VoiceDetector(), talk, rate)
    theirs = await events_of(inference.VAD(deactivation_threshold=QUIET_PROBABILITY), talk, rate)

    assert sum(event.type is vad.VADEventType.END_OF_SPEECH for event in ours) >= 3
    # But the window in which speech begins already tells its length.
    for window, following in pairwise(theirs):
        if following.type is vad.VADEventType.START_OF_SPEECH:
            window.speech_duration = following.speech_duration
    for one, other in zip(ours, theirs, strict=True):
        assert bytes(one.frames[0].data) == bytes(other.frames[0].data)
        # The resampler adds random noise of its own.
        apart = {"frames": None, "inference_duration": 0, "probability": 0}
        assert vars(one) | apart == pytest.approx(vars(other) | apart)


async def test_after_a_pause_it_is_as_sensitive_as_before_loud_speech():
    async def probabilities(before):
        samples = np.concatenate([before, np.zeros(4 * 32 * 512, np.int16), SPEECH // 30])
        events = await events_of(VoiceDetector(), samples)
        return [event.probability for event in events if event.type is vad.VADEventType.INFERENCE_DONE][-30:]

    loud = np.tile(SPEECH, 4)[: 512 * 120]
    assert await probabilities(loud) == pytest.approx(await probabilities(np.zeros_like(loud)), abs=0.05)
