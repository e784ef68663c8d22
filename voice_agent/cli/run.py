"""Runs."""

import asyncio
import contextlib
from typing import Annotated

import typer

from knowledge import agents, notices, runs
from knowledge.database import DatabaseAwayError
from knowledge.runs import Run
from policy.errors import RefusedError, UnavailableError
from voice_agent.cli.command import (
    CommandContext,
    LimitOption,
    NoStart,
    Opened,
    Wait,
    Yes,
    command,
    group,
    one_of,
)
from voice_agent.cli.output import moment, table
from voice_agent.runtime.progress import say

app = group()

Which = Annotated[str, typer.Argument(metavar="ID", help="An id, its start, or `latest`.")]


@command(app)
async def start(
    ctx: CommandContext,
    brief: Annotated[str, typer.Argument(metavar="TEXT", help="What the agent is to do.")],
    timeout: Annotated[float | None, typer.Option(min=1, max=86400, metavar="SECONDS")] = None,
    key: Annotated[str | None, typer.Option(help="Requests with the same key are one run.")] = None,
    wait: Wait = True,
    no_start: NoStart = False,
) -> None:
    """Have the agent do a task with nobody present, with the tools that it has on `scheduled`.

    A run whose runner dies is started again, unless it has called a tool with side effects.
    """
    async with ctx.opened() as opened:
        async with opened.database.account(opened.account.id) as scope:
            run = await runs.start(scope, opened.agent, brief, timeout or ctx.settings.run_seconds, key)
        await show_run(ctx, opened, run, wait=wait, start=not no_start)


@command(app)
async def retry(ctx: CommandContext, run: Which, wait: Wait = True, no_start: NoStart = False) -> None:
    """Do a manual or scheduled task again, as a new run. What its tools did the first time is done again too."""
    async with ctx.opened() as opened:
        async with opened.database.account(opened.account.id) as scope:
            new = await runs.retry(scope, await runs.find(scope, run))
        await show_run(ctx, opened, new, wait=wait, start=not no_start)


@command(app, "list")
async def list_runs(
    ctx: CommandContext,
    kind: Annotated[
        str | None,
        typer.Option(
            help="chat, manual, scheduled, call, subagent, consolidation, assessment, analysis or reflection."
        ),
    ] = None,
    status: Annotated[
        str | None, typer.Option(help="queued, running, succeeded, failed, cancelled, lost or skipped.")
    ] = None,
    limit: LimitOption = 50,
) -> None:
    """List the account's runs, newest first; with --agent, that agent's."""
    of_kind = one_of(runs.Kind, kind, "kind of run") if kind else None
    in_status = one_of(runs.Status, status, "status") if status else None
    async with ctx.opened() as (database, account, agent), database.account(account.id) as scope:
        found = await runs.recent(
            scope, agent_id=agent.id if ctx.agent else None, kind=of_kind, status=in_status, limit=limit
        )
    rows = [
        (
            str(one.id)[:8],
            moment(one.created_at, account.time_zone),
            one.agent,
            one.kind,
            one.status,
            one.brief[:60],
        )
        for one in found
    ]
    ctx.show(found, table(("id", "created", "agent", "kind", "status", "brief"), rows, "No runs yet."))


@command(app)
async def show(ctx: CommandContext, run: Which) -> None:
    """Show a run: its events, tools, usage, policy and subagents."""
    from knowledge import run_reports, runs  # noqa: PLC0415

    async with ctx.opened() as (database, account, _), database.account(account.id) as scope:
        found = await runs.find(scope, run)
        report, children = await run_reports.of(scope, found), await runs.children(scope, found.id)
    events, tools, usage, policy = report.events, report.tool_events, report.usage, report.policy
    timeline = [(one.at, str(one.status)) for one in events] + [
        (one.at, f"{one.tool}: {one.status}") for one in tools
    ]
    rows = [
        ("Run", f"{found.id}, {found.kind}, of {found.agent}"),
        ("Brief", found.brief),
        *((moment(at, account.time_zone), what) for at, what in sorted(timeline)),
        ("Waits for", found.question),
        ("Error", found.error),
        (
            "Policy",
            policy and f"{policy.channel}: {', '.join(tool.name for tool in policy.tools) or 'no tools'}",
        ),
        ("Tokens", sum(one.input_tokens + one.output_tokens for one in usage)),
        ("Session", found.session_id),
        ("Parent", found.parent_run_id or found.parent_session_id),
        *(("Subagent", f"{str(one.id)[:8]}, {one.agent}: {one.status}") for one in children),
    ]
    more = {"events": events, "tool_events": tools, "usage": usage, "policy": policy, "children": children}
    text = table((), [row for row in rows if row[1]])
    ctx.show(found.model_dump() | more, f"{text}\n\n{found.output}".strip())


@command(app)
async def cancel(ctx: CommandContext, run: Which) -> None:
    """Stop a run, and all that it has delegated. A tool call that is under way finishes."""
    async with ctx.scope() as (scope, _):
        cancelled = await runs.cancel(scope, await runs.find(scope, run))
    ctx.show(cancelled, "Cancelled.")


@command(app)
async def redact(ctx: CommandContext, run: Which, yes: Yes = False) -> None:
    """Erase a run's words, its subagents', and what was learned from them. Its outcome stays."""
    from knowledge.erasures import conversations  # noqa: PLC0415

    if not yes:
        raise RefusedError("Redacting cannot be undone.", "Add --yes.")
    async with ctx.scope() as (scope, _):
        redacted = await conversations.redact(scope, await runs.find(scope, run))
    ctx.show(redacted, f"Run {str(redacted.id)[:8]} is redacted.")


async def show_run(ctx: CommandContext, opened: Opened, run: Run, *, wait: bool, start: bool) -> None:
    """Ctrl-C cancels it, as does a runner that cannot be started."""
    from voice_agent.services.runner import with_runner  # noqa: PLC0415

    database, account, _ = opened
    if not wait:
        ctx.show(
            run, f"Run {str(run.id)[:8]} is {run.status}. A runner will take it: see `voice-agent run show`."
        )
        return
    try:
        async with database.account(account.id) as scope:
            agent = await agents.find(scope, run.agent_id)
        async with with_runner(database, ctx.settings, agent, start=start and not run.over):
            run = await awaited(opened, run)
    finally:
        await _let_go(opened, run)
    ctx.show(run, run.output)
    if run.status is not runs.Status.SUCCEEDED:
        raise UnavailableError(run.outcome())


async def awaited(opened: Opened, run: Run) -> Run:
    try:
        while not run.over:
            await asyncio.sleep(0.2)
            with contextlib.suppress(DatabaseAwayError):
                async with opened.database.account(opened.account.id) as scope:
                    asked, run = run.question, await runs.get(scope, run.id)
                if run.question and run.question != asked:
                    say(f"{run.question} See `voice-agent approval list`.")
    finally:
        await _let_go(opened, run)
    return run


async def _let_go(opened: Opened, run: Run) -> None:
    async with opened.database.account(opened.account.id) as scope:
        await runs.abandon(scope, run.id)
        await notices.withdraw(scope, runs.RESULT, str(run.id))
