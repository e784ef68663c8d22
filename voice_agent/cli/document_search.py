"""What a question would find in the documents."""

from pathlib import Path
from typing import Annotated

import typer

from policy.channels import Channel
from policy.errors import InvalidInputError
from voice_agent.cli.command import CommandContext, one_of
from voice_agent.cli.output import table
from voice_agent.runtime.text_files import read_text


async def search(
    ctx: CommandContext,
    question: Annotated[str | None, typer.Argument(metavar="[QUESTION]")] = None,
    queries: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.jsonl", help="One conversation a line: `turns`, each with `role` and `text`."
        ),
    ] = None,
    after: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="What was said before the question. Repeat it for more."),
    ] = None,
    limit: Annotated[int, typer.Option(min=1, max=100, metavar="K", help="How many for each.")] = 6,
    channel: Annotated[str, typer.Option(help="As on this channel: `phone` for any caller.")] = "owner_voice",
) -> None:
    """Show the passages that a question would find, as a live conversation does.

    A turn gets at most six. In JSON, each has `source_id`, `text`, `score`, `document_id`, `title`, `topic`,
    `question`, `place`, `excerpt` and `answers`. With --queries, there is a list for each line.
    """
    from knowledge.files import query_files  # noqa: PLC0415
    from knowledge.recall.search import Reach  # noqa: PLC0415
    from voice_agent.services.recall import passages  # noqa: PLC0415

    if bool(question and question.strip()) == bool(queries) or (queries and after):
        raise InvalidInputError(
            "The search needs one thing to search for.", "Give either QUESTION or --queries FILE."
        )
    asked = (
        query_files.conversations(read_text(queries, ctx.settings.import_bytes))
        if queries
        else [[*(after or ()), question or ""]]
    )
    on = one_of(Channel, channel, "channel")
    async with ctx.opened() as (database, _, agent):
        results = await passages(database, ctx.settings, Reach(agent, on), asked, limit)
    tables = [
        table(
            ("score", "answers", "from", "text"),
            [
                (
                    f"{one.score:.2f}",
                    "yes" * one.answers,
                    str(one.cited),
                    f"{one.question} {one.excerpt}".strip(),
                )
                for one in found
            ],
            "Nothing matches.",
        )
        for found in results
    ]
    if queries:
        ctx.show(
            results, "\n\n".join(f"{turns[-1]}\n{shown}" for turns, shown in zip(asked, tables, strict=True))
        )
    else:
        ctx.show(results[0], tables[0])
