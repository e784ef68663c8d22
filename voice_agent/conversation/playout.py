"""When the agent's audio may begin and pause."""

import asyncio
import time

from livekit import rtc
from livekit.agents.voice import io

from voice_agent.conversation.audio_track import AudioTrack
from voice_agent.conversation.captions import Captions
from voice_agent.conversation.overlaps import Overlaps
from voice_agent.conversation.turn_machine import TurnMachine


class Playout(io.AudioOutput):
    def __init__(self, track: AudioTrack, captions: Captions, turns: TurnMachine, overlaps: Overlaps) -> None:
        super().__init__(
            label="Playout",
            capabilities=io.AudioOutputCapabilities(pause=True),
            next_in_chain=track,
            sample_rate=track.sample_rate,
        )
        # livekit-agents puts a proxy before a bare sink, and that has to see the frames too.
        self._output = self.next_in_chain or track
        self._track = track
        self._captions = captions
        self._turns = turns
        self._overlaps = overlaps
        self._open = False

    async def capture_frame(self, frame: rtc.AudioFrame) -> None:
        if not self._open:
            if (left := self._turns.state.user.may_go_on_until - time.monotonic()) > 0:
                await asyncio.sleep(left)
            await self._track.until_subscribed()
            self._open = True
        self._captions.add_audio(frame.duration)
        await self._output.capture_frame(frame)
        await super().capture_frame(frame)

    def flush(self) -> None:
        if not (self._open or self._track.playing):
            self._captions.finish(0, interrupted=True)
        self._open = False
        super().flush()
        self._output.flush()

    def clear_buffer(self) -> None:
        self._output.clear_buffer()

    def pause(self) -> None:
        # Otherwise each word of ours would pause the next.
        if not (self._overlaps.line_echoes and self._track.playing):
            super().pause()

    def on_playback_finished(
        self, *, playback_position: float, interrupted: bool, synchronized_transcript: str | None = None
    ) -> None:
        super().on_playback_finished(
            playback_position=playback_position,
            interrupted=interrupted,
            synchronized_transcript=self._captions.finish(playback_position, interrupted=interrupted),
        )
