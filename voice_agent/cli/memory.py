"""An agent's memories."""

import shlex
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from knowledge import agents, contacts, forgetting, memories
from knowledge.database import Scope
from knowledge.files import memory_files
from knowledge.forgetting import Recallable
from knowledge.imports import ImportKind
from knowledge.memories import Memory, Status
from policy.channels import Audience
from policy.errors import InvalidInputError, RefusedError
from voice_agent.cli.command import CommandContext, command, group, one_of
from voice_agent.cli.file_import import Embed, File, bring_in, report_problems, summary
from voice_agent.cli.output import table
from voice_agent.conversation.maxims import standing

app = group()

Which = Annotated[str, typer.Argument(metavar="ID", help="An id, or its start.")]
Text = Annotated[str, typer.Argument(metavar="TEXT", help="One fact, in your own words.")]
AudienceOption = Annotated[
    str | None, typer.Option(help="Who may be told: owner (default), verified or anyone.")
]
KindOption = Annotated[
    str | None, typer.Option(help="fact (default), preference, instruction, relationship, project or task.")
]
Contacts = Annotated[
    list[str] | None,
    typer.Option("--contact", metavar="NAME", help="Tell only this contact, once verified. Repeatable."),
]
Category = Annotated[str | None, typer.Option(help="Makes it a maxim: user, self or rules. Empty for none.")]
Shared = Annotated[
    bool | None, typer.Option("--shared/--not-shared", help="With the account's other agents.")
]
Sensitive = Annotated[
    bool | None, typer.Option("--sensitive/--not-sensitive", help="It can never be told on a call.")
]


@command(app)
async def add(
    ctx: CommandContext,
    text: Text,
    audience: AudienceOption = None,
    kind: KindOption = None,
    contact: Contacts = None,
    category: Category = None,
    shared: Shared = None,
    sensitive: Sensitive = None,
) -> None:
    """Give the agent something to remember."""
    async with ctx.scope() as (scope, agent):
        given = await details(scope, audience, kind, contact, category, shared, sensitive)
        memory = await memories.add(scope, agent, text, limit=ctx.settings.memory_characters, **given)
    ctx.show(memory, f"{agent.name} remembers ({str(memory.id)[:8]}): {memory.text}")


@command(app, "list")
async def list_memories(
    ctx: CommandContext,
    status: Annotated[
        list[str] | None, typer.Option(help="Repeatable. By default active and proposed.")
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="In every status.")] = False,
) -> None:
    """List the agent's memories, and those that are shared with it."""
    statuses = [
        one_of(Status, one, "status") for one in status or (Status if every else ("active", "proposed"))
    ]
    async with ctx.scope() as (scope, agent):
        found = await memories.of_agent(scope, agent.id, statuses)
    rows = [(str(one.id)[:8], one.status, one.kind, one.audience, one.text) for one in found]
    ctx.show(
        found,
        table(("id", "status", "kind", "audience", "text"), rows, f"{agent.name} has no such memories."),
    )


@command(app)
async def show(ctx: CommandContext, memory: Which) -> None:
    """Show all that is stored of a memory."""
    async with ctx.scope() as (scope, agent):
        found = await memories.find(scope, agent.id, memory)
    fields = found.model_dump(mode="json") | {"contacts": " ".join(map(str, found.contacts)) or None}
    ctx.show(found, table((), [(name, value) for name, value in fields.items() if value is not None]))


@command(app)
async def edit(
    ctx: CommandContext,
    memory: Which,
    text: Annotated[
        str | None, typer.Option(help="Another wording. For another fact, use `correct`.")
    ] = None,
    audience: AudienceOption = None,
    kind: KindOption = None,
    contact: Contacts = None,
    category: Category = None,
    shared: Shared = None,
    sensitive: Sensitive = None,
    confidence: Annotated[float | None, typer.Option(help="From 0 to 1.")] = None,
) -> None:
    """Change a memory in place."""
    async with ctx.scope() as (scope, agent):
        changes = await details(scope, audience, kind, contact, category, shared, sensitive)
        changes |= {
            name: value for name, value in (("text", text), ("confidence", confidence)) if value is not None
        }
        if not changes:
            raise InvalidInputError("There is nothing to change.", "See `voice-agent memory edit --help`.")
        found = await memories.find(scope, agent.id, memory)
        edited = await memories.edit(scope, found, limit=ctx.settings.memory_characters, **changes)
    ctx.show(edited, f"Changed: {edited.text}")


@command(app)
async def correct(ctx: CommandContext, memory: Which, text: Text) -> None:
    """Replace a memory that no longer holds. `undo` brings it back."""
    async with ctx.scope() as (scope, agent):
        old = await memories.find(scope, agent.id, memory)
        new = await memories.correct(scope, agent, old, text, limit=ctx.settings.memory_characters)
    ctx.show(new, f"{agent.name} remembers ({str(new.id)[:8]}): {new.text}")


@command(app)
async def undo(ctx: CommandContext, memory: Which) -> None:
    """Take a correction back."""
    await _move(ctx, memory, memories.undo)


@command(app)
async def confirm(ctx: CommandContext, memory: Which) -> None:
    """Vouch for a memory. A proposed one becomes active."""
    await _move(ctx, memory, memories.confirm)


@command(app)
async def reject(ctx: CommandContext, memory: Which) -> None:
    """Turn a proposed memory down."""
    await _move(ctx, memory, memories.reject)


@command(app)
async def archive(ctx: CommandContext, memory: Which) -> None:
    """Put away a memory that is over."""
    await _show_alike(ctx, await _move(ctx, memory, memories.retire))


@command(app)
async def hide(ctx: CommandContext, memory: Which) -> None:
    """Keep a memory that still holds from the agent."""
    hidden = await _move(ctx, memory, lambda scope, found: memories.retire(scope, found, Status.HIDDEN))
    await _show_alike(ctx, hidden)


@command(app)
async def restore(ctx: CommandContext, memory: Which) -> None:
    """Make a memory active again, or with a citation let a forgotten turn be recalled again."""
    if not forgetting.is_citation(memory):
        await _move(ctx, memory, memories.restore)
        return
    async with ctx.scope() as (scope, _):
        turn = await forgetting.restore_turn(scope, memory)
    ctx.show(turn, f"Restored: {turn.text}")


@command(app)
async def forget(
    ctx: CommandContext,
    references: Annotated[
        list[str], typer.Argument(metavar="ID...", help="A memory's id or its start, or a turn's citation.")
    ],
) -> None:
    """Keep memories or turns from the agent, and show what else says the same.

    Nothing is deleted: a memory is archived, and a turn stays in your history. `restore` undoes either. In
    JSON it has the lists `forgotten` and `alike`.
    """
    async with ctx.scope() as (scope, agent):
        forgotten = await forgetting.forget(scope, agent, references)
    alike = await _alike(ctx, [one.text for one in forgotten if one.source == "memory"])
    lines = [f"Forgotten: {one.text}" for one in forgotten]
    ctx.show({"forgotten": forgotten, "alike": alike}, "\n".join([*lines, *_offer(ctx, alike)]))


@command(app)
async def delete(ctx: CommandContext, memory: Which) -> None:
    """Delete a memory. Only restoring an earlier backup brings it back."""
    async with ctx.scope() as (scope, agent):
        await memories.delete(scope, found := await memories.find(scope, agent.id, memory))
    ctx.show(found, f"Deleted: {found.text}")
    await _show_alike(ctx, found)


@command(app)
async def clear(
    ctx: CommandContext,
    for_good: Annotated[bool, typer.Option("--delete", help="Delete them, in every status.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Needed with --delete.")] = False,
) -> None:
    """Archive all the agent's own memories."""
    if for_good and not yes:
        raise RefusedError(
            "Only restoring an earlier backup brings them back.",
            "Add --yes, or leave --delete out to archive them.",
        )
    async with ctx.scope() as (scope, agent):
        count = await memories.clear(scope, agent, for_good=for_good)
    ctx.show({"cleared": count}, f"{'Deleted' if for_good else 'Archived'}: {count}.")


@command(app)
async def maxims(
    ctx: CommandContext,
    categories: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="Set the categories that stand in the prompt, in this order."),
    ] = None,
) -> None:
    """Show the memories that always stand in the prompt.

    When room runs out, earlier categories come first, and within each the newest memories.
    """
    async with ctx.scope() as (scope, agent):
        if categories is not None:
            agent = await agents.set_maxim_categories(scope, agent, filter(str.strip, categories.split(",")))
        found = await standing(scope, agent, ctx.settings)
    lines = [f"Categories: {', '.join(found.categories) or 'none'}", *(f"- {text}" for text in found.maxims)]
    if found.left_out:
        lines.append(
            f"{found.left_out} more do not fit VOICE_AGENT_MAXIM_CHARACTERS, and are recalled like other memories."
        )
    ctx.show(found, "\n".join(lines))


@command(app, "import")
async def import_memories(
    ctx: CommandContext,
    file: File,
    audience: AudienceOption = None,
    kind: KindOption = None,
    embed: Embed = True,
) -> None:
    """Add the memories of a text, Markdown, CSV or JSON file. The options are for rows that name none.

    Text has one memory on each line. Markdown has one in each list item, paragraph or table row, and a
    heading such as `## Preferences` sets the kind. CSV and TSV need a column `text` (or `memory`, `content`,
    `fact`, `note`), and may add `kind`, `status`, `audience`, `contacts` (separated by `;`), `sensitivity`,
    `category`, `shared` and `confidence`. JSON and JSON Lines hold strings or objects with those keys, also
    as a list under `memories` or `results`.

    It also reads the MCP memory server's memory.jsonl, and ChatGPT's export, which becomes history.

    UTF-8, UTF-16, Windows-1252 and Windows-1251 are read. A text that the agent already has, in any status,
    is not imported again. Each row that is left out is named by its line, and makes the exit status non-zero.
    """
    async with ctx.opened() as opened:
        async with opened.database.account(opened.account.id) as scope:
            defaults = await details(scope, audience, kind)
        stored = await bring_in(ctx, opened, file, ImportKind.MEMORIES, embed, defaults=defaults)
    ctx.show(stored.memories, summary(stored))
    report_problems(file, stored.problems, stored.imported)


@command(app)
async def export(
    ctx: CommandContext,
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="By default standard output.")] = None,
    as_format: Annotated[
        str | None,
        typer.Option("--format", help="json, csv, md or txt. By default the file's ending, or json."),
    ] = None,
) -> None:
    """Write the agent's own memories in a form that `import` reads.

    Markdown and text hold only the active ones, with details such as the audience in braces after the text.
    No file is overwritten. In CSV, a text that a spreadsheet would take for a formula gets a leading
    apostrophe, which `import` removes.
    """
    chosen = one_of(memory_files.Format, as_format or (file and file.suffix[1:]) or "json", "format")
    async with ctx.scope() as (scope, agent):
        own = await memories.own(scope, agent.id)
    text = memory_files.written(own, chosen)
    if file is None:
        ctx.show(own, text.replace("\r\n", "\n").removesuffix("\n"))
        return
    try:
        with file.open("x", encoding="utf-8", newline="") as written:
            written.write(text)
    except OSError as error:
        raise InvalidInputError(
            f"{file} cannot be written: {error.strerror}.", "Choose another name."
        ) from None
    ctx.show({"file": str(file)}, f"Wrote {file}.")


async def details(
    scope: Scope,
    audience: str | None,
    kind: str | None,
    named: list[str] | None = None,
    category: str | None = None,
    shared: bool | None = None,
    sensitive: bool | None = None,
) -> dict[str, Any]:
    """Those that were given."""
    audience = "verified" if named and audience is None else audience
    given = {
        "audience": None if audience is None else one_of(Audience, audience, "audience"),
        "kind": None if kind is None else one_of(memories.Kind, kind, "kind of memory"),
        "contacts": [(await contacts.find(scope, name)).id for name in named] if named else None,
        "category": category,
        "shared": shared,
        "sensitivity": {True: "sensitive", False: "normal", None: None}[sensitive],
    }
    return {name: value for name, value in given.items() if value is not None}


async def _move(
    ctx: CommandContext, memory: str, change: Callable[[Scope, Memory], Awaitable[Memory]]
) -> Memory:
    async with ctx.scope() as (scope, agent):
        changed = await change(scope, await memories.find(scope, agent.id, memory))
    ctx.show(changed, f"{changed.status.capitalize()} ({str(changed.id)[:8]}): {changed.text}")
    return changed


async def _alike(ctx: CommandContext, texts: Sequence[str]) -> list[Recallable]:
    from voice_agent.services.recall import meanings  # noqa: PLC0415

    if not texts:
        return []
    found: list[Recallable] = []
    async with ctx.opened() as (database, account, agent):
        for text, meaning in zip(texts, await meanings(database, ctx.settings, agent, texts), strict=True):
            async with database.account(account.id) as scope:
                found += await forgetting.alike(scope, agent, text, meaning)
    return list(dict.fromkeys(found))


async def _show_alike(ctx: CommandContext, memory: Memory) -> None:
    if not ctx.as_json and (alike := await _alike(ctx, [memory.text])):
        ctx.show(alike, "\n".join(_offer(ctx, alike)))


def _offer(ctx: CommandContext, alike: Sequence[Recallable]) -> list[str]:
    if not alike:
        return []
    rows = [
        (one.reference if one.session_id else one.reference[:8], one.speaker or "memory", one.text)
        for one in alike
    ]
    whose = [
        f" --{name} {shlex.quote(value)}"
        for name, value in (("agent", ctx.agent), ("user", ctx.user))
        if value
    ]
    return [
        "\nThese say much the same, and can still be recalled:",
        table(("id", "from", "text"), rows),
        f"\nTo forget any of them too: voice-agent memory forget{''.join(whose)} ID...",
    ]
