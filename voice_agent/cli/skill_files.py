"""Skills from and to SKILL.md folders."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from policy.errors import InvalidInputError
from voice_agent.cli.command import CommandContext, command, group
from voice_agent.cli.output import table
from voice_agent.cli.skill_options import (
    AudienceOption,
    CategoryOption,
    ScopeOption,
    SlugOption,
    StatusOption,
    broken_row,
    changes,
    row,
)
from voice_agent.services import skill_import
from voice_agent.skills import files, folders, library
from voice_agent.skills.files import Reading

app = group()

_PATHS = "A SKILL.md, its folder, or a folder with skills at any depth."


@command(app, "import")
async def import_skills(
    ctx: CommandContext,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help=_PATHS)],
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite a skill of the same slug.")] = False,
    slug: SlugOption = None,
    category: CategoryOption = None,
    status: StatusOption = None,
    audience: AudienceOption = None,
    scope: ScopeOption = None,
) -> None:
    """Copy skills into the account: for all its agents, unless --agent names one.

    Each is created, updated, unchanged or failed, and a failure makes the exit status 1. Importing a file
    again updates its skill, unless you have edited that since. Scope and audience come from the options
    alone, so no file can open itself to callers. They and the status change only with --replace.

    Hidden files, and links that lead outside the skill's folder, are left out. Keys such as `allowed-tools`
    have no effect, and are kept for export. Unpack a zip file first.
    """
    parts = changes(slug, category, status, audience, scope or (ctx.agent and "agent"))
    found = skill_import.gather(paths, ctx.settings.skill_bytes)
    async with ctx.scope() as (transaction, agent):
        outcomes = await skill_import.store(transaction, agent, found.readings, parts, replace=replace)
    _report(ctx, outcomes, found.passed_over, "user", "imported")


@command(app)
async def check(
    ctx: CommandContext,
    paths: Annotated[list[Path] | None, typer.Argument(metavar="[PATH...]", help=_PATHS)] = None,
) -> None:
    """Say how files are read, and what is wrong with them. Alone, it checks VOICE_AGENT_SKILL_DIRS."""
    limit = ctx.settings.skill_bytes
    if paths:
        readings, passed_over = skill_import.gather(paths, limit)
    else:
        readings, passed_over = [files.with_files(one, limit) for one in folders.scan(ctx.settings)], []
    results = [("failed" if reading.problem else "ok", reading) for reading in readings]
    _report(ctx, results, passed_over, "user" if paths else "developer", "read")


@command(app)
async def export(
    ctx: CommandContext,
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Each skill gets a folder in it.")],
    which: Annotated[
        list[str] | None, typer.Argument(metavar="[SKILL...]", help="Else all but the developer skills.")
    ] = None,
) -> None:
    """Write skills as SKILL.md folders. Nothing is overwritten.

    Name, category, status and audience go under `metadata`, as `voice-agent-name` and so on.
    """
    async with ctx.scope() as (scope, agent):
        skills = await library.for_export(scope, agent, ctx.settings, which or ())
    for skill in skills:
        files.free_folder(skill, folder)
    try:
        rows = [row(skill, path=str(files.write_folder(skill, folder))) for skill in skills]
    except OSError as error:
        raise InvalidInputError(
            f"{folder} cannot be written to: {error.strerror}.", "Export to another folder."
        ) from error
    ctx.show(rows, "\n".join(one["path"] for one in rows) or "There are no skills of your own to export.")


def _report(
    ctx: CommandContext,
    results: Sequence[tuple[str, Reading]],
    passed_over: list[Path],
    source: str,
    done: str,
) -> None:
    rows: list[dict[str, Any]] = [
        (row(one.document, path=str(one.path)) if one.document else broken_row(one, source))
        | {"result": result, "notes": one.notes}
        for result, one in results
    ]
    problems = [one.problem for _, one in results if one.problem]
    lines = [
        table((), [(one["result"], one["slug"], one["path"]) for one in rows], "No skills."),
        *(f"Note: {note}" for _, one in results for note in one.notes),
        *(f"Passed over, as no skill: {path}" for path in passed_over),
        *(f"Failed: {problem}" for problem in problems if len(problems) > 1),
    ]
    ctx.show(rows, "\n".join(lines))
    if problems:
        count = f"{len(rows) - len(problems)} of {len(rows)} {done}, {len(problems)} failed."
        raise InvalidInputError(count, " ".join(problems))
