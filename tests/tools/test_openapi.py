import json
import re
import textwrap

import pytest

from policy.errors import InvalidInputError
from tests.rig.http_server import SHOP, http_server
from voice_agent.services import http_tools
from voice_agent.services.http_tools import HttpTools, Secret
from voice_agent.tools import schemas
from voice_agent.tools.http import openapi, openapi_files, request
from voice_agent.tools.http.service import Service


def offered(text, **more):
    return {one.name: one for one in openapi.candidates(openapi_files.parsed(textwrap.dedent(text)), **more)}


def built(operation, **values):
    assert schemas.violation(operation.arguments_schema, values) is None
    return request.built(Service(origin=operation.origin), operation, values)


@pytest.mark.parametrize(
    "text", [SHOP, json.dumps(openapi_files.parsed(SHOP), indent="\t")], ids=["yaml", "json"]
)
def test_operations_become_the_requests_that_the_description_means(text):
    get, put, upload = offered(text).values()

    assert (get.name, put.name, get.secret_in) == ("getOrder", "put_orders_id", "header:X-Key")
    assert list(get.operation.arguments_schema["properties"]) == ["id", "country", "fields", "phone"]
    assert get.operation.by_argument["country"].json_schema["enum"] == ["NO", "SE", "2027-01-01"]
    made = built(get.operation, id=7, country="NO", fields=["a", "b"])
    assert made.url == "https://eu.shop.invalid/v1/orders/7?country=NO&fields=a%2Cb"
    made = built(put.operation, path_id=7, body_id="x", count=1, note=None, parent={"count": 2})
    assert json.loads(made.body) == {"id": "x", "count": 1, "note": None, "parent": {"count": 2}}
    assert put.operation.arguments_schema["required"] == ["path_id", "count"]
    assert schemas.violation(put.operation.arguments_schema, {"path_id": 7, "count": 0})
    assert (get.operation.only_reads, put.operation.only_reads) == (True, False)
    assert "multipart/form-data" in upload.problem


async def test_a_reference_reaches_no_other_file_or_host_and_spoils_only_its_operation(tmp_path):
    (other := tmp_path / "order.json").write_text('{"type": "object"}')
    async with http_server() as server:
        for target in (f"{server.url}/order.json", other.as_uri(), str(other), "order.json#/Order"):
            found = offered(
                SHOP.replace(
                    "{schema: {$ref: '#/components/schemas/Order'}}", f"{{schema: {{$ref: '{target}'}}}}"
                )
            )
            assert "another file or host" in found["put_orders_id"].problem
            assert found["getOrder"].operation
    assert server.got == []


def test_a_description_that_multiplies_itself_is_given_up_on():
    levels = "".join(f"  l{n}: &l{n} {{allOf: [{', '.join([f'*l{n - 1}'] * 9)}]}}\n" for n in range(1, 30))
    body = "{content: {application/json: {schema: *l29}}}"
    text = f"openapi: 3.1.0\nx:\n  l0: &l0 {{}}\n{levels}paths:\n  /a: {{post: {{requestBody: {body}}}}}"

    with pytest.raises(InvalidInputError, match="aliases"):
        offered(text)
    by_reference = re.sub(r"\*(l\d+)", r"{$ref: '#/x/\1'}", text)
    assert "too large" in offered(by_reference, base_url="https://shop.invalid")["post_a"].problem


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("", "no OpenAPI 3"),
        ("<html><body>Sign in</body></html>", "no OpenAPI 3"),
        ("swagger: '2.0'", "Swagger 2"),
        ("openapi: 3.0.0\npaths: [", "neither JSON nor YAML"),
        ("openapi: 3.0.0\ninfo:\n\ttitle: Shop", "Line 3 .* tab"),
        ("openapi:\xa03.0.0\ninfo:\n  title: Shop", "Line 1 .* no-break space"),
        ('// Shop\n{\n"openapi": "3.0.0"\n}', "not valid JSON, at line 1"),
        ('{\n"openapi": "3.0.0"\n"paths": {}}', "not valid JSON, at line 3"),
        ("openapi: 3.0.0\npaths: {}", "no operations"),
        ("a: " + "[" * 100_000, "nest"),
        ("a:\n" + "- " * 300, "more than 100 levels"),
        ("openapi: !!python/name:os.getcwd", "neither JSON nor YAML"),
    ],
    ids=lambda given: given[:20],
)
def test_what_is_no_description_is_refused_with_its_cause(text, told):
    with pytest.raises(InvalidInputError, match=told):
        offered(text)


async def test_a_chosen_set_is_imported_from_a_url_and_keeps_its_bindings_when_imported_again(tools):
    service = HttpTools(tools.database, tools.settings, tools.agent.account_id, operator=True)
    async with http_server() as server:
        server.answers.append(openapi_files.parsed(SHOP) | {"servers": [{"url": "/v2"}]})
        found = await service.offers(None, f"{server.url}/docs/openapi.json", None)
        chosen = http_tools.chosen(found, ["get*"])
        await service.import_chosen("shop", chosen, {"phone": "caller_number"}, Secret("a-long-key"))
        shown = await service.import_chosen("shop", chosen, {}, Secret())
        await service.test(
            await service.find("shop"), "getOrder", {"id": "7"}, {"caller_number": "+1"}, send=False
        )

    assert [(one.name, "phone" in one.arguments["properties"]) for one in shown.tools] == [
        ("getOrder", False)
    ]
    assert (server.got[1].target, server.got[1].headers["x-key"]) == ("/v2/orders/7?phone=%2B1", "a-long-key")
    with pytest.raises(InvalidInputError, match="Did you mean getOrder"):
        http_tools.chosen(found, ["getOder"])
    with pytest.raises(InvalidInputError, match="has a parameter fone"):
        await service.import_chosen("shop", chosen, {"fone": "caller_number"}, Secret())


def test_a_description_that_was_copied_with_its_fence_reads_like_the_plain_one():
    plain = openapi_files.parsed(SHOP)

    assert openapi_files.parsed(f"```yaml\n{SHOP}\n```\n") == plain
    assert openapi_files.parsed(f"```\n{json.dumps(plain)}\n```") == plain
