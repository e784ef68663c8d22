"""A CalDAV client (RFC 4791), as far as bookings need one. No error quotes what a server sent."""

from collections.abc import Mapping
from datetime import UTC
from http import HTTPStatus
from typing import NamedTuple, Self
from xml.etree import ElementTree

import aiohttp
from yarl import URL

from policy import size_limits
from policy.errors import InvalidInputError, UnavailableError
from policy.hours import Period
from voice_agent.runtime import public_clients

# A caller is waiting.
REQUEST_SECONDS = 5
_MOST_BYTES = 20 * 2**20
_MOST_REDIRECTS = 5
_DAV, _CAL = "{DAV:}", "{urn:ietf:params:xml:ns:caldav}"
_NAMESPACES = 'xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"'
_PROPERTIES = (
    f"<propfind {_NAMESPACES}><prop><resourcetype/><displayname/><current-user-principal/>"
    "<current-user-privilege-set/><c:calendar-home-set/><c:supported-calendar-component-set/></prop></propfind>"
)
_QUERY = (
    f"<c:calendar-query {_NAMESPACES}><prop><getetag/><c:calendar-data/></prop><c:filter>"
    '<c:comp-filter name="VCALENDAR"><c:comp-filter name="VEVENT">'
    '<c:time-range start="{:%Y%m%dT%H%M%SZ}" end="{:%Y%m%dT%H%M%SZ}"/>'
    "</c:comp-filter></c:comp-filter></c:filter></c:calendar-query>"
)
_GONE = (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)
_CONNECT_AGAIN = "Check the address, and connect it again with `voice-agent calendar connect`."


class CalendarAwayError(UnavailableError):
    """The calendar cannot be read or written now, so nothing was booked or moved."""


class Resource(NamedTuple):
    url: str
    etag: str | None
    data: str


class Collection(NamedTuple):
    url: str
    name: str


class _Answer(NamedTuple):
    url: URL
    status: int
    etag: str | None
    body: bytes


class Client:
    def __init__(
        self, url: str, username: str, password: str, *, public_only: bool, own_network: bool
    ) -> None:
        self.url = url
        self._home = URL(url)
        self._username, self._password, self._public_only = username, password, public_only
        self._own_network = own_network
        self._digest: aiohttp.DigestAuthMiddleware | None = None

    async def __aenter__(self) -> Self:
        self._http = aiohttp.ClientSession(
            connector=public_clients.connector(own_network=self._own_network) if self._public_only else None,
            timeout=aiohttp.ClientTimeout(REQUEST_SECONDS),
            trust_env=False,
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._http.close()

    async def discover(self) -> list[Collection]:
        """The calendars that can take events, from the address of one, of an account or of the server (RFC 6764)."""
        waiting, seen = [self._home, self._home.with_path("/.well-known/caldav")], set[URL]()
        while waiting and len(seen) < 2 * _MOST_REDIRECTS:
            if (url := waiting.pop(0)) in seen:
                continue
            seen.add(url)
            answer = await self._xml("PROPFIND", url, _PROPERTIES)
            if answer.status != HTTPStatus.MULTI_STATUS:
                continue
            listed = _responses(answer)
            if found := [_collection(at, one) for at, one in listed if _takes_events(one)]:
                return [one for one in found if self._trusted(URL(one.url))]
            if any(
                at.path.rstrip("/") == answer.url.path.rstrip("/") and _is_calendar(one) for at, one in listed
            ):
                raise InvalidInputError("That calendar is read-only, or holds no events.", "Choose another.")
            for name in (f"{_DAV}current-user-principal", f"{_CAL}calendar-home-set"):
                links = [one.findtext(f".//{name}/{_DAV}href") for _, one in listed]
                waiting[:0] = [_joined(answer.url, link) for link in links if link][:1]
        raise InvalidInputError(
            f"No calendar that takes events was found at {self._home.host}.",
            "Give the CalDAV address from your calendar's settings, and make a calendar there if you have none.",
        )

    async def between(self, period: Period) -> list[Resource]:
        query = _QUERY.format(period.start.astimezone(UTC), period.end.astimezone(UTC))
        answer = self._expect(await self._xml("REPORT", self._home, query), HTTPStatus.MULTI_STATUS)
        found = []
        for url, response in _responses(answer):
            if data := response.findtext(f".//{_CAL}calendar-data"):
                found.append(Resource(self.address(url.name), response.findtext(f".//{_DAV}getetag"), data))
            elif " 507" in response.findtext(f"{_DAV}status", ""):
                raise CalendarAwayError(
                    "The calendar's server left out some of its events.", "Use a smaller calendar."
                )
        return found

    def address(self, name: str) -> str:
        return str(self._home / name)

    async def get(self, url: str) -> Resource | None:
        if (answer := await self._request("GET", URL(url))).status in _GONE:
            return None
        return Resource(url, self._expect(answer, HTTPStatus.OK).etag, answer.body.decode(errors="replace"))

    async def create(self, url: str, data: bytes) -> None:
        """The address is ours alone, so an event that is there already is from an earlier try."""
        answer = await self._put(url, data, {"If-None-Match": "*"})
        if answer.status != HTTPStatus.PRECONDITION_FAILED:
            self._expect(answer, HTTPStatus.OK, HTTPStatus.CREATED, HTTPStatus.NO_CONTENT)

    async def replace(self, read: Resource, data: bytes) -> None:
        """Only if nobody has changed it since it was read."""
        # A proxy that compresses marks the tag as weak, and a weak one never matches.
        answer = await self._put(read.url, data, {"If-Match": (read.etag or "*").removeprefix("W/")})
        self._expect(answer, HTTPStatus.OK, HTTPStatus.CREATED, HTTPStatus.NO_CONTENT)

    async def delete(self, url: str) -> None:
        self._expect(await self._request("DELETE", URL(url)), HTTPStatus.OK, HTTPStatus.NO_CONTENT, *_GONE)

    async def _put(self, url: str, data: bytes, condition: Mapping[str, str]) -> _Answer:
        return await self._request(
            "PUT", URL(url), data, {"Content-Type": "text/calendar; charset=utf-8", **condition}
        )

    async def _xml(self, method: str, url: URL, body: str) -> _Answer:
        headers = {"Content-Type": "application/xml; charset=utf-8", "Depth": "1"}
        return await self._request(
            method, url, f'<?xml version="1.0" encoding="utf-8"?>{body}'.encode(), headers
        )

    async def _request(
        self, method: str, url: URL, body: bytes | None = None, headers: Mapping[str, str] = {}
    ) -> _Answer:
        """It follows redirects itself, to keep the method and to choose who gets the password."""
        host = self._home.host
        try:
            for _ in range(_MOST_REDIRECTS):
                self._trusted(url)
                async with self._http.request(
                    method,
                    url,
                    data=body,
                    # Apache changes the ETag of what it compresses.
                    headers={"Accept-Encoding": "identity", **headers, **self._basic()},
                    allow_redirects=False,
                    middlewares=(self._digest,) if self._digest else (),
                ) as answer:
                    if answer.status in (301, 302, 303, 307, 308) and "Location" in answer.headers:
                        url = _joined(url, answer.headers["Location"])
                    elif answer.status != HTTPStatus.UNAUTHORIZED:
                        return _Answer(url, answer.status, answer.headers.get("ETag"), await _body(answer))
                    elif self._basic() and answer.headers.get("WWW-Authenticate", "").lower().startswith(
                        "digest"
                    ):
                        self._digest = aiohttp.DigestAuthMiddleware(self._username, self._password)
                    else:
                        raise CalendarAwayError(
                            f"{host} refuses the calendar's username or password.",
                            "Many providers need an app password. Give it with `voice-agent calendar connect`.",
                        )
        except aiohttp.ClientSSLError:
            raise CalendarAwayError(
                f"No trusted TLS connection to {host} can be made.",
                "Check the address and the server's certificate.",
            ) from None
        except (aiohttp.ClientError, OSError) as error:
            if refusal := public_clients.refusal_behind(error):
                raise CalendarAwayError(refusal.cause, refusal.remedy) from None
            raise CalendarAwayError(
                f"The calendar at {host} does not answer.", "Check that it is running."
            ) from None
        raise CalendarAwayError(f"{host} redirects in a circle.", _CONNECT_AGAIN)

    def _basic(self) -> dict[str, str]:
        if self._digest or not self._username:
            return {}
        return {"Authorization": aiohttp.encode_basic_auth(self._username, self._password)}

    def _trusted(self, url: URL) -> bool:
        """The password goes to the server that it was given for, and over TLS to the hosts of its domain."""
        host, own = url.host or "", self._home.host or ""
        # iCloud keeps each account on a numbered host beside the one that it publishes.
        domain = "icloud.com" if own.endswith(".icloud.com") else own.removeprefix("www.")
        same = (url.scheme, host, url.port) == (self._home.scheme, own, self._home.port)
        if not url.user and (same or (url.scheme == "https" and f".{host}".endswith(f".{domain}"))):
            return True
        raise CalendarAwayError(
            f"{own} leads on to {url.scheme}://{host[:100]}, which is not sent the password.",
            "If you trust it, connect the calendar with that address.",
        )

    def _expect(self, answer: _Answer, *statuses: int) -> _Answer:
        if answer.status not in statuses:
            remedy = (
                "Try again later." if answer.status >= 500 or answer.status in (412, 429) else _CONNECT_AGAIN
            )
            raise CalendarAwayError(f"The calendar at {self._home.host} answered {answer.status}.", remedy)
        return answer


async def _body(answer: aiohttp.ClientResponse) -> bytes:
    try:
        return await size_limits.read(answer.content.iter_any(), _MOST_BYTES)
    except size_limits.TooLargeError:
        raise CalendarAwayError(
            "The calendar's answer is larger than 20 MiB.", "Use a smaller calendar."
        ) from None


class _WithoutEntities(ElementTree.TreeBuilder):
    def doctype(self, *_: object) -> None:
        raise ElementTree.ParseError


def _responses(answer: _Answer) -> list[tuple[URL, ElementTree.Element]]:
    try:
        root = ElementTree.fromstring(answer.body, ElementTree.XMLParser(target=_WithoutEntities()))
        if root.tag != f"{_DAV}multistatus":
            raise ElementTree.ParseError
    except (ElementTree.ParseError, LookupError, ValueError):
        raise CalendarAwayError("The calendar's answer is not CalDAV.", _CONNECT_AGAIN) from None
    return [
        (_joined(answer.url, one.findtext(f"{_DAV}href", "")), one) for one in root.findall(f"{_DAV}response")
    ]


def _joined(base: URL, link: str) -> URL:
    try:
        return base.join(URL(link.strip()))
    except ValueError:
        raise CalendarAwayError("The calendar's answer has a broken address.", _CONNECT_AGAIN) from None


def _is_calendar(response: ElementTree.Element) -> bool:
    return response.find(f".//{_DAV}resourcetype/{_CAL}calendar") is not None


def _takes_events(response: ElementTree.Element) -> bool:
    """A server that does not say is believed to."""
    kinds = {
        one.get("name") for one in response.iterfind(f".//{_CAL}supported-calendar-component-set/{_CAL}comp")
    }
    rights = {one.tag.removeprefix(_DAV) for one in response.iterfind(f".//{_DAV}privilege/*")}
    writable = not rights or bool(rights & {"all", "write", "write-content", "bind"})
    return _is_calendar(response) and writable and (not kinds or "VEVENT" in kinds)


def _collection(url: URL, response: ElementTree.Element) -> Collection:
    name = response.findtext(f".//{_DAV}displayname") or url.path.strip("/").rpartition("/")[2]
    return Collection(
        f"{str(url.with_query(None)).rstrip('/')}/", "".join(filter(str.isprintable, name))[:80]
    )
