"""HTTP tools."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from policy.errors import InvalidInputError, UnavailableError
from voice_agent.cli.command import CommandContext, ask_secret, command, group
from voice_agent.cli.output import table
from voice_agent.runtime import user_paths

if TYPE_CHECKING:
    from voice_agent.services.http_tools import HttpTools, Secret, ServiceShown, ToolShown

app = group()

Texts = list[str] | None
Address = Annotated[str, typer.Argument(metavar="SERVICE/TOOL")]
ServiceName = Annotated[str, typer.Argument(metavar="SERVICE")]
Either = Annotated[str, typer.Argument(metavar="SERVICE[/TOOL]")]
AskSecret = Annotated[
    bool, typer.Option("--secret", help="Ask for the service's secret, or read it from standard input.")
]
SecretIn = Annotated[
    str | None,
    typer.Option(metavar="PLACE", help="Where the secret goes: bearer, basic, header:NAME or query:NAME."),
]
Fixed = Annotated[
    Texts, typer.Option(metavar="NAME=VALUE", help="Repeatable: a parameter that is always this.")
]
Bind = Annotated[
    Texts,
    typer.Option(
        metavar="NAME=FACT",
        help="Repeatable: code sets this parameter, to caller_number, verified_number, verified_contact, "
        "line_number, session_id, channel or var.NAME.",
    ),
]


@command(app)
async def add(
    ctx: CommandContext,
    address: Address,
    url: Annotated[str, typer.Option(help="With {NAME} for each parameter in its path.")],
    description: Annotated[str, typer.Option(help="What it does. The model chooses by this.")],
    method: Annotated[str, typer.Option(help="GET, POST, PUT, PATCH or DELETE.")] = "GET",
    param: Annotated[
        Texts,
        typer.Option(
            metavar="NAME[?][:TYPE[:DESCRIPTION]]",
            help="Repeatable: what the model gives, optional with a ?. The type is string, integer, number, "
            "boolean, date, object or a|b|c, and with [] after it a list.",
        ),
    ] = None,
    bind: Bind = None,
    fixed: Fixed = None,
    form: Annotated[bool, typer.Option("--form", help="Send the body as a form, and not as JSON.")] = False,
    changes: Annotated[
        bool | None,
        typer.Option("--changes/--only-reads", help="By default, every method but GET changes something."),
    ] = None,
    secret: AskSecret = False,
    secret_in: SecretIn = None,
) -> None:
    """Declare a tool that is an HTTP request, or replace it. It grants nothing.

    A service is the tools of one host, which share a secret. A parameter goes in the path if the URL names
    it, else in the query of a GET or a DELETE, and else in the body. To choose, begin its name with `query.`,
    `header.` or `body.`.
    """
    from pydantic import ValidationError  # noqa: PLC0415

    from voice_agent.tools.http import shorthand  # noqa: PLC0415
    from voice_agent.tools.http.operation import Operation  # noqa: PLC0415

    service, tool = _both(address)
    method, url = method.strip().upper(), url.strip()
    try:
        parameters = shorthand.parameters(method, url, param or (), bind or (), fixed or ())
        given = {"name": tool, "description": description, "method": method, "url": url, "form": form}
        operation = Operation.model_validate(given | {"parameters": parameters, "changes": changes}).checked()
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        raise InvalidInputError(
            f"The {first['loc'][-1]} is wrong: {first['msg']}.", "See `voice-agent tool add --help`."
        ) from None
    asked = _secret(operation.origin, secret, secret_in)
    async with _tools(ctx) as tools:
        shown = await tools.put(service, [operation], asked)
    ctx.show(shown, f"{_described(shown, tool)}\n\n{_next_step(shown, tool)}")


@command(app, "import")
async def import_openapi(
    ctx: CommandContext,
    service: ServiceName,
    source: Annotated[str, typer.Argument(metavar="FILE|URL", help="OpenAPI 3, as JSON or YAML.")],
    only: Annotated[
        Texts, typer.Option(metavar="OPERATION", help="Repeatable: a name, or a pattern like 'get*' or '*'.")
    ] = None,
    base_url: Annotated[str | None, typer.Option(help="In place of the description's server.")] = None,
    bind: Bind = None,
    fixed: Fixed = None,
    secret: AskSecret = False,
    secret_in: SecretIn = None,
) -> None:
    """Make tools of the chosen operations of an OpenAPI description. Without --only, list its operations.

    The description may have 32 MiB, and a service 200 tools. A `$ref` to another file or host is never
    followed. The secret goes where the description says, unless --secret-in is given.
    """
    from voice_agent.runtime.text_files import read_text  # noqa: PLC0415
    from voice_agent.services import http_tools  # noqa: PLC0415
    from voice_agent.tools.http import openapi_files, shorthand  # noqa: PLC0415

    is_url = source.lower().startswith(("http://", "https://"))
    text = None if is_url else read_text(user_paths.expanded(source), openapi_files.MOST_BYTES)
    bindings, always = (dict(map(shorthand.assignment, given or ())) for given in (bind, fixed))
    async with _tools(ctx) as tools:
        offered = await tools.offers(text, source, base_url)
        if not only:
            rows = [(one.name, one.method, one.path, one.problem or one.summary[:70]) for one in offered]
            closing = "Nothing is imported yet. Choose with --only OPERATION, or take all with --only '*'."
            ctx.show(list(map(http_tools.offer, offered)), f"{table((), rows)}\n\n{closing}")
            return
        chosen = http_tools.chosen(offered, only)
        asked = _secret(http_tools.offer(chosen[0]).origin or service, secret, secret_in)
        shown = await tools.import_chosen(service, chosen, bindings, asked, always)
    lines = [_listed([shown]), ""]
    if any("*" in one for one in only) and (unusable := sum(not one.operation for one in offered)):
        lines.append(f"{unusable} of its operations cannot be tools. Without --only, the list says why.")
    if not shown.secret_in and (place := next((one.secret_in for one in chosen if one.secret_in), None)):
        lines.append(f"It wants a secret: run `voice-agent tool secret {shown.name} --secret-in {place}`.")
    ctx.show(shown, "\n".join([*lines, _next_step(shown, "*")]))


@command(app, "list")
async def list_tools(ctx: CommandContext) -> None:
    """List the account's HTTP tools."""
    async with _tools(ctx) as tools:
        every = await tools.every()
    ctx.show(every, _listed(every))


@command(app)
async def show(ctx: CommandContext, which: Either) -> None:
    """Show a service's tools with their parameters. The secret is never shown."""
    service, _, tool = which.partition("/")
    async with _tools(ctx) as tools:
        shown = await tools.show(await tools.find(service))
    if tool and tool not in [one.name for one in shown.tools]:
        raise InvalidInputError(f"{shown.name} has no tool {tool!r}.", "`voice-agent tool list` shows them.")
    ctx.show(shown, _described(shown, tool))


@command(app, "test")
async def try_tool(
    ctx: CommandContext,
    address: Address,
    arg: Annotated[
        Texts, typer.Option(metavar="NAME=VALUE", help="Repeatable: as the model would give it.")
    ] = None,
    fact: Annotated[
        Texts, typer.Option(metavar="FACT=VALUE", help="Repeatable: for a parameter that is bound.")
    ] = None,
    send: Annotated[bool, typer.Option("--send", help="Send it even if it changes something.")] = False,
) -> None:
    """Make a tool's request, and print what the model would be told. It needs no grant."""
    from voice_agent.tools.http.shorthand import assignment  # noqa: PLC0415

    service, tool = _both(address)
    given, facts = dict(map(assignment, arg or ())), dict(map(assignment, fact or ()))
    async with _tools(ctx) as tools:
        tried = await tools.test(await tools.find(service), tool, given, facts, send=send)
    closing = " Add --send to send it." if tried.status == "not_sent" else f"\n({tried.milliseconds} ms)"
    ctx.show(tried, f"{tried.request}\n\n{tried.result}{closing}")
    if tried.status == "failed":
        raise UnavailableError(f"{address} failed: {tried.result[:200]}")


@command(app, "secret")
async def give_secret(
    ctx: CommandContext,
    service: ServiceName,
    secret_in: SecretIn = None,
    remove: Annotated[bool, typer.Option("--remove", help="Send none from now on.")] = False,
) -> None:
    """Give a service a new secret. It is asked for, or read from standard input, and holds in live sessions too."""
    from voice_agent.services.http_tools import Secret  # noqa: PLC0415

    async with _tools(ctx) as tools:
        server = await tools.find(service)
        asked = Secret("") if remove else _secret(server.address, True, secret_in)
        shown = await tools.give_secret(server, asked)
    ctx.show(shown, _heading(shown))


@command(app)
async def enable(ctx: CommandContext, service: ServiceName) -> None:
    """Offer a service's granted tools again, from the next session on."""
    async with _tools(ctx) as tools:
        shown = await tools.set_enabled(await tools.find(service), True)
    ctx.show(shown, f"{shown.name} is enabled.")


@command(app)
async def disable(ctx: CommandContext, service: ServiceName) -> None:
    """Withhold a service's tools, in live sessions too. Its grants are kept."""
    async with _tools(ctx) as tools:
        shown = await tools.set_enabled(await tools.find(service), False)
    ctx.show(shown, f"{shown.name} is disabled.")


@command(app)
async def rename(
    ctx: CommandContext, which: Either, new_name: Annotated[str, typer.Argument(metavar="NEW_NAME")]
) -> None:
    """Rename a tool, or a whole service. Grants follow, and live sessions lose what was renamed."""
    from voice_agent.services import server_names  # noqa: PLC0415

    service, slash, tool = which.partition("/")
    async with _tools(ctx) as tools:
        server = await tools.find(service)
        if slash:
            new_name = new_name.strip().removeprefix(f"{server.name}/")
            await tools.rename_tool(server, tool, new_name)
            name = f"{server.name}/{new_name}"
        else:
            async with ctx.scope() as (scope, _):
                name = (await server_names.rename(scope, server, new_name)).name
    ctx.show({"name": name}, f"{which} is now {name}.")


@command(app)
async def remove(ctx: CommandContext, which: Either) -> None:
    """Remove a tool, or a whole service with its secret. Their grants go too."""
    service, slash, tool = which.partition("/")
    async with _tools(ctx) as tools:
        await tools.remove(await tools.find(service), tool if slash else None)
    ctx.show({"name": which}, f"Removed {which}.")


@asynccontextmanager
async def _tools(ctx: CommandContext) -> AsyncIterator["HttpTools"]:
    from voice_agent.services.http_tools import HttpTools  # noqa: PLC0415

    async with ctx.opened() as (database, account, _):
        yield HttpTools(database, ctx.settings, account.id, operator=True)


def _both(address: str) -> tuple[str, str]:
    service, _, tool = address.strip().partition("/")
    if not tool:
        raise InvalidInputError("A tool is named with its service.", "Write it like shop/find_order.")
    return service, tool


def _secret(origin: str, ask: bool, place: str | None) -> "Secret":
    from voice_agent.services.http_tools import Secret  # noqa: PLC0415

    if not (ask or place):
        return Secret()
    if not (value := ask_secret(f"Secret for {origin}").strip("\ufeff \t\r\n")):
        raise InvalidInputError("The secret is empty.", "Type it, or send it on standard input.")
    return Secret(value, place)


def _heading(shown: "ServiceShown") -> str:
    secret = f"its secret goes as {shown.secret_in}" if shown.secret_in else "it has no secret"
    return (
        shown.problem
        or f"{shown.name} is at {shown.origin}, and {secret}.{' It is disabled.' * (not shown.enabled)}"
    )


def _kind(tool: "ToolShown") -> str:
    return "only reads" if tool.read_only else "changes something"


def _listed(every: list["ServiceShown"]) -> str:
    rows = [
        (f"{shown.name}/{one.name}", _kind(one) if shown.enabled else "disabled", one.method, one.url)
        for shown in every
        for one in shown.tools
    ]
    problems = [shown.problem for shown in every if shown.problem]
    return "\n".join([table(("tool", "kind", "method", "url"), rows, "No HTTP tools yet."), *problems])


def _described(shown: "ServiceShown", tool: str) -> str:
    parts = [_heading(shown)]
    for one in (one for one in shown.tools if tool in ("", one.name)):
        rows = [
            (
                parameter.name,
                parameter.place,
                parameter.json_schema.get("type", ""),
                f"bound to {parameter.bound_to}"
                if parameter.bound_to
                else f"always {parameter.fixed}"
                if parameter.fixed is not None
                else "required"
                if parameter.required
                else "optional",
                parameter.description[:60],
            )
            for parameter in one.parameters
        ]
        heading = f"{shown.name}/{one.name} {_kind(one)}: {one.method} {one.url}"
        parts.append(f"{heading}\n{one.description}\n{table((), rows)}".strip())
    return "\n\n".join(parts)


def _next_step(shown: "ServiceShown", tool: str) -> str:
    if shown.unreviewed:
        return (
            f"These are new or changed since they were granted, and so withheld: {', '.join(shown.unreviewed)}. "
            f"Accept them with `voice-agent mcp review {shown.name} --accept`."
        )
    return f"Adding grants nothing. For callers, run `voice-agent grant allow '{shown.name}/{tool}' --channel phone`."
