"""What callers asked and the agent could not answer."""

from typing import Annotated

import typer

from policy.channels import Audience
from voice_agent.cli.command import CommandContext, command, group, one_of
from voice_agent.cli.output import moment, table

app = group()

Id = Annotated[str, typer.Argument(metavar="ID", help="An id from `question list`, or its start.")]


@command(app, "list")
async def list_questions(ctx: CommandContext) -> None:
    """List the questions that the agent could not answer, the most frequent first.

    They come from calls with consent, and go when the call is erased. In JSON, each has `id`, `text`, `times`,
    `last_asked_at` and `asked`.
    """
    from voice_agent.services import questions

    async with ctx.opened() as (database, account, agent), database.account(account.id) as scope:
        found = await questions.still_open(scope, agent)
    rows = [
        (str(one.id)[:8], one.times, moment(one.last_asked_at, account.time_zone), one.text) for one in found
    ]
    ctx.show(found, table(("id", "times", "last asked", "question"), rows, "No unanswered questions."))


@command(app)
async def answer(
    ctx: CommandContext,
    which: Id,
    text: Annotated[str, typer.Argument(metavar="ANSWER", help="What callers are told from now on.")],
    question: Annotated[
        str, typer.Option(metavar="TEXT", help="The question in your words, to find it by.")
    ] = "",
    audience: Annotated[str, typer.Option(help="Who may be told: anyone, verified or owner.")] = "anyone",
) -> None:
    """Answer a question for the future. The answer becomes a document, and the caller's words are not copied."""
    from voice_agent.services import questions
    from voice_agent.services.recall import after_import

    told = one_of(Audience, audience, "audience")
    async with ctx.opened() as (database, account, agent):
        async with database.account(account.id) as scope:
            document = await questions.answer(scope, agent, which, text, wording=question, audience=told)
        await after_import(database, ctx.settings, agent, embed=True)
    ctx.show(document, f"Stored as the document {str(document.id)[:8]}, for the audience {told}.")


@command(app)
async def dismiss(ctx: CommandContext, which: Id) -> None:
    """Take a question off the list without answering it."""
    from voice_agent.services import questions

    async with ctx.scope() as (scope, agent):
        gone = await questions.dismiss(scope, agent, which)
    ctx.show(gone, "Dismissed. It comes back if a caller asks it again.")
