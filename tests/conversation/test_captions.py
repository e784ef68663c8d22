import asyncio
from unittest import mock

import pytest
from livekit import rtc
from livekit.agents import utils
from livekit.agents.types import TimedString

from tests.conversation.test_audio_track import Listener
from tests.rig.fake_livekit.audio import AudioSource
from tests.rig.fake_livekit.audio import AudioTrack as FakeTrack
from voice_agent.conversation.audio_track import SAMPLE_RATE, AudioTrack
from voice_agent.conversation.captions import Captions
from voice_agent.conversation.overlaps import Overlaps
from voice_agent.conversation.playout import Playout
from voice_agent.conversation.turn_machine import TurnMachine

FOUR = "One two six ten. "


class Speech:
    """It feeds both outputs as livekit-agents does, and is the screen that shows the captions."""

    def __init__(self):
        self.track, self.shown, turns = AudioTrack(), [""], TurnMachine()
        self.captions = Captions(self, self.track, paced=True)
        self.playout = Playout(self.track, self.captions, turns, Overlaps(self.track, turns))

    async def capture_text(self, text):
        self.shown[-1] += text

    def flush(self):
        self.shown.append("")

    async def add(self, text, seconds):
        if seconds:
            await self.playout.capture_frame(utils.audio.silence_frame(seconds, SAMPLE_RATE))
        if text:
            await self.captions.capture_text(text)

    def end(self):
        self.playout.flush()
        self.captions.flush()

    async def interrupt(self):
        self.playout.flush()
        self.playout.clear_buffer()
        self.captions.flush()
        await asyncio.sleep(1)
        return (await self.playout.wait_for_playout()).synchronized_transcript


@pytest.fixture
async def speech(clock):
    with mock.patch.multiple(rtc, AudioSource=AudioSource, LocalAudioTrack=FakeTrack):
        speech, listener = Speech(), Listener()
        listener.subscribed.set()
        running = [asyncio.create_task(work) for work in (speech.track.run(listener), speech.captions.run())]
        yield speech
        await utils.aio.cancel_and_wait(*running)


async def test_captions_follow_each_sentences_pace_and_stand_still_in_a_pause(speech):
    await speech.add(TimedString(FOUR, start_time=0.0), 1)
    await speech.add(TimedString("Slow end.", start_time=1.0), 4)
    speech.end()

    await asyncio.sleep(0.5)
    assert speech.shown == ["One two"]
    await asyncio.sleep(2.2)
    speech.playout.pause()
    await asyncio.sleep(5)
    assert speech.shown == [f"{FOUR}Slow"]
    speech.playout.resume()
    await asyncio.sleep(3)
    assert speech.shown == [f"{FOUR}Slow end.", ""]


@pytest.mark.parametrize(("audio_seconds", "ended", "heard"), [(20, True, "One two"), (3, False, 2 * FOUR)])
async def test_words_without_times_are_cut_off_by_their_audios_length_or_else_at_a_usual_pace(
    speech, audio_seconds, ended, heard
):
    await speech.add(4 * FOUR, audio_seconds)
    if ended:
        speech.end()
    await asyncio.sleep(2.1)

    assert await speech.interrupt() == heard.strip()
    assert speech.shown == [heard.strip(), ""]


async def test_words_that_had_no_audio_are_not_shown_with_the_next_speech(speech):
    speech.playout.flush()
    await speech.add("Never said.", 0)
    speech.captions.flush()
    await asyncio.sleep(1)

    await speech.add(FOUR, 1)
    speech.end()
    await asyncio.sleep(2)
    assert "".join(speech.shown) == FOUR


async def test_words_that_come_after_their_audio_are_still_shown(speech):
    await speech.add("", 1)
    speech.playout.flush()
    await asyncio.sleep(2)

    await speech.add(FOUR, 0)
    speech.captions.flush()
    await asyncio.sleep(0.1)
    assert speech.shown == [FOUR, ""]
