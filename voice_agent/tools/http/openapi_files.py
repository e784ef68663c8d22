"""An OpenAPI document's text, from a file or a URL, as plain values."""

import asyncio
import json
import re
from typing import Any

import aiohttp
import yaml

from policy.errors import InvalidInputError
from voice_agent.runtime import nesting, public_clients
from voice_agent.tools.http import client

MOST_BYTES = 32 * 1024 * 1024
_FETCH_SECONDS = 60
_REMEDY = "Give an OpenAPI 3 description, as JSON or YAML."
# As a chat program or a README puts around it.
_FENCED = re.compile(r"\A(\s*)```\w*(\n.*\n)```\s*\Z", re.S)
_MEANT_AS_JSON = re.compile(r'\s*(?://|/\*|\{\s*")')
# What a pasted description has, and nobody sees.
_UNSEEN = {
    "is indented with a tab": re.compile(r" *\t[ \t]*\S"),
    "has a no-break space": re.compile(r"[ -]*(?:\S+:)?\xa0"),
}


class _Loader(yaml.CSafeLoader):
    """OpenAPI's YAML has JSON's values, so `NO`, `on`, `10:30` and a date are text."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012 (PyYAML's own attribute)


for _tag, _pattern in {
    "null": r"null|Null|NULL|~|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"-?(0|[1-9][0-9]{0,99})",
    "float": r"-?(0|[1-9][0-9]*)(\.[0-9]*)?([eE][-+]?[0-9]+)?",
    "merge": "<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(rf"(?:{_pattern})\Z"), None)


async def fetched(url: str, *, public_only: bool, own_network: bool) -> tuple[str, str]:
    """Its text, and the URL that it came from in the end. No secret is sent."""
    try:
        async with (
            asyncio.timeout(_FETCH_SECONDS),
            client.session(public_only=public_only, own_network=own_network) as http,
            http.get(url, max_redirects=5) as answer,
        ):
            content = await client.read(answer, MOST_BYTES)
    except (aiohttp.ClientError, TimeoutError, ValueError) as error:
        raise public_clients.refusal_behind(error) or InvalidInputError(
            "The description cannot be fetched.", "Check its URL, or download it and give the file."
        ) from None
    if answer.status != 200:
        raise InvalidInputError(
            f"The description's URL answered {answer.status}.", "Check it, or download it and give the file."
        )
    if len(content) > MOST_BYTES:
        raise InvalidInputError(f"The description is larger than the limit of {MOST_BYTES:,} bytes.")
    return content.decode("utf-8-sig", "replace"), str(answer.url)


def parsed(text: str) -> dict[str, Any]:
    text = _FENCED.sub(r"\1\2", text)
    try:
        document = _values(text)
    except json.JSONDecodeError as error:
        raise InvalidInputError(
            f"The description is not valid JSON, at line {error.lineno} ({error.msg}).",
            "Correct that line. JSON has no comments.",
        ) from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        # YAML may notice only in the next line.
        for at, written in enumerate(text.split("\n")[max(line - 2, 0) : line], max(line - 1, 1)):
            if cause := next((cause for cause, form in _UNSEEN.items() if form.match(written[:200])), None):
                raise InvalidInputError(
                    f"Line {at} of the description {cause}.", "Put ordinary spaces there."
                ) from None
        raise InvalidInputError(
            f"The description is neither JSON nor YAML, at line {line} ({error.problem}).", _REMEDY
        ) from None
    except nesting.TooDeepError as error:
        raise InvalidInputError(f"The description {error}, at line {error.line}.", _REMEDY) from None
    except (yaml.YAMLError, ValueError, RecursionError):
        raise InvalidInputError(
            "The description has a control character, or is nested too deeply.", _REMEDY
        ) from None
    if isinstance(document, dict) and "swagger" in document:
        raise InvalidInputError("The description is Swagger 2.", "Convert it to OpenAPI 3 first.")
    if not (isinstance(document, dict) and str(document.get("openapi")).startswith("3")):
        raise InvalidInputError("This is no OpenAPI 3 description: it lacks `openapi: 3.x`.", _REMEDY)
    return document


def _values(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as not_json:
        try:
            return _yaml(text)
        except yaml.YAMLError as not_yaml:
            raise (not_json if _MEANT_AS_JSON.match(text) else not_yaml) from None


def _yaml(text: str) -> Any:
    # libyaml's composer recurses in C, where too deep a document would end the process.
    nesting.check_yaml(text, libyaml=True)
    return yaml.load(text, _Loader)
