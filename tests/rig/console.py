"""The API in this process, a client with a token, and a browser that is signed in."""

import contextlib
import re
from unittest import mock

import aiohttp
from playwright.async_api import expect

from knowledge import credentials
from knowledge.database import Database
from tests.rig.browsers import WAYS, browser_context, faults_in
from tests.rig.poor_connection import PoorConnection
from tests.rig.runs import Work
from voice_agent.web import server
from voice_agent.web.links import sign_in_link

# As a caller, a tool or a skill might write it.
HOSTILE = '<img src=x onerror="document.title=1"> **bold** =1+1'
# A bound on a failing test.
_WAIT_MS = 60_000
expect.set_options(timeout=_WAIT_MS)


class Console(Work):
    def __init__(self, database, settings, agent, url, http, network):
        super().__init__(database, settings, agent)
        self.url, self.http, self.network = url, http, network

    async def admitted(self):
        async with self.scope() as scope:
            _, self.token = await credentials.issue(
                scope, self.agent.account_id, credentials.Kind.TOKEN, "Tests"
            )
        return self

    async def of(self, agent):
        """The same server, for another account."""
        return await Console(
            self.database, self.settings, agent, self.url, self.http, self.network
        ).admitted()

    async def send(self, method, path, body=None, **more):
        """The response, read. `{agent}` in the path is this agent's id."""
        more.setdefault("headers", {"Authorization": f"Bearer {self.token}"})
        url = self.url + path.replace("{agent}", str(self.agent.id))
        async with self.http.request(method, url, json=body, **more) as response:
            await response.read()
        return response

    async def ask(self, method, path, body=None, **query):
        """The JSON of a request to /api that has to succeed."""
        response = await self.send(method, f"/api{path}", body, params=query)
        assert response.ok, await response.text()
        return None if response.status == 204 else await response.json()

    async def fails(self, method, path, body=None, **query):
        """The `error` of a request to /api that has to fail."""
        response = await self.send(method, f"/api{path}", body, params=query)
        assert not response.ok
        return (await response.json())["error"]

    async def link(self):
        return await sign_in_link(self.database, self.settings, self.agent.account_id, self.url)

    @contextlib.asynccontextmanager
    async def page(self, path=None, microphone=None, link=None, phone=None):
        """Signed in, or at the link. A script that throws, or loads from elsewhere, fails the test."""
        async with browser_context(self.url, microphone, phone) as context:
            context.set_default_timeout(_WAIT_MS)
            faults = await faults_in(context)
            page = await context.new_page()
            await page.goto(link or await self.link())
            if not link:
                await page.wait_for_url(re.compile("/(?:inbox|setup)$"))
                if not page.url.endswith(path or "/playground"):
                    await page.goto(path or "/playground")
            yield page
        assert faults == []


async def sidebar(page):
    """The navigation, the choice of agent, the notices and signing out. At a phone's width, this opens the menu."""
    await page.locator(".sidebar").wait_for()
    if await (closed := page.get_by_role("button", name="Menu", exact=True, expanded=False)).is_visible():
        await closed.click()
    return page.locator(".sidebar")


async def press_in_sidebar(page, name):
    await (await sidebar(page)).get_by_role("button", name=name).click()


async def choose_agent(page, name):
    await (await sidebar(page)).get_by_role("combobox", name="Agent").select_option(label=name)


@contextlib.asynccontextmanager
async def _serving(database, settings, network, application=server.application):
    async def behind_network(*given):
        app = await application(*given)
        app.middlewares.insert(0, network.middleware)
        return app

    async with contextlib.AsyncExitStack() as stack:
        with mock.patch.object(server, "application", behind_network):
            port = await stack.enter_async_context(server.serving(database, settings, 0))
        yield port


@contextlib.asynccontextmanager
async def console_of(url, settings, agent):
    network = PoorConnection(slow="delay" in WAYS)
    async with (
        Database(url, server.CONNECTIONS) as database,
        _serving(database, settings, network) as port,
        aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar()) as http,
    ):
        yield await Console(database, settings, agent, f"http://127.0.0.1:{port}", http, network).admitted()
