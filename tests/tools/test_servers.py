"""Reaching servers: each transport and each kind of credential, against real ones on loopback."""

import asyncio
import json
import re
import sys

import aiohttp
import pytest
from mcp.shared.auth import OAuthClientInformationFull

from knowledge import notices
from policy.channels import Channel
from policy.errors import RefusedError, UnavailableError
from tests.rig.mcp_http import Provider, served
from tests.rig.mcp_server import TOOLS
from tests.rig.tools import called, everything_stored
from tests.rig.waiting import eventually
from voice_agent.runtime import addresses, loopback
from voice_agent.tools.mcp import descriptions, oauth, presets
from voice_agent.tools.mcp.connection import Connection

KEY = "k3y-that/must+stay-hidden"


async def browser(address):
    async with aiohttp.request("GET", address) as page:
        assert page.status == 200


async def sign_in(tools, name, **more):
    server = await tools.upkeep.find(name)
    await oauth.sign_in(tools.database, addresses.vault(tools.settings), server, browser, **more)
    report = await tools.test(name)
    await tools.allow(f"{name}/*", approval=False)
    return report


async def assert_stays_hidden(tools, *credentials):
    async with tools.gate() as gate:
        leaked, failed = await called(gate, "desk__leak"), await called(gate, "desk__fail")

    assert (leaked.status, failed.status) == ("ok", "failed")
    assert "[hidden]" in leaked.result
    stored = await everything_stored(tools.database)
    assert "[hidden]" in stored
    assert not [
        credential for credential in credentials if credential in leaked.result + failed.result + stored
    ]


@pytest.mark.parametrize("sse", [False, True])
@pytest.mark.parametrize(
    ("auth", "header"), [("bearer", ("authorization", f"Bearer {KEY}")), ("header", ("x-api-key", KEY))]
)
async def test_a_key_reaches_its_server_and_nothing_else(tools, desk, sse, auth, header):
    async with served(desk, sse=sse, needs=header) as url:
        without, wrong = (
            await tools.add("without", url),
            await tools.add("wrong", url, headers={header[0]: "stale"}),
        )
        report = await tools.add("desk", url, headers=dict([header]))
        await assert_stays_hidden(tools, KEY)

    assert (without.status, wrong.status) == ("needs_login", "failed")
    assert "refuses its key (401)" in wrong.problem
    assert (report.status, report.auth, report.transport) == ("ok", auth, "sse" if sse else "http")
    assert {tool.name for tool in report.tools} == set(TOOLS)


async def test_a_command_gets_its_own_variables_and_none_of_ours(tools, desk, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-of-the-product")
    await tools.add("desk", command=desk.command, env={"DESK_TOKEN": KEY})

    await assert_stays_hidden(tools, KEY, "sk-of-the-product")


@pytest.mark.parametrize(
    "described",
    [
        {"url": "https://example.com/mcp?tavilyApiKey=s3cr3t-value&tools=a"},
        {"url": "https://me:s3cr3t-value@example.com/mcp"},
        {"url": "https://example.com/s/s3cr3t-value-0123456789abcdef/mcp"},
        {"command": ("server", "--api-key", "s3cr3t-value")},
        {"command": ("server", "--token=s3cr3t-value")},
        {"command": ("mcp-remote", "--header", "Authorization: Bearer s3cr3t-value")},
        {"command": ("server", "postgresql://me:s3cr3t-value@db/x")},
    ],
)
def test_an_address_is_shown_without_the_key_in_it(described):
    connection = Connection(transport="http", **described)

    assert "[hidden]" in connection.address
    assert "s3cr3t" not in connection.address + repr(connection)


async def test_adding_grants_nothing_and_a_servers_own_claims_count_for_nothing(tools, desk_url):
    report = await tools.upkeep.test(
        await tools.upkeep.add("desk", Connection(transport="http", url=desk_url))
    )

    assert {(tool.risk, tool.read_only) for tool in report.tools} == {("high", False)}
    assert set((await tools.withheld()).values()) == {"not granted on owner_voice"}
    await tools.allow("desk/write")
    assert (await tools.policy()).offered("desk__write").approval

    await tools.upkeep.remove(report)
    await tools.upkeep.test(await tools.upkeep.add("desk", Connection(transport="http", url=desk_url)))
    assert (await tools.policy()).offered("desk__write") is None


async def test_a_server_that_cannot_be_used_says_why(tools, desk_url):
    crashes = (sys.executable, "-c", "import os; raise SystemExit('Error: bad key ' + os.environ['KEY'])")
    reports = {
        "could not be started": await tools.add("missing", command=("no-such-program",)),
        "It said: Error: bad key [hidden]": await tools.add("crashes", command=crashes, env={"KEY": KEY}),
        "cannot be reached": await tools.add("away", f"http://127.0.0.1:{loopback.free_port()}/mcp"),
        "answered 404": await tools.add("elsewhere", f"{desk_url}-typo"),
    }

    for cause, report in reports.items():
        assert (report.status, cause in report.problem) == ("failed", True), report.problem


async def test_oauth_signs_in_refreshes_and_asks_again_when_revoked(tools, desk):
    async with served(desk, oauth=(provider := Provider())) as url:
        assert (await tools.add("desk", url)).status == "needs_login"
        provider.refuses = True
        with pytest.raises(UnavailableError, match="Signing in to desk failed"):
            await sign_in(tools, "desk")
        provider.refuses = False

        report = await sign_in(tools, "desk")
        provider.access.clear()
        await assert_stays_hidden(tools, *provider.issued)
        assert (report.status, report.auth, len(provider.spent)) == ("ok", "oauth", 1)
        stored = await everything_stored(tools.database)
        assert not [token for token in provider.issued if token in stored]

        await provider.revoke_token(None)
        async with tools.gate() as gate:
            assert (await called(gate, "desk__write")).status == "failed"
        assert "mcp login desk" in (await tools.withheld())["desk__write"]
        async with tools.scope() as scope:
            assert [notice.kind for notice in await notices.recent(scope)] == ["server_needs_login"]

        await sign_in(tools, "desk")
        await tools.upkeep.remove(await tools.upkeep.find("desk"))
        assert provider.refresh == {}


async def test_oauth_with_a_client_that_the_owner_registered(tools, desk):
    provider, port = Provider(), loopback.free_port()
    provider.clients["mine"] = OAuthClientInformationFull(
        client_id="mine",
        client_secret=KEY,
        redirect_uris=[oauth.callback_url(port)],
        token_endpoint_auth_method="client_secret_post",
    )
    async with served(desk, oauth=provider, registers=False) as url:
        await tools.add("desk", url)
        with pytest.raises(UnavailableError, match="--client-id"):
            await sign_in(tools, "desk")

        assert (await sign_in(tools, "desk", client_id="mine", client_secret=KEY, port=port)).status == "ok"
        provider.access.clear()
        await assert_stays_hidden(tools, KEY)


async def test_processes_that_refresh_at_once_lose_no_token(tools, home, desk):
    async with served(desk, oauth=(provider := Provider())) as url:
        await tools.add("desk", url)
        login = home.start("mcp", "login", "desk", "--no-browser")
        await browser((await eventually(lambda: re.search(r"http\S+(?=\n)", home.output("mcp"))))[0])
        await eventually(lambda: login.poll() is not None)
        provider.access.clear()
        # Neither is told that the token is stale until both have come with it.
        both, load = asyncio.Barrier(2), provider.load_access_token

        async def load_together(token):
            await both.wait()
            provider.load_access_token = load
            return await load(token)

        provider.load_access_token = load_together
        tested = await asyncio.gather(home.json("mcp", "test", "desk"), home.json("mcp", "test", "desk"))
        assert ([report["status"] for report in tested], len(provider.spent)) == (["ok", "ok"], 1)

        provider.access.clear()
        assert (await tools.test("desk")).status == "ok"
    assert not [token for token in provider.issued if token in json.dumps(tested) + home.output("mcp")]


@pytest.mark.parametrize(
    ("url", "command", "preset"),
    [
        ("https://mcp.tavily.com/mcp?tavilyApiKey=k", (), "tavily"),
        ("https://mcp.exa.ai.example.com/mcp", (), None),
        (
            None,
            ("/usr/bin/npx", "-y", "@brave/brave-search-mcp-server@2.1.4", "--transport", "stdio"),
            "brave",
        ),
        (None, ("python3", "-m", "mcp_server_time"), "time"),
        (None, ("npx", "-y", "another-server", "tavily-mcp"), None),
    ],
)
def test_a_preset_is_recognised_by_what_the_owner_wrote(url, command, preset):
    assert getattr(presets.recognised(url, command), "name", None) == preset


@pytest.mark.parametrize(
    ("name", "reason"),
    [("openbnb", "robots.txt"), ("google-workspace", "Developer Preview.*add drive --url https://drivemcp")],
)
def test_a_server_that_would_not_work_cannot_be_added_by_name(name, reason):
    with pytest.raises(RefusedError, match=reason):
        descriptions.described(descriptions.ServerOptions(name), input)

    assert not [preset for preset in presets.offered() if preset.name.startswith(name)]


def test_googles_servers_are_still_known_by_their_address():
    wanted = descriptions.ServerOptions("mail", "https://gmailmcp.googleapis.com/mcp/v1")

    [described] = descriptions.described(wanted, input)

    assert described.connection.oauth
    assert described.preset.tools["create_draft"].risk == "medium"


@pytest.mark.parametrize(
    ("preset", "tool"), [("openbnb", "airbnb_search"), ("google-workspace:gmail", "search_threads")]
)
async def test_a_server_of_a_preset_that_is_not_offered_keeps_its_risks(tools, desk, desk_url, preset, tool):
    desk.offer({tool: TOOLS["echo"]})
    await tools.add("mine", desk_url, preset=preset, approval=None)

    offered = (await tools.policy()).offered(f"mine__{tool}")

    assert (offered.risk, offered.approval) == ("low", False)


async def test_slow_tools_get_their_time_in_a_run_and_keep_nobody_waiting_in_speech(tools, desk, desk_url):
    desk.offer(dict.fromkeys(("tavily_research", "tavily_crawl", "tavily_search"), TOOLS["echo"]))
    await tools.add("web", desk_url, preset="tavily")
    await tools.allow("web/*", [Channel.SCHEDULED], approval=False)

    async def statuses(channel, *names):
        async with tools.gate(channel, tool_deadline_seconds=1) as gate:
            calls = [called(gate, f"web__tavily_{name}", text="x", seconds=1.5) for name in names]
            return [call.status for call in await asyncio.gather(*calls)]

    assert await statuses(Channel.SCHEDULED, "research", "crawl", "search") == ["ok", "ok", "outcome_unknown"]
    assert await statuses(Channel.OWNER_VOICE, "research", "crawl") == ["denied", "outcome_unknown"]
    assert "in a chat or a run" in (await tools.withheld())["web__tavily_research"]


@pytest.mark.parametrize(
    ("program", "remedy"),
    [("npx", "Install Node 22"), ("uvx", "Install uv"), ("/gone/npx", "mcp remove desk")],
)
async def test_a_missing_launcher_is_named_with_what_to_install(
    tools, tmp_path, monkeypatch, program, remedy
):
    # Programs beside Python are found too, and `make setup` puts uvx there.
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    report = await tools.add("desk", command=(program, "server"), env={"PATH": str(tmp_path)})

    assert f"desk needs {program}" in report.problem
    assert remedy in report.problem


def test_each_preset_lists_a_tool_once_and_routes_only_to_tools_that_read():
    assert len(presets.named("google-workspace")) == 3
    for preset in presets.every().values():
        assert len(preset.tools) == len(preset.reads + preset.fetches + preset.drafts + preset.writes)
        assert set(preset.take_minutes) <= set(preset.seconds) <= set(preset.tools)
        assert all(preset.tools[by.tool].read_only for by in preset.routes.values())
