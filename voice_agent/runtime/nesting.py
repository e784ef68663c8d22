"""Refusing a document that is nested too deeply, before a parser spends seconds or its stack on it."""

import contextlib
import re
from dataclasses import dataclass
from typing import Any

import yaml

_DEEPEST = 100
# json5 takes many frames of the stack for each level.
_DEEPEST_JSON5 = 20
_DEEP = "is nested more than {} levels deep"
# What a document may stand for once its aliases are written out: so many characters, and so many times its length.
_EXPANDED, _TIMES = 1_000_000, 20
_JSON5_TOKEN = re.compile(r"""(["'])(?:\\.|(?!\1).)*+\1?|//[^\n]*|/\*.*?(?:\*/|\Z)|[\[\]{}]""", re.S)


class TooDeepError(ValueError):
    """Its text follows the document's name."""

    def __init__(self, cause: str, line: int) -> None:
        super().__init__(cause)
        self.line = line


class _PythonLoader(yaml.BaseLoader):
    def fetch_flow_collection_start(self, TokenClass: Any) -> None:
        # The scanner reads far ahead of its events, and looks at every open bracket for each token.
        if self.flow_level >= _DEEPEST:
            raise TooDeepError(_DEEP.format(_DEEPEST), self.line + 1)
        super().fetch_flow_collection_start(TokenClass)


@dataclass
class _Node:
    anchor: str | None = None
    size: int = 1
    depth: int = 0


def check_yaml(text: str, *, libyaml: bool = False) -> None:
    """Say which parser will read it, since the two stop at different mistakes. Those are left for it to report."""
    path, anchors = [_Node()], dict[str, _Node]()
    most = _EXPANDED + _TIMES * len(text)
    with contextlib.suppress(yaml.YAMLError):
        for event in yaml.parse(text, yaml.CBaseLoader if libyaml else _PythonLoader):
            line = event.start_mark.line + 1 if event.start_mark else 1
            if isinstance(event, yaml.CollectionStartEvent):
                path.append(_Node(event.anchor, depth=1))
                if event.anchor:
                    # Until it ends, an alias to it is a circle.
                    anchors[event.anchor] = _Node(size=most + 1)
                node = _Node(size=0)
            elif isinstance(event, yaml.CollectionEndEvent):
                node = path.pop()
            elif isinstance(event, yaml.ScalarEvent):
                node = _Node(event.anchor, 1 + len(event.value))
            elif isinstance(event, yaml.AliasEvent):
                node = anchors.get(event.anchor or "", _Node())
            else:
                continue
            if node.anchor:
                anchors[node.anchor] = node
            path[-1].size += node.size
            path[-1].depth = max(path[-1].depth, node.depth + 1)
            if len(path) - 1 + node.depth > _DEEPEST:
                raise TooDeepError(_DEEP.format(_DEEPEST), line)
            if path[-1].size > most:
                raise TooDeepError("repeats too much of itself by aliases", line)


def check_json5(text: str) -> None:
    """Python's own JSON parser needs no such check: it raises RecursionError at once."""
    depth = 0
    for token in _JSON5_TOKEN.finditer(text):
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if depth > _DEEPEST_JSON5:
            raise TooDeepError(_DEEP.format(_DEEPEST_JSON5), text.count("\n", 0, token.start()) + 1)
