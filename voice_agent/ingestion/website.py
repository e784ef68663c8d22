"""Reads a URL, and if asked the pages and files of its site that links lead to, the nearest first."""

import asyncio
import time
from collections import deque
from collections.abc import Collection

from protego import Protego
from yarl import URL

from knowledge.files.passages import Contents, Passage
from knowledge.reference_documents import ReadOptions
from policy.errors import InvalidInputError, RefusedError, UnavailableError
from voice_agent.ingestion import download
from voice_agent.ingestion.download import Downloader, NoPageError
from voice_agent.ingestion.reader_process import Reader, Reading
from voice_agent.runtime.settings import Settings

_NO_DOCUMENTS = (
    *(".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".ico", ".mp3", ".mp4", ".mov", ".webm"),
    *(".css", ".js", ".json", ".xml", ".rss", ".ics", ".vcf", ".zip", ".gz", ".exe", ".dmg", ".apk"),
)
_MOST_PASSAGES = 50_000
_MOST_CHARACTERS = 20_000_000
_ROBOTS_BYTES = 500 * 1024
_WARNINGS = 20


async def read(
    address: str, options: ReadOptions, settings: Settings, reader: Reader, had: Collection[str] = ()
) -> Contents:
    """`had` are the pages of the version before. If one is out of reach for now, that version is the better one."""
    url = download.parsed(address)
    async with Downloader(settings.document_bytes, url.host, options) as downloader:
        site = _Site(downloader, reader, url)
        first = await site.read_first()
        if options.page_limit > 1:
            await site.read_rest(options.page_limit, settings.document_site_seconds, had)
    if not site.passages:
        raise InvalidInputError(
            f"{url} has no text to read. It may be a page that scripts put together.",
            "Print it to PDF in a browser, and add that file.",
        )
    format = "site" if options.page_limit > 1 else first.format
    return Contents(
        title=first.title, format=format, passages=site.passages, warnings=site.warnings[:_WARNINGS]
    )


class _Site:
    def __init__(self, downloader: Downloader, reader: Reader, start: URL) -> None:
        self._downloader, self._reader, self._start = downloader, reader, start
        self._robots = Protego.parse("")
        self._waiting: deque[URL] = deque()
        self._queued: set[URL] = set()
        self._read: set[URL] = set()
        self._said: set[tuple[str, str, str]] = set()
        self._characters = 0
        self.passages: list[Passage] = []
        self.warnings: list[str] = []

    async def read_first(self) -> Reading:
        """The owner has named it, so robots.txt is not asked. The site is where it redirects to."""
        page = await self._downloader.get(self._start)
        self._queued.add(self._start)
        self._start = page.url
        return await self._take(page)

    async def read_rest(self, page_limit: int, seconds: float, had: Collection[str]) -> None:
        deadline = time.monotonic() + seconds
        await self._read_robots()
        delay = self._robots.crawl_delay(download.USER_AGENT) or 0
        asked, forbidden = 1, 0
        while self._waiting:
            if (url := self._waiting.popleft()) in self._read:
                continue
            if not self._may_read(url):
                forbidden += 1
                continue
            if (
                asked >= page_limit
                or len(self.passages) > _MOST_PASSAGES
                or self._characters > _MOST_CHARACTERS
            ):
                self.warnings.insert(0, f"The site has more than the {asked} pages that were read.")
                break
            if time.monotonic() + delay > deadline:
                late = f"Only {asked} pages of the site could be read within {seconds:g} seconds."
                if any(str(one) in had for one in (url, *self._waiting)):
                    raise UnavailableError(late, "Raise VOICE_AGENT_DOCUMENT_SITE_SECONDS.")
                self.warnings.insert(0, late)
                break
            await asyncio.sleep(delay)
            asked += 1
            await self._try(url, is_needed=str(url) in had)
        if forbidden:
            self.warnings.insert(0, f"Pages that robots.txt forbids are left out: {forbidden}.")

    async def _read_robots(self) -> None:
        """As RFC 9309 has it, a missing file allows everything, and a failing server nothing."""
        try:
            found = await self._downloader.get(self._start.with_path("/robots.txt"))
        except NoPageError:
            return
        text = found.content[:_ROBOTS_BYTES].decode("utf-8-sig", "replace")
        self._robots = await asyncio.to_thread(Protego.parse, text)

    async def _try(self, url: URL, *, is_needed: bool) -> None:
        try:
            page = await self._downloader.get(url, self._may_read)
            if page.url not in self._read:
                await self._take(page)
        except (UnavailableError, InvalidInputError, RefusedError) as error:
            if is_needed and isinstance(error, UnavailableError):
                raise
            self.warnings.append(f"Left out: {error.cause}")

    async def _take(self, page: download.Downloaded) -> Reading:
        self._read.add(page.url)
        name = page.url.name or page.url.host or ""
        reading = await self._reader.read(page.content, name, str(page.url), page.media_type, page.charset)
        # What every page repeats, such as its footer, is kept from the first.
        new = [one for one in reading.passages if (one.topic, one.question, one.text) not in self._said]
        self._said.update((one.topic, one.question, one.text) for one in new)
        self._characters += sum(len(one.text) for one in new)
        self.passages += [
            one.model_copy(update={"place": f"{page.url}, {one.place}" if one.place else str(page.url)})
            for one in new
        ]
        self.warnings += [f"{page.url}: {warning}" for warning in reading.warnings]
        for link in reading.links:
            self._queue(link, page.url)
        return reading

    def _queue(self, link: str, base: URL) -> None:
        try:
            url = download.parsed(link, base)
        except InvalidInputError:
            return
        if self._is_on_site(url) and url not in self._queued and not url.path.lower().endswith(_NO_DOCUMENTS):
            self._queued.add(url)
            self._waiting.append(url)

    def _may_read(self, url: URL) -> bool:
        return self._is_on_site(url) and self._robots.can_fetch(str(url), download.USER_AGENT)

    def _is_on_site(self, url: URL) -> bool:
        ports = [None if one.is_default_port() else one.port for one in (url, self._start)]
        return url.host == self._start.host and ports[0] == ports[1]
