"""What an agent would recall, and the index that it recalls from."""

from pathlib import Path
from typing import Annotated

import typer

from policy.channels import Channel
from policy.errors import InvalidInputError
from voice_agent.cli.command import CommandContext, command, group, one_of
from voice_agent.cli.output import moment, table
from voice_agent.runtime.text_files import read_text

app = group()


@command(app)
async def recall(
    ctx: CommandContext,
    query: Annotated[str | None, typer.Argument(metavar="[QUERY]")] = None,
    queries: Annotated[Path | None, typer.Option(metavar="FILE", help="One query a line.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=100, metavar="K", help="How many for each.")] = 10,
    channel: Annotated[str, typer.Option(help="As on this channel.")] = "owner_voice",
) -> None:
    """Search memories and earlier conversations, as a live conversation does.

    A turn gets at most 10 passages and 4,000 characters, or 500 characters with a local chat model. Memories
    get five of the places before any earlier turn gets one. In JSON, each result has `source` (memory or
    turn), `source_id`, `session_id`, `speaker`, `at`, `text` and `score`.
    """
    from knowledge.recall.search import Reach  # noqa: PLC0415
    from voice_agent.services.recall import recalled  # noqa: PLC0415

    if (query is None) == (queries is None):
        raise InvalidInputError(
            "Recall needs one thing to search for.", "Give either QUERY or --queries FILE."
        )
    lines = read_text(queries, ctx.settings.import_bytes).split("\n") if queries else [query or ""]
    if not (asked := [line.strip() for line in lines if line.strip()]):
        raise InvalidInputError("There is nothing to search for.", "Give a few words.")
    on = one_of(Channel, channel, "channel")
    async with ctx.opened() as (database, account, agent):
        results = await recalled(database, ctx.settings, Reach(agent, on), asked, limit)
    tables = [
        table(
            ("score", "day", "from", "text"),
            [
                (
                    f"{one.score:.1f}",
                    moment(one.at, account.time_zone)[:10],
                    one.speaker or "memory",
                    one.text,
                )
                for one in found
            ],
            "Nothing matches.",
        )
        for found in results
    ]
    if queries:
        ctx.show(results, "\n\n".join(f"{line}\n{shown}" for line, shown in zip(asked, tables, strict=True)))
    else:
        ctx.show(results[0], tables[0])


@command(app)
async def reindex(
    ctx: CommandContext,
    everything: Annotated[
        bool,
        typer.Option("--all", help="Also those already embedded: for a model that changed under one name."),
    ] = False,
) -> None:
    """Embed the agent's memories and conversations with its current embedding model.

    It prints `model` and `embedded`, and exits non-zero if any passage is left. After Ctrl-C, run it again
    without --all, or leave the rest to the runner.
    """
    from voice_agent.services import recall as service  # noqa: PLC0415

    async with ctx.opened() as (database, _, agent):
        done = await service.reindex(database, ctx.settings, agent, everything=everything)
    ctx.show(done, f"Embedded with {done.model}: {done.embedded:,}.")
