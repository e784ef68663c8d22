"""The browser of a console test. BROWSE_WITH may list `firefox`, `phone` and `delay`, with commas between."""

import asyncio
import contextlib
import os
import shutil

from playwright.async_api import async_playwright

WAYS = frozenset(filter(None, os.environ.get("BROWSE_WITH", "").split(",")))
assert {"firefox", "phone", "delay"} >= WAYS, f"BROWSE_WITH has an unknown word: {sorted(WAYS)}"

_DELAY_SECONDS = 0.2
_DESKTOP = {"viewport": {"width": 1360, "height": 860}}
_NARROW = {"viewport": {"width": 360, "height": 740}}
_TOUCH = {"is_mobile": True, "has_touch": True}
CHROMIUM_FLAGS = (
    *("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # Those after the first are pages of Chromium's own, which take longer to load than ours.
    "--disable-features=WebRtcHideLocalIpsWithMdns,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,"
    "PreloadTopChromeWebUI,SpareRendererForSitePerProcess,BackForwardCache,RenderDocument",
    *("--disable-gpu", "--disable-software-rasterizer"),
    *("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"),
)
_FIREFOX_PREFERENCES = {
    # Whatever is not on loopback goes to a proxy that is not there, and no name is looked up.
    "network.proxy.type": 1,
    "network.proxy.socks": "127.0.0.1",
    "network.proxy.socks_port": 9,
    "network.proxy.failover_direct": False,
    "network.proxy.allow_bypass": False,
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "media.navigator.streams.fake": True,
    "media.navigator.permission.disabled": True,
    "media.peerconnection.ice.loopback": True,
    "media.autoplay.default": 0,
}


@contextlib.asynccontextmanager
async def browser_context(base_url, microphone=None, phone=False):
    """Only Chromium can play a file as its microphone, so a test that needs one always gets Chromium."""
    firefox = "firefox" in WAYS and not microphone
    size = _NARROW if phone or "phone" in WAYS else _DESKTOP
    async with async_playwright() as playwright:
        browser = await (_firefox(playwright) if firefox else _chromium(playwright, microphone))
        touch = _TOUCH if size is _NARROW and not firefox else {}
        context = await browser.new_context(base_url=base_url, **size, **touch)
        if "delay" in WAYS:
            await context.route("**/api/**", _late)
        yield context
        await context.unroute_all(behavior="ignoreErrors")
        await browser.close()


async def _chromium(playwright, microphone):
    program = _program("CHROMIUM", "chromium", "chromium-browser", "google-chrome")
    flags = [*CHROMIUM_FLAGS, *([f"--use-file-for-fake-audio-capture={microphone}"] if microphone else [])]
    return await playwright.chromium.launch(executable_path=program, args=flags)


async def _firefox(playwright):
    # This channel drives an ordinary Firefox, where the default needs Playwright's own build.
    return await playwright.firefox.launch(
        channel="moz-firefox",
        executable_path=_program("FIREFOX", "firefox-esr", "firefox"),
        firefox_user_prefs=_FIREFOX_PREFERENCES,
    )


def _program(variable, *names):
    program = next(filter(None, map(shutil.which, (os.environ.get(variable, names[0]), *names))), None)
    assert program, f"Install {names[0]}, or name it in {variable}."
    return program


async def _late(route):
    await asyncio.sleep(_DELAY_SECONDS)
    await route.fallback()
