"""HTTP tools behind the gate, before a real server."""

import asyncio
import base64
import json
from urllib.parse import parse_qsl, quote

import pytest
from aiohttp import web

from knowledge import rotation
from knowledge.secrets import Vault
from policy.channels import Channel
from policy.errors import InvalidInputError, RefusedError
from tests.rig.fixtures import new_agent
from tests.rig.http_server import SHOP, http_server
from tests.rig.internet import PRIVATE
from tests.rig.tools import called, everything_stored
from tests.rig.waiting import eventually
from voice_agent.runtime.addresses import vault
from voice_agent.services.http_tools import HttpTools, Secret
from voice_agent.tools.http import shorthand
from voice_agent.tools.http.operation import Operation
from voice_agent.tools.http.service import Service

KEY = "s3cret/key+of=the-shop"


@pytest.fixture
async def server():
    async with http_server() as server:
        yield server


def service_of(tools, operator=True):
    return HttpTools(tools.database, tools.settings, tools.agent.account_id, operator=operator)


def declared(url, *params, method="GET", name="it", bind=(), fixed=(), **more):
    parameters = shorthand.parameters(method, url, params, bind, fixed)
    return Operation(name=name, description="Does it.", method=method, url=url, parameters=parameters, **more)


async def granted(tools, *operations, secret=None, approval=False, operator=True, channels=()):
    await service_of(tools, operator).put("shop", operations, secret or Secret())
    await tools.allow("shop/*", channels, approval)


async def test_each_value_goes_to_its_place_with_its_type(tools, server):
    params = (
        "id:integer",
        "query.tags:string[]",
        "query.dry?:boolean",
        "header.X-Note",
        "count:number",
        "why?",
    )
    operation = declared(f"{server.url}/orders/{{id}}?v=1", *params, method="PUT", fixed=["source=phone"])
    await granted(tools, operation, secret=Secret(KEY))

    async with tools.gate() as gate:
        given = {"id": 7, "tags": ["a&b=c", "é"], "dry": False, "X-Note": "hi", "count": 2.5}
        call = await called(gate, "shop__it", **given)

    [got] = server.got
    assert (call.status, call.result) == ("ok", '{"ok":true}')
    assert (got.method, got.target) == ("PUT", "/orders/7?v=1&tags=a%26b%3Dc&tags=%C3%A9&dry=false")
    assert (got.headers["x-note"], got.headers["authorization"]) == ("hi", f"Bearer {KEY}")
    assert json.loads(got.body) == {"count": 2.5, "source": "phone"}
    assert [(event.tool, event.result) for event in tools.stored.tool_events] == [("shop__it", call.result)]


async def test_a_form_holds_each_value_as_one_field(tools, server):
    params = ("note", "tags:string[]", "urgent:boolean", "why?")
    await granted(tools, declared(server.url, *params, method="POST", fixed=["source=phone"], form=True))

    async with tools.gate() as gate:
        call = await called(gate, "shop__it", note="é &source=web", tags=["a", "b"], urgent=True)

    [got] = server.got
    assert (call.status, got.headers["content-type"]) == ("ok", "application/x-www-form-urlencoded")
    assert parse_qsl(got.body.decode()) == [
        ("note", "é &source=web"),
        ("tags", "a"),
        ("tags", "b"),
        ("urgent", "true"),
        ("source", "phone"),
    ]


async def test_arguments_stay_data(tools, server):
    await granted(tools, declared(f"{server.url}/files/{{name}}", "header.X-Note?", "filter?:object"))
    paths = ("..", ".", "", "../admin", "a/b", "a\\b", "%2e%2e", "..%2fadmin", "..;x", "a\nb")

    async with tools.gate() as gate:
        refused = [await called(gate, "shop__it", name=name) for name in paths]
        refused.append(await called(gate, "shop__it", name="a", **{"X-Note": "a\r\nX-Admin: 1"}))
        refused.append(await called(gate, "shop__it", name="a", Host="elsewhere"))
        assert ({call.status for call in refused}, server.got) == ({"invalid"}, [])
        await called(gate, "shop__it", name="@b?c#d {name}", filter={"x&admin": 1})

    assert server.got[0].target == "/files/%40b%3Fc%23d%20%7Bname%7D?filter%5Bx%26admin%5D=1"


@pytest.mark.parametrize(
    ("url", "params", "told"),
    [
        ("https://{host}.shop.invalid/", (), "host can hold no parameter"),
        ("https://shop.invalid{path}", (), "host can hold no parameter"),
        ("https://sam:pw@shop.invalid/", (), "as the secret"),
        ("ftp://shop.invalid/", (), "URL is wrong"),
        ("https://shop.invalid/?q={q}", (), "declare them"),
        ("https://shop.invalid/?q=1", ("q",), "both a parameter"),
        ("https://shop.invalid/", ("header.Host",), "cannot be a parameter"),
        ("https://shop.invalid/", ("header.X_HTTP_Method_Override",), "cannot be a parameter"),
        ("https://shop.invalid/", ("body.q",), "no body"),
        ("https://shop.invalid/", ("q", "q"), "twice"),
        ("https://shop.invalid/", ("q:strng",), "not a parameter's type"),
        ("https://shop.invalid/{id}", ("id?",), "cannot be optional"),
    ],
)
def test_a_declaration_that_cannot_work_is_refused(url, params, told):
    with pytest.raises(InvalidInputError, match=told):
        declared(url, *params).checked()


async def test_what_changes_something_waits_for_approval_and_what_reads_does_not(tools, server):
    both = declared(server.url, name="look"), declared(server.url, name="order", method="POST")
    await granted(tools, *both, approval=None)

    async with tools.gate() as gate:
        assert (await called(gate, "shop__look")).status == "ok"
        held = gate.submit("shop__order", "{}")
        await eventually(tools.approvals)
        assert [got.method for got in server.got] == ["GET"]
        await tools.decide(True)
        await eventually(held.over.is_set)

    assert (held.status, [got.method for got in server.got]) == ("ok", ["GET", "POST"])
    assert "shop__look" not in [one.name for one in (await tools.policy(Channel.PHONE)).tools]


@pytest.mark.parametrize("place", ["bearer", "basic", "header:X-Key", "query:key"])
async def test_the_secret_is_sent_and_is_in_no_answer_or_table(tools, server, place):
    secret = f"sam:{KEY}" if place == "basic" else KEY
    await granted(tools, declared(server.url), secret=Secret(secret, place))

    def echo(status, escape=str):
        return lambda got: web.Response(
            status=status, text=escape(json.dumps([got.raw_path, *got.headers.values()]))
        )

    escapes = (lambda text: text.replace("/", "\\/"), lambda text: text.replace("=", "\\u003d") + " cut")
    server.answers.extend([echo(200), echo(401), *(echo(200, escape) for escape in escapes)])
    async with tools.gate() as gate:
        results = [(await called(gate, "shop__it")).result for _ in range(3)]
        gate.reported(float("inf"))
        results.append((await called(gate, "shop__it")).result)
    shown = (await service_of(tools).every())[0].model_dump_json()

    sent = (
        base64.b64encode(secret.encode()).decode()
        if place == "basic"
        else quote(KEY, "/+=" * (place != "query:key"))
    )
    assert sent in str(server.got[0])
    assert "[hidden]" in results[0]
    for text in (*results, shown, await everything_stored(tools.database)):
        assert "s3cret" not in text
        assert sent[:12] not in text


def test_a_key_in_a_url_is_hidden_and_an_ordinary_value_is_not():
    operation = declared("https://shop.invalid/?passengers=2&token=abcdefghijklmnop")
    service = Service(origin=operation.origin, operations=[operation])

    assert service.hidden_in("2 seats for abcdefghijklmnop") == "2 seats for [hidden]"


async def test_a_long_answer_is_cut_and_shows_no_part_of_the_secret(tools, server):
    await granted(tools, declared(server.url), secret=Secret(KEY))
    server.answers.append(web.Response(text=f"{KEY} " * 100_000))

    async with tools.gate(tool_result_bytes=1001) as gate:
        call = await called(gate, "shop__it")

    assert call.result.endswith("[cut: the rest was too long]")
    assert len(call.result) <= 1001
    assert "s3c" not in call.result


async def test_the_secret_goes_to_no_other_host(tools, server):
    await granted(tools, declared(server.url), secret=Secret(KEY))
    async with http_server() as other, tools.gate() as gate:
        server.answers.append(web.Response(status=307, headers={"Location": other.url}))
        call = await called(gate, "shop__it")
        with pytest.raises(InvalidInputError, match="goes nowhere else"):
            await service_of(tools).put("shop", [declared(other.url)], Secret())
        with pytest.raises(InvalidInputError, match="needs the secret"):
            await service_of(tools).put("shop", [declared(server.url)], Secret(None, "query:q"))

    assert (call.status, other.got) == ("failed", [])


async def test_a_new_secret_holds_in_a_live_session_and_moves_to_a_new_secret_key(tools, server):
    await granted(tools, declared(server.url), secret=Secret(KEY))
    service = service_of(tools)
    async with tools.gate() as gate:
        await service.give_secret(await service.find("shop"), Secret("the-next-key"))
        await called(gate, "shop__it")
    async with tools.database.operator() as scope:
        survey = await rotation.survey(scope, Vault("another secret key"))

    assert server.got[0].headers["authorization"] == "Bearer the-next-key"
    assert any("shop" in one for one in survey.unreadable)
    assert vault(tools.settings).is_current((await service.find("shop")).connection)


@pytest.mark.parametrize("how", ["denied", "disabled", "removed", "changed"])
async def test_a_revocation_cuts_into_a_live_session(tools, server, how):
    await granted(tools, declared(server.url), declared(server.url, name="other"))
    service = service_of(tools)
    shop = await service.find("shop")
    revoke = {
        "denied": lambda: tools.deny("shop/it"),
        "disabled": lambda: service.set_enabled(shop, False),
        "removed": lambda: service.remove(shop, "it"),
        "changed": lambda: service.put("shop", [declared(server.url, method="DELETE")], Secret()),
    }
    async with tools.gate() as gate:
        await revoke[how]()
        call = await called(gate, "shop__it")

    assert (call.status, server.got) == ("denied", [])


async def test_a_tool_that_is_removed_and_added_again_has_no_grant(tools, server):
    await granted(tools, declared(server.url), declared(server.url, name="other"))
    await tools.allow("shop/it")
    service = service_of(tools)
    await service.remove(await service.find("shop"), "it")
    await service.put("shop", [declared(server.url)], Secret())

    assert list(await tools.withheld()) == ["shop__it"]


@pytest.mark.parametrize(
    ("method", "outcomes"),
    [("GET", ["timed_out", "failed", "failed", "failed"]), ("DELETE", [*["outcome_unknown"] * 3, "failed"])],
)
async def test_a_request_is_sent_once_and_one_that_may_have_acted_says_so(tools, server, method, outcomes):
    await granted(tools, declared(server.url, "n:integer", method=method))

    def drop(request):
        request.transport.close()

    server.answers.extend(
        [lambda _: asyncio.sleep(60), drop, web.Response(status=502), web.Response(status=404)]
    )
    async with tools.gate(tool_deadline_seconds=2) as gate:
        calls = [await called(gate, "shop__it", n=n) for n in range(4)]

    assert ([call.status for call in calls], len(server.got)) == (outcomes, 4)


async def test_a_missing_fact_stops_the_request(tools, server):
    await granted(tools, declared(server.url, bind=["phone=caller_number"]), channels=[Channel.PHONE])

    async with tools.gate(Channel.PHONE) as gate:
        call = await called(gate, "shop__it")

    assert (call.status, server.got) == ("invalid", [])
    assert "the other party's number" in call.result


async def test_through_the_api_only_public_addresses_are_reached(tools, server, internet):
    owner = service_of(tools, operator=False)
    tenant = HttpTools(
        tools.database, tools.settings, (await new_agent(tools.database)).account_id, operator=False
    )
    async with http_server(PRIVATE) as private:
        with pytest.raises(RefusedError, match="public"):
            await tenant.put("inner", [declared(private.url)], Secret())
        await service_of(tools).put("inner", [declared(private.url)], Secret())
        with pytest.raises(RefusedError):
            await owner.put("inner", [declared(f"{private.url}/admin")], Secret())
        with pytest.raises(RefusedError):
            await owner.test(await owner.find("inner"), "it", {}, {}, send=True)
        with pytest.raises(RefusedError):
            await tenant.offers(None, private.url, None)
        server.answers.append(web.Response(status=307, headers={"Location": private.url}))
        with pytest.raises(RefusedError):
            await owner.offers(None, server.url, None)
        assert private.got == []

    await granted(tools, declared(server.url, "n:integer"), operator=False)
    async with tools.gate() as gate:
        first = await called(gate, "shop__it", n=1)
        internet.public.clear()
        second = await called(gate, "shop__it", n=2)

    assert (first.status, second.status, len(server.got)) == ("ok", "failed", 2)
    assert "loopback" in second.result


@pytest.mark.slow
async def test_the_commands_declare_test_and_remove_a_tool(home, server):
    add = ("tool", "add", "shop/order", "--url", f"{server.url}/orders", "--description", "Orders.")
    params = ("--method", "post", "--param", "count:integer", "--bind", "phone=caller_number", "--secret")
    test = ("tool", "test", "shop/order", "--arg", "count=2", "--fact", "caller_number=+12025550143")
    await home.json(*add, *params, stdin=f"{KEY}\n")

    unsent = await home.json(*test)
    assert (unsent["status"], server.got) == ("not_sent", [])
    assert "authorization: Bearer [hidden]" in unsent["request"]
    assert (await home.json(*test, "--send"))["status"] == "ok"
    assert json.loads(server.got[0].body) == {"count": 2, "phone": "+12025550143"}
    assert "bound to caller_number" in (await home.run("tool", "show", "shop")).out
    assert await home.json("mcp", "list") == []
    assert "no MCP server" in await home.fails("mcp", "test", "shop")
    await home.json("tool", "remove", "shop/order")
    assert await home.json("tool", "list") == []


@pytest.mark.slow
async def test_the_commands_import_a_tool_keep_its_fixed_value_and_review_its_new_url(home, server):
    (home.folder / "shop.yaml").write_text(SHOP)
    read = ("tool", "import", "shop", "shop.yaml")
    chosen = (*read, "--only", "get*", "--base-url")
    settled = ("--fixed", "country=SE", "--bind", "phone=caller_number", "--secret")

    assert "Nothing is imported yet" in (await home.run(*read)).out
    await home.json(*chosen, f"{server.url}/v1", *settled, stdin=KEY)
    await home.json("grant", "allow", "shop/*")
    assert (await home.json(*chosen, f"{server.url}/v2"))["unreviewed"] == ["getOrder"]
    await home.json("tool", "test", "shop/getOrder", "--arg", "id=7", "--fact", "caller_number=123")
    review = (await home.run("mcp", "review", "shop")).out.splitlines()

    [got] = server.got
    assert (got.target, got.headers["x-key"]) == ("/v2/orders/7?country=SE&phone=123", KEY)
    assert {f"- GET {server.url}/v1/orders/{{id}}", f"+ GET {server.url}/v2/orders/{{id}}"} <= set(review)
