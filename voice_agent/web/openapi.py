"""The OpenAPI document, made from the routes and their models. `python -m voice_agent.web.openapi` prints it."""

import inspect
import json
import re
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any, get_args

from pydantic import TypeAdapter
from pydantic.json_schema import CoreModeRef, CoreRef, DefsRef, GenerateJsonSchema, JsonSchemaMode

from voice_agent.web.conflicts import SEEN
from voice_agent.web.editable import EDITABLE
from voice_agent.web.problems import Problem
from voice_agent.web.routing import Download, Route

_CLASS = re.compile(r"\b(?!voice_agent\.web\.)((?:\w+\.)*)(\w+)\.([A-Z_]\w*)")


class _Schemas(GenerateJsonSchema):
    def get_defs_ref(self, core_mode_ref: CoreModeRef) -> DefsRef:
        """Many modules have a `Status`. Each is named for its module, whichever others are in the document."""

        def qualified(found: re.Match[str]) -> str:
            if ".web." in found[0] or found[1].startswith("web."):
                return found[0]
            module = re.sub(r"ies$", "y", found[2]).removesuffix("s").title().replace("_", "")
            return f"{found[1]}{found[2]}.{'' if found[3].startswith(module) else module}{found[3]}"

        return super().get_defs_ref((CoreRef(_CLASS.sub(qualified, core_mode_ref[0])), core_mode_ref[1]))

    def field_is_required(self, field: Any, total: bool) -> bool:
        """A response has every key, but for those that are left out when they are empty."""
        always = self.mode == "serialization" and not field.get("serialization_exclude_if")
        return always or super().field_is_required(field, total)


def document(routes: Sequence[Route]) -> dict[str, Any]:
    wanted: list[tuple[Any, JsonSchemaMode, TypeAdapter[Any]]] = [
        ("problem", "serialization", TypeAdapter(Problem))
    ]
    for place, route in enumerate(routes):
        wanted += [((place, name), "validation", kind) for name, kind in route.in_path.items()]
        models = {"query": route.query, "body": route.body}
        wanted += [
            ((place, name), "validation", TypeAdapter(model)) for name, model in models.items() if model
        ]
        if route.result not in (type(None), Download):
            result = get_args(route.result)[0] if route.streams else route.result
            wanted.append(((place, "return"), "serialization", TypeAdapter(result)))
    made, shared = TypeAdapter.json_schemas(
        wanted, ref_template="#/components/schemas/{model}", schema_generator=_Schemas
    )
    schemas, paths = {key: schema for (key, _), schema in made.items()}, dict[str, Any]()
    queries = {
        schemas[place, "query"]["$ref"].rpartition("/")[2] for place, one in enumerate(routes) if one.query
    }
    for place, route in enumerate(routes):
        own = {key[1]: schema for key, schema in schemas.items() if key[0] == place}
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(route, own, shared["$defs"])
    return {
        "openapi": "3.1.0",
        "info": {"title": "voice-agent", "version": version("voice-agent")},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": {name: schema for name, schema in shared["$defs"].items() if name not in queries},
            "responses": {"Problem": _content("What went wrong.", "application/json", schemas["problem"])},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(route: Route, schemas: dict[str, Any], shared: dict[str, Any]) -> dict[str, Any]:
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": schemas[name]} for name in route.in_path
    ]
    if route.query:
        query = shared[schemas["query"]["$ref"].rpartition("/")[2]]
        parameters += [
            {
                "name": name,
                "in": "query",
                "required": name in query.get("required", ()),
                "schema": _not_null(schema),
            }
            for name, schema in query["properties"].items()
        ]
    if route.result is Download:
        success = {"200": _content("A file.", "*/*", {})}
    elif "return" in schemas:
        media_type = "text/event-stream" if route.streams else "application/json"
        success = {str(route.status): _content("Done.", media_type, schemas["return"])}
    else:
        success = {"204": {"description": "Done."}}
    summary, _, more = (inspect.getdoc(route.function) or "").partition("\n\n")
    operation = {
        "operationId": route.function.__name__,
        "tags": [route.tag],
        "summary": summary,
        "parameters": parameters,
        "responses": success | {"default": {"$ref": "#/components/responses/Problem"}},
    }
    more = f"{more}\n\nStaff may use it too.".strip() if route.staff else more
    operation |= {"description": more} if more else {}
    operation |= {"security": []} if route.public else {}
    if route.body:
        operation["requestBody"] = {
            "required": True,
            "content": {"application/json": {"schema": _body(route, schemas["body"], shared)}},
        }
    return operation


def _body(route: Route, schema: dict[str, Any], shared: dict[str, Any]) -> dict[str, Any]:
    if not (editable := EDITABLE.get(route.name)):
        return schema
    model: dict[str, Any] = shared[schema["$ref"].rpartition("/")[2]]
    seen = {
        "type": "object",
        "additionalProperties": True,
        "description": f"The {editable.what} as it was read. Nothing is saved if one of these is in it and has "
        f"changed since: {', '.join(editable.fields)}.",
    }
    return model | {"properties": model["properties"] | {SEEN: seen}}


def _not_null(schema: dict[str, Any]) -> dict[str, Any]:
    """A query has no null: the parameter is left out."""
    kinds = [one for one in schema.get("anyOf", ()) if one != {"type": "null"}]
    rest = {key: value for key, value in schema.items() if key != "anyOf" and value is not None}
    return rest | (kinds[0] if len(kinds) == 1 else {"anyOf": kinds} if kinds else {})


def _content(description: str, media_type: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"description": description, "content": {media_type: {"schema": schema}}}


if __name__ == "__main__":
    from voice_agent.web.api import ROUTES

    print(json.dumps(document(ROUTES)))
