"""Holds what the model says that it did against what the gate has seen."""

import re
from collections.abc import Callable, Sequence

from livekit.agents import llm

from knowledge.journal.entries import ToolStatus
from policy.channels import OWNER_CHANNELS
from voice_agent.conversation.join import Joined
from voice_agent.language import claims
from voice_agent.language.answers import Answer, words
from voice_agent.language.claims import Act, Evidence, Used
from voice_agent.language.corrections import CORRECTIONS
from voice_agent.language.phrases import LANGUAGES
from voice_agent.models import intent
from voice_agent.tools.builtin import BUILT_IN
from voice_agent.tools.builtin.memories import REMEMBER
from voice_agent.tools.builtin.schedules import SET_REMINDER
from voice_agent.tools.entrypoint_tools import BOOK_APPOINTMENT, FACTS, PRESS_KEYS, TAKE_MESSAGE
from voice_agent.tools.tool_call import ToolCall

_READS_ONLY = {facts.name: facts.read_only for facts in (*FACTS, *(one.facts for one in BUILT_IN))}
_OWN_TOOLS = {
    Act.REMIND: SET_REMINDER,
    Act.SAVE: REMEMBER,
    Act.PASS_ON: TAKE_MESSAGE,
    Act.BOOK: BOOK_APPOINTMENT,
}
_NOT_DONE = frozenset(ToolStatus) - {ToolStatus.OK, ToolStatus.UNKNOWN, ToolStatus.RUNNING, ToolStatus.HELD}
_LINES = [line for lines in CORRECTIONS.values() for line in lines.values()]


class ClaimCheck:
    def __init__(self, joined: Joined, is_own: Callable[[str], bool] = lambda text: False) -> None:
        """`is_own` knows the lines that code has said."""
        self._joined = joined
        self._is_own = is_own
        self._attended = joined.on_the_phone or joined.recorder.session.channel in OWNER_CHANNELS
        self._gate, self._before_the_pin = joined.gate, list[ToolCall]()
        # The tools that have acted in a chat's earlier turns, each of which was a session of its own.
        self.inherited: list[str] = []

    def unfounded(
        self, items: Sequence[llm.ChatItem], reply: str = "", calls: Sequence[llm.FunctionToolCall] = ()
    ) -> Act | None:
        """Of the latest turn in `items`, and of the `reply` and the `calls` that go on from it."""
        if not self._attended:
            return None
        messages = [item for item in items if item.type == "message" and item.role != "system"]
        turns = [at for at, message in enumerate(messages) if message.role == "user"]
        answers = [one.text_content or "" for one in messages[turns[-1] + 1 if turns else 0 :]]
        written = "\n".join([*(text for text in answers if not self._is_own(text)), reply])
        if not turns or not written.strip() or any(line in written for line in _LINES):
            return None
        requests = _requests(messages, turns)
        proposal = messages[turns[-1] - 1].text_content or ""
        # After their yes, "I will book it. Is that right?" is a promise.
        agreed = len(requests) > 1 and _agrees(requests[-1].text_content or "")
        if agreed and "?" not in written and not self._is_own(proposal):
            written += "\n" + re.sub(r"[^.!?]*\?", "", proposal)
        act = claims.unfounded(written, self._evidence(requests, calls, messages))
        # On a call out it is the other party who books, and the agent only repeats it.
        is_theirs = act in (Act.BOOK, Act.SCHEDULE) and PRESS_KEYS in self._joined.gate.toolbox.tools
        return None if is_theirs else act

    def owed(self, items: Sequence[llm.ChatItem]) -> Act | None:
        """Of the turn before, if the person broke in between its claim and its correction."""
        messages = [item for item in items if item.type == "message" and item.role != "system"]
        if not (messages and items[-1] is messages[-1]):
            return None
        while messages and messages[-1].role == "user":
            messages.pop()
        return self.unfounded(messages) if messages and messages[-1].interrupted else None

    def correction(self, act: Act, reply: str) -> str:
        """In the reply's language, since an owner's conversation has none that is set."""
        said = words(reply).split()
        books = [self._joined.phrases, *(() if self._joined.on_the_phone else LANGUAGES.values())]
        book = max(books, key=lambda book: sum(word in book.common_words.split() for word in said))
        return CORRECTIONS[book.name][act]

    def tools_for(self, act: Act, since: float) -> list[str]:
        """Those that could still make it true. None can if one has been tried since then."""
        gate = self._joined.gate
        if any(call.ended_at >= since and claims.supports(_used(call), act) for call in self._effects()):
            return []
        own = _OWN_TOOLS.get(act)
        shown = [definition["name"] for definition in gate.toolbox.definitions()]
        if own and own in shown and self._joined.with_a_caller and PRESS_KEYS not in shown:
            return [own]
        return [name for name in shown if not _READS_ONLY.get(name) and claims.supports(_named(name), act)]

    def _evidence(
        self,
        requests: list[llm.ChatMessage],
        calls: Sequence[llm.FunctionToolCall],
        messages: list[llm.ChatMessage],
    ) -> Evidence:
        joined, since, effects = self._joined, requests[0].created_at, self._effects()
        looked = any(call.ended_at >= since and call.status is ToolStatus.OK for call in joined.gate.calls)
        recalled = not joined.with_a_caller and bool(joined.recall.of_turn.get(requests[-1].id))
        now = [_used(call) for call in effects if call.ended_at >= since]
        earlier = [_used(call) for call in effects if call.ended_at < since]
        # A message can be kept although its tool call failed: unconfirmed, or amended afterwards.
        kept = joined.phrases.message_taken, joined.phrases.message_unconfirmed
        for told in (
            one for one in messages if one.text_content in kept and self._is_own(one.text_content or "")
        ):
            (now if told.created_at >= since else earlier).append(_named(TAKE_MESSAGE))
        inherited = [_named(name) for name in self.inherited if not _READS_ONLY.get(name)]
        # They have no times, so they may be from the turn that this one goes on from.
        (now if len(requests) > 1 else earlier).extend(inherited)
        return Evidence(
            "\n".join(one.text_content or "" for one in requests),
            # A call that is about to be made is judged by the reply to its result.
            [*now, *(_named(call.name) for call in calls if not _READS_ONLY.get(call.name))],
            earlier,
            informed=looked or recalled,
            on_the_phone=joined.with_a_caller,
        )

    def _effects(self) -> list[ToolCall]:
        if self._gate is not self._joined.gate:
            self._before_the_pin += self._gate.calls
            self._gate = self._joined.gate
        return [
            call
            for call in (*self._before_the_pin, *self._gate.calls)
            if call.status is not ToolStatus.DUPLICATE
            and not (call.offered.read_only if call.offered else _READS_ONLY.get(call.name))
        ]


def _requests(messages: list[llm.ChatMessage], turns: list[int]) -> list[llm.ChatMessage]:
    """The latest turn. If it only answers a question, as "At nine." does, then the one before it too."""
    latest = messages[turns[-1]]
    if len(turns) > 1 and not claims.requested(said := latest.text_content or "") and "?" not in said:
        before = messages[turns[-1] - 1]
        if before.role == "user" or (before.text_content or "").rstrip().endswith("?"):
            return [messages[turns[-2]], latest]
    return [latest]


def _agrees(turn: str) -> bool:
    return intent.owners_answer(turn, intent.Question.CONFIRM).answer is Answer.YES


def _used(call: ToolCall) -> Used:
    return _named(call.name)._replace(acted=call.status not in _NOT_DONE)


def _named(tool: str) -> Used:
    return Used(tool, foreign=tool not in _READS_ONLY, acted=True)
