import json

import aiohttp
import pytest
from playwright.async_api import expect
from prometheus_client.parser import text_string_to_metric_families

from knowledge import credentials, notices
from knowledge.database import reaching_postgres
from knowledge.journal.entries import Failure
from tests.rig.console import console_of, sidebar
from tests.rig.fixtures import new_agent
from tests.rig.learning import used
from tests.rig.past import rang, said, talked
from tests.rig.tools import everything_stored
from tests.rig.waiting import eventually
from voice_agent.runtime import processes
from voice_agent.web import server


async def sign_in(console, link=None, **headers):
    secret = (link or await console.link()).partition("#")[2]
    return await console.send("POST", "/api/sign-in", {"link": secret}, headers=headers)


async def cookie_of(console):
    [cookie] = (await sign_in(console)).cookies.values()
    return f"{cookie.key}={cookie.value}"


def with_settings(console, **changes):
    return console_of(console.database.url, console.settings.model_copy(update=changes), console.agent)


async def test_a_link_works_once_in_time_and_as_nothing_else_and_no_secret_is_stored(console):
    link, late = await console.link(), await console.link()
    as_token = {"Authorization": f"Bearer {link.partition('#')[2]}"}
    assert (await console.send("GET", "/api/me", headers=as_token)).status == 401

    [cookie] = (await sign_in(console, link)).cookies.values()
    async with console.scope() as scope:
        await scope.connection.execute("UPDATE credentials SET expires_at = now() WHERE kind = 'link'")

    assert (cookie["httponly"], cookie["samesite"]) == (True, "Strict")
    assert [(await sign_in(console, one)).status for one in (link, late, f"#{console.token}")] == [401] * 3
    stored = await everything_stored(console.database)
    assert not any(secret[-64:] in stored for secret in (link, late, cookie.value, console.token))


@pytest.mark.parametrize(
    ("method", "headers", "status"),
    [
        ("POST", {"Origin": "OWN", "Sec-Fetch-Site": "same-origin"}, 204),
        ("POST", {}, 403),
        ("POST", {"Origin": "null"}, 403),
        ("POST", {"Origin": "http://127.0.0.1:1"}, 403),
        ("GET", {}, 200),
        ("GET", {"Sec-Fetch-Site": "same-site"}, 403),
        ("GET", {"Host": "rebound.example"}, 403),
        ("GET", {"Host": "localhost.rebound.example"}, 403),
        ("GET", {"Host": "localhost:9000"}, 200),
    ],
)
async def test_a_cookie_counts_only_from_the_consoles_own_site_and_name(console, method, headers, status):
    headers = {name: value.replace("OWN", console.url) for name, value in headers.items()}
    path = "/api/notices/read" if method == "POST" else "/api/notices"

    response = await console.send(method, path, headers=headers | {"Cookie": await cookie_of(console)})

    assert response.status == status


async def test_behind_a_proxy_its_name_is_served_and_the_cookie_is_secure(console):
    async with with_settings(console, console_url="https://assistant.example") as proxied:
        response = await sign_in(proxied, Host="assistant.example", Origin="https://assistant.example")
        foreign = await sign_in(proxied, Origin="https://other.example")

    assert ([cookie["secure"] for cookie in response.cookies.values()], foreign.status) == ([True], 403)


async def test_past_a_limit_it_refuses_and_strangers_do_not_use_up_the_owners_rate(console):
    async with with_settings(console, requests_per_minute=3, request_bytes=100) as limited:
        strangers = [(await limited.send("GET", "/api/me", headers={})).status for _ in range(4)]
        large = await limited.fails("POST", "/tokens", {"name": "x" * 100})
        owners = [await limited.send("GET", "/api/me") for _ in range(3)]

    assert strangers == [401, 401, 401, 429]
    assert (large["code"], [one.status for one in owners]) == ("too_large", [200, 200, 429])
    assert int(owners[-1].headers["Retry-After"]) > 0


@pytest.mark.parametrize(
    ("method", "path", "body", "code", "told"),
    [
        ("GET", "/nothing", None, "not_found", "no such route"),
        ("PUT", "/me", None, "method_not_allowed", "GET"),
        ("GET", "/sessions/latest", None, "not_found", "session_id"),
        ("GET", "/tokens?limit=101", None, "invalid", "limit"),
        ("GET", "/tokens?cursor=x", None, "invalid", "cursor"),
        ("GET", "/tokens?cursor=%00", None, "invalid", "NUL"),
        ("POST", "/tokens", {"name": "a", "dayz": 1}, "invalid", "dayz"),
        ("POST", "/tokens", {"name": "a\0"}, "invalid", "NUL"),
        ("POST", "/tokens", None, "invalid", "Content-Type"),
    ],
)
async def test_every_error_has_one_shape_and_names_its_cause(console, method, path, body, code, told):
    error = await console.fails(method, path, body)

    assert (error.keys(), error["code"]) == ({"code", "message", "remedy"}, code)
    assert told in f"{error['message']} {error['remedy']}"


async def test_a_write_between_pages_makes_a_list_neither_skip_nor_repeat(console):
    for name in "abc":
        await console.ask("POST", "/tokens", {"name": name})
    first = await console.ask("GET", "/tokens", limit=2)
    await console.ask("POST", "/tokens", {"name": "d"})
    await console.ask("DELETE", f"/tokens/{first['items'][1]['id']}")

    second = await console.ask("GET", "/tokens", limit=2, cursor=first["next_cursor"])

    assert [one["name"] for one in first["items"] + second["items"]] == ["c", "b", "a", "Tests"]
    assert second["next_cursor"] is None


async def test_a_token_that_expires_cannot_make_one_that_does_not(console):
    console.token = (await console.ask("POST", "/tokens", {"name": "Guest", "days": 1}))["token"]

    assert (await console.fails("POST", "/tokens", {"name": "For ever"}))["code"] == "refused"


async def test_events_name_this_accounts_changes_and_end_with_the_token(console, monkeypatch):
    monkeypatch.setattr("voice_agent.web.handler._STREAM_SECONDS", 0.1)
    other = await console.of(await new_agent(console.database))

    async def next_topics():
        while not (line := await stream.content.readline()).startswith(b"data:"):
            assert line
        return json.loads(line[5:])["topics"]

    async with console.http.get(
        f"{console.url}/api/events", headers={"Authorization": f"Bearer {console.token}"}
    ) as stream:
        assert "runs" in await next_topics()
        await other.start()
        async with console.scope() as scope:
            await notices.post(scope, "test", "subject", "Hello.")
        assert await next_topics() == ["notices"]
        await console.ask("DELETE", f"/tokens/{(await console.ask('GET', '/me'))['credential']['id']}")
        assert b"data:" not in await stream.read()


async def test_metrics_count_the_accounts_calls_and_hold_no_word_or_number_of_them(console):
    async with console.scope() as scope:
        turn = said("Quokka.", "agent", latency_ms={"reply": 1200})
        call = await rang(
            scope,
            console.agent,
            "+12025550143",
            turn,
            used("quokka"),
            Failure(stage="quokka", message="quokka"),
            consent=True,
        )
    await console.ask("GET", f"/sessions/{call}")

    text = await (await console.send("GET", "/metrics")).text()

    found = {
        (one.name, *one.labels.values()): one.value
        for family in text_string_to_metric_families(text)
        for one in family.samples
    }
    assert found["voice_agent_day_sessions", "phone", "hung_up"] == 1
    assert found["voice_agent_hour_latency_seconds", "95", "reply"] == 1.2
    assert found["voice_agent_http_requests_total", "GET", "/api/sessions/{session_id}", "200"] == 1
    assert not any(word in text.lower() for word in ("quokka", "5550143", "5550100", str(call)))


async def test_without_postgres_it_is_healthy_and_not_ready(console, proxy):
    async with (
        console_of(proxy.url, console.settings, console.agent) as behind,
        aiohttp.ClientSession(behind.url) as probe,
    ):
        assert (await probe.get("/readyz", headers={"Host": "10.1.2.3"})).status == 200
        with proxy.down():
            assert [(await probe.get(path)).status for path in ("/healthz", "/readyz")] == [200, 503]


@pytest.mark.slow
async def test_a_browser_that_signs_out_is_told_how_to_sign_in_and_its_cookie_is_revoked(console):
    async with console.page() as page:
        assert "#" not in page.url
        await (await sidebar(page)).get_by_role("button", name="Sign out").press("Enter")
        await expect(page.get_by_text("voice-agent console")).to_be_visible()
        assert [one["kind"] for one in (await console.ask("GET", "/tokens"))["items"]] == ["token"]


async def test_a_stranger_is_not_told_where_postgres_is(console, monkeypatch):
    async def check(*_):
        with reaching_postgres():
            raise ConnectionRefusedError("Connect call failed ('10.1.2.3', 5432)")

    monkeypatch.setattr(credentials, "check", check)
    error = await console.fails("GET", "/me")
    assert error["code"] == "unavailable"
    assert "10.1.2.3" not in json.dumps(error)


async def test_a_token_is_revoked_even_if_another_has_its_id_as_a_name(console):
    first = (await console.ask("POST", "/tokens", {"name": "Stolen"}))["credential"]["id"]
    await console.ask("POST", "/tokens", {"name": first})
    await console.ask("DELETE", f"/tokens/{first}")
    assert [one["name"] for one in (await console.ask("GET", "/tokens"))["items"]] == [first, "Tests"]


async def test_the_server_alone_ends_a_session_whose_process_died(console, monkeypatch):
    async def is_lost():
        return (await console.ask("GET", f"/sessions/{session_id}"))["end_reason"] == "lost"

    # The home's services are ended with the test, and this process is none of them.
    monkeypatch.setattr(processes, "announce", lambda *_, **__: None)
    async with console.scope() as scope:
        session_id = await talked(scope, console.agent)
        await scope.connection.execute("UPDATE sessions SET heartbeat_at = started_at")
    # No session is lost until Postgres has run for `lost_seconds`.
    settings = console.settings.model_copy(update={"console_port": 0, "lost_seconds": 1})
    async with server.as_a_service(console.database, settings):
        await eventually(is_lost)
