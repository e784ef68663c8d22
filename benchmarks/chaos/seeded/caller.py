"""A caller who follows a plan as far as the agent lets them, and notes what they were promised."""

import asyncio
import re
import time
from datetime import UTC, datetime, timedelta

from benchmarks.chaos import cues
from benchmarks.chaos.outcomes import Owed
from benchmarks.chaos.seeded.plan import MARKER, Goal
from benchmarks.chaos.seeded.servers import MESSAGE_IS
from tests.rig.models import tone
from voice_agent.client.room_client import RoomClient
from voice_agent.client.telephone import Telephone
from voice_agent.conversation import invitation
from voice_agent.language.booking_words import words_of
from voice_agent.language.phrases import ENGLISH
from voice_agent.language.spoken_times import say_moment

_LINES = words_of("en").say
_REQUESTS = {
    Goal.TALK: "What do you know about {0}?",
    Goal.MESSAGE: f"It is about {{0}}. {MESSAGE_IS}The parcel {{1}} is here.",
    Goal.BOOK: "It is about {0}. This is Ann Smith, I'd like a haircut the day after tomorrow at ten.",
    Goal.MOVE: "It is about {0}. Can you move it to half past two?",
    Goal.CANCEL: "It is about {0}. Please cancel my appointment.",
}
_WITHDRAWAL = "Please do not record this call."
# Not the scripted voice's pitch, or a yes would be taken for its echo.
_HERTZ = 1130
_MOST_MOVES = 24
_LOOK_SECONDS = 0.2
_PATIENCE_SECONDS = 70


def _pattern(sentence):
    return re.compile(re.sub(r"\\\{(\w+)\\\}", "(.+?)", re.escape(sentence)))


_MESSAGE, _BOOK, _MOVE, _CANCEL = map(
    _pattern, (ENGLISH.message_read_back, _LINES.read_back, _LINES.read_back_move, _LINES.read_back_cancel)
)
_DONE = (cues.MESSAGE_TAKEN, cues.BOOKED, _LINES.moved[:15], _LINES.cancelled[-13:])
_NOT_DONE = (
    _LINES.nothing_booked,
    _LINES.nothing_changed,
    ENGLISH.message_not_taken,
    cues.MESSAGE_IMPOSSIBLE,
)
_LEFT_OPEN = (ENGLISH.message_unconfirmed, _LINES.outcome_unknown)
_ASKS_AGAIN = (ENGLISH.message_again, _LINES.again, ENGLISH.by_key)
_NO_RECORD = (ENGLISH.erased, ENGLISH.not_storing)


class Client(RoomClient):
    async def until(self, condition, seconds):
        """As RoomClient's, which looks ten times as often."""
        deadline = time.monotonic() + seconds
        while not condition() and time.monotonic() < deadline:
            await asyncio.sleep(_LOOK_SECONDS)
        return condition()


class Caller:
    def __init__(self, plan, models, livekit, on_move):
        self.owed = Owed(has_caldav=plan.has_caldav)
        # Each line of both sides, with its time.
        self.script = []
        # The markers that it has said, those that were read back and agreed to, and those that were answered.
        self.markers, self.confirmed_markers, self.answered_markers = set(), set(), set()
        self.consented = plan.consent_mode == "notice"
        self.told_of_no_record = self.wants_to_withdraw = self.withdrew = self.finished = False
        self.pressed_star_at = None
        self.promises = self.doubts = 0
        self._plan, self._models, self._on_move = plan, models, on_move
        self._client = Client(self._on_said, keep_audio=False)
        self._client.notes_own_words = False
        self._telephone = Telephone(livekit, self._client)
        self._telephone.microphone.frame_seconds = 0.1
        self._steps, self._step = list(plan.steps), None
        self._is_asked_for_consent = False
        # The last read-back, and the one that has had a yes and no answer: which list it changes, and how.
        self._question = self._last_question = self._agreed = None
        self._began = time.monotonic()

    def note(self, what):
        self.script.append(f"{time.monotonic() - self._began:6.2f} {what}")

    async def converse(self, sip_api, line):
        self._on_move()
        await self._telephone.call(sip_api, line, self._plan.caller_id, 60)
        since = 0
        for _ in range(_MOST_MOVES):
            await self._hear_out(since)
            if self._client.over:
                return
            since = time.monotonic()
            self._on_move()
            if not await self._move():
                self.finished = True
                return

    async def hang_up(self):
        self.note("(hangs up)")
        await self._telephone.aclose()

    async def press_star(self):
        if self._client.room.isconnected() and not self._client.over:
            self.withdrew = True
            # Nobody listens to the keys before the greeting.
            self.pressed_star_at = time.monotonic() if self._client.said else None
            await self._press("*")

    async def _hear_out(self, since):
        client = self._client
        await client.until(lambda: client.over or client.spoke_at[-1:] > [since], 12)
        deadline = time.monotonic() + _PATIENCE_SECONDS
        calm = 0
        while calm < 3 and not client.over and time.monotonic() < deadline:
            await asyncio.sleep(_LOOK_SECONDS)
            calm = calm + 1 if client.agent.get(invitation.BUSY) == "false" else 0

    async def _move(self):
        if self.wants_to_withdraw:
            self.wants_to_withdraw, self.withdrew = False, True
            await self._say(_WITHDRAWAL)
        elif self._is_asked_for_consent:
            self._is_asked_for_consent = False
            self.consented |= (yes := self._plan.consents and not self.withdrew)
            await self._answer(yes, by_key=self._plan.seed % 2)
        elif question := self._question:
            self._question, yes = None, bool(self._step and self._step.agrees)
            if yes:
                self._agree(*question)
            await self._answer(yes, by_key=self._step and self._step.by_key)
        elif self._steps:
            self._step = self._steps.pop(0)
            place = len(self.markers)
            words = _REQUESTS[self._step.goal].format(self._plan.marker(place), self._plan.marker(place + 1))
            self.markers.update(re.findall(MARKER, words))
            await self._say(words)
        else:
            return False
        return True

    def _agree(self, states, change, read_back):
        self.confirmed_markers.update(re.findall(MARKER, read_back))
        before = list(states)
        after = [change(one) for one in before]
        states[:] = dict.fromkeys([*before, *after])
        self._agreed = states, before, after

    async def _answer(self, yes, *, by_key):
        await (self._press("1#" if yes else "2#") if by_key else self._say("Yes." if yes else "No."))

    async def _press(self, keys):
        self.note(f"caller presses {keys}")
        await self._telephone.press(keys)

    async def _say(self, words):
        self.note(f"caller: {words}")
        self._models.words = words
        await self._telephone.microphone.play(tone(0.5, _HERTZ))

    def _on_said(self, said):
        self.note(f"agent: {(text := said.text)}")
        if text.startswith("You said"):
            self.answered_markers.update(re.findall(MARKER, text))
        self.told_of_no_record |= any(line in text for line in _NO_RECORD)
        if self._agreed and (done := any(cue in text for cue in _DONE)) | any(
            cue in text for cue in _NOT_DONE
        ):
            (states, before, after), self._agreed = self._agreed, None
            states[:] = dict.fromkeys(after if done else before)
            self.promises += done
        if self._agreed and _LINES.outcome_unknown in text:
            # Nothing was promised, so it may be done or not.
            self._agreed = None
            self.doubts += 1
        if cues.MAY_I in text or ENGLISH.consent_again in text:
            self._is_asked_for_consent = True
        elif question := self._read_back_in(text):
            self._question = self._last_question = question
        elif any(line in text for line in _ASKS_AGAIN):
            self._question = self._last_question
        elif any(cue in text for cue in (*_DONE, *_NOT_DONE, *_LEFT_OPEN)):
            self._question = None

    def _read_back_in(self, text):
        owed = self.owed
        if found := _MESSAGE.search(text):
            message = found[1].partition(f" {ENGLISH.your_own_number[:20]}")[0].rstrip(".")
            return (
                owed.messages,
                lambda before: (*before, message)[: len(before) + (message not in before)],
                text,
            )
        if found := _MOVE.search(text):
            return owed.starts, lambda _: (_moment(found[3]),), text
        if _CANCEL.search(text):
            return owed.starts, lambda _: (), text
        if found := _BOOK.search(text):
            return owed.starts, lambda before: tuple(sorted({*before, _moment(found[2])})), text
        return None


def _moment(said):
    today = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    starts = (today + timedelta(minutes=15 * place) for place in range(7 * 96))
    return next(start for start in starts if say_moment(start, "en") == said)
