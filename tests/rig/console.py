"""The API in this process, a client with a token, and a browser that is signed in."""

import contextlib
import os
import re
import shutil

import aiohttp
from playwright.async_api import async_playwright, expect

from knowledge import credentials
from knowledge.database import Database
from tests.rig.runs import Work
from voice_agent.web import server
from voice_agent.web.links import sign_in_link

# As a caller, a tool or a skill might write it.
HOSTILE = '<img src=x onerror="document.title=1"> **bold** =1+1'
_FLAGS = (
    *("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # Those after the first are pages of Chromium's own, which take longer to load than ours.
    "--disable-features=WebRtcHideLocalIpsWithMdns,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,"
    "PreloadTopChromeWebUI,SpareRendererForSitePerProcess,BackForwardCache,RenderDocument",
    *("--disable-gpu", "--disable-software-rasterizer"),
    *("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"),
)
_DESKTOP = {"viewport": {"width": 1360, "height": 860}}
_PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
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
        names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
        program = next(filter(None, map(shutil.which, names)), None)
        assert program, "Install Chromium, or name it in CHROMIUM."
        flags = [*_FLAGS, *([f"--use-file-for-fake-audio-capture={microphone}"] if microphone else [])]
        faults = []
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(executable_path=program, args=flags)
            page = await browser.new_page(base_url=self.url, **(_PHONE if phone else _DESKTOP))
            page.set_default_timeout(_WAIT_MS)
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
            await browser.close()
        assert faults == []


@contextlib.asynccontextmanager
async def console_of(url, settings, agent):
    async with (
        Database(url, server.CONNECTIONS) as database,
        server.serving(database, settings, 0) as port,
        aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar()) as http,
    ):
        yield await Console(database, settings, agent, f"http://127.0.0.1:{port}", http).admitted()
