"""Writing with an agent."""

import asyncio
import contextlib
import os
import sys
import threading
import time
from typing import Annotated

import typer

from knowledge import agents, chats
from knowledge.journal import transcripts
from knowledge.runs import Run
from knowledge.text import bounded
from policy.errors import InvalidInputError, UnavailableError
from voice_agent.cli.command import CommandContext, NoStart, command, group
from voice_agent.cli.output import printable
from voice_agent.client.chat import Chat
from voice_agent.runtime.progress import say

app = group()

_RECAP_CHARACTERS = 2000


class _Terminal:
    def __init__(self, agent: str, *, silent: bool) -> None:
        self._agent = agent
        self._silent = silent
        self._in_line = False

    def stream(self, more: str) -> None:
        self._print(more if self._in_line else f"{self._agent}: {more.lstrip()}")
        self._in_line = True

    def line(self, who: str, text: str) -> None:
        self._print("\n" * self._in_line + (f"{who}: {text}\n" if who else f"({text})\n" if text else ""))
        self._in_line = False

    def _print(self, text: str) -> None:
        if not self._silent:
            print(printable(text), end="", flush=True)


@command(app)
async def chat(
    ctx: CommandContext,
    say: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="Send this, and wait for the reply.")
    ] = None,
    resume: Annotated[
        str | None, typer.Option(metavar="ID", help="Go on with this chat, or the `latest`.")
    ] = None,
    no_start: NoStart = False,
) -> None:
    """Write with your agent. Without --say, each line that you type is a message, until Ctrl-D.

    Unread notices appear in the chat, and then count as read. Ctrl-C cancels the reply that is under way.
    `/NAME` calls a role's command without a model; its arguments are name=value pairs, a JSON object, or
    plain text for the first one.
    """
    from voice_agent.devstack import stack  # noqa: PLC0415
    from voice_agent.services.runner import with_runner  # noqa: PLC0415

    settings = ctx.settings
    if not all(bounded(text, "message", settings.typed_characters) for text in say or ()):
        raise InvalidInputError("--say is empty.", "Give the message.")
    async with stack.postgres_left_as_found(settings), ctx.opened() as (database, account, agent):
        async with database.account(account.id) as scope:
            chat_id, agent_id = await chats.find(scope, agent, resume) if resume else (None, agent.id)
            agent = await agents.find(scope, agent_id)
            recap = await chats.so_far(scope, chat_id, _RECAP_CHARACTERS) if chat_id and not say else []
        screen = _Terminal(agent.name, silent=ctx.as_json)
        async with with_runner(database, settings, agent, start=not no_start):
            async with database.account(account.id) as scope:
                talk = Chat(database, settings, agent, chat_id or await chats.begin(scope, agent), screen)
            for role, text in recap:
                screen.line({"user": "You", "agent": agent.name, "notice": "Notice"}[role], text)
            try:
                await talk.resume()
                await talk.show_notices()
                failed = await _scripted(talk, screen, say) if say else await _typed(talk)
            finally:
                await talk.leave()
        await talk.show_notices()
        async with database.account(account.id) as scope:
            stored = await transcripts.conversation(scope, talk.id)
            await chats.forget_if_empty(scope, talk.id)
    ctx.show(stored, f"\nTo go on: voice-agent chat --resume {str(talk.id)[:8]}" if stored.turns else "")
    if failed:
        raise UnavailableError(failed.error or f"The reply was {failed.status}.")


async def _scripted(talk: Chat, screen: _Terminal, messages: list[str]) -> Run | None:
    """Returns the turn that failed, after which nothing more is sent."""
    for position, text in enumerate(messages, 1):
        screen.line("You", text)
        run = await talk.say(text)
        while not run.over and position == len(messages):
            say("No --say is left to answer that. It waits for `voice-agent approval`; Ctrl-C cancels it.")
            run = await talk.follow()
        await talk.show_notices()
        if run.over and run.status != "succeeded":
            return run
    return None


async def _typed(talk: Chat) -> Run | None:
    lines, asked_at = _lines(), time.monotonic()
    if sys.stdin.isatty():
        say("Type a message. Ctrl-D ends the chat, which can be resumed.")
    while True:
        with contextlib.suppress(TimeoutError):
            typed_at, line = await asyncio.wait_for(lines.get(), 1)
            if not line:
                return None
            if sys.stdin.isatty() and typed_at < asked_at and talk.run and talk.run.question:
                say("That was typed before the question came, and was not sent.")
            elif line.strip():
                try:
                    await talk.say(line)
                except InvalidInputError as error:
                    say(str(error))
                asked_at = time.monotonic()
        if talk.run and not talk.run.over:
            await talk.look()
        else:
            await talk.show_notices()


def _lines() -> asyncio.Queue[tuple[float, str]]:
    """Standard input, each line with when it came, and an empty one at its end."""
    loop, lines = asyncio.get_running_loop(), asyncio.Queue[tuple[float, str]]()

    def read() -> None:
        # Not through sys.stdin, whose lock this thread would still hold when the program ends.
        with contextlib.suppress(RuntimeError), os.fdopen(os.dup(0), errors="replace") as stdin:
            for line in stdin:
                loop.call_soon_threadsafe(lines.put_nowait, (time.monotonic(), line))
            loop.call_soon_threadsafe(lines.put_nowait, (0, ""))

    threading.Thread(target=read, daemon=True).start()
    return lines
