"""Servers that were added, or are signed in to, through the API."""

import sys

import aiohttp
import pytest
from mcp.shared.auth import OAuthClientInformationFull

from policy.errors import InvalidInputError, RefusedError, UnavailableError
from tests.rig.mcp_http import Provider, served
from voice_agent.runtime import addresses
from voice_agent.tools.mcp import oauth
from voice_agent.tools.mcp.config_files import Entry
from voice_agent.tools.mcp.connection import Connection

pytestmark = pytest.mark.usefixtures("internet")
# Never asked: the test reads the provider's redirect in place of following it.
CALLBACK = "http://127.0.0.1:9/oauth/{issuer_hash}/callback"


async def begin(tools, **more):
    server = await tools.upkeep.find("desk")
    page = await oauth.begin_sign_in(
        tools.database, addresses.vault(tools.settings), server, CALLBACK, "browser", **more
    )
    async with aiohttp.request("GET", page, allow_redirects=False) as answer:
        return answer.headers["Location"]


async def finish(tools, came_to, browser="browser"):
    server = await tools.upkeep.find("desk")
    return await oauth.finish_sign_in(
        tools.database, addresses.vault(tools.settings), server, came_to, browser
    )


async def test_a_command_is_refused_when_added_or_imported(tools):
    command = Connection(transport="stdio", command=(sys.executable, "-V"), public_only=True)
    with pytest.raises(RefusedError, match="command line"):
        await tools.upkeep.add("desk", command)

    [imported] = await tools.upkeep.import_entries([Entry(name="desk", connection=command, enabled=True)])
    assert imported.outcome == "refused"


@pytest.mark.parametrize("sse", [False, True])
async def test_a_server_is_reached_only_while_its_address_is_public(tools, desk, internet, sse):
    async with served(desk, sse=sse) as url:
        assert (await tools.add("desk", url, public_only=True)).status == "ok"
        await tools.upkeep.give_key(await tools.upkeep.find("desk"), "a new key", None)
        internet.public.clear()
        report = await tools.test("desk")

    assert report.status == "failed"
    assert "loopback address" in report.problem


async def test_no_oauth_request_goes_to_a_private_address(tools, desk, internet):
    async with served(desk, oauth=(provider := Provider())) as url:
        await tools.add("desk", url, public_only=True)
        server = await finish(tools, await begin(tools))
        came_to, issued = await begin(tools), list(provider.issued)
        internet.public.clear()

        with pytest.raises(RefusedError, match="loopback"):
            await finish(tools, came_to)
        with pytest.raises(RefusedError, match="loopback"):
            await begin(tools)
        vault = addresses.vault(tools.settings)
        with pytest.raises(oauth.oauth.OAuthError):
            await oauth.user_auth(tools.database, vault, server, Connection.of(server, vault)).refresh()
        assert not await tools.upkeep.sign_out(server)

    assert provider.issued == issued
    assert provider.refresh


async def test_only_the_browser_that_began_a_sign_in_finishes_it_and_only_once(tools, desk):
    async with served(desk, oauth=(provider := Provider())) as url:
        await tools.add("desk", url, public_only=True)
        came_to = await begin(tools)
        with pytest.raises(UnavailableError, match="different browser"):
            await finish(tools, came_to, "another")
        assert (await tools.upkeep.find("desk")).auth == "none"

        await finish(tools, came_to)
        with pytest.raises(InvalidInputError, match="used"):
            await finish(tools, came_to)
        provider.access.clear()
        assert ((await tools.test("desk")).status, len(provider.spent)) == ("ok", 1)


async def test_the_console_signs_in_with_a_client_that_the_owner_registered(tools, desk):
    provider, registered = Provider(), CALLBACK.format(issuer_hash="own")
    provider.clients["mine"] = OAuthClientInformationFull(
        client_id="mine",
        client_secret="secret",
        redirect_uris=[registered],
        token_endpoint_auth_method="client_secret_post",
    )
    async with served(desk, oauth=provider, registers=False) as url:
        await tools.add("desk", url, public_only=True)
        with pytest.raises(UnavailableError, match=registered):
            await begin(tools)

        await finish(tools, await begin(tools, client_id="mine", client_secret="secret"))
        provider.access.clear()
        assert (await tools.test("desk")).status == "ok"
