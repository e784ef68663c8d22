"""What has to hold for each route, including those that are added later."""

import asyncio
import importlib
import os
import re
import socket
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from knowledge import approvals, credentials, tables
from knowledge.journal.recovery import recover
from policy.errors import UnavailableError
from tests.rig.console import console_of
from tests.rig.fixtures import new_agent
from tests.rig.past import talked
from tests.web.test_pages import AREAS
from voice_agent.devstack import sip_client
from voice_agent.web import openapi
from voice_agent.web.api import ROUTES

PUBLIC = {"/api/sign-in", "/healthz", "/readyz", "/api/calendar-feeds/{feed_secret}/bookings.ics"}
# For each route. A longer search is run by hand.
EXAMPLES = os.environ.get("FUZZ_EXAMPLES", "5")
DOCUMENT = openapi.document(ROUTES)


@pytest.fixture(autouse=True)
def _offline(monkeypatch):
    """Whatever address a request makes up, nothing is looked up, and nothing leaves loopback."""

    def guarded(original, host_of):
        def call(*arguments, **more):
            if host_of(*arguments) != "127.0.0.1":
                raise socket.gaierror(socket.EAI_NONAME, "The tests are offline")
            return original(*arguments, **more)

        return call

    async def no_sip_client(_):
        raise UnavailableError("It is another program, which these guards would not hold.")

    monkeypatch.setattr(sip_client, "install", no_sip_client)
    monkeypatch.setattr(socket, "getaddrinfo", guarded(socket.getaddrinfo, lambda host, *_: host))
    monkeypatch.setattr(
        socket.socket, "connect", guarded(socket.socket.connect, lambda _, address: address[0])
    )


async def populated(console):
    """A value of the account's for each path parameter."""
    values = {"agent_id": console.agent.id}
    for area in AREAS:
        values |= (await importlib.import_module(f"tests.web.sample_data.{area}").populate(console))[0]
    async with console.scope() as scope:
        live = await talked(scope, console.agent)
        values["approval_id"] = await approvals.request(scope, live, "desk/send", "{}", 3600)
        values["token_id"] = (
            await credentials.issue(scope, console.agent.account_id, "token", "Spare")
        ).credential.id
    return {name: str(value) for name, value in values.items()}


def least(schema, name, values):
    """The smallest value that fits, with the account's own ids where one is asked for."""
    if "$ref" in schema:
        return least(DOCUMENT["components"]["schemas"][schema["$ref"].rpartition("/")[2]], name, values)
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return least(choices[0], name, values)
    if (
        fixed := schema.get("examples")
        or schema.get("enum")
        or ([schema["const"]] if "const" in schema else [])
    ):
        return fixed[0]
    if schema.get("minProperties"):
        return {"word": least(schema["additionalProperties"], name, values)}
    if schema.get("type") == "object":
        return {key: least(schema["properties"][key], key, values) for key in schema.get("required", ())}
    if schema.get("type") == "array":
        return [least(schema["items"], name, values)] * schema.get("minItems", 0)
    if schema.get("type") == "string":
        formats = {"uuid": values.get(name, str(uuid.uuid4())), "date-time": "2030-01-01T00:00:00Z"}
        return formats.get(schema.get("format"), "word".ljust(schema.get("minLength", 0), "s"))
    return True if schema.get("type") == "boolean" else schema.get("minimum", 1)


async def request(console, route, values, **more):
    operation = DOCUMENT["paths"][route.path][route.method.lower()]
    body = operation.get("requestBody", {}).get("content", {}).get("application/json")
    query = {
        one["name"]: str(least(one["schema"], one["name"], values))
        for one in operation["parameters"]
        if one["in"] == "query" and one["required"]
    }
    body = body and least(body["schema"], "", values)
    return await console.send(route.method, route.path.format(**values), body, params=query, **more)


async def rows_of(console):
    async with console.scope() as scope:
        return {
            table.name: sorted(
                row[0] for row in await scope.connection.fetch(f"SELECT t::text FROM {table.name} AS t")
            )
            for table in await tables.every(scope)
            if table.of_accounts
        }


def test_each_route_has_a_name_and_a_summary_of_its_own_and_few_are_public():
    operations = [one for path in DOCUMENT["paths"].values() for one in path.values()]

    assert len({one["operationId"] for one in operations}) == len(ROUTES)
    assert all(one["summary"] for one in operations)
    assert {route.path for route in ROUTES if route.public} == PUBLIC


async def test_no_route_serves_a_request_without_a_token_or_reaches_another_accounts_things(console):
    values = await populated(console)
    stranger = await console.of(await new_agent(console.database))
    # Some routes first finish what dead processes left, in every account, as the runner would.
    await recover(console.database, console.settings.home.spool, lost_seconds=0)
    before = await rows_of(console)
    ids = set(re.findall(r"[0-9a-f]{8}-[0-9a-f-]{27}", str(before)))
    wrong = []

    for route in ROUTES:
        if route.public:
            continue
        if (status := (await request(console, route, values, headers={})).status) != 401:
            wrong.append((route.method, route.path, "without a token", status))
        # All the owner's ids; then the stranger's own agent with the owner's other ids.
        for tried in (values, values | {"agent_id": str(stranger.agent.id)})[: 0 if route.streams else 2]:
            named = ids & {tried[name] for name in route.in_path}
            response = await request(stranger, route, tried)
            text = await response.text("utf-8", "replace")
            if (
                (named and response.status != 404)
                or response.status == 500
                or (response.ok and any(one in text for one in ids))
            ):
                wrong.append((route.method, route.path, response.status, text[:200]))

    assert not wrong, "\n".join(map(str, wrong))
    assert await rows_of(console) == before


@pytest.mark.slow
@pytest.mark.timeout(120 * int(EXAMPLES))
async def test_schemathesis_finds_no_server_error(console, tmp_path):
    values = await populated(console)
    settings = console.settings.model_copy(update={"requests_per_minute": 10**9})
    (tmp_path / "schemathesis.toml").write_text(
        "\n".join(
            [
                # 503 is the answer when LiveKit or a model is not there.
                '[checks.not_a_server_error]\nexpected-statuses = ["2xx", "4xx", "503"]',
                "[parameters]",
                *(f'"path.{name}" = "{value}"' for name, value in values.items()),
            ]
        )
    )
    # What destroys comes last, or the others would find nothing to work on.
    destroying = "^DELETE |/clear$|/(pause|stop)$"
    async with console_of(console.database.url, settings, console.agent) as fuzzed:
        for part in ("--exclude-name-regex", "--include-name-regex"):
            command = [
                *(Path(sys.executable).with_name("schemathesis"), "run", f"{fuzzed.url}/api/openapi.json"),
                *("--header", f"Authorization: Bearer {fuzzed.token}", "--exclude-path", "/api/events"),
                *("--exclude-path", "/api/transfers/ringing"),
                *("--checks", "not_a_server_error,response_schema_conformance", part, destroying),
                *("--phases", "fuzzing", "--seed", "1", "--max-examples", EXAMPLES, "--warnings", "off"),
                *("--generation-database", "none", "--suppress-health-check", "all"),
            ]
            done = await asyncio.to_thread(
                subprocess.run, command, cwd=tmp_path, capture_output=True, text=True
            )

            assert done.returncode == 0, done.stdout + done.stderr
