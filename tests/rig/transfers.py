"""Those who are added to a call: a person at a telephone, and a tab of the console."""

import asyncio
import contextlib
import json
import re

import numpy as np
from livekit import rtc

from tests.rig.models import Calls
from tests.rig.owner import SPEECH
from tests.rig.phone import phone_of
from tests.rig.waiting import eventually
from voice_agent.client.microphones import SAMPLE_RATE, PlayedMicrophone
from voice_agent.client.room_client import RoomClient
from voice_agent.client.telephone import FarEnd, Telephone
from voice_agent.conversation import transfer_room
from voice_agent.language.phrases.transfers import TRANSFER_PHRASES
from voice_agent.runtime import addresses
from voice_agent.services import console_calls

SAM, KIM, LEE = "+12025550111", "+12025550122", "+12025550133"
SAID = TRANSFER_PHRASES["en"]
NAME, REASON = "Okapi Jones", "the zebra's invoice"
PUT_THROUGH = Calls("transfer_call", {"to": "Sam", "name": NAME, "reason": REASON})


def line_ringing(home, *people, **options):
    return phone_of(home, transfer_lists={"Sam": people}, **options)


async def ask_for_sam(phone, call=PUT_THROUGH):
    phone.models.replies.append(call)
    await phone.speak("Put me through to Sam, please.")


def outcomes(stored):
    return [(one.target, one.outcome) for one in stored.call.transfers]


def hum(hertz, seconds=1.0):
    """Neither the scripted voice nor the music has anything at 2,000 Hz and above."""
    return (9000 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * SAMPLE_RATE)) / SAMPLE_RATE)).astype(
        np.int16
    )


def seconds_of(hertz, samples, level=5000):
    """For how long that pitch sounds at that level. The scripted voice is 440 Hz, and louder than the music."""
    size = SAMPLE_RATE // 20
    windows = samples[: len(samples) // size * size].reshape(-1, size)
    levels = np.abs(windows @ np.exp(-2j * np.pi * hertz * np.arange(size) / SAMPLE_RATE)) * 2 / size
    return float((levels > level).sum()) / 20


class Person:
    """Whoever is rung next on the phone's local line."""

    def __init__(self, phone):
        self._phone, self.room_client = phone, RoomClient()
        self.telephone = Telephone(addresses.running_livekit(phone.settings), self.room_client)
        self._heard = len(phone.models.spoken)
        phone.telephones.insert(0, self.telephone)

    async def is_rung(self, does=FarEnd.ANSWERED, number=None):
        phone = self._phone
        await self.telephone.answer(
            phone.database, phone.agent.account_id, does, wait_seconds=60, number=number
        )
        return self

    async def hears(self, words):
        """Returns when the line with these words has been played."""
        # A voice is given digits as words.
        models, words = self._phone.models, re.split(r"\d", words)[0]

        def found():
            return [at for at, line in enumerate(models.spoken) if at >= self._heard and words in line]

        self._heard = (await eventually(found))[0] + 1
        await asyncio.sleep(models.word_seconds * len(models.spoken[self._heard - 1].split()) + 0.3)

    async def say(self, words):
        self._phone.models.transcripts.append(words)
        # Each a little different, or the scripted recogniser would take it for the one before.
        await self.telephone.microphone.play(SPEECH[self._heard * 7 :])
        await eventually(lambda: not self._phone.models.transcripts)

    async def is_briefed(self, said=SAID):
        await self.hears(said.caller_waiting)
        await self.telephone.press("1")
        await self.hears(said.choices)
        return self

    async def accepts(self):
        await self.is_briefed()
        await self.telephone.press("1")
        await self.hears(SAID.go_ahead)
        return self

    async def dropped(self):
        await eventually(lambda: not self.room_client.room.isconnected())

    async def hang_up(self):
        self._phone.telephones.remove(self.telephone)
        await self.telephone.aclose()


class Tab:
    """It does in a second room what the console's script does."""

    def __init__(self):
        self.room, self.microphone = rtc.Room(), PlayedMicrophone()
        self._heard, self._tasks = [], {}
        self.room.on("track_subscribed", self._listen)
        self.room.on("track_unsubscribed", lambda track, *_: self._tasks.pop(track.sid).cancel())

    @property
    def heard(self):
        """Each track after the other."""
        return np.concatenate([np.zeros(0, np.int16), *(part for track in self._heard for part in track)])

    async def enter(self, entrance):
        await self.room.connect(entrance.url, entrance.token)
        options = rtc.TrackPublishOptions(source=rtc.TrackSource.SOURCE_MICROPHONE)
        await self.room.local_participant.publish_track(self.microphone.track, options)
        [self._job] = await eventually(
            lambda: [
                one for one in self.room.remote_participants.values() if transfer_room.READY in one.attributes
            ]
        )
        return self

    async def rings(self, phone):
        """Returns the briefing."""

        async def ringing():
            async with phone.scope() as scope:
                return await console_calls.ringing(scope)

        [self.call] = await eventually(ringing)
        await self.enter(
            await console_calls.join(phone.database, phone.settings, phone.agent.account_id, self.call.id)
        )
        return json.loads(await self.ask(transfer_room.BRIEFING))

    async def ask(self, method, payload=""):
        return await self.room.local_participant.perform_rpc(
            destination_identity=self._job.identity, method=method, payload=payload
        )

    async def dropped(self):
        await eventually(lambda: not self.room.isconnected())

    async def aclose(self):
        await self.room.disconnect()
        await self.microphone.aclose()
        for task in self._tasks.values():
            task.cancel()

    def _listen(self, track, *_):
        async def listen(parts):
            async with contextlib.aclosing(rtc.AudioStream(track, sample_rate=SAMPLE_RATE)) as stream:
                async for event in stream:
                    parts.append(np.frombuffer(event.frame.data, np.int16).copy())

        self._heard.append([])
        self._tasks[track.sid] = asyncio.create_task(listen(self._heard[-1]))
