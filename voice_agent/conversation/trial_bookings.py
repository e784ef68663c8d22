"""Bookings under the local trial model, which is not shown their tools: code calls them when a caller asks."""

import re
from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from livekit.agents import llm

from voice_agent.conversation.join import Joined
from voice_agent.language import booking_words, person_names, spoken_times
from voice_agent.language.answers import Answer
from voice_agent.language.booking_words import Request, says
from voice_agent.models import intent
from voice_agent.models.chat_model import Delta
from voice_agent.models.llm.history import new_call_id
from voice_agent.tools import entrypoint_tools
from voice_agent.tools.entrypoint_tools import BOOK_APPOINTMENT, BOOKING, BOOKING_IS_OPEN, FIND_SLOT

_TOOLS = {
    Request.BOOK: BOOK_APPOINTMENT,
    Request.MOVE: entrypoint_tools.MOVE_BOOKING,
    Request.CANCEL: entrypoint_tools.CANCEL_BOOKING,
}
# For how many turns about something else an unfinished booking can be taken up again without asking for it.
_TURNS_ASIDE = 5


def step(joined: Joined, items: Sequence[llm.ChatItem]) -> Delta | None:
    """What stands in for the model's next reply, if anything. The call passes the gate like any other."""
    phrases, last, gate = joined.phrases, items[-1], joined.gate
    if not (any(map(gate.offers, BOOKING)) and last.type == "message" and last.role == "user"):
        return None
    lines = [item.text_content or "" for item in items if item.type == "message" and item.role == "assistant"]
    said, asked, language = last.text_content or "", lines[-1] if lines else "", phrases.code
    # "Tell her that I have to cancel" is a message.
    if asked == phrases.which_message or re.search(
        f"{phrases.passes_on}|{phrases.wants_message}", said, re.I
    ):
        return None
    agrees = intent.answer(said, intent.Question.CONFIRM, language) == (Answer.YES, False)
    if agrees and asked.endswith(booking_words.words_of(language).say.offer_message):
        return Delta(phrases.which_message)
    request = booking_words.request_in(said, language)
    name = _TOOLS[request] if request else _implied(joined, items, said, agrees=agrees)
    if name == BOOK_APPOINTMENT and not gate.offers(name):
        name = FIND_SLOT
    if name and gate.offers(name):
        return Delta(calls=[llm.FunctionToolCall(name=name, arguments="{}", call_id=new_call_id())])
    return None


def _implied(joined: Joined, items: Sequence[llm.ChatItem], said: str, *, agrees: bool) -> str | None:
    """By "I need a haircut", or by "the second one" when they come back to an offer."""
    language, tools = joined.phrases.code, joined.gate.toolbox.tools
    hear = booking_words.words_of(language).hear
    if says(hear.only_asks, said):
        return None
    wish = spoken_times.read(said, language, datetime.now(ZoneInfo(joined.time_zone)))
    if unfinished := _unfinished(items):
        picks = spoken_times.picked(said, language, 3) is not None
        if agrees or wish or picks or person_names.name_in(said, language, asked=False):
            return BOOK_APPOINTMENT if unfinished == FIND_SLOT else unfinished
    tool = tools.get(BOOK_APPOINTMENT) or tools.get(FIND_SLOT)
    named = tool and booking_words.service_in(said, tool.schema["properties"]["service"]["enum"], language)
    return BOOK_APPOINTMENT if named and (wish or says(hear.would_like, said)) else None


def _unfinished(items: Sequence[llm.ChatItem]) -> str | None:
    turns = 0
    for item in reversed(items):
        turns += item.type == "message" and item.role == "user"
        if item.type == "function_call_output" and item.name in BOOKING:
            return item.name if BOOKING_IS_OPEN in item.output and turns <= _TURNS_ASIDE else None
    return None
