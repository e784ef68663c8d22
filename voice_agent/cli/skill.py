"""An account's skills, one at a time."""

import asyncio
import os
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from knowledge import skills
from knowledge.learning import proposals
from knowledge.skills import Skill
from policy.errors import InvalidInputError, VoiceAgentError
from voice_agent.cli import editor, skill_examples, skill_files, skill_rules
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
from voice_agent.runtime.text_files import read_text
from voice_agent.services import skills as skill_service
from voice_agent.services.skills import Changes
from voice_agent.skills import files, library, skill_md

app = group()
app.add_typer(skill_files.app)
app.add_typer(skill_rules.app)
app.add_typer(skill_examples.app, name="examples")

Which = Annotated[str, typer.Argument(metavar="SKILL", help="Its slug or its name.")]
Body = Annotated[str | None, typer.Option(help="Its instructions, in Markdown.")]
BodyFile = Annotated[
    Path | None, typer.Option("--file", metavar="FILE", help="Its instructions; - for standard input.")
]
_DESCRIPTION = typer.Option(help="What it does and when to use it. An agent chooses by this.")


@command(app, "list")
async def list_skills(
    ctx: CommandContext,
    status: Annotated[str | None, typer.Option(help="Only active, draft or archived ones.")] = None,
    category: Annotated[str | None, typer.Option(help="Only this category.")] = None,
) -> None:
    """List the agent's skills, and the files that could not be read as one.

    A skill's source is user, example, learned, erased or developer. A file that cannot be read is `broken`,
    and a developer skill that another one replaces is `shadowed`.
    """
    wanted = changes(status=status).status
    async with ctx.scope() as (scope, agent):
        entries, broken, _ = await library.of(scope, agent, ctx.settings)
        suggested = await proposals.pending_skills(scope, agent.id)
    rows = [
        row(skill, use=use, path=reading and str(reading.path))
        for skill, use, reading in entries
        if wanted in (None, skill.status)
        if category is None or category.casefold() == skill.category.casefold()
    ]
    if wanted in (None, "draft") and not category:
        rows += [row(draft, use="awaiting_review", improvement=one.id) for one, draft in suggested]
    columns = ("slug", "source", "status", "use", "scope", "audience", "description")
    text = table(columns, [[one[key] for key in columns] for one in rows], "No skills.")
    ctx.show(
        rows + [broken_row(reading, "developer") for reading in broken],
        "\n".join([text, *(f"Broken: {reading.problem}" for reading in broken)]),
    )


@command(app)
async def show(ctx: CommandContext, which: Which) -> None:
    """Print a skill as its SKILL.md."""
    async with ctx.scope() as (scope, agent):
        entry = library.named((await library.of(scope, agent, ctx.settings)).entries, which)
        skill = await library.whole(scope, entry, ctx.settings)
    data = skill.model_dump() | {"use": entry.use, "files": sorted(skill.files)}
    ctx.show(data, skill_md.render(skill).rstrip())


@command(app)
async def add(
    ctx: CommandContext,
    name: Annotated[str, typer.Argument(metavar="NAME")],
    description: Annotated[str, _DESCRIPTION],
    body: Body = None,
    file: BodyFile = None,
    slug: SlugOption = None,
    category: CategoryOption = None,
    status: StatusOption = None,
    audience: AudienceOption = None,
    scope: ScopeOption = None,
) -> None:
    """Write a skill. It is for all the account's agents, unless --agent names one.

    A new skill is active, and for the owner alone. Agents see the first 1,024 characters of a description,
    and a prompt lists 8,000 characters of skills.
    """
    parts = changes(slug, category, status, audience, scope or (ctx.agent and "agent"))
    parts = parts._replace(description=description, body=_body(ctx, body, file))
    async with ctx.scope() as (transaction, agent):
        skill = await skill_service.add(transaction, agent, ctx.settings, name, parts)
    ctx.show(skill, f"Added {skill.slug}.")


@command(app, "set")
async def change(
    ctx: CommandContext,
    which: Which,
    name: Annotated[str | None, typer.Option(help="Its new name.")] = None,
    description: Annotated[str | None, _DESCRIPTION] = None,
    body: Body = None,
    file: BodyFile = None,
    slug: SlugOption = None,
    category: CategoryOption = None,
    status: StatusOption = None,
    audience: AudienceOption = None,
    scope: ScopeOption = None,
) -> None:
    """Change parts of a skill."""
    parts = changes(slug, category, status, audience, scope)
    parts = parts._replace(name=name, description=description, body=_body(ctx, body, file))
    if parts == changes():
        raise InvalidInputError("There is nothing to change.", "See `voice-agent skill set --help`.")
    skill = await _changed(ctx, which, parts)
    ctx.show(skill, f"Changed {skill.slug}.")


@command(app)
async def edit(ctx: CommandContext, which: Which) -> None:
    """Change a skill in your $VISUAL or $EDITOR.

    Text that cannot be saved is kept in the home's `drafts` folder.
    """
    async with ctx.scope() as (scope, agent):
        skill = await skill_service.find(scope, agent, ctx.settings, which)
    handle, name = tempfile.mkstemp(".md", f"{skill.slug}-", ctx.settings.home.folder("drafts"))
    draft, before = Path(name), skill_md.render(skill).encode()
    with os.fdopen(handle, "wb") as opened:
        opened.write(before)
    try:
        await _run_editor(draft)
        if edited := draft.read_bytes() != before:
            reading = files.read(draft, ctx.settings.skill_bytes)
            if reading.document is None:
                raise InvalidInputError(str(reading.problem))
            async with ctx.scope() as (scope, _):
                skill = await skill_service.take_edit(scope, ctx.settings, skill, reading.document)
    except VoiceAgentError as error:
        raise InvalidInputError(str(error), f"Nothing is saved, and your text is kept in {draft}.") from error
    draft.unlink()
    ctx.show(skill, f"Changed {skill.slug}." if edited else "Nothing was changed.")


@command(app)
async def archive(ctx: CommandContext, which: Which) -> None:
    """Take a skill out of use, and keep it."""
    skill = await _changed(ctx, which, changes(status="archived"))
    ctx.show(skill, f"Archived {skill.slug}.")


@command(app)
async def restore(ctx: CommandContext, which: Which) -> None:
    """Put an archived skill or a draft into use."""
    skill = await _changed(ctx, which, changes(status="active"))
    ctx.show(skill, f"{skill.slug} is active.")


@command(app)
async def delete(ctx: CommandContext, which: Which) -> None:
    """Delete a skill. Only restoring an earlier backup brings it back, while `archive` can be undone."""
    async with ctx.scope() as (scope, agent):
        skill = await skill_service.find(scope, agent, ctx.settings, which)
        await skills.delete(scope, skill)
    ctx.show(skill, f"Deleted {skill.slug}.")


async def _changed(ctx: CommandContext, which: str, parts: Changes) -> Skill:
    async with ctx.scope() as (scope, agent):
        skill = await skill_service.find(scope, agent, ctx.settings, which)
        return await skill_service.change(scope, agent, ctx.settings, skill, parts)


def _body(ctx: CommandContext, body: str | None, file: Path | None) -> str | None:
    if file is None:
        return body
    if body is not None:
        raise InvalidInputError("Both --body and --file are given.", "Give one of them.")
    return read_text(Path("/dev/stdin") if str(file) == "-" else file, ctx.settings.skill_bytes)


async def _run_editor(path: Path) -> None:
    process = await asyncio.create_subprocess_exec(*editor.program(), path)
    if status := await process.wait():
        raise InvalidInputError(f"The editor ended with status {status}.")
