"""Messages under the local trial model, which seldom calls the tool: code does, with the caller's own words."""

import json
import re
from collections.abc import Sequence

from livekit.agents import llm

from voice_agent.conversation.join import Joined
from voice_agent.language import dictation, opening_hours
from voice_agent.language.answers import Answer
from voice_agent.models import intent
from voice_agent.models.chat_model import Delta
from voice_agent.models.llm.history import new_call_id
from voice_agent.tools.entrypoint_tools import AMEND_MESSAGE, PRESS_KEYS, TAKE_MESSAGE

# Fewer words behind "leave a message" only say whom it is for.
_FEWEST_WORDS = 4


def step(joined: Joined, items: Sequence[llm.ChatItem]) -> Delta | None:
    """What stands in for the model's next reply, if anything. The call passes the gate like any other."""
    phrases, last = joined.phrases, items[-1]
    calling_in = joined.gate.offers(TAKE_MESSAGE) and not joined.gate.offers(PRESS_KEYS)
    if not (calling_in and last.type == "message" and last.role == "user"):
        return None
    lines = [item.text_content or "" for item in items if item.type == "message" and item.role == "assistant"]
    said, asked = last.text_content or "", lines[-1] if lines else ""
    if _amends(items) or (asked == phrases.message_taken and "?" in said):
        return None
    offers = phrases.message_not_taken, phrases.message_unconfirmed, phrases.transfer_failed
    invited = asked in (phrases.which_message, opening_hours.words_of(phrases.code).no_transfer, *offers)
    if invited:
        given, more = intent.answer(said, intent.Question.CONFIRM, phrases.code)
        if not more:
            return Delta(phrases.which_message) if given is Answer.YES else None
    wish = re.search(phrases.wants_message, said, re.IGNORECASE)
    has_message = (
        (invited and not wish)
        or re.search(f"{phrases.wants_call_back}|{phrases.passes_on}", said, re.IGNORECASE)
        or dictation.phone_numbers(dictation.normalised(said, phrases.code))
        or (wish and len(said[wish.end() :].split()) >= _FEWEST_WORDS)
    )
    if has_message:
        arguments = json.dumps({"message": said})
        return Delta(
            calls=[llm.FunctionToolCall(name=TAKE_MESSAGE, arguments=arguments, call_id=new_call_id())]
        )
    return Delta(phrases.which_message) if wish else None


def _amends(items: Sequence[llm.ChatItem]) -> bool:
    """Whether the last turn was said to a read-back, whose own code adds it to the message."""
    for item in reversed(items[:-1]):
        if item.type == "function_call_output":
            return AMEND_MESSAGE in item.output
        if item.type == "message" and item.role == "user":
            break
    return False
