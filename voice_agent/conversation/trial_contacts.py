"""Ringing a contact under the local trial model: code looks them up, asks which and what for, and places the call."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from livekit.agents import llm

from knowledge import contacts
from policy import contact_match
from voice_agent.conversation.join import Joined
from voice_agent.language import contact_words
from voice_agent.language.answers import Answer
from voice_agent.language.contact_words import WORDS, ContactWords, Request
from voice_agent.models import intent
from voice_agent.models.chat_model import Delta
from voice_agent.models.llm.history import new_call_id
from voice_agent.tools.builtin.contacts import FIND_CONTACT
from voice_agent.tools.entrypoint_tools import DIALLING, PLACE_CALL

Found = dict[str, Any]
# As the gate words them, up to the cause.
_REFUSAL = re.compile(r"The call was not made: [^.]*\. ?|The tool failed[:.] ?")


class _Dialogue(NamedTuple):
    request: Request
    # The latest answers to our two questions.
    which: str = ""
    objective: str = ""


def step(joined: Joined, items: Sequence[llm.ChatItem]) -> Delta | None:
    """What stands in for the model's next reply, if anything. A call passes the gate like any other."""
    turns = [item for item in items if item.type != "message" or item.role != "system"]
    if joined.with_a_caller or not turns or not joined.gate.offers(FIND_CONTACT):
        return None
    last = turns[-1]
    if last.type == "function_call_output" and last.name == PLACE_CALL:
        return _outcome(last, turns)
    # A no to the read-back is passed on after the call's result.
    if len(turns) > 1 and (result := turns[-2]).type == "function_call_output" and result.name == PLACE_CALL:
        said = last.text_content if last.type == "message" and last.role == "user" else None
        if said and intent.owners_answer(said, intent.Question.APPROVE) == (Answer.NO, False):
            return _outcome(result, turns)
    if not (dialogue := _dialogue(turns)):
        return None
    request, words = dialogue.request, WORDS[dialogue.request.language]
    if last.type == "function_call_output" and last.name == FIND_CONTACT and last.output.startswith("{"):
        return _from_matches(joined, dialogue, json.loads(last.output))
    if last.type != "message" or last.role != "user":
        return None
    if re.fullmatch(words.never_mind, contact_words.bare(last.text_content or ""), re.IGNORECASE):
        return Delta(words.not_dialling)
    if contacts.is_name(request.who):
        return _call(FIND_CONTACT, name=request.who)
    return _ring(joined, dialogue, request.who, request.who) if request.to_ring else None


def _dialogue(turns: Sequence[llm.ChatItem]) -> _Dialogue | None:
    """The request that the latest turn makes or goes on with. It is read from the words, which a chat keeps."""
    said = [(item.role, item.text_content or "") for item in turns if item.type == "message"]
    answers: dict[str, str] = {}
    for at in reversed([at for at, (role, _) in enumerate(said) if role == "user"]):
        text, question = said[at][1], _question_in(said[at - 1][1]) if at else None
        if request := contact_words.request_in(text):
            return _Dialogue(request, **answers)
        if not question:
            return None
        answers.setdefault(question, text)
    return None


def _question_in(reply: str) -> str | None:
    for words in WORDS.values():
        for name, wording in (("which", words.which), ("objective", words.what_about)):
            if re.search(".+".join(map(re.escape, re.split(r"\{\w+\}", wording))) + "$", reply.strip()):
                return name
    return None


def _from_matches(joined: Joined, dialogue: _Dialogue, result: Found) -> Delta:
    request, words = dialogue.request, WORDS[dialogue.request.language]
    found = [one for one in result["contacts"] if one["numbers"]]
    if result["fit"] > len(result["contacts"]):
        return Delta(words.too_many.format(name=request.who))
    if not found:
        return Delta(words.nobody.format(name=request.who))
    if not request.to_ring:
        return Delta(
            " ".join(words.has_number.format(name=one["name"], number=one["numbers"][0]) for one in found)
        )
    if result["fit"] == 1:
        return _ring(joined, dialogue, request.who, found[0]["name"])
    if chosen := _chosen(dialogue.which, found, words):
        return _ring(joined, dialogue, chosen["numbers"][0], chosen["name"])
    return Delta(words.which.format(names=f" {words.either} ".join(_labels(found, words))))


def _labels(found: Sequence[Found], words: ContactWords) -> list[str]:
    names = [one["name"] for one in found]
    return [
        name if names.count(name) == 1 else words.ending_in.format(name=name, digits=one["numbers"][0][-4:])
        for name, one in zip(names, found, strict=True)
    ]


def _chosen(answer: str, found: Sequence[Found], words: ContactWords) -> Found | None:
    known = [(one["name"], one["note"]) for one in found]
    digits = re.sub(r"\D", "", answer)
    for fits in (
        [found[one.place] for one in contact_match.best(answer, known, contact_words.vocabulary())],
        [one for one in found if len(digits) > 2 and one["numbers"][0].endswith(digits)],
        [
            one
            for one, nth in zip(found, words.ordinals, strict=False)
            if re.search(rf"(?i)\b(?:{nth})\b", answer)
        ],
    ):
        if len(fits) == 1:
            return fits[0]
    return None


def _ring(joined: Joined, dialogue: _Dialogue, to: str, name: str) -> Delta:
    words = WORDS[dialogue.request.language]
    if not joined.gate.offers(PLACE_CALL):
        return Delta(words.cannot_call.format(name=name))
    if not (objective := dialogue.request.objective or dialogue.objective):
        return Delta(words.what_about.format(name=name))
    return _call(PLACE_CALL, to=to, objective=objective)


def _outcome(result: llm.FunctionCallOutput, turns: Sequence[llm.ChatItem]) -> Delta | None:
    said = (
        item.text_content or "" for item in reversed(turns) if item.type == "message" and item.role == "user"
    )
    if not (request := next(filter(None, map(contact_words.request_in, said)), None)):
        return None
    words = WORDS[request.language]
    if result.output == DIALLING:
        return Delta(words.dialling)
    if not (refusal := _REFUSAL.match(result.output)):
        return None
    return Delta(
        words.not_dialling if "declined" in refusal[0] else result.output[refusal.end() :] or refusal[0]
    )


def _call(tool: str, **arguments: str) -> Delta:
    return Delta(
        calls=[llm.FunctionToolCall(name=tool, arguments=json.dumps(arguments), call_id=new_call_id())]
    )
