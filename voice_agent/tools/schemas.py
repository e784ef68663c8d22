"""A tool's JSON Schema, twice: whole for checking arguments, and cut down to what every provider takes."""

import json
import re
from typing import Any
from urllib.parse import unquote

from jsonschema import Draft7Validator, Draft202012Validator, SchemaError, ValidationError
from jsonschema.exceptions import best_match
from jsonschema.validators import extend, validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable

Schema = dict[str, Any]

# What these say still helps the model, so it is told in words.
_HINTS = ("format", "pattern", "default", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
# llama.cpp turns a length into as many rules of a grammar, and gives up on every tool at 2,000.
_LENGTHS = ("minLength", "maxLength", "minItems", "maxItems")
_LONGEST = 1000
_NUMBERS = ("minimum", "maximum", *_LENGTHS)
_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number"}
_DEPTH = 8
_NODES = 5000
_CHARACTERS = 30_000


class _Unusable(Exception):
    pass


def problem(schema: Schema) -> str | None:
    """Why no model can be offered a tool with this schema."""
    try:
        _dialect(schema).check_schema(schema, format_checker=None)
        if len(json.dumps(adapted(schema), allow_nan=False)) > _CHARACTERS:
            return "its schema is too large for a prompt"
    except SchemaError as error:
        return f"its schema is not valid JSON Schema, at {error.json_path}"[:200]
    except _Unusable as unusable:
        return f"its schema {unusable}"
    except (RecursionError, ValueError, TypeError, AttributeError):
        return "its schema cannot be read"
    return None


def violation(schema: Schema, arguments: object) -> str | None:
    """How the arguments break the whole schema, if they do. No reference is ever fetched."""
    if not isinstance(arguments, dict):
        return "they must be a JSON object"
    dialect = extend(_dialect(schema), {"pattern": _pattern})  # type: ignore[no-untyped-call]
    try:
        error = best_match(dialect(schema, registry=Registry()).iter_errors(arguments))
    except (Unresolvable, RecursionError, re.error):
        return "the schema cannot be applied to them"
    if error is None:
        return None
    return f"{error.json_path}: {error.message}"[:300]


def adapted(schema: Schema) -> Schema:
    """References are written out, and keywords that some provider rejects are left out."""
    top = _Adapter(schema).adapt(schema, ())
    # Providers want a plain object at the top, so alternatives there become optional arguments.
    for alternative in top.pop("anyOf", ()):
        top["properties"] = alternative.get("properties", {}) | top.get("properties", {})
    if top.get("type", "object") != "object":
        raise _Unusable("does not describe an object")
    kept: Schema = {key: top[key] for key in ("required", "additionalProperties") if key in top}
    return {"type": "object", "properties": top.get("properties", {}), **kept}


class _Adapter:
    def __init__(self, root: Schema) -> None:
        self._root = root
        self._nodes = 0

    def adapt(self, node: object, within: tuple[str, ...], depth: int = 0) -> Schema:
        if (count := self._nodes + 1) > _NODES:
            raise _Unusable("is too large for a prompt")
        self._nodes = count
        if not isinstance(node, dict) or depth > _DEPTH:
            return {}
        if isinstance(reference := node.get("$ref"), str):
            target = self._follow(reference)
            if reference in within:
                return {"type": target["type"]} if target.get("type") == "object" else {}
            beside = {key: value for key, value in node.items() if key != "$ref"}
            return self.adapt(target | beside, (*within, reference), depth)
        plain = _scalar_keywords(node)
        if isinstance(kinds := node.get("type"), list):
            return (
                self._with_hints(plain, node) if not kinds else self._one_of_types(node, kinds, within, depth)
            )
        if isinstance(node.get("properties"), dict):
            plain["properties"] = {
                name: self.adapt(inner, within, depth + 1) for name, inner in node["properties"].items()
            }
            plain.setdefault("type", "object")
        if plain.get("type") == "array":
            plain["items"] = self.adapt(node.get("items"), within, depth + 1)
        for part in node.get("allOf", ()):
            plain = _merged(plain, self.adapt(part, within, depth + 1))
        if isinstance(node.get("required"), list):
            plain = _merged(
                plain, {"required": [n for n in node["required"] if n in plain.get("properties", ())]}
            )
        alternatives = [
            self.adapt(one, within, depth + 1) for one in node.get("anyOf") or node.get("oneOf") or ()
        ]
        if alternatives and all(alternatives):
            plain["anyOf"] = alternatives
        return self._with_hints(plain, node)

    def _one_of_types(self, node: Schema, kinds: list[str], within: tuple[str, ...], depth: int) -> Schema:
        real = [kind for kind in kinds if kind != "null"] or kinds
        alternatives = [self.adapt(node | {"type": kind}, within, depth) for kind in real]
        return alternatives[0] if len(alternatives) == 1 else {"anyOf": alternatives}

    def _with_hints(self, plain: Schema, node: Schema) -> Schema:
        hints = [f"{key}: {json.dumps(node[key])}" for key in _HINTS if node.get(key) is not None]
        hints += [f"{key}: {plain.pop(key)}" for key in _LENGTHS if plain.get(key, 0) > _LONGEST]
        if hints:
            plain["description"] = f"{plain.get('description', '')} ({', '.join(hints)})".strip()
        return plain

    def _follow(self, reference: str) -> Schema:
        if reference != "#" and not reference.startswith("#/"):
            raise _Unusable("refers to a document outside itself")
        target: Any = self._root
        try:
            for step in reference.split("/")[1:]:
                key = unquote(step).replace("~1", "/").replace("~0", "~")
                target = target[int(key)] if isinstance(target, list) else target[key]
        except (LookupError, ValueError, TypeError):
            raise _Unusable("refers to a part that it does not have") from None
        return target if isinstance(target, dict) else {}


def _scalar_keywords(node: Schema) -> Schema:
    plain = {key: node[key] for key in ("type", "description") if isinstance(node.get(key), str)}
    plain |= {key: node[key] for key in _NUMBERS if type(node.get(key)) in (int, float)}
    if node.get("additionalProperties") is False and "patternProperties" not in node:
        plain["additionalProperties"] = False
    values = [node["const"]] if "const" in node else node.get("enum", ())
    values = [value for value in values if value is not None]
    if values and all(type(value) in _TYPES for value in values):
        plain["enum"] = values
        if len({type(value) for value in values}) == 1:
            plain.setdefault("type", _TYPES[type(values[0])])
    return plain


def _merged(first: Schema, second: Schema) -> Schema:
    merged = second | first
    if properties := second.get("properties", {}) | first.get("properties", {}):
        merged["properties"] = properties
    merged["required"] = list(dict.fromkeys([*first.get("required", ()), *second.get("required", ())]))
    return {key: value for key, value in merged.items() if value != []}


def _dialect(schema: Schema) -> Any:
    # Servers that name no dialect often mean draft 7, where a list under `items` describes a tuple.
    default = Draft7Validator if '"items": [' in json.dumps(schema) else Draft202012Validator
    return validator_for(schema, default=default) if isinstance(schema.get("$schema"), str) else default


def _pattern(validator: Any, pattern: str, instance: object, schema: Schema) -> list[ValidationError]:
    """A pattern that only JavaScript can read is left for the server to apply."""
    try:
        fits = not isinstance(instance, str) or re.search(pattern, instance) is not None
    except re.error:
        fits = True
    return [] if fits else [ValidationError(f"{instance!r} does not match {pattern!r}")]
