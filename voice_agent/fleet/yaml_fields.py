"""Typed values out of a YAML file, each known by its line. Text stays as it was written: `id: 007` is not seven."""

import contextlib
import difflib
import math
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, Self

import yaml

from knowledge.text import storable
from policy.errors import InvalidInputError, VoiceAgentError
from voice_agent.runtime import nesting

_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_PLAIN_CHARACTERS = 10_000
# What comes along when a file is copied from a web page or a chat window.
_FENCES = re.compile(r"\A(\s*)```\w*[ \t]*$(.*)^```\s*\Z", re.S | re.M)
_NO_BREAK_SPACE = "\u00a0"


class Field:
    def __init__(self, path: Path, name: str, line: int, node: yaml.Node, warnings: list[str]) -> None:
        self.name = name
        self.place = f"{path}:{line}"
        self._path = path
        self._node = node
        self._warnings = warnings

    @classmethod
    def root(cls, path: Path, text: str, warnings: list[str], *, if_empty: str, if_several: str) -> Self:
        """`if_empty` and `if_several` are the remedies for a file with no document, and with more than one."""
        text = _FENCES.sub(r"\1\2", text.replace(_NO_BREAK_SPACE, " "))
        try:
            nesting.check_yaml(text)
            documents = [one for one in yaml.compose_all(text, yaml.SafeLoader) if one.value != ""]
        except yaml.MarkedYAMLError as error:
            # An unclosed quote or a missing colon is noticed only further down.
            mark = error.context_mark if "scanning a" in (error.context or "") else error.problem_mark
            remedy = (
                "Indent with spaces."
                if "\\t" in (error.problem or "")
                else "Quote text that starts with * or &."
                if re.search("alias|anchor", f"{error.context} {error.problem}")
                else "Check its indentation, and quote text that holds a colon."
            )
            raise InvalidInputError(
                f"{path}:{mark.line + 1 if mark else 1}: this is not YAML ({error.problem}).", remedy
            ) from None
        except yaml.reader.ReaderError as error:
            line = text.count("\n", 0, error.position) + 1
            raise InvalidInputError(f"{path}:{line}: there is a control character.", "Remove it.") from None
        except nesting.TooDeepError as error:
            raise InvalidInputError(f"{path}:{error.line}: it {error}.", "Check the file.") from None
        if not documents:
            raise InvalidInputError(f"{path}:1: the file is empty.", if_empty)
        if documents[1:]:
            line = documents[1].start_mark.line + 1
            raise InvalidInputError(f"{path}:{line}: a second document begins.", if_several)
        return cls(path, "", documents[0].start_mark.line + 1, documents[0], warnings)

    def error(self, cause: str, remedy: str) -> InvalidInputError:
        return InvalidInputError(f"{self.place}: {cause}", remedy)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self._node, yaml.MappingNode)

    @property
    def is_list(self) -> bool:
        return isinstance(self._node, yaml.SequenceNode)

    def fields(
        self, known: Collection[str] | None = None, forbidden: tuple[str, str] | None = None
    ) -> dict[str, "Field"]:
        """Without the empty ones. Others than the known are warned of. `forbidden` is a name, and its remedy."""
        return {name: field for name, field in self.entries(known, forbidden).items() if not field.is_empty}

    @property
    def is_empty(self) -> bool:
        return self._node.tag.endswith(":null")

    def strictly(
        self, known: Collection[str], elsewhere: Mapping[str, str] | None = None
    ) -> dict[str, "Field"]:
        """For a file in which nothing may be ignored. `elsewhere` has remedies for keys that are out of place."""
        found: dict[str, Field] = {}
        for written, field in self.entries().items():
            name = folded(written)
            if name not in known:
                remedy = (elsewhere or {}).get(name) or nearest(name, known)
                raise field.error(f"the key {written} is unknown here.", remedy)
            if name in found:
                raise field.error(f"{written} is given twice.", "Keep one.")
            if field.is_empty:
                raise field.error(
                    f"{written} has no value.", "Give it one, in quotes if it starts with #, or remove it."
                )
            found[name] = field
        return found

    def entries(
        self, known: Collection[str] | None = None, forbidden: tuple[str, str] | None = None
    ) -> dict[str, "Field"]:
        """As `fields`, with the empty ones."""
        if not self.is_mapping:
            raise self._wrong("a mapping", "Write one `key: value` a line, with a space after the colon.")
        merged: dict[str, Field] = {}
        found: dict[str, Field] = {}
        for key, node in self._node.value:
            name = storable(str(key.value)).strip() if isinstance(key, yaml.ScalarNode) else "?"
            field = self._part(f"{self.name}.{name}".lstrip("."), key, node)
            if key.tag.endswith(":merge") and node.end_mark.index <= key.start_mark.index:
                merged |= field.fields(known, forbidden)
            elif forbidden and name == forbidden[0]:
                raise field.error(f"{field.name} cannot be set.", forbidden[1])
            elif name in found:
                raise field.error(f"{field.name} is given twice.", "Keep one.")
            elif known is not None and name not in known:
                close = difflib.get_close_matches(name.lower(), known, 1, 0.7)
                hint = f" Did you mean {close[0]}?" if close else ""
                self._warnings.append(f"{field.place}: the field {field.name} is unknown, and ignored.{hint}")
            else:
                found[name] = field
        return merged | found

    def each(self) -> list["Field"]:
        """A list's items. Anything else is taken for a list of one."""
        if not self.is_list:
            return [self]
        return [self._part(self.name, node, node) for node in self._node.value]

    def text(self, *, or_number: bool = False) -> str:
        tag = self._node.tag.rpartition(":")[2]
        if not isinstance(self._node, yaml.ScalarNode) or (tag in ("int", "float", "bool") and not or_number):
            raise self._wrong("text", "Put it in quotes if it is meant as text.")
        return storable(self._node.value).strip()

    def texts(self) -> list[str]:
        if not isinstance(self._node, yaml.SequenceNode):
            raise self._wrong("a list", "Write it as [one, two].")
        return [self._part(f"each of {self.name}", node, node).text() for node in self._node.value]

    def prose(self) -> str:
        """Text, or a list of sentences."""
        if isinstance(self._node, yaml.SequenceNode):
            return "\n".join(f"- {one}" for one in self.texts())
        return self.text()

    def truth(self) -> bool:
        if not self._node.tag.endswith(":bool") or str(self._node.value).lower() not in _TRUTH:
            raise self._wrong("true or false", "Write one of the two, without quotes.")
        return _TRUTH[self._node.value.lower()]

    def number(self, most: float, *, whole: bool = False) -> float:
        try:
            value = float(self._node.value) if self._node.tag.endswith((":int", ":float")) else math.nan
        except (ValueError, TypeError):
            value = math.nan
        if not 0 < value <= most or (whole and not value.is_integer()):
            raise self._wrong(
                f"a {'whole ' * whole}number above 0, up to {most:.0f}", "Write digits alone, without quotes."
            )
        return value

    def plain(self) -> Any:
        """As JSON would hold it."""
        if self.is_mapping or isinstance(self._node, yaml.SequenceNode):
            written = yaml.serialize(self._node)
            if len(written) > _PLAIN_CHARACTERS or any(
                isinstance(one, yaml.AliasEvent) for one in yaml.parse(written)
            ):
                raise self.error(f"{self.name} is too large, or repeats a part by an alias.", "Write it out.")
        try:
            return yaml.safe_load(yaml.serialize(self._node))
        except (yaml.YAMLError, ValueError):
            raise self._wrong("plain values", "Use text, numbers, true and false.") from None

    def _part(self, name: str, at: yaml.Node, node: yaml.Node) -> "Field":
        return Field(self._path, name, at.start_mark.line + 1, node, self._warnings)

    def _wrong(self, wanted: str, remedy: str) -> InvalidInputError:
        # A value is not repeated: it may be a key that was pasted in the wrong place.
        kinds = {
            "map": "a mapping",
            "seq": "a list",
            "int": "this number",
            "float": "this number",
            "bool": "true or false",
            "null": "empty",
        }
        found = kinds.get(self._node.tag.rpartition(":")[2], "text")
        return self.error(f"{self.name or 'the file'} must be {wanted}, not {found}.", remedy)


def folded(word: str) -> str:
    """`Not-Contains` and `not contains` are `not_contains`."""
    return re.sub(r"[\s-]+", "_", word.strip().lower())


def nearest(word: str, known: Collection[str]) -> str:
    """The remedy for a word that is not among the known."""
    close = difflib.get_close_matches(word, known, 1, 0.7)
    return f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(known)}."


@contextlib.contextmanager
def located(place: str) -> Iterator[None]:
    """Errors from within name this place."""
    try:
        yield
    except VoiceAgentError as error:
        raise InvalidInputError(f"{place}: {error.cause}", error.remedy) from None
