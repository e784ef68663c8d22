"""What a run does: a turn of a chat, or a task with nobody present."""

import asyncio
import contextlib
from uuid import UUID, uuid4

from livekit.agents.utils import http_context

from knowledge import chats, notices, runs
from knowledge.approvals import Way
from knowledge.database import Database, DatabaseAwayError
from knowledge.journal.entries import ToolStatus, Turn
from knowledge.journal.recorder import Recorder
from knowledge.runs import Run
from policy.errors import RefusedError
from policy.read_back import ReadBack, title
from voice_agent.conversation.command_chat import CommandConversation, is_for_commands
from voice_agent.conversation.join import Joined, join
from voice_agent.conversation.owners_phone import OwnersPhone
from voice_agent.conversation.text_conversation import TextConversation
from voice_agent.language.answers import Answer
from voice_agent.models import intent
from voice_agent.runs import confinement
from voice_agent.runtime.settings import Settings
from voice_agent.tools.pending_approvals import Reply
from voice_agent.tools.tool_call import ToolCall

_LOOK_SECONDS = 0.2
_RETRY_SECONDS = 1


async def perform(database: Database, settings: Settings, run: Run, recorder: Recorder) -> str:
    """Returns its output."""
    settings = settings.model_copy(update={"approval_seconds": settings.run_approval_seconds})
    # Plugins of livekit-agents take their HTTP session from there.
    async with http_context.open():
        joined, earlier = await _join(database, settings, run, recorder)
        try:
            await confinement.apply(database, run, joined.gate)
            return await _Task(database, run, joined, earlier).do()
        finally:
            await joined.aclose()


async def _join(
    database: Database, settings: Settings, run: Run, recorder: Recorder
) -> tuple[Joined, list[tuple[str, str]]]:
    """With its chat so far. Nothing has been done yet, so it waits for Postgres for as long as the run may take."""
    while True:
        with contextlib.suppress(DatabaseAwayError):
            earlier = []
            if run.chat_id:
                async with database.account(run.account_id) as scope:
                    earlier = await chats.so_far(scope, run.chat_id, settings.chat_characters)
                    earlier += [("tool", name) for name in await chats.tools_used(scope, run.chat_id)]
            tools = await OwnersPhone(database, settings, recorder.session).tools()
            return await join(database, recorder, settings, tools, inherited=run.inherited), earlier
        await asyncio.sleep(_RETRY_SECONDS)


class _Task:
    def __init__(self, database: Database, run: Run, joined: Joined, earlier: list[tuple[str, str]]) -> None:
        self._database = database
        self._run = run
        self._answered = False
        self._recorder = joined.recorder
        self._conversation: CommandConversation | TextConversation = (
            CommandConversation(joined, self._follow, self._ask_in_the_chat)
            if is_for_commands(joined, run.brief)
            else TextConversation(joined, earlier, self._follow, self._ask_in_the_chat)
        )
        joined.gate.before_effect = self._mark_acted

    async def do(self) -> str:
        async with contextlib.aclosing(self._conversation) as conversation:
            conversation.hear(self._run.brief)
            output = await conversation.reply()
            if self._run.chat_id:
                return "\n\n".join(conversation.written)
            heard: set[UUID] = set()
            while answers := await self._next_answers(heard):
                for child in answers:
                    heard.add(child.id)
                    conversation.tell(child.outcome())
                output = await conversation.reply()
            return output

    async def _next_answers(self, heard: set[UUID]) -> list[Run]:
        """Of the subagents that it has started, once they are all over."""
        while True:
            with contextlib.suppress(DatabaseAwayError):
                async with self._database.account(self._run.account_id) as scope:
                    children = [
                        child for child in await runs.children(scope, self._run.id) if child.id not in heard
                    ]
                if all(child.over for child in children):
                    return children
            await asyncio.sleep(2 * _LOOK_SECONDS)

    async def _follow(self, call: ToolCall) -> None:
        await call.idle.wait()
        if call.over.is_set():
            return
        assert call.offered
        if not self._run.chat_id:
            waiting = f"{self._run.agent} waits for your approval to use {title(call.offered)}."
            async with self._database.account(self._run.account_id) as scope:
                await runs.ask(scope, self._recorder.session.id, waiting)
                subject = f"{self._recorder.session.id} {uuid4()}"
                told = f"{waiting} See `voice-agent approval list`."
                await notices.post(scope, "approval", subject, told, self._recorder.session.id)
        while call.status is ToolStatus.HELD:
            await asyncio.sleep(_LOOK_SECONDS / 4)
        # Typed just as the call was settled another way.
        if (late := await self._ask(None)) and not self._answered:
            self._recorder.record(Turn(role="user", text=late, typed=True))
            self._conversation.hear_later(late)
        await call.over.wait()
        if call.status is ToolStatus.EXPIRED:
            raise RefusedError(
                f"{title(call.offered).capitalize()} needed your approval, and none came in time.",
                "Run it again and approve it, or allow the tool without approval (--no-approval).",
            )

    async def _ask_in_the_chat(self, call: ToolCall, read_back: ReadBack) -> Reply:
        """An unclear answer is asked about once more. All but a plain yes is passed on to the model."""
        for question in (read_back.text, read_back.again):
            said = await self._answer_to(question)
            # The first reading in a process counts the examples, which would hold up other runs.
            given, more = await asyncio.to_thread(intent.owners_answer, said, intent.Question.APPROVE)
            if more or given is not Answer.YES:
                self._conversation.hear_later(said)
            if given is not Answer.UNCLEAR or not read_back.complete:
                break
        return Reply(given is Answer.YES and read_back.complete, Way.TYPED)

    async def _answer_to(self, question: str) -> str:
        self._answered = False
        self._recorder.record(Turn(role="agent", text=question))
        asked, said = False, None
        while said is None:
            with contextlib.suppress(DatabaseAwayError):
                if not asked:
                    await self._ask(question)
                    asked = True
                async with self._database.account(self._run.account_id) as scope:
                    said = (await runs.get(scope, self._run.id)).reply
            await asyncio.sleep(_LOOK_SECONDS)
        self._answered = True
        self._recorder.record(Turn(role="user", text=said, typed=True))
        return said

    async def _ask(self, question: str | None) -> str | None:
        async with self._database.account(self._run.account_id) as scope:
            return await runs.ask(scope, self._recorder.session.id, question)

    async def _mark_acted(self) -> None:
        async with self._database.account(self._run.account_id) as scope:
            await runs.mark_acted(scope, self._recorder.session.id)
