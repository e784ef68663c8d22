"""Fetches one URL at a time, from public addresses only unless the operator has allowed a host."""

from collections.abc import Callable
from typing import NamedTuple, Self

import aiohttp
from yarl import URL

from knowledge.reference_documents import ReadOptions
from policy.errors import InvalidInputError, RefusedError, UnavailableError
from voice_agent.runtime import public_clients

USER_AGENT = "voice-agent"
_SECONDS = 30
_REDIRECTS = 8
_URL_CHARACTERS = 2000
_KEPT = "Check the address, or try again later."


class Downloaded(NamedTuple):
    # After redirects.
    url: URL
    content: bytes
    media_type: str
    charset: str


class NoPageError(InvalidInputError):
    """The server has answered that there is nothing for us, so asking again would not help."""


def parsed(address: str, base: URL | None = None) -> URL:
    """Without its fragment, and spelled in one way, so that one page is one source."""
    try:
        url = URL(address.strip())
        url = (base.join(url) if base else url).with_fragment(None)
        if (
            url.scheme not in ("http", "https")
            or not url.host
            or not url.port
            or len(str(url)) > _URL_CHARACTERS
        ):
            raise ValueError
    except ValueError:
        raise InvalidInputError("The URL is wrong.", "Write it like https://example.com/prices.") from None
    if url.user is not None or url.password is not None:
        raise InvalidInputError(
            "The URL holds a password, which would be stored and shown.", "Save the page, and add the file."
        )
    return url if url.raw_path != "/" else url.with_path("/", keep_query=True)


class Downloader:
    def __init__(self, most_bytes: int, host: str | None, options: ReadOptions) -> None:
        """What the options allow holds for that host alone."""
        self._most_bytes, self._host, self._options = most_bytes, host, options

    async def __aenter__(self) -> Self:
        of_host = (
            None
            if self._options.allow_private
            else public_clients.connector(own_network=self._options.own_network)
        )
        self._public, self._of_host = (
            aiohttp.ClientSession(
                connector=connector,
                timeout=aiohttp.ClientTimeout(_SECONDS),
                headers={"User-Agent": USER_AGENT},
            )
            for connector in (public_clients.connector(), of_host)
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._public.close()
        await self._of_host.close()

    async def get(self, url: URL, may_follow: Callable[[URL], bool] = lambda url: True) -> Downloaded:
        """Redirects are followed here, since what the operator allows holds for one host."""
        asked = url
        for _ in range(_REDIRECTS):
            session = self._of_host if url.host == self._host else self._public
            try:
                async with session.get(url, allow_redirects=False) as response:
                    if response.status not in (301, 302, 303, 307, 308) or "Location" not in response.headers:
                        return await self._read(url, response)
                    url = parsed(response.headers["Location"], url)
            except (aiohttp.ClientError, TimeoutError, UnicodeError) as error:
                raise _failure(url, error) from None
            if not may_follow(url):
                raise NoPageError(f"{asked} leads away from the site.")
        raise NoPageError(f"{asked} redirects without end.", _KEPT)

    async def _read(self, url: URL, response: aiohttp.ClientResponse) -> Downloaded:
        if response.status != 200:
            passing = response.status >= 500 or response.status in (408, 429)
            raise (UnavailableError if passing else NoPageError)(
                f"{url} answers with {response.status}.", _KEPT
            )
        if response.content_type.startswith(("image/", "audio/", "video/", "font/")):
            raise NoPageError(f"{url} is no document, but {response.content_type}.", "Give a page's address.")
        content = bytearray()
        # Counted as it is unpacked.
        async for chunk in response.content.iter_chunked(2**16):
            content += chunk
            if max(len(content), response.content_length or 0) > self._most_bytes:
                raise InvalidInputError(
                    f"{url} is larger than the limit of {self._most_bytes:,} bytes.",
                    "Raise VOICE_AGENT_DOCUMENT_BYTES.",
                )
        return Downloaded(url, bytes(content), response.content_type, response.charset or "")


def _failure(url: URL, error: Exception) -> Exception:
    if refusal := public_clients.refusal_behind(error):
        return RefusedError(
            f"{refusal.cause.partition(', and ')[0]}, and documents are fetched only from public ones.",
            "The operator can allow it with `voice-agent document add URL --allow-private`.",
        )
    match error:
        case TimeoutError():
            why = f"it took more than {_SECONDS} seconds"
        case aiohttp.ClientConnectorDNSError():
            why = "its host is not known"
        case aiohttp.ClientSSLError():
            why = "its certificate cannot be verified"
        case aiohttp.ClientConnectorError():
            why = "its host does not answer"
        case _:
            why = "its answer is broken"
    return UnavailableError(f"{url} cannot be fetched: {why}.", _KEPT)
