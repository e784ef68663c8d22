"""A call that reads the owner their briefing, or the result of another task. Code leads all of it.

Anyone may have picked up, so nothing is told before the owner's PIN. The call stores no
word, and the model has no turn: it would have a stranger's words before it, and the tools of a caller.
"""

import re
from collections.abc import Callable
from uuid import UUID

from knowledge import readings, runs
from knowledge.calls import ACKNOWLEDGED, WORDING
from knowledge.database import Database, DatabaseAwayError
from knowledge.journal.call_entries import Progress
from knowledge.journal.recorder import Recorder
from policy import owner_pin
from policy.errors import InvalidInputError
from telephony import numbers
from voice_agent.language.briefing_words import WORDS, BriefingWords
from voice_agent.worker.phone.dialogue import Dialogue
from voice_agent.worker.phone.pin import Entry, PinCheck

# To find the keypad of a telephone that is at one's ear.
_PIN_SECONDS = 15
_MOST_READINGS = 3
_NUMBER = re.compile(r"\+\d{7,15}\b")


class Report:
    def __init__(
        self,
        run_id: UUID,
        database: Database,
        recorder: Recorder,
        dialogue: Dialogue,
        pin: PinCheck,
        tries: int,
    ) -> None:
        self._run_id = run_id
        self._database = database
        self._recorder = recorder
        self._dialogue = dialogue
        self._pin = pin
        self._tries = tries

    @property
    def _words(self) -> BriefingWords:
        return WORDS[self._dialogue.language]

    async def give(self, is_a_person: Callable[[], None]) -> None:
        """Within a script, up to the goodbye."""
        dialogue = self._dialogue
        try:
            admitted = await self._pin.owner.is_set() and await self._by_pin()
            if admitted:
                is_a_person()
            heard = admitted and await self._read()
        except DatabaseAwayError:
            heard = False
        await dialogue.say(
            dialogue.phrases.goodbye if heard else f"{self._words.not_now} {dialogue.phrases.goodbye}"
        )

    async def _by_pin(self) -> bool:
        dialogue, asking = self._dialogue, self._words.ask_pin
        for _ in range(self._tries):
            await dialogue.say(asking, lambda heard: heard.keyed)
            asking = self._words.ask_pin
            if (heard := await dialogue.listen(_PIN_SECONDS)) and heard.keyed:
                meant = owner_pin.could_be_meant(heard.text.rstrip("#"))
                if meant and (await self._pin.check(heard.text)).entry is Entry.OWNER:
                    return True
                asking = self._words.wrong_pin
        return False

    async def _read(self) -> bool:
        """Whether it was heard to its end. It is fetched for each reading, so nothing erased meanwhile is said."""
        dialogue = self._dialogue
        for reading in range(_MOST_READINGS):
            async with self._database.account(self._recorder.session.account_id) as scope:
                text = (await runs.get(scope, self._run_id)).output
            lines = [
                _NUMBER.sub(lambda found: _spoken(found[0]), line)
                for line in text.splitlines()
                if line.strip()
            ]
            if text == readings.ERASED or not lines:
                return reading > 0
            for line in lines:
                if not await dialogue.say(line):
                    return reading > 0
            self._recorder.record(Progress(result={WORDING: ACKNOWLEDGED}))
            await dialogue.say(self._words.again)
            heard = await dialogue.listen(since=dialogue.sounded_at)
            if not (heard and heard.keyed and heard.text.rstrip("#") == "1"):
                break
        return True


def _spoken(number: str) -> str:
    """A model may have made it up."""
    try:
        return numbers.spoken(numbers.e164(number))
    except InvalidInputError:
        return number
