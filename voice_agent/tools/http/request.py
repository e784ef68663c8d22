"""From a tool's arguments to its request. Whatever they hold, they stay values in the places that were declared."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlencode, urlsplit

from policy.errors import InvalidInputError, RefusedError
from voice_agent.tools import call_facts
from voice_agent.tools.http.operation import PLACEHOLDER, Operation, Parameter, Place
from voice_agent.tools.http.service import Service

# What the owner wrote in a URL stays as it is, if a URL may hold it.
_AS_WRITTEN = "%/:@!$&'()*+,;=?[]{}"
_URL_CHARACTERS = 8000


class Request(NamedTuple):
    method: str
    # Encoded.
    url: str
    headers: dict[str, str]
    body: bytes | None


def completed(operation: Operation, given: Mapping[str, Any], fact: Callable[[str], str]) -> dict[str, Any]:
    """With the bound values. One that is missing stops the call: without its filter, a search finds everyone."""
    values = dict(given)
    for name, one in operation.by_argument.items():
        if one.bound_to is not None:
            if not (value := fact(one.bound_to)):
                raise RefusedError(
                    f"It needs {call_facts.described(one.bound_to)}, which this session lacks."
                )
            values[name] = _typed(one, value)
    return values


def built(service: Service, operation: Operation, values: Mapping[str, Any]) -> Request:
    placed: dict[Place, list[tuple[Parameter, Any]]] = {place: [] for place in Place}
    for name, one in operation.by_argument.items():
        if one.fixed is not None:
            placed[one.place].append((one, _typed(one, one.fixed)))
        elif name in values and (values[name] is not None or one.place is Place.BODY or one.required):
            placed[one.place].append((one, values[name]))
    parts = urlsplit(operation.url)
    segments = {one.name: _segment(one, value) for one, value in placed[Place.PATH]}
    # The odd ones are the placeholders' names.
    pieces = enumerate(PLACEHOLDER.split(parts.path))
    path = "".join(segments[piece] if at % 2 else quote(piece, _AS_WRITTEN) for at, piece in pieces)
    pairs = [*_pairs_of(placed[Place.QUERY]), *service.secret_for(Place.QUERY).items()]
    query = "&".join(filter(None, [quote(parts.query, _AS_WRITTEN), urlencode(pairs, quote_via=quote)]))
    url = f"{service.origin}{path or '/'}{'?' * bool(query)}{query}"
    if len(url) > _URL_CHARACTERS:
        raise InvalidInputError("The arguments are too long for a URL.")
    body, media_type = _body(operation, placed)
    headers = {"accept": "application/json, text/*;q=0.9, */*;q=0.1", "user-agent": "voice-agent"}
    headers |= {"content-type": media_type} if media_type else {}
    headers |= {one.name.lower(): _header(one, value) for one, value in placed[Place.HEADER]}
    headers |= {name.lower(): value for name, value in service.secret_for(Place.HEADER).items()}
    return Request(operation.method, url, headers, body)


def _body(
    operation: Operation, placed: Mapping[Place, list[tuple[Parameter, Any]]]
) -> tuple[bytes | None, str]:
    if placed[Place.WHOLE_BODY]:
        return json.dumps(placed[Place.WHOLE_BODY][0][1]).encode(), "application/json"
    if not any(one.place is Place.BODY for one in operation.parameters):
        return None, ""
    if operation.form:
        return urlencode(list(_pairs_of(placed[Place.BODY]))).encode(), "application/x-www-form-urlencoded"
    return json.dumps({one.name: value for one, value in placed[Place.BODY]}).encode(), "application/json"


def _typed(one: Parameter, text: str) -> Any:
    """A bound or fixed value is text, and a JSON body may want a number."""
    kind = one.json_schema.get("type")
    if kind in ("integer", "number") and re.fullmatch(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]{1,17})?", text):
        return json.loads(text)
    return text == "true" if kind == "boolean" and text in ("true", "false") else text


def _text(value: Any, separator: str = ",") -> str:
    if isinstance(value, list):
        return separator.join(map(_text, value))
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _segment(one: Parameter, value: Any) -> str:
    """Encoding a slash is not enough: proxies decode a path before they resolve it, and some do so twice."""
    text = _text(value)
    for form in (text, unquote(text)):
        if not form.strip(". ") or re.search(r"[/\\]|^\.\.;", form) or not form.isprintable():
            raise InvalidInputError(
                f"{one.name} cannot be empty, be only dots, or hold a slash or a line break."
            )
    return quote(text, safe="")


def _header(one: Parameter, value: Any) -> str:
    if not ((text := _text(value)).isascii() and text.isprintable()):
        raise InvalidInputError(f"{one.name} can hold only plain ASCII, on one line.")
    return text.strip()


def _pairs_of(placed: list[tuple[Parameter, Any]]) -> Iterator[tuple[str, str]]:
    for one, value in placed:
        joined = one.separator and isinstance(value, list) and _text(value, one.separator)
        yield from _pairs(one.name, joined or value)


def _pairs(name: str, value: Any) -> Iterator[tuple[str, str]]:
    """An object's members go under its own name, so that none can pass for another parameter."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _pairs(f"{name}[{key}]", inner)
    elif isinstance(value, list):
        for position, inner in enumerate(value):
            yield from _pairs(f"{name}[{position}]" if isinstance(inner, dict) else name, inner)
    elif value is not None:
        yield name, _text(value)
