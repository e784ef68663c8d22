"""Reading sessions back."""

from datetime import datetime
from typing import Annotated

import typer

from knowledge import chats
from knowledge.erasures import conversations
from knowledge.journal import transcripts
from knowledge.journal.entries import Turn, Usage
from knowledge.journal.recovery import recover
from knowledge.journal.transcripts import Conversation, Summary
from policy import zones
from policy.errors import RefusedError
from voice_agent.cli.call import call_rows
from voice_agent.cli.command import CommandContext, LimitOption, Yes, command, group
from voice_agent.cli.output import minutes, moment, table

app = group()


@command(app, "list")
async def list_sessions(ctx: CommandContext, limit: LimitOption = 50) -> None:
    """List the account's sessions, newest first; with --agent, that agent's."""
    async with ctx.opened() as (database, account, agent):
        await recover(database, ctx.settings.home.spool, ctx.settings.lost_seconds)
        async with database.account(account.id) as scope:
            found = await transcripts.recent(scope, agent.id if ctx.agent else None, limit)
    rows = [
        (
            str(one.session_id)[:8],
            moment(one.started_at, account.time_zone),
            one.agent,
            _length(one),
            one.turn_count,
            one.end_reason or "live",
            "(test) " * one.is_test + (one.name or one.first_words or "")[:60],
        )
        for one in found
    ]
    headings = ("id", "started", "agent", "length", "turns", "end", "name or first words")
    ctx.show(found, table(headings, rows, "No sessions yet. Try `voice-agent talk`."))


@command(app)
async def show(
    ctx: CommandContext,
    session: Annotated[str, typer.Argument(metavar="ID", help="An id, its start, or `latest`.")],
    prompt: Annotated[bool, typer.Option("--prompt", help="Also print the prompt.")] = False,
) -> None:
    """Show a session: its turns, tool calls, errors, usage and policy."""
    async with ctx.opened() as (database, account, agent):
        await recover(database, ctx.settings.home.spool, ctx.settings.lost_seconds)
        async with database.account(account.id) as scope:
            stored = await transcripts.conversation(scope, session, agent.id if ctx.agent else None)
    heading = (
        f"{'Test session' if stored.is_test else 'Session'} {stored.session_id}\n"
        f"{stored.agent} on {stored.channel}, "
        f"{moment(stored.started_at, account.time_zone)} {zones.shown(account.time_zone)}, "
        + (f"{_length(stored)} long, ended: {stored.end_reason}" if stored.end_reason else "live")
    )
    parts = [heading, _timeline(stored), table((), _footer(stored))]
    if prompt:
        parts += [f"Prompt:\n{snapshot.prompt}" for snapshot in stored.policy_snapshots]
    ctx.show(stored, "\n\n".join(filter(None, parts)))


@command(app)
async def rename(
    ctx: CommandContext,
    session: Annotated[str, typer.Argument(metavar="ID", help="A chat's id, its start, or `latest`.")],
    name: Annotated[str, typer.Argument(metavar="NAME", help="'' for none.")],
) -> None:
    """Name a chat, which is otherwise listed by its first words."""
    async with ctx.scope() as (scope, agent):
        chat_id, _ = await chats.find(scope, agent, session)
        chat = await chats.rename(scope, chat_id, name)
    ctx.show(chat, f"The chat is now {chat.name}." if chat.name else "The chat has no name now.")


@command(app)
async def delete(
    ctx: CommandContext,
    session: Annotated[str, typer.Argument(metavar="ID", help="An id, its start, or `latest`.")],
    yes: Yes = False,
) -> None:
    """Delete a chat or a voice conversation, with what was learned from it and not approved.

    Only restoring an earlier backup brings it back.
    """
    if not yes:
        raise RefusedError("Only restoring an earlier backup brings it back.", "Add --yes.")
    async with ctx.scope() as (scope, agent):
        gone = await conversations.delete(scope, session, agent.id if ctx.agent else None)
    ctx.show({"deleted": gone.session_id}, f"Session {str(gone.session_id)[:8]} is deleted.")


def _length(summary: Summary) -> str:
    return minutes((summary.ended_at - summary.started_at).total_seconds()) if summary.ended_at else ""


def _timeline(stored: Conversation) -> str:
    speakers = {"user": "Caller" if stored.call else "You", "agent": stored.agent}
    events: list[tuple[datetime, str, str]] = [
        (turn.at, turn.speaker or speakers[turn.role], _turn(turn)) for turn in stored.turns
    ]
    for tool in stored.tool_events:
        outcome = (tool.result or tool.reason)[:200]
        events.append(
            (tool.at, "  tool", f"{tool.tool} {(tool.arguments or '')[:200]} {tool.status}: {outcome}")
        )
    events += [(error.at, "  error", f"{error.stage}: {error.message}") for error in stored.errors]
    events += [(one.read_at or one.created_at, "  notice", one.text) for one in stored.notices]
    events.sort(key=lambda event: event[0])
    rows = [(minutes((at - stored.started_at).total_seconds()), who, what) for at, who, what in events]
    return table((), rows, "No words are stored.")


def _turn(turn: Turn) -> str:
    notes = [note for note, holds in (("typed", turn.typed), ("cut off", turn.interrupted)) if holds]
    if turn.recalled:
        notes.append(f"{len(turn.recalled)} recalled")
    notes += [f"from {source}" for source in turn.sources]
    if turn.unanswered:
        notes.append("unanswered")
    notes += [
        f"{stage} {turn.latency_ms[stage]} ms"
        for stage in ("stt", "llm", "tts", "reply")
        if stage in turn.latency_ms
    ]
    return f"{turn.text} [{', '.join(notes)}]" if notes else turn.text


def _footer(stored: Conversation) -> list[tuple[str, str]]:
    rows = call_rows(stored.call) if stored.call else []
    for snapshot in stored.policy_snapshots:
        policy = snapshot.policy
        rows.append(
            ("Policy", f"{policy.channel}: {', '.join(tool.name for tool in policy.tools) or 'no tools'}")
        )
        by_reason: dict[str, list[str]] = {}
        for tool in policy.withheld:
            by_reason.setdefault(tool.reason, []).append(tool.name)
        rows += [
            ("Withheld", f"{', '.join(names) if len(names) <= 5 else f'{len(names)} tools'}: {reason}")
            for reason, names in by_reason.items()
        ]
        rows += [
            ("Route", f"{action}: {routed.name or routed.reason}") for action, routed in policy.routes.items()
        ]
    return rows + [("Usage", _usage(used)) for used in stored.usage]


def _usage(used: Usage) -> str:
    amounts = {
        "tokens in": used.input_tokens,
        "tokens out": used.output_tokens,
        "characters": used.characters,
        "s of audio": round(used.audio_seconds, 1),
    }
    spent = ", ".join(f"{amount:,} {unit}" for unit, amount in amounts.items() if amount)
    return f"{used.stage}, {used.provider} {used.model}: {spent}"
