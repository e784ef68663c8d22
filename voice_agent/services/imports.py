"""Bringing in a file of conversations or memories."""

import asyncio
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from knowledge import accounts, contacts, imports
from knowledge.agents import Agent
from knowledge.database import Database
from knowledge.files import chatgpt_export, history_files, memory_files, memory_graph
from knowledge.files.rows import Problem, plain
from knowledge.imported import Said
from knowledge.imports import ImportKind, Part
from knowledge.memories import Memory
from voice_agent.runs.embeddings import pause_for_calls
from voice_agent.runtime.settings import Settings
from voice_agent.runtime.text_files import decoded, read_text

# Reading dates changes the process's warning filters, and two threads would not put them back.
_READING = threading.Lock()


class Contents(NamedTuple):
    kind: ImportKind
    parts: list[Part]
    problems: list[Problem]
    # Of each turn.
    lines: Mapping[Said, int]


@dataclass
class Progress:
    kind: ImportKind
    total: int
    problems: list[Problem]
    done: int = 0
    imported: int = 0
    known: int = 0
    memories: list[Memory] = field(default_factory=list)


async def read(
    database: Database,
    settings: Settings,
    agent: Agent,
    file: Path,
    expected: ImportKind,
    *,
    day_first: bool | None = None,
    defaults: Mapping[str, Any] | None = None,
) -> Contents:
    """ChatGPT's export is history and the MCP memory server's file is memories, whatever is `expected`."""
    async with database.account(agent.account_id) as scope:
        zone = ZoneInfo((await accounts.current(scope)).time_zone)
        people = await contacts.every(scope)

    def as_history() -> history_files.Contents | str:
        """Or else the text."""
        if packed := chatgpt_export.unpacked(file, settings.import_bytes):
            whole = history_files.Contents({}, [])
            for name, content in packed:
                turns, problems = chatgpt_export.read(decoded(content, name))
                whole.turns.update(turns)
                whole.problems.extend(Problem(line, f"In {name}: {what}") for line, what in problems)
            return whole
        text = plain(read_text(file, settings.import_bytes))
        if chatgpt_export.is_one(text):
            return chatgpt_export.read(text)
        if expected is ImportKind.MEMORIES or memory_graph.is_one(text):
            return text
        with _READING:
            return history_files.read(text, zone, day_first)

    def contents() -> Contents:
        if not isinstance(found := as_history(), str):
            # A turn may be in two files of an export.
            once = {(turn.conversation, turn.id): turn for turn in found.turns}
            return Contents(
                ImportKind.HISTORY, imports.in_parts([*once.values()], []), found.problems, found.turns
            )
        limit = settings.memory_characters
        drafts, problems = memory_files.read(found, file.suffix, limit, dict(defaults or {}), people)
        return Contents(ImportKind.MEMORIES, imports.in_parts([], drafts), problems, {})

    return await asyncio.to_thread(contents)


async def store(
    database: Database,
    agent: Agent,
    contents: Contents,
    on_progress: Callable[[Progress], object] = lambda progress: None,
) -> Progress:
    """Here and now. Keywords then find the rows, and the runner is asked to embed them."""
    progress = Progress(contents.kind, sum(map(len, contents.parts)), list(contents.problems))
    on_progress(progress)
    for part in contents.parts:
        began = time.monotonic()
        async with database.account(agent.account_id) as scope:
            stored = await imports.store(scope, agent, part)
        progress.done += len(part)
        progress.imported += stored.imported
        progress.known += stored.known
        progress.memories += stored.memories
        progress.problems += [
            Problem(contents.lines[turn], "A turn with this id is stored with other words.")
            for turn in stored.differing
        ]
        on_progress(progress)
        if progress.done < progress.total:
            await pause_for_calls(database, began)
    progress.problems.sort()
    return progress
