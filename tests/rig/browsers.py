"""The browser of a console test. BROWSE_WITH may list `firefox`, `phone` and `delay`, with commas between."""

import asyncio
import contextlib
import os
import shutil

from playwright.async_api import async_playwright

from tests.rig import firefox

WAYS = frozenset(filter(None, os.environ.get("BROWSE_WITH", "").split(",")))
assert {"firefox", "phone", "delay"} >= WAYS, f"BROWSE_WITH has an unknown word: {sorted(WAYS)}"
# As the console names it.
BROWSER = "Firefox" if "firefox" in WAYS else "Chrome"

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
_FAULT = "Fault in the page: "
_REPORT_FAULTS = f"""{{
    const report = (what) => console.error(`{_FAULT}${{what}}`);
    // One without an error is the browser's remark, as on a ResizeObserver that has to run again.
    addEventListener("error", ({{error}}) => error && report(error));
    addEventListener("unhandledrejection", ({{reason}}) => report(reason));
    addEventListener("securitypolicyviolation", ({{blockedURI, sourceFile}}) => {{
        // Firefox also refuses the style that Playwright's own script adds for a screenshot.
        if (blockedURI !== "inline" || !sourceFile.endsWith("eval")) report(`refused ${{blockedURI}}`);
    }});
}}"""


@contextlib.asynccontextmanager
async def browser_context(base_url, microphone=None, phone=None):
    """`phone` is for a test that is about one width only."""
    launch = _firefox if BROWSER == "Firefox" else _chromium
    device = _PHONE if phone or (phone is None and "phone" in WAYS) else _DESKTOP
    async with async_playwright() as playwright:
        context = await launch(playwright, microphone, base_url=base_url, **device)
        try:
            yield context
        finally:
            await context.browser.close()


async def _chromium(playwright, microphone, **options):
    program = _program("CHROMIUM", "chromium", "chromium-browser", "google-chrome")
    flags = [*CHROMIUM_FLAGS, *([f"--use-file-for-fake-audio-capture={microphone}"] if microphone else [])]
    browser = await playwright.chromium.launch(executable_path=program, args=flags)
    return await browser.new_context(**options)


async def _firefox(playwright, microphone, **options):
    address = await asyncio.to_thread(firefox.address, _program("FIREFOX", "firefox-esr", "firefox"))
    browser = await playwright.firefox.connect(address)
    context = await browser.new_context(**options | {"is_mobile": False})
    await context.add_init_script(firefox.FILL_BY_EDITING)
    if microphone:
        await context.add_init_script(firefox.microphone_playing(microphone))
    return context


async def faults_in(context):
    """A list that grows by what a script throws in any tab, and by what the security policy refuses.

    The page reports them itself. In Firefox, Playwright's `pageerror` also has every complaint in the browser's log,
    such as a stream that was refused or cut off, which the console handles.
    """
    faults = []
    context.on("console", lambda said: said.text.startswith(_FAULT) and faults.append(said.text))
    await context.add_init_script(_REPORT_FAULTS)
    return faults


async def downloaded(control):
    """The bytes of the file that a click on it saves."""
    if BROWSER == "Firefox":
        return await firefox.downloaded(control)
    async with control.page.expect_download() as saving:
        await control.click()
    return (await (await saving.value).path()).read_bytes()


async def tap(control):
    # In Firefox, Playwright's tap does nothing.
    await (control.click() if BROWSER == "Firefox" else control.tap())


async def second_click(control):
    """The second half of a double click, however long ago the first was."""
    if BROWSER == "Firefox":
        box = await control.bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        # It counts no double click across commands, and Playwright sends each press as one.
        await control.dispatch_event("click", {"detail": 2, "clientX": x, "clientY": y})
    else:
        await control.page.mouse.down(click_count=2)
        await control.page.mouse.up(click_count=2)


def _program(variable, *names):
    program = next(filter(None, map(shutil.which, (os.environ.get(variable, names[0]), *names))), None)
    assert program, f"Install {names[0]}, or name it in {variable}."
    return program
