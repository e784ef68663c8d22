"""MCP servers."""

import difflib
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from knowledge import mcp_servers
from knowledge.mcp_servers import Listed, Server, Transport
from policy.errors import InvalidInputError, UnavailableError
from voice_agent.cli.command import CommandContext, ask_secret, command, group, one_of
from voice_agent.cli.output import table
from voice_agent.runtime import user_paths
from voice_agent.runtime.addresses import vault
from voice_agent.runtime.progress import say
from voice_agent.tools.mcp import config_files, presets

if TYPE_CHECKING:
    from voice_agent.services.mcp_servers import McpServers, Report

app = group()

Name = Annotated[str, typer.Argument(metavar="NAME")]
NoTest = Annotated[bool, typer.Option("--no-test", help="Do not connect now.")]


@command(app)
async def add(
    ctx: CommandContext,
    name: Annotated[str, typer.Argument(metavar="NAME", help="Alone, the name of a preset.")],
    program: Annotated[
        list[str] | None, typer.Argument(metavar="[-- COMMAND...]", help="A stdio server.")
    ] = None,
    url: Annotated[str | None, typer.Option(help="A Streamable HTTP or SSE server.")] = None,
    preset: Annotated[
        str | None, typer.Option(help="What it is, if its URL or command does not tell.")
    ] = None,
    transport: Annotated[
        str | None, typer.Option(help="http or sse. Else sse if the URL ends in /sse.")
    ] = None,
    key: Annotated[
        bool, typer.Option("--key", "--bearer", help="Ask for a bearer token, or a preset's key.")
    ] = False,
    header: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME[: VALUE]", help="A header. Without a value, it is asked for."),
    ] = None,
    env: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME[=VALUE]", help="For the command. Without a value, yours."),
    ] = None,
    no_test: NoTest = False,
) -> None:
    """Add a server, and list its tools.

    A server that does not answer is still added, with the status `failed`. It may list up to 5,000 tools. Its
    resources, prompts, sampling and elicitation are not used, and images and audio in a result are only
    named.

    A command is started from the folder in which it was added, once for each session that has its tools. It
    gets its --env and the basic variables, such as PATH and those for proxies, but none of the product's
    keys.
    """
    from voice_agent.tools.mcp import descriptions

    kind = one_of(Transport, transport, "transport") if transport else None
    wanted = descriptions.ServerOptions(
        name, url, tuple(program or ()), preset, kind, key, header or (), env or ()
    )
    ctx.settings  # noqa: B018 (loads .env, which --env NAME may read)
    described = descriptions.described(wanted, ask_secret)
    async with _service(ctx) as service:
        servers = [await service.add(*one) for one in described]
        reports = [
            await (service.report(server.name) if no_test else service.test(server)) for server in servers
        ]
    texts = [f"{_described(report)}\n{_next_step(report)}".strip() for report in reports]
    ctx.show(reports if reports[1:] else reports[0], "\n\n".join(texts))


@command(app)
async def test(ctx: CommandContext, name: Name) -> None:
    """Connect to a server, and store the tools that it has now.

    It shows a command's error output, and exits non-zero unless the status is `ok`. A tool is withheld if its
    schema is invalid, refers to another document, or has over 30,000 characters.
    """
    async with _service(ctx) as service:
        report = await service.test(await service.find(name))
    _show_tested(ctx, report)


@command(app)
async def show(ctx: CommandContext, name: Name) -> None:
    """Show a server and its tools as they were last seen."""
    async with _service(ctx) as service:
        report = await service.report(name)
    ctx.show(report, f"{_described(report)}\n{report.problem or ''}".strip())


@command(app, "list")
async def list_servers(ctx: CommandContext) -> None:
    """List the account's servers.

    A server's status is untested, ok, failed or needs_login, as it was last seen.
    """
    async with ctx.scope() as (scope, _):
        found = [one for one in await mcp_servers.every(scope) if one.transport is not Transport.API]
    rows = [(s.name, s.status if s.enabled else "disabled", s.preset or "", s.auth, s.address) for s in found]
    ctx.show(found, table(("name", "status", "preset", "auth", "address"), rows, "No servers yet."))


@command(app, "presets")
async def list_presets(ctx: CommandContext) -> None:
    """List the servers whose tools are known."""
    known = presets.offered()
    data = [
        {
            "name": preset.name,
            "description": preset.description,
            "tools": [
                {"name": tool, "risk": risk, "read_only": read_only, "route": route.action if route else None}
                for tool, (risk, read_only, route, _) in preset.tools.items()
            ],
        }
        for preset in known
    ]
    ctx.show(data, table(("preset", "for"), [(preset.name, preset.description) for preset in known]))


@command(app, "import")
async def import_file(
    ctx: CommandContext, file: Annotated[Path, typer.Argument(metavar="FILE")], no_test: NoTest = False
) -> None:
    """Add the servers in another client's `mcpServers` JSON. Their commands are run, to list their tools.

    VS Code's `servers` is read too. ${NAME}, ${env:NAME} and ${NAME:-default} are filled in from your
    environment. Each entry is added, unchanged or refused, and a refusal makes the exit status non-zero. No
    server is replaced, and `autoApprove` lists grant nothing.
    """
    ctx.settings  # noqa: B018 (loads .env, which ${NAME} in the file may read)
    entries = config_files.read(user_paths.expanded(file))
    async with _service(ctx) as service:
        imported = await service.import_entries(entries, test=not no_test)
    ctx.show(imported, table((), [(one.name, one.outcome, one.problem or one.status) for one in imported]))
    if refused := [one for one in imported if one.outcome == "refused"]:
        raise InvalidInputError(
            f"{len(refused)} of {len(imported)} servers were not imported. {refused[0].name}: {refused[0].problem}"
        )


@command(app)
async def key(
    ctx: CommandContext,
    name: Name,
    place: Annotated[
        str | None,
        typer.Option("--header", "--env", metavar="NAME", help="Where it goes, if not the usual place."),
    ] = None,
) -> None:
    """Give a server a new key. It is asked for, or read from standard input."""
    async with _service(ctx) as service:
        server = await service.find(name)
        report = await service.test(
            await service.give_key(server, ask_secret(f"Key for {server.name}"), place)
        )
    _show_tested(ctx, report)


@command(app)
async def login(
    ctx: CommandContext,
    name: Name,
    client_id: Annotated[
        str | None, typer.Option(help="Of a client that you registered; its secret is asked for.")
    ] = None,
    scope: Annotated[
        list[str] | None, typer.Option(help="Repeatable. Else the preset's, or the server's.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Where the browser comes back to.")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Sign in to a server with OAuth, in a browser.

    On a remote machine, add `--port 8765 --no-browser` and forward that port with `ssh -L`. Tokens are
    refreshed as needed. When that is no longer possible, the server's tools are withheld and you get a
    notice.
    """
    from voice_agent.services.mcp_servers import McpServers
    from voice_agent.tools.mcp.oauth import sign_in

    async def open_url(address: str) -> None:
        say(f"Open this address to sign in: {address}")
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    secret = ask_secret("Client secret, if it has one").strip() if client_id else ""
    async with ctx.opened() as (database, account, _):
        service = McpServers(database, ctx.settings, account.id)
        server = await sign_in(
            database,
            vault(ctx.settings),
            await service.find(name),
            open_url,
            client_id=client_id,
            client_secret=secret or None,
            scopes=tuple(scope or ()),
            port=port,
        )
        report = await service.test(server)
    _show_tested(ctx, report)


@command(app)
async def logout(ctx: CommandContext, name: Name) -> None:
    """Delete a server's OAuth tokens, and ask its provider to revoke them."""
    async with _service(ctx) as service:
        revoked = await service.sign_out(await service.find(name))
    ctx.show(
        {"revoked": revoked},
        f"Signed out. The provider {'has' if revoked else 'has not'} revoked the tokens.",
    )


@command(app)
async def review(
    ctx: CommandContext,
    name: Name,
    tools: Annotated[list[str] | None, typer.Argument(metavar="[TOOL...]", help="Accept only these.")] = None,
    accept: Annotated[
        bool, typer.Option("--accept", help="Let the grants hold for them as they are now.")
    ] = False,
) -> None:
    """Show the granted tools that are withheld because they have changed or are new."""
    from voice_agent.services import grants

    async with ctx.scope() as (scope, _):
        server = await mcp_servers.find(scope, name)
        found = await (
            grants.accept(scope, server, tools or ()) if accept else grants.unreviewed(scope, server)
        )
    if accept:
        ctx.show(found, f"Accepted: {', '.join(tool.tool for tool in found) or 'nothing was waiting'}.")
    else:
        closing = f"To accept these, run `voice-agent mcp review {server.name} --accept`."
        changes = [_change(ctx, server, tool) for tool in found]
        ctx.show(found, "\n\n".join([*changes, closing]) if found else "Nothing is waiting.")


@command(app)
async def enable(ctx: CommandContext, name: Name) -> None:
    """Offer a server's granted tools again, from the next session on."""
    await _set_enabled(ctx, name, enabled=True)


@command(app)
async def disable(ctx: CommandContext, name: Name) -> None:
    """Withhold a server's tools, in live sessions too. Its grants are kept."""
    await _set_enabled(ctx, name, enabled=False)


@command(app)
async def rename(
    ctx: CommandContext, name: Name, new_name: Annotated[str, typer.Argument(metavar="NEW_NAME")]
) -> None:
    """Rename a server. Its grants and routes follow, and live sessions lose its tools."""
    from voice_agent.services import server_names

    async with _service(ctx) as service:
        server = await service.find(name)
    async with ctx.scope() as (scope, _):
        renamed = await server_names.rename(scope, server, new_name)
    ctx.show({"name": renamed.name}, f"{server.name} is now {renamed.name}.")


@command(app)
async def remove(ctx: CommandContext, name: Name) -> None:
    """Remove a server, with its credentials and its grants."""
    async with _service(ctx) as service:
        await service.remove(server := await service.find(name))
    ctx.show({"name": server.name}, f"Removed {server.name}.")


@asynccontextmanager
async def _service(ctx: CommandContext) -> AsyncIterator["McpServers"]:
    from voice_agent.services.mcp_servers import McpServers

    async with ctx.opened() as (database, account, _):
        yield McpServers(database, ctx.settings, account.id)


async def _set_enabled(ctx: CommandContext, name: str, *, enabled: bool) -> None:
    async with ctx.scope() as (scope, _):
        server = await mcp_servers.set_enabled(scope, await mcp_servers.find(scope, name), enabled)
    ctx.show(server, f"{server.name} is {'enabled' if enabled else 'disabled'}.")


def _show_tested(ctx: CommandContext, report: "Report") -> None:
    ctx.show(report, _described(report))
    if report.problem:
        raise UnavailableError(report.problem)


def _described(report: "Report") -> str:
    kind = f"preset {report.preset}" if report.preset else "no preset, so every tool counts as high risk"
    rows = [
        (
            tool.name,
            tool.risk,
            "reads" if tool.read_only else "",
            tool.route or "",
            tool.unusable or tool.description[:100],
        )
        for tool in report.tools
    ]
    heading = f"{report.name} ({report.address}; {kind}): {report.status}"
    return f"{heading}\n{table(('tool', 'risk', 'only', 'route', 'description'), rows)}".strip()


def _next_step(report: "Report") -> str:
    if report.status != "ok":
        return f"It is added. {report.problem or f'Run `voice-agent mcp test {report.name}`.'}"
    return f"Nothing is granted yet. Try `voice-agent grant allow '{report.name}/*'`."


def _change(ctx: CommandContext, server: Server, tool: Listed) -> str:
    from voice_agent.tools.http.review import compared

    before, now = map(str.splitlines, compared(server, tool, vault(ctx.settings), operator=True))
    # All of it, since it may have changed more than once since it was granted.
    whole = [line for line in difflib.ndiff(before, now) if not line.startswith("?")]
    return "\n".join([f"{tool.tool} ({'changed' if tool.previous_input_schema else 'new'})", *whole])
