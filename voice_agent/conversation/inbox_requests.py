"""The owner's requests about the inbox that code takes: a key on their phone, and under the trial model their words."""

import json
import re
from collections.abc import Mapping, Sequence

from livekit.agents import llm

from voice_agent.conversation import inbox_tools
from voice_agent.conversation.inbox_reading import Told
from voice_agent.conversation.join import Joined
from voice_agent.conversation.tool_selection import is_trial
from voice_agent.language import inbox_words as language
from voice_agent.language.answers import words
from voice_agent.models.chat_model import Delta
from voice_agent.models.llm.history import new_call_id
from voice_agent.tools.entrypoint_tools import CALL_BACK, INBOX, READ_MESSAGES, UPDATE_INBOX

_KEY = "[keypad] 1"
# A longer turn has more in it than the request.
_MOST_WORDS = 12
_WHAT_FOR = "Say what I should tell them, as in: ring them back and say that ten o'clock is fine."


def step(joined: Joined, items: Sequence[llm.ChatItem]) -> Delta | None:
    """What stands in for the model's next reply, if anything. A call passes the gate like any other."""
    last, trial = items[-1], is_trial(joined.selection)
    if joined.with_a_caller or not any(map(joined.gate.offers, INBOX)):
        return None
    if last.type == "function_call_output":
        return Delta(_said_of(joined, last)) if trial and last.name in INBOX else None
    if last.type != "message" or last.role != "user":
        return None
    said = last.text_content or ""
    results = [one for one in items if one.type == "function_call_output" and one.name in INBOX]
    told = next(
        (Told.of(one.output) for one in results[::-1] if one.name == READ_MESSAGES), Told("", {}, None)
    )
    if joined.on_the_phone and said.rstrip("#") == _KEY:
        return _call(joined, READ_MESSAGES, told.more or {})
    if not trial:
        return None
    if request := language.inbox_words(joined.language.code).request(said):
        return _change(joined, request, _item(request.item, told, results))
    # A chat in the console keeps what was said, and no results.
    before = [one.text_content or "" for one in items if one.type == "message" and one.role == "assistant"]
    if not results and before and before[-1].endswith(language.inbox_words(joined.language.code).more):
        told = Told("", {}, {"which": "new"})
    wanted = _reading_asked_for(joined, said, told)
    return None if wanted is None else _call(joined, READ_MESSAGES, wanted)


def _reading_asked_for(joined: Joined, said: str, told: Told) -> dict[str, str] | None:
    known = language.inbox_words(joined.language.code)
    plain = known.plain(said).casefold()
    if re.fullmatch(known.next, plain) and (told.more or joined.on_the_phone):
        return told.more or {"which": "new"}
    asks = re.search(joined.phrases.wants_own_messages, words(said)) or re.search(known.inbox, plain)
    if not asks or len(plain.split()) > _MOST_WORDS:
        return None
    if re.search(known.finished, plain):
        return {"which": "done"}
    return {"which": "open"} if re.search(known.again, plain) else {}


def _item(meant: str | int | None, told: Told, results: Sequence[llm.FunctionCallOutput]) -> str:
    """Empty if it is not known, and then the tool asks unless there is only one."""
    if isinstance(meant, str):
        return meant
    read = list(told.sentences)
    if meant is not None:
        return read[meant] if read and meant < len(read) else ""
    if results and (change := inbox_tools.changed(results[-1].output)):
        return change[0]
    return read[0] if len(read) == 1 else ""


def _change(joined: Joined, request: language.Request, item: str) -> Delta | None:
    if request.action != language.CALL_BACK:
        return _call(joined, UPDATE_INBOX, {"item": item, "action": request.action, "text": request.text})
    if not joined.gate.offers(CALL_BACK):
        return None
    return (
        _call(joined, CALL_BACK, {"item": item, "objective": request.text})
        if request.text
        else Delta(_WHAT_FOR)
    )


def _call(joined: Joined, name: str, given: Mapping[str, str]) -> Delta | None:
    call = llm.FunctionToolCall(name=name, arguments=json.dumps(given), call_id=new_call_id())
    return Delta(calls=[call]) if joined.gate.offers(name) else None


def _said_of(joined: Joined, result: llm.FunctionCallOutput) -> str:
    known = language.inbox_words(joined.language.code)
    if result.name == READ_MESSAGES:
        told = Told.of(result.output)
        return " ".join([told.opening, *told.sentences.values(), known.more if told.more else ""]).strip()
    if change := inbox_tools.changed(result.output):
        return known.changed[change[1]]
    return re.sub(r"^(?:The call was not made: [^.]*\.|The tool failed:) ", "", result.output)
