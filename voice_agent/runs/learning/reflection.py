"""A reflection: the agent reads its latest conversations, and may edit a line of its soul.

Its edits are staged, and saved only when it has ended well.
"""

import contextlib
from typing import Any

from knowledge import memories
from knowledge.database import Scope
from knowledge.journal.entries import ToolStatus
from knowledge.learning import evidence, reflection
from knowledge.learning.reflection import Staged
from knowledge.model_choices import Stage
from policy.errors import RefusedError, UnavailableError
from policy.excerpts import masked
from policy.improvements import Claim, Evidence
from policy.reflection import LINE_CHARACTERS, MOST_EDITS, Edit
from voice_agent.conversation.join import join
from voice_agent.conversation.prompt import within
from voice_agent.conversation.text_conversation import TextConversation
from voice_agent.models.selection import for_text
from voice_agent.runs.errors import Skipped
from voice_agent.runs.learning.attempt import UNCHANGED, Attempt
from voice_agent.tools.tool import Caller, Tool, arguments
from voice_agent.tools.tool_call import ToolCall

_STEPS = 6
_MEMORIES = 100
_MEMORY_CHARACTERS = 4000
_TASK = f"""\
Below are your latest conversations with your owner, and some of your memories. If the owner's own words show that \
your voice, judgment or working style should change for good, make at most {MOST_EDITS} small edits with update_soul. \
Most often nothing needs changing. Leave your purpose, your boundaries and what the owner wrote as they are. Facts \
about the owner and past tasks do not belong in a soul. End by answering "Done."."""
_EDIT = arguments(
    {
        "old": {"type": "string", "description": "One whole line to replace. Leave out to add a line."},
        "new": {"type": "string", "description": f"One line, of at most {LINE_CHARACTERS} characters."},
        "reason": {"type": "string", "minLength": 1, "maxLength": 300},
        "citation": {
            "type": "string",
            "maxLength": 80,
            "description": "Of a turn of the owner's, as in the brackets.",
        },
        "quote": {
            "type": "string",
            "maxLength": 2000,
            "description": "The owner's exact words in that turn.",
        },
    },
    *("new", "reason", "citation", "quote"),
)


async def reflect(attempt: Attempt) -> str:
    selection = for_text(attempt.agent.models, attempt.keys)
    attempt.skip_if_trial(selection, Stage.LLM)
    await attempt.writer(selection).aclose()
    async with attempt.scope() as scope:
        seen = await reflection.recent_turns(scope, attempt.agent)
        known = await memories.newest(scope, attempt.agent.id, None, _MEMORIES, 0)
        learned = await evidence.learned(scope, attempt.agent.id)
    if not seen:
        raise Skipped("There is no conversation with the owner to look back at.")
    lines = within((f"- {one.text}" for one in known), _MEMORY_CHARACTERS)
    return await _Reflection(attempt, seen, learned).do(
        "\n".join([_TASK, "", *map(evidence.line, seen), "", *lines])
    )


class _Reflection:
    def __init__(self, attempt: Attempt, seen: list[Evidence], learned: list[evidence.Learned]) -> None:
        self._attempt = attempt
        self._seen = seen
        self._learned = learned
        self._staged: list[Staged] = []
        self._refusals: list[str] = []

    async def do(self, task: str) -> str:
        attempt = self._attempt
        await attempt.spend()
        update = Tool(
            "update_soul", "Add or replace one line on your voice or working style.", _EDIT, self._stage
        )
        settings = attempt.settings.model_copy(update={"run_steps": _STEPS})
        joined = await join(attempt.database, attempt.recorder, settings, [update])
        async with (
            contextlib.aclosing(joined),
            contextlib.aclosing(TextConversation(joined, [("user", task)], self._follow)) as conversation,
        ):
            if not await conversation.reply() and not self._staged:
                raise UnavailableError("The model's answer was empty.", UNCHANGED)
        return await attempt.conclude(self._save)

    async def _follow(self, call: ToolCall) -> None:
        await call.over.wait()
        if call.status is ToolStatus.INVALID:
            raise UnavailableError("The model's tool call was malformed.", UNCHANGED)
        await self._attempt.spend()

    async def _stage(self, caller: Caller, given: dict[str, Any]) -> str:
        claim = Claim(citation=given["citation"].strip("[] "), quote=given["quote"], said_by_owner=True)
        # Only what it was shown, which holds no call.
        found = next((one for one in self._seen if one.citation == claim.citation), None)
        edit = Edit(given.get("old", "").strip(), given["new"].strip(), [(claim, found)])
        staged = [*self._staged, Staged(edit, masked(given["reason"]))]
        try:
            async with caller.scope() as scope:
                await reflection.tried(scope, caller.agent, staged)
        except RefusedError as error:
            self._refusals.append(error.cause)
            raise
        self._staged = staged
        return "It will be saved when you are done."

    async def _save(self, scope: Scope) -> str:
        attempt = self._attempt
        session_id, limit = attempt.recorder.session.id, attempt.settings.soul_characters
        for edit, reason in self._staged:
            # It may repeat a memory that has been erased since it was shown.
            await evidence.hold(scope, evidence.repeated(f"{edit.new} {reason}", self._seen, self._learned))
        saved = await reflection.save(scope, attempt.agent, session_id, self._staged, self._seen, limit)
        told = [f"The soul was changed: see `voice-agent soul diff {one.revision}`." for one in saved]
        return "\n".join([*(told or ["Nothing was changed."]), *self._refusals])
