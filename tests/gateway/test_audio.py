"""A call's audio between the way in and the room."""

import asyncio
from unittest import mock

import numpy as np
import pytest
from livekit import rtc

from tests.rig.connections import PlayedCall
from tests.rig.fake_livekit.audio import AudioSource, AudioStream, AudioTrack
from voice_agent.gateway.audio import Downlink, Uplink


@pytest.fixture(autouse=True)
def _no_network(clock):
    with mock.patch.multiple(
        rtc, AudioSource=AudioSource, AudioStream=AudioStream, LocalAudioTrack=AudioTrack
    ):
        yield


async def play(track, *parts):
    """Each part is a level and its seconds."""
    for level, seconds in parts:
        for _ in range(round(seconds * 50)):
            await track.source.capture_frame(
                rtc.AudioFrame(np.full(160, level, np.int16).tobytes(), 8000, 1, 160)
            )
    await asyncio.sleep(0.1)


def seconds_at(samples):
    return {
        int(level): pytest.approx(count / 8000, abs=0.05)
        for level, count in zip(*np.unique(samples, return_counts=True), strict=True)
    }


async def heard(*tracks):
    downlink = Downlink(call := PlayedCall())
    downlink.open = True
    made = [AudioTrack("voice", AudioSource(8000, 1, 0)) for _ in tracks]
    listening = [asyncio.create_task(downlink.play(track)) for track in made]
    await asyncio.sleep(0)
    await asyncio.gather(*(play(track, *parts) for track, parts in zip(made, tracks, strict=True)))
    for task in listening:
        task.cancel()
    return seconds_at(call.heard)


async def test_two_tracks_are_mixed_and_take_no_longer_than_one():
    first, second = [(1000, 1), (0, 2)], [(0, 0.5), (200, 1), (0, 0.5), (300, 1)]

    assert await heard(first, second) == {1000: 0.5, 1200: 0.5, 200: 0.5, 0: 0.5, 300: 1}


@pytest.mark.parametrize("noise", [0, 600])
async def test_after_a_stall_no_speech_is_lost_and_the_next_pause_makes_up_the_delay(noise):
    uplink, sent = Uplink(8000), []
    source = uplink.track.source
    source.streams.add(mock.Mock(receive=lambda pcm: sent.extend(np.frombuffer(pcm, np.int16).tolist())))
    running = asyncio.create_task(uplink.run())

    async def come(level, seconds):
        for _ in range(round(seconds * 32)):
            uplink.add(np.full(250, level, np.int16).tobytes())
            await asyncio.sleep(1 / 32)

    await come(noise, 1)
    await asyncio.sleep(1)
    uplink.add(np.full(8000, 5000, np.int16).tobytes())
    await come(5000, 1)
    late = source.queued_duration
    await come(noise, 1.5)
    running.cancel()

    assert (late, sent.count(5000)) == (pytest.approx(1, abs=0.1), 16000)
    assert source.queued_duration < 0.05
