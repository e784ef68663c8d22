import asyncio
from unittest import mock

import numpy as np
import pytest
from livekit import rtc

from tests.rig.fake_livekit.audio import AudioSource
from tests.rig.fake_livekit.audio import AudioTrack as FakeTrack
from voice_agent.conversation.audio_track import SAMPLE_RATE, AudioTrack, played
from voice_agent.conversation.overlaps import Overlaps
from voice_agent.conversation.playout import Playout
from voice_agent.conversation.turn_machine import TurnMachine


@pytest.mark.parametrize(
    ("position", "words"),
    [
        (0, ""),
        (0.5, "One two"),
        (1, "One two six ten. "),
        (3.6, "One two six ten. Slow"),
        (9, "One two six ten. Slow end."),
    ],
)
def test_the_words_played_follow_each_sentences_own_pace(position, words):
    assert played([(0.0, "One two six ten. "), (1.0, "Slow end.")], 5, position) == words


class Listener:
    """The room of a track, and whoever hears it there."""

    def __init__(self):
        self.local_participant, self.subscribed, self.samples = self, asyncio.Event(), []
        self.remote_participants = {}

    async def publish_track(self, track, options):
        track.source.streams.add(self)
        return self

    async def wait_for_subscription(self):
        await self.subscribed.wait()

    def receive(self, samples):
        self.samples += np.frombuffer(samples, np.int16).tolist()


@pytest.fixture
async def line(clock):
    with mock.patch.multiple(rtc, AudioSource=AudioSource, LocalAudioTrack=FakeTrack):
        track, listener = AudioTrack(), Listener()
        running = asyncio.create_task(track.run(listener))
        yield Playout(track, mock.Mock(), turns := TurnMachine(), Overlaps(track, turns)), listener
        running.cancel()


def words(count):
    """Word n swings between n and -n for 0.3 s, and a gap follows it."""
    swing = np.resize([1, -1], SAMPLE_RATE * 3 // 10)
    samples = np.concatenate([np.pad(1000 * n * swing, (0, SAMPLE_RATE // 10)) for n in range(1, count + 1)])
    return rtc.AudioFrame(samples.astype(np.int16).tobytes(), SAMPLE_RATE, 1, len(samples))


@pytest.mark.parametrize("seconds", [0.25, 0.62, 1.03, 1.9])
async def test_a_pause_is_silent_at_once_and_the_word_that_it_cut_is_then_heard_whole(line, seconds):
    playout, listener = line
    listener.subscribed.set()
    await playout.capture_frame(words(5))
    playout.flush()
    await asyncio.sleep(seconds)

    playout.pause()
    before = len(listener.samples)
    await asyncio.sleep(3)
    assert len(listener.samples) == before
    playout.resume()

    assert not (await playout.wait_for_playout()).interrupted
    await asyncio.sleep(0.01)
    parts = np.abs(listener.samples[:before]), np.abs(listener.samples[before:])
    lengths = [max(np.count_nonzero(part == 1000 * n) for part in parts) for n in range(1, 6)]
    assert lengths == [SAMPLE_RATE * 3 // 10] * 5


async def test_a_greeting_that_is_cut_off_before_anyone_listens_does_not_mute_the_session(line):
    playout, listener = line
    greeting = asyncio.create_task(playout.capture_frame(words(1)))
    await asyncio.sleep(1)
    greeting.cancel()
    await asyncio.wait([greeting])

    listener.subscribed.set()
    await playout.capture_frame(words(2))
    playout.flush()

    assert (await playout.wait_for_playout()).playback_position == pytest.approx(0.8)


@pytest.mark.parametrize(("seconds_left", "counts"), [(float("inf"), False), (4, False), (0.8, True)])
def test_with_a_voice_that_reports_no_words_a_yes_counts_only_at_the_end_of_the_question(
    seconds_left, counts
):
    track = mock.Mock(playing=True, seconds_left=seconds_left, recent_text="", words=lambda: ("", ""))
    overlaps = Overlaps(track, mock.Mock(state=mock.Mock(question="consent")))

    overlaps.sound_began()

    assert overlaps.is_turn("Yes.", final=True) is counts
