"""A real Radicale on loopback, with faults to switch on, and its owner's own calendar program."""

import asyncio
import threading
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

import aiohttp
import vobject
from radicale import config
from radicale.app import Application

from voice_agent.services import calendars

USER, PASSWORD = "sam@example.com", "pässword: 1"


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True
    request_queue_size = 64


class _Quiet(WSGIRequestHandler):
    def log_message(self, *_):
        pass


class Radicale:
    def __init__(self, folder):
        (folder / "users").write_text(f"{USER}:{PASSWORD}\n", encoding="utf-8")
        self._events = folder / "radicale" / "collection-root" / USER / "work"
        given = config.load()
        auth = {
            "type": "htpasswd",
            "htpasswd_filename": str(folder / "users"),
            "htpasswd_encryption": "plain",
        }
        storage = {"filesystem_folder": str(folder / "radicale")}
        given.update({"auth": auth | {"delay": "0"}, "storage": storage}, "test")
        self._application = Application(given)
        self._server = make_server("127.0.0.1", 0, self._answer, _Server, _Quiet)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.calendar = f"{self.url}/{USER}/work/"
        self.down = False
        # So many of the next writes go through, and get no answer until `release` is set.
        self.unanswered_writes, self.release = 0, threading.Event()
        # Called with each request's method before it is served. A status and headers from it are the answer.
        self.before = lambda method: None
        self.requests = []

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.release.set()
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, environ, start_response):
        self.requests.append(method := environ["REQUEST_METHOD"])
        if instead := ("503 Service Unavailable", []) if self.down else self.before(method):
            environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0))
            start_response(*instead)
            return [b""]
        answer = self._application(environ, start_response)
        if method == "PUT" and self.unanswered_writes:
            self.unanswered_writes -= 1
            self.release.wait(30)
        return answer

    async def send(self, method, url, body=None):
        headers = {"Authorization": aiohttp.encode_basic_auth(USER, PASSWORD)}
        async with (
            aiohttp.ClientSession() as http,
            http.request(method, url, data=body, headers=headers) as answer,
        ):
            assert answer.ok, (answer.status, await answer.text())
            return await answer.text()

    async def connect(self, database, settings, account_id):
        await self.send("MKCALENDAR", self.calendar)
        return await calendars.connect(
            database, settings, account_id, "main", self.url, USER, PASSWORD, operator=True
        )

    async def add(self, uid, *events, zone=""):
        """Each event is its lines, with spaces between."""
        lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//owner//EN", *zone.split()]
        for event in events:
            lines += ["BEGIN:VEVENT", f"UID:{uid}", "DTSTAMP:20200101T000000Z", *event.split(), "END:VEVENT"]
        await self.send("PUT", f"{self.calendar}{uid}.ics", "\r\n".join([*lines, "END:VCALENDAR", ""]))

    async def events(self):
        """As stored, and read by another library than the product's."""
        texts = await asyncio.to_thread(
            lambda: [one.read_text("utf-8") for one in self._events.glob("*.ics")]
        )
        return [vobject.readOne(text).vevent for text in texts]
