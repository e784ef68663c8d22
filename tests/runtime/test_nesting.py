"""Each reader of YAML, and of JSON with comments, stops at too deep a document before it parses the rest."""

from pathlib import Path

import pytest

from policy.errors import InvalidInputError
from voice_agent.fleet.yaml_fields import Field
from voice_agent.tools.http import openapi_files
from voice_agent.tools.mcp import config_files

ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
CHAIN = "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(300))


def as_fields(text):
    return Field.root(Path("agent.yml"), text, [], if_empty="", if_several="")


@pytest.mark.parametrize("read", [as_fields, openapi_files.parsed])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: " + "[" * 20_000 + "]" * 20_000, "more than 100 levels|nesting depth"),
        ("- " * 20_000, "more than 100 levels"),
        (CHAIN, "more than 100 levels"),
        (ALIASES, "aliases"),
        ("a: &a [*a]", "aliases"),
    ],
    ids=["brackets", "dashes", "chain", "doubling", "circle"],
)
def test_yaml_that_is_too_deep_or_stands_for_too_much_is_refused(read, text, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read(text)


def test_an_ordinary_alias_is_read():
    assert openapi_files.parsed("openapi: 3.1.0\na: &a {b: 1}\nc: {<<: *a}")["c"] == {"b": 1}


def test_a_list_of_servers_that_is_too_deep_is_refused_but_brackets_in_text_do_not_count():
    with pytest.raises(InvalidInputError, match="more than 20 levels"):
        config_files.from_api("[" * 20_000)
    [entry] = config_files.from_api(f'// {"[" * 50}\n{{"a": {{"url": "https://example.com/{"[" * 50}"}}}}')
    assert entry.name == "a"
