"""The browser of a console test. BROWSE_WITH may list `phone` and `delay`, with a comma between."""

import asyncio
import contextlib
import os
import shutil

from playwright.async_api import async_playwright

WAYS = frozenset(filter(None, os.environ.get("BROWSE_WITH", "").split(",")))
assert {"phone", "delay"} >= WAYS, f"BROWSE_WITH has an unknown word: {sorted(WAYS)}"

_DELAY_SECONDS = 0.2
_DESKTOP = {"viewport": {"width": 1360, "height": 860}}
_PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
CHROMIUM_FLAGS = (
    *("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # Those after the first are pages of Chromium's own, which take longer to load than ours.
    "--disable-features=WebRtcHideLocalIpsWithMdns,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,"
    "PreloadTopChromeWebUI,SpareRendererForSitePerProcess,BackForwardCache,RenderDocument",
    *("--disable-gpu", "--disable-software-rasterizer"),
    *("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"),
)


@contextlib.asynccontextmanager
async def browser_context(base_url, microphone=None, phone=False):
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    assert program, "Install Chromium, or name it in CHROMIUM."
    flags = [*CHROMIUM_FLAGS, *([f"--use-file-for-fake-audio-capture={microphone}"] if microphone else [])]
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program, args=flags)
        device = _PHONE if phone or "phone" in WAYS else _DESKTOP
        context = await browser.new_context(base_url=base_url, **device)
        if "delay" in WAYS:
            await context.route("**/api/**", _late)
        yield context
        await context.unroute_all(behavior="ignoreErrors")
        await browser.close()


async def _late(route):
    await asyncio.sleep(_DELAY_SECONDS)
    await route.fallback()
