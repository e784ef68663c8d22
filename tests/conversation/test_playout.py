import asyncio

import pytest
from livekit import rtc
from livekit.agents.voice.room_io._output import _ParticipantAudioOutput

from voice_agent.conversation.playout import Playout, played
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


async def test_a_greeting_that_is_cut_off_before_anyone_listens_does_not_mute_the_session():
    room = _ParticipantAudioOutput(
        rtc.Room(), sample_rate=24000, num_channels=1, track_publish_options=rtc.TrackPublishOptions()
    )
    playout, frame = Playout(room, room.subscribed, TurnMachine()), rtc.AudioFrame.create(24000, 1, 2400)
    greeting = asyncio.create_task(playout.capture_frame(frame))
    await asyncio.sleep(0)
    greeting.cancel()
    await asyncio.wait([greeting])

    room.subscribed.set_result(None)
    await playout.capture_frame(frame)

    assert room.captured_playout_segments == 1
    await room.aclose()
