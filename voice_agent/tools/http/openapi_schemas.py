"""The schemas of an OpenAPI document, written out as JSON Schema that stands alone."""

from typing import Any
from urllib.parse import unquote

from policy.errors import InvalidInputError

Node = dict[str, Any]

_KEPT = (
    *("type", "format", "pattern", "minimum", "maximum", "multipleOf"),
    *("minLength", "maxLength", "minItems", "maxItems", "uniqueItems", "const", "default"),
)
_SCALARS = (str, int, float, bool, type(None))
_DEPTH = 6
_DESCRIPTION_CHARACTERS = 200
# For each operation. A few lines of references or YAML aliases can stand for millions.
_NODES = 5000
_HOPS = 20


def resolved(document: Node, node: Any) -> Node:
    """What a `$ref` points to, with the keys beside it. Nothing is ever opened or fetched."""
    for _ in range(_HOPS):
        if not isinstance(node, dict):
            return {}
        if not isinstance(reference := node.get("$ref"), str):
            return node
        if not reference.startswith("#/"):
            raise InvalidInputError(
                "It refers to another file or host, which is not followed.",
                "Bundle the description into one file.",
            )
        target: Any = document
        try:
            for step in reference.split("/")[1:]:
                key = unquote(step).replace("~1", "/").replace("~0", "~")
                target = target[int(key)] if isinstance(target, list) else target[key]
        except (LookupError, ValueError, TypeError):
            raise InvalidInputError(f"It refers to {reference[:100]}, which the description lacks.") from None
        beside = {key: value for key, value in node.items() if key != "$ref"}
        node = target | beside if isinstance(target, dict) else {}
    raise InvalidInputError("Its references go round in a circle.")


def prose(value: Any, characters: int) -> str:
    text = " ".join(value.split()) if isinstance(value, str) else ""
    return text if len(text) <= characters else f"{text[: characters - 1]}…"


class Inliner:
    """What is deeper than a model needs, or repeats itself, is left open for the server to check."""

    def __init__(self, document: Node) -> None:
        self._document = document
        self._nodes = 0

    def schema(self, given: Any, depth: int = 0, within: tuple[str, ...] = ()) -> Node:
        self._nodes += 1
        if self._nodes > _NODES:
            raise InvalidInputError("Its parameters are too large for a prompt.")
        node = resolved(self._document, given)
        reference = given.get("$ref") if isinstance(given, dict) else None
        plain = _keywords(node)
        if depth > _DEPTH or reference in within:
            return plain
        within = (*within, reference) if isinstance(reference, str) else within
        if isinstance(members := node.get("properties"), dict):
            plain["properties"] = {
                str(name): self.schema(inner, depth + 1, within)
                for name, inner in members.items()
                if not resolved(self._document, inner).get("readOnly")
            }
            plain.setdefault("type", "object")
        if "items" in node:
            plain["items"] = self.schema(node["items"], depth + 1, within)
        if isinstance(more := node.get("additionalProperties"), dict):
            plain["additionalProperties"] = self.schema(more, depth + 1, within)
        required = [str(name) for name in listed(node.get("required")) if isinstance(name, _SCALARS)]
        for part in listed(node.get("allOf")):
            inner = self.schema(part, depth, within)
            required += inner.pop("required", ())
            if members := inner.pop("properties", {}) | plain.get("properties", {}):
                plain["properties"] = members
            plain = inner | plain
        if required := [
            name for name in dict.fromkeys(required) if name in plain.get("properties", required)
        ]:
            plain["required"] = required
        # Cut down, several alternatives may fit where the document has exactly one.
        if alternatives := listed(node.get("oneOf") or node.get("anyOf")):
            plain["anyOf"] = [self.schema(one, depth + 1, within) for one in alternatives]
        return plain


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _keywords(node: Node) -> Node:
    plain = {key: node[key] for key in _KEPT if node.get(key) is not None and isinstance(node[key], _SCALARS)}
    if kinds := [one for one in listed(node.get("type")) if isinstance(one, str)]:
        plain["type"] = kinds
    if values := [one for one in listed(node.get("enum")) if isinstance(one, _SCALARS)]:
        # Descriptions often leave the quotes off a text's values.
        as_text = plain.get("type") == "string"
        plain["enum"] = [
            str(one).lower() if as_text and isinstance(one, int | float) else one for one in values
        ]
    if description := prose(node.get("description"), _DESCRIPTION_CHARACTERS):
        plain["description"] = description
    for bound, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        # In OpenAPI 3.0 it is a switch on the bound, and in 3.1 a number.
        if node.get(exclusive) is True and bound in plain:
            plain[exclusive] = plain.pop(bound)
        elif type(node.get(exclusive)) in (int, float):
            plain[exclusive] = node[exclusive]
    if node.get("nullable") is True and isinstance(plain.get("type"), str):
        plain["type"] = [plain["type"], "null"]
    return plain
