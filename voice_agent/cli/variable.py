"""A line's variables, and the hook that supplies them when a call starts."""

from typing import TYPE_CHECKING, Annotated

import typer

from policy import variables
from policy.errors import InvalidInputError, UnavailableError
from voice_agent.cli.command import CommandContext, command, group
from voice_agent.cli.output import table

if TYPE_CHECKING:
    from voice_agent.services.line_variables import Shown

from voice_agent.services.line_options import line_named

app = group()

Which = Annotated[str | None, typer.Argument(metavar="[LINE]", help="Its number, if you have several.")]


@command(app)
async def show(ctx: CommandContext, which: Which = None) -> None:
    """Show a line's variables with their defaults, and its hook."""
    from voice_agent.services import line_variables  # noqa: PLC0415

    async with ctx.scope() as (scope, _):
        shown = line_variables.shown(ctx.settings, await line_named(scope, which))
    ctx.show(shown, _told(shown))


@command(app, "set")
async def change(
    ctx: CommandContext,
    which: Which = None,
    default: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=VALUE", help="Repeatable: let {{NAME}} stand in the greeting and the persona."
        ),
    ] = None,
    remove: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Repeatable.")] = None,
    hook: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Asked for variables when a call starts. Empty for none."),
    ] = None,
    deadline: Annotated[
        float | None,
        typer.Option(
            min=0.1,
            max=variables.LONGEST_DEADLINE_SECONDS,
            metavar="SECONDS",
            help="How long a call waits for the hook. At first 1.5.",
        ),
    ] = None,
    new_secret: Annotated[
        bool, typer.Option("--new-secret", help="For the hook's signature. The old one also signs for a day.")
    ] = False,
) -> None:
    """Change a line's variables or its hook. The next call goes by it."""
    from voice_agent.services import line_variables  # noqa: PLC0415

    given = line_variables.VariablesChange(
        variables.assigned(default or ()), remove or (), hook, deadline, new_secret
    )
    if given == line_variables.VariablesChange():
        raise InvalidInputError("There is nothing to change.", "See `voice-agent variable set --help`.")
    async with ctx.opened() as (database, account, _):
        async with database.account(account.id) as scope:
            line = await line_named(scope, which)
        shown = await line_variables.change(database, ctx.settings, line, given, operator=True)
    ctx.show(shown, _told(shown))


@command(app, "test")
async def try_hook(
    ctx: CommandContext,
    which: Which = None,
    caller: Annotated[
        str | None, typer.Option("--from", metavar="NUMBER", help="The caller's. Else it is withheld.")
    ] = None,
) -> None:
    """Ask a line's hook as a call would, and print the variables and the greeting."""
    from voice_agent.services import line_variables  # noqa: PLC0415

    async with ctx.scope() as (scope, _):
        line = await line_named(scope, which)
    tried = await line_variables.try_hook(ctx.settings, line, caller, operator=True)
    rows = [(name, variables.as_json(value)) for name, value in tried.supplied.items()]
    lines = [table((), rows, "No variables were supplied."), f"It took {tried.milliseconds} ms."]
    ctx.show(tried, "\n".join([*lines, f"Greeting: {tried.greeting or 'the usual one'}"]))
    if tried.problem:
        raise UnavailableError(f"The hook failed, so the defaults would stand. {tried.problem}")


def _told(shown: "Shown") -> str:
    hook = f"at {shown.hook}, with {shown.deadline_seconds:g} seconds to answer" if shown.hook else "none"
    lines = [
        f"Variables on {shown.number}",
        table(("name", "default"), shown.defaults.items(), "None has a default."),
        f"Hook: {hook}",
        *shown.remarks,
    ]
    if shown.new_secret:
        lines.append(
            f"Its requests are signed with this secret, which is not shown again: {shown.new_secret}"
        )
    return "\n".join(lines)
