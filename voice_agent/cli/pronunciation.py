"""How words are said."""

from typing import Annotated

import typer

from knowledge import pronunciations
from voice_agent.cli.command import CommandContext, command, group
from voice_agent.cli.output import table

app = group()

Word = Annotated[str, typer.Argument(metavar="WORD", help="A word or phrase as it is written, in any case.")]
Spoken = Annotated[str, typer.Argument(metavar="SPOKEN", help="The same, spelled as it sounds.")]


@command(app, "set")
async def put(ctx: CommandContext, word: Word, spoken: Spoken) -> None:
    """Have a word said in another way than it is written. Transcripts keep the written word.

    It holds for all the account's agents from their next session on. An account has at most 500.
    """
    async with ctx.scope() as (scope, _):
        one = await pronunciations.put(scope, word, spoken)
    ctx.show(one, f"From the next session on, {one.written} is said as {one.spoken}.")


@command(app, "list")
async def list_pronunciations(ctx: CommandContext) -> None:
    """List this account's pronunciations."""
    async with ctx.scope() as (scope, _):
        listed = await pronunciations.every(scope)
    rows = [(one.written, one.spoken) for one in listed]
    ctx.show(listed, table(("written", "spoken"), rows, "No pronunciations."))


@command(app)
async def remove(ctx: CommandContext, word: Word) -> None:
    """Leave a word to the voice again."""
    async with ctx.scope() as (scope, _):
        one = await pronunciations.remove(scope, word)
    ctx.show(one, f"Removed the pronunciation of {one.written}.")
