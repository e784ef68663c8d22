"""The API in this process, a client with a token, and a browser that is signed in."""

import contextlib
import re

import aiohttp
from playwright.async_api import expect

from knowledge import credentials
from knowledge.database import Database
from tests.rig.browsers import browser_context
from tests.rig.runs import Work
from voice_agent.web import server
from voice_agent.web.links import sign_in_link

# As a caller, a tool or a skill might write it.
HOSTILE = '<img src=x onerror="document.title=1"> **bold** =1+1'
# A bound on a failing test.
_WAIT_MS = 60_000
expect.set_options(timeout=_WAIT_MS)


class Console(Work):
    def __init__(self, database, settings, agent, url, http):
        super().__init__(database, settings, agent)
        self.url, self.http = url, http

    async def admitted(self):
        async with self.scope() as scope:
            _, self.token = await credentials.issue(
                scope, self.agent.account_id, credentials.Kind.TOKEN, "Tests"
            )
        return self

    async def of(self, agent):
        """The same server, for another account."""
        return await Console(self.database, self.settings, agent, self.url, self.http).admitted()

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
    async def page(self, path=None, microphone=None, link=None, phone=False):
        """Signed in, or at the link. A script that throws, or loads from elsewhere, fails the test."""
        faults = []
        async with browser_context(self.url, microphone, phone) as context:
            context.set_default_timeout(_WAIT_MS)
            page = await context.new_page()
            page.on("pageerror", lambda error: faults.append(str(error)))
            page.on(
                "console", lambda said: "Content Security Policy" in said.text and faults.append(said.text)
            )
            await page.goto(link or await self.link())
            if not link:
                await page.wait_for_url(re.compile("/(?:inbox|setup)$"))
                if not page.url.endswith(path or "/playground"):
                    await page.goto(path or "/playground")
            yield page
        assert faults == []


@contextlib.asynccontextmanager
async def console_of(url, settings, agent):
    async with (
        Database(url, server.CONNECTIONS) as database,
        server.serving(database, settings, 0) as port,
        aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar()) as http,
    ):
        yield await Console(database, settings, agent, f"http://127.0.0.1:{port}", http).admitted()
