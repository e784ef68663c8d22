"""The operations of an OpenAPI 3 document, as tools. One that cannot be a tool says why, and spoils no other."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple, get_args
from urllib.parse import urljoin

from policy.errors import InvalidInputError
from voice_agent.tools.http.openapi_schemas import Inliner, Node, listed, prose, resolved
from voice_agent.tools.http.operation import PLACEHOLDER, Method, Operation, Parameter, Place, may_be_a_header
from voice_agent.tools.http.service import BASIC, BEARER

_FORM = "application/x-www-form-urlencoded"
_JSON = re.compile(r"application/([\w.-]+\+)?json|\*/\*")
_SEPARATORS = {"form": ",", "spaceDelimited": " ", "pipeDelimited": "|"}
_MOST_OPERATIONS = 5000
# OpenAPI has these ignored as parameters.
_IGNORED_HEADERS = ("accept", "content-type", "authorization")


class Candidate(NamedTuple):
    name: str
    method: str
    path: str
    summary: str
    # Either the one, or why not.
    operation: Operation | None
    problem: str | None
    # Where it wants a secret, if it does.
    secret_in: str | None
    # A public server chose its address, which therefore has to be public too.
    named_outside: bool = False


def candidates(document: Node, base_url: str | None = None, fetched_from: str = "") -> list[Candidate]:
    """`base_url` takes the place of the document's servers."""
    found: dict[str, Candidate] = {}
    for path, method, item, node in _operations(document):
        name = wanted = _name(node.get("operationId")) or _name(f"{method.lower()} {path}")
        for number in range(2, _MOST_OPERATIONS):
            if name not in found:
                break
            name = f"{wanted}_{number}"
        summary = prose(node.get("summary"), 200) or prose(node.get("description"), 200)
        operation, problem, secret_in = None, None, None
        try:
            item = resolved(document, item)
            secret_in = _secret_in(document, node)
            url = (base_url or _server(document, item, node, fetched_from)).strip().rstrip("/") + path
            operation = _operation(document, name, method, url, item, node, secret_in).checked()
        except InvalidInputError as error:
            problem = str(error)
        except (RecursionError, TypeError, ValueError):
            problem = "It is malformed, or has over 200 parameters."
        found[name] = Candidate(name, method, prose(path, 200), summary, operation, problem, secret_in)
        if len(found) > _MOST_OPERATIONS:
            raise InvalidInputError(f"The description has over {_MOST_OPERATIONS:,} operations.")
    if not found:
        raise InvalidInputError("The description has no operations under `paths`.", "Check the file.")
    return list(found.values())


def _operations(document: Node) -> Iterator[tuple[str, str, Any, Node]]:
    paths = document.get("paths")
    for path, item in paths.items() if isinstance(paths, dict) else ():
        if not (isinstance(path, str) and path.startswith("/")):
            continue
        try:
            whole = resolved(document, item)
        except InvalidInputError:
            # So that it is listed, with its problem.
            yield path, "", item, {}
            continue
        for method in get_args(Method):
            if isinstance(node := whole.get(method.lower()), dict):
                yield path.partition("#")[0], method, whole, node


def _name(given: Any) -> str:
    return re.sub(r"[^A-Za-z0-9.-]+", "_", given).strip("_.-")[:90] if isinstance(given, str) else ""


def _server(document: Node, item: Node, node: Node, fetched_from: str) -> str:
    servers = listed(node.get("servers")) or listed(item.get("servers")) or listed(document.get("servers"))
    urls = []
    for server in (resolved(document, one) for one in servers or [{}]):
        url = str(server.get("url", "/"))
        for name, variable in resolved(document, server.get("variables")).items():
            url = url.replace(f"{{{name}}}", str(resolved(document, variable).get("default", "")))
        urls.append(urljoin(fetched_from, url))
    # A secret should not travel in the clear where the same server has TLS.
    secure = urls[0].replace("http://", "https://", 1)
    if not urls[0].startswith(("http://", "https://")):
        raise InvalidInputError("The description names no server.", "Give a base URL (--base-url).")
    return secure if secure in urls else urls[0]


def _secret_in(document: Node, node: Node) -> str | None:
    schemes = resolved(document, resolved(document, document.get("components")).get("securitySchemes"))
    for requirement in listed(node.get("security", document.get("security"))):
        for name in resolved(document, requirement):
            scheme = resolved(document, schemes.get(name))
            if scheme.get("type") == "apiKey" and scheme.get("in") in (Place.HEADER, Place.QUERY):
                return f"{scheme['in']}:{scheme.get('name')}"
            if scheme.get("type") in ("http", "oauth2", "openIdConnect"):
                return BASIC if str(scheme.get("scheme")).lower() == BASIC else BEARER
    return None


def _operation(
    document: Node, name: str, method: str, url: str, item: Node, node: Node, secret_in: str | None
) -> Operation:
    inliner = Inliner(document)
    given = [
        resolved(document, one) for one in (*listed(item.get("parameters")), *listed(node.get("parameters")))
    ]
    # The operation's own take the place of its path's.
    distinct = {f"{one.get('in')}:{one.get('name')}": one for one in given}
    parameters = [
        parameter
        for key, one in distinct.items()
        if key.lower() != (secret_in or "").lower() and (parameter := _parameter(inliner, one))
    ]
    in_path = {one.name for one in parameters if one.place is Place.PATH}
    unlisted = [one for one in dict.fromkeys(PLACEHOLDER.findall(url)) if one not in in_path]
    parameters += [Parameter(name=one, place=Place.PATH) for one in unlisted]
    body, form = ([], False) if method == "GET" else _body(document, inliner, node.get("requestBody"))
    texts = dict.fromkeys(filter(None, (prose(node.get(key), 700) for key in ("summary", "description"))))
    return Operation.model_validate(
        {
            "name": name,
            "description": "\n".join(texts) or name,
            "method": method,
            "url": url,
            "parameters": [*parameters, *body],
            "form": form,
        }
    )


def _parameter(inliner: Inliner, node: Node) -> Parameter | None:
    """None for one that can be done without."""
    name, place, required = str(node.get("name")), node.get("in"), node.get("required") is True
    if place not in (Place.PATH, Place.QUERY, Place.HEADER, "cookie", "querystring"):
        raise InvalidInputError(f"Its parameter {name[:60]} has an `in` that OpenAPI does not have.")
    if place == Place.HEADER and name.lower() in _IGNORED_HEADERS:
        return None
    style = node.get("style", "form" if place == Place.QUERY else "simple")
    schema = inliner.schema(node.get("schema", {"type": "string"}))
    sendable = (
        place in (Place.PATH, Place.QUERY, Place.HEADER)
        and "content" not in node
        and style in (*_SEPARATORS, "simple", "deepObject")
        and (schema.get("type") != "object" or style == "deepObject")
        and (place != Place.HEADER or may_be_a_header(name))
    )
    if not sendable:
        if required or place == Place.PATH:
            raise InvalidInputError(f"Its parameter {name[:60]} is of a kind that cannot be sent.")
        return None
    repeated = node.get("explode", style == "form") or place != Place.QUERY
    return Parameter.model_validate(
        {
            "name": name,
            "place": place,
            "json_schema": schema,
            "description": prose(node.get("description"), 300),
            "required": required or place == Place.PATH,
            "separator": None if repeated else _SEPARATORS.get(style),
        }
    )


def _body(document: Node, inliner: Inliner, given: Any) -> tuple[list[Parameter], bool]:
    """Its parameters, and whether it is a form."""
    node = resolved(document, given)
    content = resolved(document, node.get("content"))
    offered = {str(kind).partition(";")[0].strip().lower(): media for kind, media in content.items()}
    usable = [
        kind for kind in ("application/json", *filter(_JSON.fullmatch, offered), _FORM) if kind in offered
    ]
    if not usable:
        if offered:
            raise InvalidInputError(f"Its body is {next(iter(offered))[:60]}, and neither JSON nor a form.")
        return [], False
    kind = usable[0]
    schema = inliner.schema(resolved(document, offered[kind]).get("schema"))
    typed = []
    if kind not in ("application/json", "*/*", _FORM):
        typed = [Parameter(name="Content-Type", place=Place.HEADER, fixed=kind)]
    if kind != _FORM and ("anyOf" in schema or not schema.get("properties")):
        required = node.get("required") is True
        return [
            Parameter(name="body", place=Place.WHOLE_BODY, json_schema=schema, required=required),
            *typed,
        ], False
    if "anyOf" in schema and not schema.get("properties"):
        raise InvalidInputError("Its form has alternatives, and no fields of its own.")
    members = [
        Parameter(name=name, place=Place.BODY, json_schema=inner, required=name in schema.get("required", ()))
        for name, inner in schema.get("properties", {}).items()
    ]
    return [*members, *typed], kind == _FORM
