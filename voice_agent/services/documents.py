"""The owner's ways to replace a whole soul, note or upkeep text, within this installation's limits."""

from pathlib import Path

from knowledge import documents
from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.documents import Kind, Revision
from policy.errors import InvalidInputError
from voice_agent.runtime.settings import Settings
from voice_agent.runtime.text_files import read_text


def limit(settings: Settings, kind: Kind) -> int:
    limits = {Kind.SOUL: settings.soul_characters, Kind.NOTE: settings.note_characters}
    return limits.get(kind, documents.UPKEEP_CHARACTERS)


def read(settings: Settings, kind: Kind, file: Path) -> str:
    # Four bytes to a character at most, and room for the export's comment.
    text = read_text(file, 4 * limit(settings, kind) + 1024)
    if any(character < " " and character not in "\t\n\f" for character in text):
        raise InvalidInputError(f"{file} is not a text file.", "Save it as Markdown or plain text.")
    return text


async def replace(
    scope: Scope, settings: Settings, agent: Agent, kind: Kind, text: str, based_on: int | None, reason: str
) -> Revision | None:
    if not text.strip():
        raise InvalidInputError(
            "The text is empty, and was not saved.", f"To start anew: `{kind.command} reset`."
        )
    return await documents.save(
        scope, agent, kind, text, based_on=based_on, limit=limit(settings, kind), reason=reason
    )


async def reset(scope: Scope, settings: Settings, agent: Agent, kind: Kind, reason: str) -> Revision | None:
    return await documents.save(
        scope,
        agent,
        kind,
        kind.template,
        based_on=None,
        limit=limit(settings, kind),
        reason=reason or "Reset.",
    )


async def import_markdown(
    scope: Scope, settings: Settings, agent: Agent, kind: Kind, markdown: str, reason: str, *, force: bool
) -> Revision | None:
    """StaleError for an export of this document that has been overtaken, unless it is forced."""
    text, based_on = documents.from_markdown(agent, kind, markdown)
    return await replace(
        scope, settings, agent, kind, text, None if force else based_on, reason or "Imported from a file."
    )
