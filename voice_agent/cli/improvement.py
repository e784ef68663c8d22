"""Reviewing what agents propose to learn."""

import difflib
from collections.abc import Sequence
from typing import Annotated

import typer

from knowledge.learning import preferences, proposals, review
from knowledge.learning.proposals import Proposal
from policy.errors import InvalidInputError
from voice_agent.cli.command import CommandContext, LimitOption, command, group, one_of
from voice_agent.cli.output import moment, table

app = group()

Which = Annotated[str, typer.Argument(metavar="ID", help="An id, its start, or `latest`.")]
Digest = Annotated[str | None, typer.Option(help="From `show`: refuse unless it is still exactly that.")]


@command(app, "list")
async def list_improvements(
    ctx: CommandContext,
    status: Annotated[
        str | None,
        typer.Option(help="pending, recorded, applied, approved, rejected, undone, expired or withdrawn."),
    ] = None,
    before: Annotated[str | None, typer.Option(metavar="ID", help="Those older than this one.")] = None,
    limit: LimitOption = 50,
) -> None:
    """List the account's improvements, newest first; with --agent, that agent's."""
    wanted = one_of(proposals.Status, status, "status") if status else None
    async with ctx.scope() as (scope, agent):
        found, older = await proposals.page(
            scope, agent_id=agent.id if ctx.agent else None, status=wanted, before=before, limit=limit
        )
    more = f"\nThere are older ones: add --before {str(older)[:8]}." if older else ""
    ctx.show(
        found, (listing(found) or "No improvements. `voice-agent consolidation run` looks for some.") + more
    )


@command(app)
async def show(ctx: CommandContext, improvement: Which) -> None:
    """Show an improvement: its reasons, assessment and citations, and what it changes."""
    async with ctx.opened() as (database, account, _), database.account(account.id) as scope:
        one = await proposals.find(scope, improvement)
        stale = (await review.case(scope, one)).stale
    rows = [
        ("Improvement", f"{one.id}, a {one.kind} of {one.agent}'s, {one.status}"),
        ("Proposed", f"{moment(one.created_at, account.time_zone)}, by {one.origin}"),
        ("Revises", one.target_id and f"the {one.about} {one.target_id}"),
        ("Warning", stale and "It has been changed since, so this can only be rejected."),
        (
            "Kind",
            ", ".join(
                filter(None, (one.content.memory_kind, one.content.category and "always in the prompt"))
            ),
        ),
        ("Model's reason", one.rationale),
        ("Confidence", f"{one.confidence:g}"),
        ("Assessment", one.assessment and str(one.assessment)),
        *(("Policy", reason) for reason in one.reasons),
        *(("Cites", f"[{cited.citation}] {cited.voice}: {cited.text[:300]}") for cited in one.evidence),
        ("Digest", one.digest),
    ]
    text = f"{table((), [row for row in rows if row[1]])}\n\n{_change(one)}".strip()
    ctx.show(one.model_dump() | {"stale": stale}, text)


@command(app)
async def approve(ctx: CommandContext, improvement: Which, digest: Digest = None) -> None:
    """Make the change. One that applied itself becomes yours, and is then neither pruned nor erased."""
    async with ctx.scope() as (scope, _):
        decided = await review.approve(scope, improvement, digest)
    _tell(ctx, decided)


@command(app)
async def reject(ctx: CommandContext, improvement: Which, digest: Digest = None) -> None:
    """Turn it down for good, or dismiss a diagnostic."""
    async with ctx.scope() as (scope, _):
        decided = await review.reject(scope, improvement, digest)
    _tell(ctx, decided)


@command(app)
async def undo(ctx: CommandContext, improvement: Which, digest: Digest = None) -> None:
    """Take the change back, unless that would overwrite a later one of yours."""
    async with ctx.scope() as (scope, _):
        decided = await review.undo(scope, improvement, digest)
    _tell(ctx, decided)


@command(app)
async def automatic(
    ctx: CommandContext,
    switch: Annotated[str | None, typer.Argument(metavar="[on|off]", help="Without it, show.")] = None,
) -> None:
    """Whether well-supported, low-risk new memories and skills apply themselves, for the whole account.

    The proposing model's confidence and a separate assessment must both be at least 0.95. That is a threshold
    on what models say, and no measure of accuracy. The evidence must come from your own conversations.
    Nothing applies itself that is sensitive, or that resembles what is active or what you put away, rejected
    or undid.

    A memory must repeat one plain statement of yours about yourself, or what a tool did in two conversations,
    in at most 300 characters. A skill must cite a successful tool call in each of two conversations, in your
    own words.
    """
    if switch is not None and switch.lower() not in ("on", "off"):
        raise InvalidInputError(f"{switch!r} is neither on nor off.", "Give one of those.")
    async with ctx.scope() as (scope, _):
        if switch:
            await preferences.set_automatic(scope, switch.lower() == "on")
        is_on = await preferences.is_automatic(scope)
    told = (
        "On: well-supported, low-risk additions apply themselves."
        if is_on
        else "Off: you review every proposal."
    )
    ctx.show({"automatic": is_on}, told)


def listing(found: Sequence[Proposal]) -> str:
    rows = [(one.short, one.status, one.kind, one.agent, one.summary()[:200]) for one in found]
    return table(("id", "status", "kind", "agent", "proposal"), rows)


def _tell(ctx: CommandContext, decided: Proposal) -> None:
    ctx.show(decided, f"{decided.status.capitalize()} ({decided.short}): {decided.summary()}")


def _change(one: Proposal) -> str:
    if one.before is None:
        return one.content.words
    before, after = (
        one.before.words.split("\n"),
        [] if one.content.archives else one.content.words.split("\n"),
    )
    return "\n".join(difflib.unified_diff(before, after, "before", "after", lineterm=""))
