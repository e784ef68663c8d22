"""Downloads the livekit-server that its makers publish."""

import asyncio
import hashlib
import io
import platform
import tarfile

import httpx2

from policy.errors import UnavailableError
from voice_agent.runtime.progress import step

# The last release that `go install` accepts: later ones have `replace` lines in their go.mod.
VERSION = "1.13.5"
# As in the release's checksums.txt. There is no archive for macOS.
_ARCHIVES = {
    ("Linux", "x86_64"): ("linux_amd64", "c020fac437b7cc9b776eef1ad5ea8af77be9acfa07602eca20a3a44930dfbc70"),
    ("Linux", "aarch64"): ("linux_arm64", "332015305518765fe05bad74fc3a9d9583e635e7dd130de3c4fc563d69c550f3"),
}
_MOST_BYTES = 32_000_000
# Building is the other way, so a firewall that drops packets is not waited for.
_ANSWER_SECONDS = 5.0
_STALL_SECONDS = 20.0
_DOWNLOAD_SECONDS = 300.0


async def download(releases_url: str) -> bytes:
    """The program for this machine, from an archive with the known checksum."""
    machine = (platform.system(), platform.machine())
    if machine not in _ARCHIVES:
        raise UnavailableError(f"None is published for {' on '.join(machine)}.")
    kind, checksum = _ARCHIVES[machine]
    archive = await _fetch(f"{releases_url}/v{VERSION}/livekit_{VERSION}_{kind}.tar.gz")
    if hashlib.sha256(archive).hexdigest() != checksum:
        raise UnavailableError("The archive does not match its checksum.")
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        program = files.extractfile("livekit-server")
        assert program is not None
        return program.read()


async def _fetch(url: str) -> bytes:
    """Errors name only the host, since the address may hold a password."""
    host, archive = httpx2.URL(url).host, bytearray()
    try:
        with step(f"livekit-server: asking {host}") as downloading:
            async with (
                httpx2.AsyncClient(follow_redirects=True, timeout=_STALL_SECONDS) as client,
                asyncio.timeout(_ANSWER_SECONDS) as deadline,
                client.stream("GET", url) as answer,
            ):
                if not answer.is_success:
                    raise UnavailableError(f"{host} answered HTTP {answer.status_code}.")
                deadline.reschedule(asyncio.get_running_loop().time() + _DOWNLOAD_SECONDS)
                async for chunk in answer.aiter_raw():
                    archive += chunk
                    downloading.text = f"livekit-server: {len(archive) / 1e6:.0f} MB"
                    if len(archive) > _MOST_BYTES:
                        break
    except (TimeoutError, httpx2.TimeoutException):
        raise UnavailableError(f"{host} did not answer in time.") from None
    # The last three are for a proxy or certificates that this client cannot use, and Go may.
    except (httpx2.HTTPError, ImportError, OSError, ValueError) as error:
        raise UnavailableError(f"{host} cannot be reached ({type(error).__name__}).") from None
    return bytes(archive)
