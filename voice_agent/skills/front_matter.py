"""The block of keys at the top of a SKILL.md. It should be YAML, and often only looks like it."""

import re
from typing import Any, NamedTuple

import yaml

from knowledge.text import storable
from voice_agent.runtime import nesting

_CHARACTERS = 64 * 1024
_SHALLOW_CHARACTERS = 1500
_DEEPEST = 20
_OPENING = re.compile(r"\s*+---[^\S\n]*\n")
_CLOSING = re.compile(r"^---[^\S\n]*$", re.M)
_KEY = re.compile(r"([\"']?)([\w.-]+)\1[^\S\n]*:(?!//)(.*)")
_CONFLICT = re.compile(r"^(<{7}|>{7}) ", re.M)
_PROSE = ("name", "description")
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
    return bool(_OPENING.match(text))


def split(text: str) -> FrontMatter:
    if not (opening := _OPENING.match(text)):
        return FrontMatter({}, {}, text, [])
    first = opening[0].count("\n") + 1
    if not (closing := _CLOSING.search(text, opening.end())):
        raise UnreadableError(first - 1, "the front matter is never closed", "End it with a line of ---.")
    return _read(text[opening.end() : closing.start()], first, text[closing.end() :])


def _read(block: str, first: int, body: str) -> FrontMatter:
    if len(block) > _CHARACTERS:
        raise UnreadableError(
            first, f"the front matter has over {_CHARACTERS:,} characters", "Move its text below the ---."
        )
    if conflict := _CONFLICT.search(block):
        line = first + block.count("\n", 0, conflict.start())
        raise UnreadableError(line, "the front matter holds a merge conflict", "Resolve it.")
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
        written = "\n".join(entry.written).strip(" \t")
        alone = values if whole is not None else _mapping(f"{entry.key}: {written}\n")
        if alone is None or (entry.key in _PROSE and _misread(written, alone.get(entry.key))):
            values[entry.key] = " ".join(written.split())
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
    return key.lower() if key.lower() in _PROSE else key


def _misread(written: str, value: object) -> bool:
    """Valid YAML that is not what its writer meant: `Fix bug #12` would end at `bug`."""
    if isinstance(value, str):
        return written[:1] not in "\"'|>" and bool(re.search(r"(^|\s)#\S|^[!&]", written))
    return isinstance(value, dict) or written.startswith("[")


def _mapping(block: str) -> dict[str, Any] | None:
    # libyaml is much faster, and would overflow the C stack on very deep nesting, which takes a long block.
    fast = yaml.__with_libyaml__ and len(block) < _SHALLOW_CHARACTERS
    try:
        nesting.check_yaml(block, libyaml=fast)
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
