"""One client: an owner in a room or a caller on a line, who notes all that is said and heard."""

import asyncio
import contextlib
import time
from uuid import UUID

from livekit import api, rtc

from benchmarks.chaos import cues, errands
from benchmarks.chaos.record import Conversation, DroppedError, Kind, Line
from benchmarks.chaos.speech import Utterance
from policy.errors import VoiceAgentError
from tests.rig.waiting import eventually
from voice_agent.client.microphones import PlayedMicrophone
from voice_agent.client.room_client import RoomClient
from voice_agent.client.telephone import Telephone
from voice_agent.conversation import invitation
from voice_agent.gateway.participant import leg_token
from voice_agent.runtime import addresses

# As long as a trunk lets a call ring.
_PATIENCE_SECONDS = 30
# After a fault that may have ended the conversation.
_DOUBT_SECONDS = 8
_FRAME_SECONDS = 0.1


class Client:
    """A script and its record. A subclass has the means to `arrive`, `speak`, `hear`, `press` and `leave`."""

    over = False
    problem = None

    def __init__(self, installation, played, number, kind):
        self.record = Conversation(number, kind, time.monotonic())
        played.conversations.append(self.record)
        self._installation, self._faults = installation, played.faults

    @contextlib.asynccontextmanager
    async def connected(self):
        """Whatever cuts the script short is noted, and judged later."""
        try:
            yield
        except Exception as error:
            self.record.dropped = (
                f"{error}" if isinstance(error, DroppedError | VoiceAgentError) else repr(error)
            )
        finally:
            await self.leave()
            self.record.ended_at = time.monotonic()

    async def converse(self, script):
        turns = script.turns
        async with self.connected():
            await self.arrive()
            for turn in range(turns):
                utterance = Utterance(self.record.number, turn, script.uses_tool and turn == turns - 1)
                try:
                    await self.say(utterance)
                except DroppedError:
                    if self.over or not any(fault.swallows_speech for fault in self._faults):
                        raise
                    await self.say(utterance._replace(turn=turn + turns))
            if script.errand:
                await errands.run(self, script.errand)
            if self.record.kind is Kind.WITHDRAWS:
                await self.press("*")
                self.record.withdrew_at = time.monotonic()
                await self.hear(cues.ERASED)

    async def say(self, utterance):
        await self.speak(utterance)
        if utterance.uses_tool:
            self.record.writes.append(utterance.marker)
        await self.hear_answer(utterance)

    async def _until(self, condition, what, patience=_PATIENCE_SECONDS):
        began = time.monotonic()

        def given_up():
            ends = [
                max(fault.at, began) + _DOUBT_SECONDS for fault in self._faults if fault.may_end(self.record)
            ]
            ends += [began + patience] if patience else []
            return self.over or any(time.monotonic() > end for end in ends)

        await eventually(lambda: condition() or given_up(), None)
        if not condition():
            how = self.problem or ("it was over" if self.over else "nothing came")
            raise DroppedError(f"it waited {time.monotonic() - began:.0f} s for {what}, and {how}")


class Caller(Client):
    """It is in the room itself, and reads the captions."""

    def __init__(self, installation, played, number, kind):
        super().__init__(installation, played, number, kind)
        self._livekit = addresses.running_livekit(installation.settings)
        self._room_client = RoomClient(self._on_said, keep_audio=False)
        self._room_client.notes_own_words = False
        self._listened_to = asyncio.Event()
        self._room_client.room.on("local_track_subscribed", lambda _: self._listened_to.set())
        self._telephone = None if kind is Kind.OWNER else Telephone(self._livekit, self._room_client)
        self._microphone = self._telephone.microphone if self._telephone else PlayedMicrophone()
        self._microphone.frame_seconds = _FRAME_SECONDS

    @property
    def over(self):
        return self._room_client.over

    @property
    def problem(self):
        return self._room_client.problem

    async def arrive(self):
        site, record, patience = self._installation, self.record, _PATIENCE_SECONDS
        asked = record.kind not in (Kind.OWNER, Kind.UNASKED)
        if self._telephone:
            line, number = site.lines["ask" if asked else "off"], record.caller_id
            joining = self._telephone.call(site.sip_api, line, number, patience)
        else:
            invited = await invitation.invite(site.database, self._livekit, site.agent, site.settings)
            record.consented_at = record.began_at
            joining = self._room_client.enter(invited.url, invited.token, self._microphone.track)
        task = asyncio.create_task(joining)
        try:
            await self._until(task.done, "the agent", patience)
            task.result()
        finally:
            task.cancel()
        await self._until(
            lambda: record.lines and invitation.SESSION in self._room_client.agent, "a greeting", patience
        )
        record.session_id, record.greeted_at = (
            UUID(self._room_client.agent[invitation.SESSION]),
            time.monotonic(),
        )
        if asked:
            await self.hear(cues.MAY_I)
            await self._telephone.press("2#" if record.kind is Kind.DECLINES else "1#")
        if self._telephone:
            await self.hear(cues.HOW_CAN_I_HELP)

    async def wait_for_turn(self):
        await self._until(self._listened_to.is_set, "the agent to take its audio")
        await self._until(
            lambda: self._room_client.agent.get(invitation.BUSY) == "false", "the agent to listen"
        )

    async def speak(self, utterance):
        await self.wait_for_turn()
        await self._microphone.play(utterance.samples())
        self.record.lines.append(
            Line("user", utterance.text, self._microphone.fell_silent_at + _FRAME_SECONDS)
        )

    async def press(self, keys):
        await self._telephone.press(keys)

    async def hear_answer(self, utterance):
        # When a tool's outcome is unknown, code answers in the model's place.
        await self.hear(utterance.marker, *[cues.NO_ANSWER_FROM_TOOL] * utterance.uses_tool)

    async def hear(self, *any_of):
        def heard():
            said = [line.text for line in self.record.lines if line.role == "agent"]
            return next((one for text in said for one in any_of if one in text), None)

        await self._until(heard, repr(any_of[0]))
        return heard()

    async def leave(self):
        if session_id := self._room_client.agent.get(invitation.SESSION):
            self.record.session_id = UUID(session_id)
        with contextlib.suppress(Exception):
            await asyncio.wait_for(
                self._telephone.aclose() if self._telephone else self._room_client.hang_up(), 10
            )
        await self._microphone.aclose()

    async def arrive_without_audio(self, patience):
        """A small machine carries many more such calls, and each has its process and its connections."""
        await self._microphone.aclose()
        site, record, server = self._installation, self.record, self._livekit
        line = site.lines["off"]
        token = leg_token(server, "sip_caller", record.caller_id, line.number, "active")
        token.with_grants(
            api.VideoGrants(room_join=True, room=f"call_{record.number}", can_update_own_metadata=True)
        )
        token.with_room_config(site.sip_api.room_for(line))
        await self._room_client.room.connect(
            server.url, token.to_jwt(), rtc.RoomOptions(auto_subscribe=False)
        )
        await self._until(lambda: invitation.SESSION in self._room_client.agent, "the agent", patience)
        record.session_id, record.greeted_at = (
            UUID(self._room_client.agent[invitation.SESSION]),
            time.monotonic(),
        )

    async def stay(self, until):
        await self._until(until.is_set, "the others", None)

    def _on_said(self, said):
        now = time.monotonic()
        if said.text == cues.STORING:
            self.record.consented_at = now
        self.record.lines.append(Line(said.role, said.text, now))
