import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from voice_agent.tools import schemas
from voice_agent.tools.builtin import BUILT_IN
from voice_agent.tools.mcp import tool_definitions

AWKWARD = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "$defs": {"node": {"type": "object", "properties": {"next": {"$ref": "#/$defs/node"}}}},
    "type": "object",
    "oneOf": [
        {"properties": {"id": {"type": "integer", "exclusiveMinimum": 0}}, "required": ["id"]},
        {
            "properties": {"url": {"type": "string", "format": "uri", "pattern": "^\\p{L}"}},
            "required": ["url"],
        },
    ],
    "allOf": [{"properties": {"kind": {"const": "a"}}, "required": ["kind"]}],
    "properties": {
        "tags": {"type": "array"},
        "tree": {"$ref": "#/$defs/node"},
        "not": {"type": ["string", "null"]},
    },
    "patternProperties": {"^x-": {}},
    "not": {"required": ["forbidden"]},
}


def test_m6_a_schema_is_adapted_for_providers_and_still_checked_whole():
    assert schemas.problem(AWKWARD) is None
    assert schemas.adapted(AWKWARD) == {
        "type": "object",
        "required": ["kind"],
        "properties": {
            "id": {"type": "integer", "description": "(exclusiveMinimum: 0)"},
            "url": {"type": "string", "description": '(format: "uri", pattern: "^\\\\p{L}")'},
            "kind": {"type": "string", "enum": ["a"]},
            "tags": {"type": "array", "items": {}},
            "tree": {"type": "object", "properties": {"next": {"type": "object"}}},
            "not": {"type": "string"},
        },
    }
    assert schemas.violation(AWKWARD, {"kind": "a", "url": "x"}) is None
    for wrong in ({"kind": "a", "id": 0}, {"kind": "a", "id": 1, "forbidden": 1}, {"id": 1}, []):
        assert schemas.violation(AWKWARD, wrong)


@pytest.mark.parametrize(
    ("schema", "reason"),
    [
        ({"type": "object", "properties": {"a": {"$ref": "file:///schema.json"}}}, "outside itself"),
        ({"type": "object", "properties": {"a": {"$ref": "#/$defs/gone"}}}, "does not have"),
        ({"type": "object", "properties": {"a": {"type": "text"}}}, "not valid JSON Schema"),
        ({"type": "array"}, "not describe an object"),
        ({"type": "object", "properties": {f"p{n}": {"type": "string"} for n in range(2000)}}, "too large"),
    ],
)
def test_m6_a_schema_that_cannot_be_adapted_has_a_reason(schema, reason):
    assert reason in schemas.problem(schema)


KEYWORDS = st.sampled_from(
    ["type", "properties", "items", "$ref", "allOf", "anyOf", "enum", "const", "required", "a"]
)
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.sampled_from(["object", "array", "string", "#", "#/a", "a"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYWORDS, inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(KEYWORDS, JSON, max_size=3), JSON)
def test_any_schema_is_either_usable_or_explained(schema, arguments):
    if schemas.problem(schema) is None:
        assert json.loads(json.dumps(schemas.adapted(schema)))["type"] == "object"
        assert isinstance(schemas.violation(schema, arguments), str | None)


SERVERS = st.sampled_from(["a", "a_b", "a-b", "get", "x" * 32])
TOOLS = st.sampled_from(["get_time", "b__c", "_b", "a.b", "a_b", "a/b", "y" * 70, "y" * 71]) | st.text(
    max_size=80
)


@given(st.lists(st.tuples(SERVERS, TOOLS), unique=True))
def test_m7_names_are_legal_distinct_and_never_a_built_ins(pairs):
    names = [
        tool_definitions.model_name(tool_definitions.server_name(server), tool) for server, tool in pairs
    ]

    assert all(re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,63}", name) for name in names)
    assert len(set(names) - {built_in.facts.name for built_in in BUILT_IN}) == len(pairs)
