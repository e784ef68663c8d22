"""The commands that the soul, the note and the note's upkeep text have in common."""

import re
from difflib import unified_diff
from pathlib import Path
from typing import Annotated

import typer

from knowledge import documents
from knowledge.agents import Agent
from knowledge.documents import Document, Kind, Revision
from policy.errors import InvalidInputError, NotFoundError
from voice_agent.cli.command import CommandContext, LimitOption, command, group
from voice_agent.cli.editor import draft
from voice_agent.cli.output import moment, table
from voice_agent.services import documents as document_service


def _not_an_option(text: str) -> str:
    if re.fullmatch(r"--?[a-z][\w-]*(=.*)?", text):
        raise InvalidInputError(f"There is no option {text}.", "See --help.")
    return text


_Text = Annotated[str, typer.Argument(metavar="TEXT", callback=_not_an_option)]
_Reason = Annotated[str, typer.Option(help="Why; it is kept with the revision.")]
_Number = Annotated[int | None, typer.Argument(metavar="[REVISION]")]


def commands(name: str, help_text: str = "") -> typer.Typer:
    app = group(help_text)
    _add_reading(app, name)
    _add_writing(app, name)
    _add_files(app, name)
    for registered in app.registered_commands:
        if registered.name in ("set", "add"):
            # A Markdown list begins with a dash, and is no option.
            registered.context_settings = {"ignore_unknown_options": True}
    return app


def _add_reading(app: typer.Typer, name: str) -> None:
    @command(app)
    async def show(ctx: CommandContext, number: _Number = None) -> None:
        """Print the text, as it is or as a revision left it."""
        kind = _kind(name)
        async with ctx.scope() as (scope, agent):
            if number is None:
                document = await documents.current(scope, agent, kind)
            else:
                text = (await documents.revision(scope, agent, kind, number)).after
                document = documents.Document(kind=kind, revision=number, text=text)
        ctx.show(
            document, document.text or f"The {kind.label} is empty. Write it with `{kind.command} edit`."
        )

    @command(app)
    async def history(ctx: CommandContext, limit: LimitOption = 50) -> None:
        """List the revisions, newest first.

        Each has the text `before` and `after`, its `source` (owner, agent or reflection) and its `reason`. Up
        to ten minutes of typing in the console's note become one revision, so the note's numbers can have
        gaps.
        """
        async with ctx.opened() as (database, account, agent), database.account(account.id) as scope:
            found = await documents.revisions(scope, agent, _kind(name), limit)
        rows = [(one.revision, moment(one.at, account.time_zone), one.source, one.reason) for one in found]
        ctx.show(found, table(("revision", "at", "source", "reason"), rows, "It has never been changed."))

    @command(app)
    async def diff(ctx: CommandContext, number: _Number = None) -> None:
        """Show what a revision changed; by default the latest."""
        kind = _kind(name)
        async with ctx.scope() as (scope, agent):
            if number is None and not (number := (await documents.current(scope, agent, kind)).revision):
                raise NotFoundError(
                    f"The {kind.label} has never been changed.", f"See `{kind.command} show`."
                )
            one = await documents.revision(scope, agent, kind, number)
        labels = f"revision {number - 1}", f"revision {number}, by {one.source}. {one.reason}".strip()
        lines = unified_diff(one.before.splitlines(), one.after.splitlines(), *labels, lineterm="")
        ctx.show(one, "\n".join(lines))


def _add_writing(app: typer.Typer, name: str) -> None:
    @command(app, "set")
    async def set_text(
        ctx: CommandContext,
        text: _Text,
        reason: _Reason = "",
        revision: Annotated[
            int | None, typer.Option(metavar="N", help="Refuse unless this is the latest.")
        ] = None,
    ) -> None:
        """Replace the whole text; `-` reads it from standard input."""
        await _save(ctx, name, _read(ctx, name, Path(text)) if text == "-" else text, revision, reason)

    @command(app)
    async def add(ctx: CommandContext, text: _Text, reason: _Reason = "") -> None:
        """Add a line at the end."""
        async with ctx.scope() as (scope, agent):
            saved = await documents.edit(
                scope, agent, _kind(name), "", text, limit=_limit(ctx, name), reason=reason
            )
            now = await documents.current(scope, agent, _kind(name))
        _report(ctx, now, saved)

    @command(app)
    async def edit(ctx: CommandContext, reason: _Reason = "") -> None:
        """Open it in $EDITOR. If it changes meanwhile, your text is kept in a file and not saved."""
        _, document = await _current(ctx, name)
        with draft(f"{name}.md", f"{document.text}\n") as path:
            await _save(ctx, name, _read(ctx, name, path), document.revision, reason)

    @command(app)
    async def reset(ctx: CommandContext, reason: _Reason = "") -> None:
        """Go back to what a new agent has. This can be undone."""
        async with ctx.scope() as (scope, agent):
            saved = await document_service.reset(scope, ctx.settings, agent, _kind(name), reason)
            now = await documents.current(scope, agent, _kind(name))
        _report(ctx, now, saved)

    @command(app)
    async def undo(ctx: CommandContext, number: _Number = None) -> None:
        """Take back a change, by default the latest. It is refused if it would overwrite newer work.

        With a revision's number it takes back that change alone, and keeps what came later. An undo is a
        revision too.
        """
        async with ctx.scope() as (scope, agent):
            saved = await documents.undo(scope, agent, _kind(name), number, limit=_limit(ctx, name))
            now = await documents.current(scope, agent, _kind(name))
        _report(ctx, now, saved)


def _add_files(app: typer.Typer, name: str) -> None:
    @command(app)
    async def export(
        ctx: CommandContext,
        file: Annotated[
            Path | None, typer.Argument(metavar="[FILE]", help="By default, standard output.")
        ] = None,
        force: Annotated[bool, typer.Option("--force", help="Replace a file that exists.")] = False,
    ) -> None:
        """Write it as Markdown."""
        agent, document = await _current(ctx, name)
        markdown = documents.as_markdown(agent, document)
        if file is None or str(file) == "-":
            ctx.show(dict(document) | {"markdown": markdown}, markdown.rstrip())
            return
        try:
            with file.open("w" if force else "x", encoding="utf-8") as out:
                out.write(markdown)
        except OSError as error:
            remedy = "Give another path" + (", or --force." if isinstance(error, FileExistsError) else ".")
            raise InvalidInputError(f"{file} cannot be written: {error.strerror}.", remedy) from None
        ctx.show(dict(document) | {"file": file}, f"Wrote revision {document.revision} to {file}.")

    @command(app, "import")
    async def import_file(
        ctx: CommandContext,
        file: Annotated[Path, typer.Argument(metavar="FILE", help="`-` for standard input.")],
        reason: _Reason = "",
        force: Annotated[bool, typer.Option("--force", help="Even if it changed since the export.")] = False,
    ) -> None:
        """Replace the text with a Markdown file's.

        `export` ends the file with a comment that holds its revision. The import is refused if the text has
        changed since then.
        """
        markdown, kind = _read(ctx, name, file), _kind(name)
        async with ctx.scope() as (scope, agent):
            try:
                saved = await document_service.import_markdown(
                    scope, ctx.settings, agent, kind, markdown, reason, force=force
                )
            except documents.StaleError as error:
                raise documents.StaleError(
                    error.cause, f"{error.remedy} To replace it anyway, add --force."
                ) from None
            now = await documents.current(scope, agent, kind)
        _report(ctx, now, saved)


def _kind(name: str) -> Kind:
    return Kind(name)


def _limit(ctx: CommandContext, name: str) -> int:
    return document_service.limit(ctx.settings, _kind(name))


def _read(ctx: CommandContext, name: str, file: Path) -> str:
    return document_service.read(ctx.settings, _kind(name), Path("/dev/stdin") if str(file) == "-" else file)


async def _current(ctx: CommandContext, name: str) -> tuple[Agent, Document]:
    async with ctx.scope() as (scope, agent):
        return agent, await documents.current(scope, agent, _kind(name))


async def _save(ctx: CommandContext, name: str, text: str, based_on: int | None, reason: str) -> None:
    kind = _kind(name)
    async with ctx.scope() as (scope, agent):
        saved = await document_service.replace(scope, ctx.settings, agent, kind, text, based_on, reason)
        now = await documents.current(scope, agent, kind)
    _report(ctx, now, saved)


def _report(ctx: CommandContext, now: Document, saved: Revision | None) -> None:
    told = (
        f"Saved the {now.kind.label} as revision {now.revision}. {saved.reason}"
        if saved
        else "Nothing changed."
    )
    ctx.show(dict(now) | {"changed": saved is not None}, told.strip())
