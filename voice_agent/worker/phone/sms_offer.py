"""Offering the caller a confirmation by SMS, after a message or a booking."""

import asyncio
from functools import partial
from weakref import WeakKeyDictionary

from knowledge import notifications
from knowledge.calls import Call, Direction
from knowledge.database import Database, DatabaseAwayError
from knowledge.lines import Line
from knowledge.notifications import Event
from policy.caller_sms import SmsMode
from policy.errors import RefusedError
from telephony import sms_numbers
from voice_agent.conversation.turn_events import PendingQuestion
from voice_agent.language.answers import Answer
from voice_agent.language.sms_phrases import sms_phrases
from voice_agent.models import intent
from voice_agent.worker.phone.dialogue import Dialogue

_LOOKUP_SECONDS = 2
# A call has one dialogue, and its caller's answer holds for the rest of it.
_agreed: WeakKeyDictionary[Dialogue, bool] = WeakKeyDictionary()


async def offer_sms(
    database: Database, line: Line, call: Call, dialogue: Dialogue, event: Event, subject: str = ""
) -> str:
    """Within a script. Returns what the caller said, if that was more than an answer."""
    rules, number, more = line.options.caller_sms, call.number, ""
    if rules.mode is SmsMode.OFF or call.direction is not Direction.INBOUND or call.by_owner or not number:
        return ""

    async def within_caps(*, send: bool) -> bool:
        try:
            sms_numbers.check(number, line)
            async with asyncio.timeout(_LOOKUP_SECONDS), database.account(line.account_id) as scope:
                sent = await notifications.sent_to_callers(scope, number, line.id)
                if (room := rules.has_room(sent.to_number, sent.from_line)) and send:
                    await notifications.confirm_to_caller(
                        scope, call.session_id, event, subject, dialogue.language
                    )
        except (RefusedError, DatabaseAwayError, TimeoutError):
            return False
        return room

    if not (rules.through or line.options.carrier):
        return ""
    if rules.mode is SmsMode.ASK and dialogue not in _agreed and await within_caps(send=False):
        phrases = sms_phrases(dialogue.language)
        read = partial(intent.answer, question=intent.Question.CONSENT, language=dialogue.language)
        wordings = (phrases.offer, phrases.offer_again)
        reply = await dialogue.ask(PendingQuestion.CONFIRMATION, wordings, read, early=False)
        _agreed[dialogue], more = reply.answer is Answer.YES, reply.words if reply.more else ""
    if (rules.mode is SmsMode.ALWAYS or _agreed.get(dialogue)) and await within_caps(send=True):
        await dialogue.say(sms_phrases(dialogue.language).promised)
    return more
