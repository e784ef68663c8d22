"""The opening of a call out, which depends on who or what picked up."""

import asyncio
import time

from livekit import rtc

from knowledge.calls import ACKNOWLEDGED, SAID, WORDING, Call
from knowledge.journal.call_entries import Progress
from knowledge.lines import Line
from knowledge.sessions import EndReason
from policy.consent import Method
from telephony import numbers
from voice_agent.conversation.join import Joined
from voice_agent.conversation.tasks import Tasks
from voice_agent.conversation.turn_events import Ended
from voice_agent.conversation.voice_conversation import VoiceConversation
from voice_agent.language.pickup import Pickup
from voice_agent.models import intent
from voice_agent.worker.phone.beep import BeepDetector
from voice_agent.worker.phone.consent_dialogue import ConsentDialogue
from voice_agent.worker.phone.dialogue import Dialogue
from voice_agent.worker.phone.report import Report
from voice_agent.worker.phone.timers import Timers
from voice_agent.worker.phone.turn_buffer import TurnBuffer

# For whoever picks up to say hello, and for a machine to come to its tone.
_HELLO_SECONDS = 2.5
# A person who picks up soon stops to hear who is calling. A recording does not.
_MONOLOGUE_SECONDS = 9
# After the opening, a machine can still give itself away in so many utterances.
_DOUBTED_UTTERANCES = 2
_HOLD_WORDS = _HELLO_WORDS = 4
_OVERLAP_SECONDS = 1.0
_MAILBOXES = (Pickup.VOICEMAIL, Pickup.MAILBOX_FULL)


class OutboundOpening:
    def __init__(
        self,
        line: Line,
        call: Call,
        joined: Joined,
        conversation: VoiceConversation,
        dialogue: Dialogue,
        consent: ConsentDialogue,
        timers: Timers,
        tasks: Tasks,
        turn: TurnBuffer,
        report: Report | None = None,
    ) -> None:
        self._line, self._joined = line, joined
        self._turns, self._speaker = conversation.turns, conversation.speaker
        self._dialogue, self._consent, self._timers, self._tasks = dialogue, consent, timers, tasks
        wording = call.brief.wording if call.brief else None
        self._wording = wording and joined.variables.spoken(wording)
        self._turn = turn
        self._report = report
        self._beeps = BeepDetector()
        self._opening: asyncio.Task[object] | None = None
        self._doubt = _DOUBTED_UTTERANCES
        self._machine: Pickup | None = None
        self._turn_count = 0
        self._beeped = self._message_begun = False
        # The turn whose words, and nothing else, gave a mailbox away.
        self._judged_by: int | None = None

    @property
    def mailbox(self) -> EndReason | None:
        return EndReason(self._machine.value) if self._machine and self._machine in _MAILBOXES else None

    def open(self) -> None:
        self._opening = self._tasks.start(self._open())

    def close(self) -> None:
        if self.mailbox:
            self._consent.lower(Method.MACHINE, tell=False)

    def intercept(self, words: str, began: float) -> bool:
        """Whether these words are a machine's, or only put the call on hold."""
        opening = bool(self._opening and not self._opening.done())
        self._turn_count += not self._turn.follow(words, began)
        kind = intent.pickup(self._turn.text if opening else words, first=self._turn_count == 1)
        if self.mailbox:
            return self._from_a_mailbox(kind)
        if kind is Pickup.MENU:
            # It is for the model, which can press keys.
            return False
        if kind in (Pickup.HOLD, Pickup.SCREENER) and not opening:
            # "Hold on, the table is free at eight" is for the model, which can wait by itself.
            if kind is Pickup.HOLD and (self._timers.on_hold or len(words.split()) <= _HOLD_WORDS):
                self._timers.hold()
                return True
            kind = Pickup.PERSON
        if kind is not Pickup.PERSON and self._doubt:
            self._judged_by = self._turn_count
            self._on_machine(kind)
            return True
        if self._turn_count == 1 and self._talked_on():
            self._on_machine(Pickup.VOICEMAIL)
            return True
        if not self._turns.state.scripted:
            self._doubt = max(0, self._doubt - 1)
        return False

    def _from_a_mailbox(self, kind: Pickup) -> bool:
        """A recording neither answers our message nor asks whether anyone is there."""
        text = self._turn.text
        if kind is Pickup.MAILBOX_FULL:
            self._machine = kind
        elif kind in (Pickup.PERSON, Pickup.MENU):
            # A mailbox has a menu too, but only once its message has begun.
            person = kind is Pickup.PERSON
            revised = self._judged_by == self._turn_count and not (person and self._talked_on())
            replied = self._message_begun and self._turn.began >= self._dialogue.sounded_at
            if revised or (
                person and (replied or (text.endswith("?") and len(text.split()) <= _HELLO_WORDS))
            ):
                self._machine, self._beeped, self._message_begun = None, False, False
                self._joined.recorder.resume()
                self._reopen(self._tasks.start(self._open(hello_seconds=0)))
                return False
        return True

    def _talked_on(self) -> bool:
        return self._turns.state.user.ended - self._turn.began > _MONOLOGUE_SECONDS

    def on_audio(self, frame: rtc.AudioFrame) -> None:
        # Before any words, a tone is the network's. Music on hold has tones too, and a screener has its own.
        listening = self._doubt and self._turns.state.user.began and not self._timers.on_hold
        if listening and self._machine in (None, *_MAILBOXES) and self._beeps.ends_in(frame):
            self._beeped, self._judged_by = True, None
            self._turns.wake()
            if not self.mailbox:
                self._on_machine(Pickup.VOICEMAIL)
            elif self._message_begun:
                # What was said before the tone is not on the tape.
                self._message_begun, self._doubt = False, 0
                self._reopen(self._tasks.start(self._leave_voicemail()))

    def _on_machine(self, kind: Pickup) -> None:
        if self._machine and kind not in _MAILBOXES:
            return
        self._machine = kind
        if kind in _MAILBOXES:
            self._joined.recorder.pause()
            self._reopen(self._tasks.start(self._leave_voicemail()))
        else:
            self._reopen(self._tasks.start(self._open(behind=kind)))

    def _reopen(self, opening: "asyncio.Task[object]") -> None:
        if self._opening:
            self._opening.cancel()
        self._opening = opening
        self._speaker.interrupt()

    async def _open(self, behind: Pickup | None = None, hello_seconds: float = _HELLO_SECONDS) -> None:
        """What the call is about is told only to someone who has answered a question, which a recording does not."""
        dialogue = self._dialogue
        async with dialogue.script():
            if behind is Pickup.SCREENER:
                await self._until_they_are_done()
                await dialogue.say(self._joined.greeting)
            if behind:
                self._timers.hold()
                while self._timers.on_hold and not dialogue.closed:
                    await dialogue.listen()
                self._machine = None
            else:
                await dialogue.listen(hello_seconds, invited=False)
            await dialogue.say(self._joined.greeting)
            dialogue.answered = False
            if self._report:
                await self._report.give(self._is_a_person)
                if not dialogue.closed:
                    # Within the script, so that the model never has a turn.
                    self._turns.send(Ended(EndReason.AGENT_ENDED))
                return
            words = await self._consent.obtain(self._dialogue.phrases.have_a_moment)
            if self._wording and dialogue.answered:
                words = await self._pass_on(self._wording)
        if dialogue.closed:
            # The owner has taken the call over.
            return
        if dialogue.answered:
            self._speaker.reply(words)
        else:
            self._turns.send(Ended(EndReason.SILENCE))

    def _is_a_person(self) -> None:
        self._doubt = 0

    async def _pass_on(self, wording: str) -> str:
        """Without a reply, it is said a second time."""
        dialogue, recorder = self._dialogue, self._joined.recorder
        for _ in range(2):
            if not await dialogue.say(self._dialogue.phrases.passing_on.format(wording=wording)):
                continue
            recorder.record(Progress(result={WORDING: SAID}))
            # A thank-you often comes before the question does.
            since = time.monotonic() - _OVERLAP_SECONDS
            await dialogue.say(self._dialogue.phrases.did_you_get_that)
            if reply := await dialogue.listen(since=since):
                recorder.record(Progress(result={WORDING: ACKNOWLEDGED}))
                dialogue.answered = True
                return "" if reply.keyed else reply.text
        dialogue.answered = False
        return ""

    async def _leave_voicemail(self) -> None:
        async with self._dialogue.script():
            await self._until_they_are_done()
            if self._machine is Pickup.VOICEMAIL:
                call_back = self._dialogue.phrases.voicemail_message.format(
                    number=numbers.spoken(self._line.number)
                )
                self._message_begun = True
                await self._dialogue.say(f"{self._joined.greeting} {call_back}")
                await self._dialogue.listen(_HELLO_SECONDS, invited=False)
        self._turns.send(Ended(self.mailbox or EndReason.VOICEMAIL))

    async def _until_they_are_done(self) -> None:
        """After a tone at once, and otherwise after a pause."""
        turns = self._turns
        while True:
            await turns.until(lambda state: not state.hearing)
            await turns.until(lambda state: state.hearing or self._beeped, _HELLO_SECONDS)
            if not turns.state.hearing:
                return
