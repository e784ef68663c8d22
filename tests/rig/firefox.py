"""One ordinary Firefox for all the tests of a process, since it takes seconds to start."""

import base64
import contextlib
import functools
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

from tests.rig.waiting import eventually

_PREFERENCES = {
    # Whatever is not on loopback goes to a proxy that is not there, and no name is looked up.
    # Playwright's own preferences turn off updates, telemetry and safe browsing.
    "network.proxy.type": 1,
    "network.proxy.socks": "127.0.0.1",
    "network.proxy.socks_port": 9,
    "network.proxy.failover_direct": False,
    "network.proxy.allow_bypass": False,
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "media.peerconnection.ice.loopback": True,
    "media.peerconnection.ice.obfuscate_host_addresses": False,
    "media.navigator.streams.fake": True,
    "media.navigator.permission.disabled": True,
    "media.autoplay.default": 0,
}
# Here Playwright's `fill` assigns to `value`, which React takes for no change. So it is done again, as an edit.
FILL_BY_EDITING = """addEventListener("input", (event) => {
    if (event.isTrusted || !(event instanceof InputEvent)) return;
    event.stopImmediatePropagation();
    const box = event.target;
    // A box without a caret, such as a number's, has had the text added to what it held.
    const text = box.selectionStart === null ? event.data : box.value;
    box.value = "";
    document.execCommand("insertText", false, text);
}, true);"""

running = contextlib.ExitStack()


def microphone_playing(wav):
    """A script for the page. Firefox's own stand-in for a microphone plays only a tone."""
    return f"""if (navigator.mediaDevices) navigator.mediaDevices.getUserMedia = async () => {{
        const file = new Blob([Uint8Array.fromBase64("{base64.b64encode(wav.read_bytes()).decode()}")]);
        const player = Object.assign(new Audio(URL.createObjectURL(file)), {{loop: true}});
        await player.play();
        return new MediaStream(player.captureStream().getAudioTracks());
    }};"""


async def downloaded(control):
    """Firefox gives no id to the download of a link, without which Playwright does not report it."""

    def finished():
        new = set(_downloads().iterdir()) - earlier
        # An empty file holds the name while a second one is written.
        return len(new) == 1 and (file := new.pop()).suffix != ".part" and file.read_bytes()

    earlier = set(_downloads().iterdir())
    await control.click()
    return await eventually(finished)


@functools.cache
def _downloads():
    running.callback(_downloads.cache_clear)
    return Path(running.enter_context(tempfile.TemporaryDirectory()))


@functools.cache
def address(program):
    """Starts it. It ends when `running` is closed."""
    # This channel drives an ordinary Firefox, where the default needs Playwright's own build.
    options = {
        "channel": "moz-firefox",
        "executablePath": program,
        "firefoxUserPrefs": _PREFERENCES,
        "downloadsPath": str(_downloads()),
        "host": "127.0.0.1",
    }
    with tempfile.NamedTemporaryFile("w") as file:
        json.dump(options, file)
        file.flush()
        command = [sys.executable, "-m", "playwright", "launch-server", "--browser=firefox"]
        server = running.enter_context(
            subprocess.Popen([*command, f"--config={file.name}"], stdout=subprocess.PIPE, text=True)
        )
        running.callback(_end, psutil.Process(server.pid))
        found = server.stdout.readline().strip()
    assert found, "Firefox did not start."
    return found


def _end(server):
    address.cache_clear()
    # Its child is Playwright's driver, which closes Firefox and removes the profile.
    for driver in server.children():
        driver.terminate()
