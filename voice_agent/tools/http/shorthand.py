"""Parameters as they are written on the command line."""

import re
from collections.abc import Sequence
from typing import Any

from policy.errors import InvalidInputError
from voice_agent.tools.http.operation import PLACEHOLDER, Parameter, Place

_TYPES: dict[str, dict[str, Any]] = {
    **{name: {"type": name} for name in ("string", "integer", "number", "boolean", "object")},
    "text": {"type": "string"},
    "yes_no": {"type": "boolean"},
    "date": {"type": "string", "format": "date", "pattern": r"^\d{4}-\d{2}-\d{2}$"},
}
TYPES = "string, integer, number, boolean, date, object or a|b|c, and with [] after it a list of those"
_PLACES = (Place.PATH, Place.QUERY, Place.HEADER, Place.BODY)


def parameters(
    method: str, url: str, declared: Sequence[str], bound: Sequence[str], fixed: Sequence[str]
) -> list[Parameter]:
    """A `{NAME}` in the URL that is not declared is a string."""
    in_path = PLACEHOLDER.findall(url.partition("?")[0])
    usual = Place.QUERY if method in ("GET", "DELETE") else Place.BODY

    def named(written: str) -> dict[str, Any]:
        prefix, _, rest = written.strip().partition(".")
        if rest and prefix in _PLACES:
            return {"name": rest, "place": Place(prefix)}
        return {"name": written.strip(), "place": Place.PATH if written.strip() in in_path else usual}

    found: list[dict[str, Any]] = []
    for written in declared:
        name, kind, description = [*written.split(":", 2), "", ""][:3]
        rest = {"json_schema": _schema(kind), "description": description.strip()}
        found.append(named(name.removesuffix("?")) | rest | {"required": not name.endswith("?")})
    for key, assignments in (("bound_to", bound), ("fixed", fixed)):
        for name, value in map(assignment, assignments):
            which = named(name)
            if not (same := [one for one in found if which.items() <= one.items()]):
                found += (same := [which])
            same[0][key] = value
    listed = {one["name"] for one in found if one["place"] is Place.PATH}
    found += [{"name": name, "place": Place.PATH} for name in dict.fromkeys(in_path) if name not in listed]
    return [Parameter(**one) for one in found]


def assignment(written: str) -> tuple[str, str]:
    name, separator, value = written.partition("=")
    if not (separator and name.strip()):
        raise InvalidInputError("A bound or fixed parameter has no value.", "Write it as NAME=VALUE.")
    return name.strip(), value.strip()


def _schema(written: str) -> dict[str, Any]:
    written = written.strip() or "string"
    if written.endswith("[]"):
        return {"type": "array", "items": _schema(written.removesuffix("[]"))}
    if len(choices := list(dict.fromkeys(filter(None, re.split(r"\s*\|\s*", written))))) > 1:
        return {"type": "string", "enum": choices}
    if written.lower() not in _TYPES:
        raise InvalidInputError(
            f"{written[:40]!r} is not a parameter's type.", f"Write NAME:TYPE:DESCRIPTION, of {TYPES}."
        )
    return _TYPES[written.lower()]
