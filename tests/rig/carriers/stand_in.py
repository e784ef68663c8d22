"""What both stand-ins have: an API on loopback, webhooks through a tunnel, and ways to make either fail."""

import asyncio
import contextlib
import re
from dataclasses import dataclass

import aiohttp
from aiohttp import web

from knowledge.lines import Carrier
from telephony.carriers import setup
from telephony.carriers.account import Network
from voice_agent.runtime import public_clients

# For the carrier that a test does not use, so that nothing can reach the real one.
NOWHERE = "http://127.0.0.1:9"


@dataclass
class Webhook:
    kind: str
    url: str
    body: bytes
    headers: dict


class StandIn:
    name = account = None

    def __init__(self, tunnel):
        self.tunnel = tunnel
        self.numbers = {}
        self.phones = {}
        # What the real carrier would have rejected, or silently got wrong.
        self.faults = []
        # Each request to the API, as its method, path and parameters.
        self.requests = []
        self.webhooks = []
        # Each SMS, as its sender, recipient and text.
        self.texts = []
        # Kinds of webhook that are kept in `webhooks` and not sent.
        self.withheld = set()
        # The end of a path, and what the next such requests get: a status, or "lost" after being carried out.
        self.failures = {}
        self.opens_streams = True
        self._rung = asyncio.Queue()
        self._tasks = set()

    async def __aenter__(self):
        application = web.Application()
        application.router.add_route("*", "/{path:.*}", self._handle)
        self._runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.http = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(ssl=self.tunnel.trust, force_close=True)
        )
        return self

    async def __aexit__(self, failed, *_):
        while tasks := list(self._tasks):
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        await self.http.close()
        await self._runner.cleanup()
        assert not self.faults

    @property
    def network(self):
        urls = {"twilio": NOWHERE, "telnyx": NOWHERE, self.name: self.api_url}
        return Network(urls["twilio"], urls["telnyx"], public_clients.connector, self.tunnel.trust)

    @property
    def env(self):
        return {
            f"VOICE_AGENT_{self.name.upper()}_API_URL": self.api_url,
            "SSL_CERT_FILE": str(self.tunnel.certificate),
        }

    @property
    def given(self):
        """As an owner gives it."""
        return Carrier(name=self.name, public_url=self.tunnel.url, account=self.account)

    async def set_up(self, number):
        if number not in self.numbers:
            self.add_number(number)
        return (await setup.set_up(self.network, number, self.given, self.secret)).carrier

    def text(self, sender, to, body):
        if sender not in self.numbers:
            raise Refusal(400, 21606, "The sender is not a number of this account.")
        assert re.fullmatch(r"\+[1-9]\d{6,14}", to), "the recipient is not in E.164"
        assert 0 < len(body) <= 1600, "the text is empty or too long"
        self.texts.append((sender, to, body))

    async def rung(self):
        """The next telephone that a dial or a transfer rings."""
        return await self._rung.get()

    def spawn(self, work):
        def done(task):
            self._tasks.discard(task)
            if not task.cancelled() and task.exception():
                self.faults.append(repr(task.exception()))

        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(done)
        return task

    @contextlib.contextmanager
    def checking(self, what):
        try:
            yield
        except (AssertionError, LookupError, ValueError, SyntaxError) as error:
            self.faults.append(f"{what}: {error!r}")

    def last(self, kind):
        return next((webhook for webhook in reversed(self.webhooks) if webhook.kind == kind), None)

    async def deliver(self, webhook, seconds=15):
        """The answer's status, type and text. The status is None if there was none."""
        try:
            async with self.http.post(
                webhook.url,
                data=webhook.body,
                headers=webhook.headers,
                timeout=aiohttp.ClientTimeout(seconds),
            ) as answer:
                return answer.status, answer.content_type, await answer.text()
        except (aiohttp.ClientError, TimeoutError):
            return None, None, None

    async def _send(self, webhook, seconds=15):
        self.webhooks.append(webhook)
        return (None, None, None) if webhook.kind in self.withheld else await self.deliver(webhook, seconds)

    async def _handle(self, request):
        given = await self.parameters(request)
        self.requests.append((request.method, request.path, given))
        planned = next(
            (plan for end, plan in self.failures.items() if request.path.endswith(end) and plan), None
        )
        failure = planned.pop(0) if planned else None
        if isinstance(failure, int):
            return web.Response(status=failure, text="<html>It failed.</html>")
        try:
            status, body = self.serve(request, given)
        except Refusal as refusal:
            status, body = refusal.status, self.error(refusal)
        except (AssertionError, LookupError, ValueError) as error:
            self.faults.append(f"{request.method} {request.path}: {error!r}")
            status, body = 400, self.error(Refusal(400, 0, repr(error)))
        if failure == "lost":
            request.transport.abort()
        return web.json_response(body, status=status)


class Refusal(Exception):
    def __init__(self, status, code, text):
        self.status, self.code, self.text = status, code, text
