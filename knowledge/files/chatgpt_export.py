"""ChatGPT's export. Each conversation in it is a tree of messages, which branches where one was edited or redone."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from knowledge.files import rows
from knowledge.files.history_files import TURN_CHARACTERS, Contents
from knowledge.files.rows import Problem, Row
from knowledge.imported import Said
from knowledge.text import storable
from policy.errors import InvalidInputError

# A large export has conversations-000.json and so on.
_FILE = re.compile(r"(?:.*/)?conversations(?:-\d+)?\.json")
_NAMES = {
    "id": ("conversationid", "id"),
    "mapping": ("mapping",),
    "current_node": ("currentnode",),
    "create_time": ("createtime",),
    "title": ("title",),
}
# ChatGPT shows the name in the first, and a link or a picture in place of the others.
_ENTITY = re.compile('\ue200entity\ue202\\["[^"]*", ?"([^"]*)"[^\ue200\ue201]*\ue201')
_MARKS = re.compile("\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue206]|\u3010[\\d:]+\u2020[^\u3010\u3011]*\u3011")


class _Message(BaseModel):
    role: str = Field(validation_alias=AliasPath("author", "role"))
    create_time: datetime | None = None
    # A tool's name, if the message is a call of it.
    recipient: str | None = None
    content_type: str = Field("", validation_alias=AliasPath("content", "content_type"))
    parts: list[Any] | None = Field(None, validation_alias=AliasPath("content", "parts"))
    hidden: bool | None = Field(
        None,
        validation_alias=AliasChoices(
            AliasPath("metadata", "is_visually_hidden_from_conversation"),
            AliasPath("metadata", "is_user_system_message"),
        ),
    )

    @property
    def said(self) -> str:
        """Empty unless its words were shown as the owner's or the assistant's. Speech comes as a transcription."""
        shown = self.role in ("user", "assistant") and self.recipient in (None, "all") and not self.hidden
        if not (shown and self.content_type in ("text", "multimodal_text")):
            return ""
        parts = (part.get("text") if isinstance(part, dict) else part for part in self.parts or ())
        text = "\n".join(part for part in parts if isinstance(part, str))
        return storable(_MARKS.sub("", _ENTITY.sub(r"\1", text))).strip()


class _Node(BaseModel):
    parent: str | None = None
    message: _Message | None = None


class _Conversation(BaseModel):
    id: str = Field("", max_length=200)
    create_time: datetime | None = None
    current_node: str | None = None
    mapping: dict[str, _Node]


def is_one(text: str) -> bool:
    if '"mapping"' not in text or not rows.is_json(text):
        return False
    first = islice(rows.of_json(text, _NAMES, unwrap=False), 3)
    return any(isinstance(row, Row) and isinstance(row.fields.get("mapping"), dict) for row in first)


def unpacked(file: Path, most_bytes: int) -> list[tuple[str, bytes]]:
    """The names and contents of the files of conversations, if it is an export's zip. Its pictures are not read."""
    if not (file.is_file() and zipfile.is_zipfile(file)):
        return []
    found = []
    try:
        with zipfile.ZipFile(file) as archive:
            for name in sorted(filter(_FILE.fullmatch, archive.namelist())):
                with archive.open(name) as member:
                    found.append((name, member.read(most_bytes + 1)))
                if (most_bytes := most_bytes - len(found[-1][1])) < 0:
                    raise InvalidInputError(
                        f"The conversations in {file} are larger than the limit.",
                        "Raise VOICE_AGENT_IMPORT_BYTES.",
                    )
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError) as error:
        raise InvalidInputError(f"{file} cannot be unpacked ({error}).", "Download it again.") from None
    return found


def read(text: str) -> Contents:
    contents = Contents({}, [])
    for row in rows.of_json(text, _NAMES, unwrap=False):
        if isinstance(row, Problem):
            contents.problems.append(row)
            continue
        named = f"The conversation {str(row.fields.get('title', ''))[:60]!r}"
        try:
            contents.turns.update(dict.fromkeys(_turns(_Conversation(**row.fields)), row.line))
        except ValidationError as error:
            field = error.errors()[0]["loc"][-1]
            contents.problems.append(Problem(row.line, f"{named} has no `{field}` as ChatGPT writes it."))
        except InvalidInputError as error:
            contents.problems.append(Problem(row.line, f"{named} {error}"))
    return contents


def _turns(conversation: _Conversation) -> Iterator[Said]:
    branch = _shown_branch(conversation)
    times = [conversation.create_time, *(message.create_time for _, message in branch)]
    at = next(filter(None, times), None)
    for node_id, message in branch:
        if not (text := message.said):
            continue
        if at is None:
            raise InvalidInputError("has no date.")
        # Some messages have no time, and some one before that of the message which they answer.
        at = max(at.astimezone(UTC), (message.create_time or at).astimezone(UTC))
        name = storable(conversation.id or branch[0][0])[:200]
        for start in range(0, len(text), TURN_CHARACTERS):
            turn_id = storable(node_id)[:200] + (f"+{start}" if start else "")
            yield Said(name, turn_id, message.role, text[start : start + TURN_CHARACTERS], at)


def _shown_branch(conversation: _Conversation) -> list[tuple[str, _Message]]:
    nodes = dict(conversation.mapping)
    node_id = conversation.current_node
    if node_id not in nodes:
        parents = {node.parent for node in nodes.values()}
        node_id = next((one for one in reversed(nodes) if one not in parents), None)
    branch = []
    while node_id is not None and (node := nodes.pop(node_id, None)):
        if node.message:
            branch.append((node_id, node.message))
        node_id = node.parent
    return branch[::-1]
