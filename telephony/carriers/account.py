"""One number in an account at a carrier, and the requests that are made for it."""

import asyncio
import json
import ssl
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import aiohttp

from knowledge.lines import Carrier
from policy import size_limits
from telephony.connection import Trouble

SET_UP_AGAIN = (
    "Give the line its public URL (--public-url) again with `voice-agent line set`, to set the number up."
)
_REQUEST_SECONDS = 10


@dataclass(frozen=True)
class Network:
    """How this installation reaches the carriers and its own public URLs. Only the operator decides that."""

    twilio_url: str
    telnyx_url: str
    # Makes a connector that refuses private addresses, for a public URL that was given through the API.
    public_connector: Callable[..., aiohttp.BaseConnector]
    # True for the system's.
    certificates: ssl.SSLContext | bool = True


@dataclass(frozen=True)
class SetUp:
    carrier: Carrier
    # Sentences for the owner.
    remarks: tuple[str, ...]


class ApiError(Exception):
    """`status` is None if no answer came. `detail` is the carrier's text, and may hold a number."""

    def __init__(self, status: int | None, code: str = "", detail: str = "") -> None:
        super().__init__(status, code)
        self.status = status
        self.code = code
        self.detail = detail

    @property
    def refused(self) -> bool:
        """Otherwise the request may have been carried out."""
        return self.status is not None and 400 <= self.status < 500

    @property
    def label(self) -> str:
        return f"error {self.code}" if self.code else f"status {self.status}"


class Account(ABC):
    title: str
    # What the carrier calls the line's secret.
    secret_name: str

    def __init__(self, network: Network, number: str, carrier: Carrier, secret: str) -> None:
        self.network = network
        self.number = number
        self.carrier = carrier
        self.secret = secret
        self._http: aiohttp.ClientSession | None = None

    async def __aenter__(self) -> Self:
        self._http = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(ssl=self.network.certificates),
            timeout=aiohttp.ClientTimeout(_REQUEST_SECONDS),
            trust_env=True,
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        assert self._http
        await self._http.close()

    @property
    def url(self) -> str:
        """What this line's routes begin with. It has no number in it, since proxies log paths."""
        return f"{self.carrier.public_url}/{self.carrier.name}/{self.carrier.number_id}"

    @abstractmethod
    async def set_up(self, countries: Sequence[int]) -> list[str]:
        """Points the number at `url`, and brings `carrier` up to date. Returns remarks."""

    @abstractmethod
    async def check(self) -> Trouble | None: ...

    @abstractmethod
    async def undo(self) -> list[str]: ...

    @abstractmethod
    async def has_ended(self, call_id: str) -> bool: ...

    @abstractmethod
    def _address(self, path: str) -> str: ...

    @abstractmethod
    def _authorization(self) -> str: ...

    @abstractmethod
    def _error(self, body: dict[str, Any]) -> tuple[object, object]:
        """The code and the text in a refusal."""

    async def request(self, method: str, path: str, **content: Any) -> dict[str, Any]:
        assert self._http
        try:
            async with self._http.request(
                method,
                self._address(path),
                headers={"Authorization": self._authorization()},
                allow_redirects=False,
                **content,
            ) as answer:
                try:
                    body = json.loads(await size_limits.read(answer.content.iter_any(), 8 * size_limits.MIB))
                except (ValueError, RecursionError):
                    body = None
        except (aiohttp.ClientError, TimeoutError, size_limits.TooLargeError):
            raise ApiError(None) from None
        if answer.status < 300 and isinstance(body, dict):
            return body
        code, detail = self._error(body if isinstance(body, dict) else {})
        raise ApiError(answer.status, str(code or "")[:8], str(detail or "")[:300])

    async def insist(self, method: str, path: str, **content: Any) -> dict[str, Any]:
        """For a request that does no harm if it arrives twice."""
        for pause in (0.2, 1):
            try:
                return await self.request(method, path, **content)
            except ApiError as error:
                if error.refused and error.status != 429:
                    raise
            await asyncio.sleep(pause)
        return await self.request(method, path, **content)

    def trouble(self, error: ApiError) -> Trouble:
        if error.status in (401, 403):
            return Trouble(
                "password",
                f"{self.title} does not accept the line's {self.secret_name}.",
                f"Check that the account is active, and give the line the current {self.secret_name}.",
            )
        if error.status == 404:
            return Trouble(
                "number",
                f"The {self.title} account no longer has the number, or what was set up for it.",
                SET_UP_AGAIN,
            )
        answered = f"answered with {error.label}" if error.status else "does not answer"
        return Trouble(
            "unreachable",
            f"{self.title}'s API {answered}.",
            f"Check this machine's connection, and {self.title}'s status page.",
        )

    def points_elsewhere(self) -> Trouble:
        return Trouble("number", f"{self.title} sends the number's calls somewhere else.", SET_UP_AGAIN)

    def _note(self, **fields: object) -> None:
        self.carrier = self.carrier.model_copy(update=fields)
