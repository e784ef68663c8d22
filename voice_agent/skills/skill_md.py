"""The text of a SKILL.md, to a skill and back."""

import re
import sys
import textwrap
from typing import Any, NamedTuple

import yaml

from knowledge import text
from knowledge.skills import DESCRIPTION_CHARACTERS, Document, Status, slug_of
from policy.channels import Audience
from voice_agent.skills import front_matter
from voice_agent.skills.front_matter import Remark, UnreadableError

# The specification has no keys for these, and leaves `metadata` to each client.
_NAME, _CATEGORY, _STATUS, _AUDIENCE = (
    f"voice-agent-{part}" for part in ("name", "category", "status", "audience")
)
_GUESSED_CHARACTERS = 300


class Parsed(NamedTuple):
    document: Document
    # What was read leniently, or that other clients may refuse.
    remarks: list[Remark]


def parse(content: str, folder_name: str) -> Parsed:
    """Raises UnreadableError. A file never chooses its audience, since anyone may have written it."""
    if "\0" in content:
        line = content.count("\n", 0, content.index("\0")) + 1
        raise UnreadableError(line, "this is not a text file", "Save it as Markdown, or unpack it first.")
    if not content.strip():
        raise UnreadableError(1, "the file is empty", "Give it a name, a description and instructions.")
    extra, lines, body, remarks = front_matter.split(content)
    body = trimmed(body)

    def remark(key: str, said: str) -> None:
        remarks.append(Remark(lines.get(key, 1), said))

    name = _line(extra.pop("name", None))
    if not (slug := slug_of(name) or slug_of(folder_name)):
        raise UnreadableError(lines.get("name", 1), "the skill has no name", "Add a line `name: my-skill`.")
    if slug != name:
        remark("name", f"the name is {'no slug' if name else 'missing'}, so the slug is {slug}")

    if not (description := _line(extra.pop("description", None))):
        if not (description := _opening_words(body)):
            raise UnreadableError(
                lines.get("description", 1), "the skill has no description", "Add a line `description: ...`."
            )
        remark("description", "the description is missing, so the first paragraph stands for it")
    if len(description) > DESCRIPTION_CHARACTERS:
        remark(
            "description", f"an agent sees the first {DESCRIPTION_CHARACTERS:,} characters of a description"
        )
    if not body:
        remark("description", "there are no instructions below the front matter")

    metadata = extra["metadata"] if isinstance(extra.get("metadata"), dict) else {}
    ours = {
        key: _line(metadata.pop(key)) for key in (_NAME, _CATEGORY, _STATUS, _AUDIENCE) if key in metadata
    }
    if extra.get("metadata") == {}:
        del extra["metadata"]
    if ours.get(_AUDIENCE, Audience.OWNER) != Audience.OWNER:
        remark("metadata", "a file cannot choose its audience, which you set (--audience)")
    if (status := ours.get(_STATUS, Status.ACTIVE).lower()) not in list(Status):
        raise UnreadableError(
            lines.get("metadata", 1), f"there is no status {status!r}", f"Choose from: {', '.join(Status)}."
        )
    category = ours.get(_CATEGORY) or _line(extra.pop("category", None) or metadata.get("category"))
    document = Document(
        slug=slug,
        name=_label(ours.get(_NAME) or name) or slug,
        category=_label(category),
        description=description,
        status=Status(status),
        body=body,
        extra=extra,
    )
    return Parsed(document, sorted(remarks))


def render(skill: Document) -> str:
    ours = {
        _NAME: skill.name != skill.slug and skill.name,
        _CATEGORY: skill.category,
        _STATUS: skill.status is not Status.ACTIVE and skill.status.value,
        _AUDIENCE: skill.audience is not Audience.OWNER and skill.audience.value,
    }
    front = {"name": skill.slug, "description": skill.description, **skill.extra}
    if ours := {key: value for key, value in ours.items() if value}:
        theirs = front.get("metadata") or {}
        front["metadata"] = (theirs if isinstance(theirs, dict) else {"text": theirs}) | ours
    block = yaml.dump(front, Dumper=yaml.SafeDumper, sort_keys=False, allow_unicode=True, width=sys.maxsize)
    return f"---\n{block}---\n\n{skill.body}".removesuffix("\n") + "\n"


def trimmed(body: str) -> str:
    """Without blank lines around it. The first line keeps its indentation, which Markdown reads."""
    return re.sub(r"\A\s*\n", "", body).rstrip()


def _line(value: Any) -> str:
    if isinstance(value, dict):
        value = [f"{key}: {_line(inner)}" for key, inner in value.items()]
    if isinstance(value, list):
        return ", ".join(map(_line, value))
    return "" if value is None else " ".join(re.sub(r"[\0-\x1f\x7f-\x9f]", " ", str(value)).split())


def _label(written: str) -> str:
    return text.bounded(written, "name", sys.maxsize)[: text.NAME_CHARACTERS].strip()


def _opening_words(body: str) -> str:
    start = re.sub(r"<!--.*?-->|```.*?```", "", body[:8192], flags=re.S)
    prose = re.sub(r"(?m)^(#.*|[-=*]{3,})$", "", start)
    paragraph = _line((prose.strip() or start.strip()).partition("\n\n")[0].lstrip("#> "))
    return textwrap.wrap(paragraph, _GUESSED_CHARACTERS)[0] if paragraph else ""
