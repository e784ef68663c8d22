"""LiveKit's server API, with each request sent once.

On LiveKit Cloud the stock client sends a request up to three times, after a timeout, a lost connection or a 5xx
answer. None of those shows that the request was not carried out, so a dial could ring three times.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import aiohttp
from livekit import api

_REQUEST_SECONDS = 10


class LiveKitClient(api.LiveKitAPI):
    """Code that dials, transfers, dispatches or creates anything takes this type, so that no other gets there."""

    def __init__(self, url: str, key: str, secret: str, session: aiohttp.ClientSession) -> None:
        super().__init__(url, key, secret, session=session, failover=False)
        # For reading and deleting, which do no harm twice and should outlast a region's outage.
        self.retrying = api.LiveKitAPI(url, key, secret, session=session)


@asynccontextmanager
async def livekit_client(url: str, key: str, secret: str) -> AsyncIterator[LiveKitClient]:
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=_REQUEST_SECONDS)) as session:
        yield LiveKitClient(url, key, secret, session)
