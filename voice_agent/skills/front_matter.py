"""The block of keys at the top of a SKILL.md. It should be YAML, and often only looks like it."""

import re
import textwrap
from typing import Any, NamedTuple

import yaml

from knowledge.text import storable

_CHARACTERS = 64 * 1024
_SHALLOW_CHARACTERS = 1500
_DEEPEST = 20
_OPENING = re.compile(r"(?:\s|<!--.*?-->)*+(?:-{3,}|[\u2013\u2014]-*)[^\S\n]*\n", re.S)
_CLOSING = re.compile(r"^ ?(?:-{3,}|\.{3}|[\u2013\u2014]-*)[^\S\n]*$", re.M)
# As a chat window hands a file over.
_FENCED = re.compile(r"\s*(`{3,})\w*[^\S\n]*\n(?=---)")
_KEY = re.compile(r"([\"']?)([\w.-]+)\1[^\S\n]*[:\uff1a](?!//)(.*)")
_CONFLICT = re.compile(r"^(<{7}|>{7}) ", re.M)
_PROSE = ("name", "description")
_QUOTES = {'"': '"', "'": "'", "\u201c": "\u201d", "\u2018": "\u2019", "\u201e": "\u201c"}
TYPOGRAPHIC_QUOTES = tuple(quote for quote in _QUOTES if not quote.isascii())
_CONSTANTS = {"true": True, "false": False, "null": None}


class Remark(NamedTuple):
    line: int
    text: str


class UnreadableError(Exception):
    def __init__(self, line: int, cause: str, remedy: str) -> None:
        super().__init__(cause)
        self.line, self.cause, self.remedy = line, cause, remedy


class FrontMatter(NamedTuple):
    values: dict[str, Any]
    # Where each key stands in the file.
    lines: dict[str, int]
    body: str
    remarks: list[Remark]


class _Entry(NamedTuple):
    key: str
    line: int
    written: list[str]


def opens(text: str) -> bool:
    return bool(_OPENING.match(_unfenced(text)))


def split(text: str) -> FrontMatter:
    text = _unfenced(text)
    if not (opening := _OPENING.match(text)):
        return _unopened(text)
    first = opening[0].count("\n") + 1
    if not (closing := _CLOSING.search(text, opening.end())):
        raise UnreadableError(first - 1, "the front matter is never closed", "End it with a line of ---.")
    return _read(text[opening.end() : closing.start()], first, text[closing.end() :])


def _unfenced(text: str) -> str:
    if not (fence := _FENCED.match(text)):
        return text
    return "\n" * fence[0].count("\n") + text[fence.end() :].rstrip().removesuffix(fence[1])


def _unopened(text: str) -> FrontMatter:
    """Keys at the very top count even without the dashes above them."""
    start = len(text) - len(text.lstrip())
    key = _KEY.match(text, start)
    if not key or key[2].lower() not in _PROSE:
        return FrontMatter({}, {}, text, [])
    block, _, body = text[start:].partition("\n\n")
    if closing := _CLOSING.search(block):
        block, body = block[: closing.start()], text[start + closing.end() :]
    first = text.count("\n", 0, start) + 1
    front = _read(block, first, body)
    front.remarks.append(Remark(first, "the front matter should stand between two lines of ---"))
    return front


def _read(block: str, first: int, body: str) -> FrontMatter:
    if len(block) > _CHARACTERS:
        raise UnreadableError(
            first, f"the front matter has over {_CHARACTERS:,} characters", "Move its text below the ---."
        )
    if conflict := _CONFLICT.search(block):
        line = first + block.count("\n", 0, conflict.start())
        raise UnreadableError(line, "the front matter holds a merge conflict", "Resolve it.")
    block = textwrap.dedent(
        re.sub(r"(?m)^[\t\xa0 ]+", lambda indent: " " * len(indent[0].expandtabs(2)), block)
    )
    whole = _mapping(block)
    values = {_canonical(key): value for key, value in (whole or {}).items()}
    lines: dict[str, int] = {}
    remarks = []
    for entry in _entries(block, first, strict=whole is None):
        if whole is not None and entry.key not in values:
            continue  # a line within a quoted value
        if entry.key in lines:
            remarks.append(Remark(entry.line, f"{entry.key} is given twice, and the last one counts"))
        lines[entry.key] = entry.line
        written = "\n".join(entry.written).strip(" \t\xa0")
        alone = values if whole is not None else _mapping(f"{entry.key}: {written}\n")
        if alone is None or (entry.key in _PROSE and _misread(written, alone.get(entry.key))):
            values[entry.key] = _as_written(written)
            remarks.append(
                Remark(entry.line, f"{entry.key} needs quoting to be YAML, and is read as it stands")
            )
        else:
            values[entry.key] = alone.get(entry.key)
    return FrontMatter(values, lines, body, remarks)


def _entries(block: str, first: int, *, strict: bool) -> list[_Entry]:
    entries: list[_Entry] = []
    for number, line in enumerate(block.split("\n"), first):
        if key := _KEY.fullmatch(line):
            entries.append(_Entry(_canonical(key[2]), number, [key[3]]))
        elif line.startswith("#"):
            # After a blank line this is a heading, and the --- that was found is a rule in the body.
            if strict and entries and len(entries[-1].written) > 1 and not entries[-1].written[-1].strip():
                after = [rest for rest in block.split("\n")[number - first :] if rest.strip()[:1] not in "#"]
                if not after or not _KEY.fullmatch(after[0]):
                    raise UnreadableError(
                        number, "the front matter is not closed before this heading", "Put --- above it."
                    )
        elif entries:
            entries[-1].written.append(line)
        elif strict and line.strip():
            raise UnreadableError(number, "this line of the front matter has no key", "Write `key: value`.")
    return entries


def _canonical(key: str) -> str:
    return key.lower() if key.lower() in (*_PROSE, "category", "metadata") else key


def _misread(written: str, value: object) -> bool:
    """Valid YAML that is not what its writer meant: `Fix bug #12` would end at `bug`."""
    if written.startswith(TYPOGRAPHIC_QUOTES):
        return _as_written(written) != " ".join(written.split())
    if isinstance(value, str):
        return written[:1] not in "\"'|>" and bool(re.search(r"(^|\s)#\S|^[!&]", written))
    return isinstance(value, dict) or written.startswith("[")


def _as_written(written: str) -> str:
    text = " ".join(re.sub(r"^[|>][+-]?\s", "", written).split())
    if len(text) < 2 or _QUOTES.get(text[0]) != text[-1]:
        return text
    # In `"this" or "that"` the first quote ends early, and the outer two are no pair.
    before, inner, after = text[1:-1].partition(text[-1])
    ends_early = inner and text[0] not in before and not after[:1].isalnum()
    return text if ends_early else text[1:-1]


def _mapping(block: str) -> dict[str, Any] | None:
    # libyaml is much faster, and would overflow the C stack on very deep nesting, which takes a long block.
    fast = yaml.__with_libyaml__ and len(block) < _SHALLOW_CHARACTERS
    try:
        node = yaml.compose(block, yaml.CBaseLoader if fast else yaml.BaseLoader)
        value = {} if node is None else _value(node, set())
    except (yaml.YAMLError, RecursionError, ValueError):
        return None
    return value if isinstance(value, dict) else None


def _value(node: yaml.Node, seen: set[int], depth: int = 0) -> Any:
    """Text stays text, where YAML would make `no` false and `1.10` a smaller number."""
    if id(node) in seen or depth > _DEEPEST:
        raise ValueError("Aliases and deep nesting can stand for more than can be stored.")
    seen.add(id(node))
    if isinstance(node, yaml.MappingNode):
        return {
            str(_value(key, seen, depth + 1)): _value(value, seen, depth + 1) for key, value in node.value
        }
    if isinstance(node, yaml.SequenceNode):
        return [_value(item, seen, depth + 1) for item in node.value]
    assert isinstance(node, yaml.ScalarNode)
    if not node.style and re.fullmatch(r"0|[1-9][0-9]{0,14}", node.value):
        return int(node.value)
    if not node.style and node.value in _CONSTANTS:
        return _CONSTANTS[node.value]
    # JSON writes an emoji as two escapes, which YAML leaves apart.
    return storable(node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
