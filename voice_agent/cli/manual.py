"""The product's docs, which need no database."""

from typing import Annotated

import typer

from voice_agent.cli.command import CommandContext, LimitOption, command, group
from voice_agent.cli.output import table
from voice_agent.runtime import manual

app = group()


@command(app)
async def search(
    ctx: CommandContext,
    question: Annotated[list[str], typer.Argument(metavar="QUESTION")],
    limit: LimitOption = 3,
) -> None:
    """Find the passages that best answer a question."""
    found = manual.search(" ".join(question), limit)
    told = [f"== {one.heading} (voice-agent docs show {one.page})\n\n{one.text}" for one in found]
    ctx.show(found, "\n\n".join(told) or "Nothing matches. `voice-agent docs list` shows the pages.")


@command(app, "list")
async def list_pages(ctx: CommandContext) -> None:
    """List the pages."""
    pages = manual.pages().values()
    listed = [page.model_dump(exclude={"text"}) for page in pages]
    ctx.show(listed, table(("page", "title"), [(page.name, page.title) for page in pages]))


@command(app)
async def show(ctx: CommandContext, name: Annotated[str, typer.Argument(metavar="PAGE")]) -> None:
    """Print a page."""
    page = manual.page(name)
    ctx.show(page, page.text.rstrip())
