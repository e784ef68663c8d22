"""The models, a real Radicale and a real mail server, in this loop, each of which can fail for one call alone."""

import asyncio
import contextlib
import email
import email.policy
import io
import sys
import time

import numpy as np
import vobject
from aiohttp import web
from aiosmtpd.smtp import SMTP
from radicale import config
from radicale.app import Application

from benchmarks.chaos.seeded.jobs import SERVED
from tests.rig.models import Calls, ScriptedModels, without_context
from voice_agent.notifications import transport

_TOOLS = {"haircut": "book_appointment", "move it": "move_booking", "cancel my": "cancel_booking"}
MESSAGE_IS = "My message is: "


class Loudness:
    """In place of the voice detector's model, which would take more time than all the rest."""

    def predict(self, window):
        return float(np.abs(window).max() > 1000)

    def reset(self):
        pass


class SteadyGain:
    """In place of LiveKit's gain control, which has nothing to do for a caller who is always as loud."""

    def __init__(self, **_):
        pass

    def process_stream(self, frame):
        pass


class Models(ScriptedModels):
    """The chat model calls the tool that it is asked for, and otherwise repeats the caller, as a summary would."""

    def __init__(self):
        super().__init__()
        self.word_seconds = 0.04
        self.words = ""

    async def transcript(self, recording):
        return self.words

    async def _chat(self, request):
        chat = await request.json()
        if not chat.get("stream"):
            message = {"role": "assistant", "content": str(chat["messages"][-1]["content"])[-300:]}
            return web.json_response({"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]})
        self.replies.append(_reply_to)
        return await super()._chat(request)


def _reply_to(chat):
    last = chat["messages"][-1]
    if last["role"] != "user":
        return "All right."
    said = without_context(str(last["content"]))
    if chat.get("tools"):
        if MESSAGE_IS in said:
            return Calls("take_message", {"message": said.rpartition(MESSAGE_IS)[2]})
        if tools := [tool for words, tool in _TOOLS.items() if words in said]:
            return Calls(tools[-1], {})
    return f"You said: {said[-300:]}"


class CalDav:
    """Each call has a user. Radicale is called in this thread, so the clock waits for it."""

    def __init__(self, folder):
        self._folder, given = folder, config.load()
        folder.mkdir()
        storage = {"filesystem_folder": str(folder), "filesystem_fsync": "False"}
        given.update({"auth": {"type": "none", "delay": "0"}, "storage": storage}, "seeds", privileged=True)
        self._application = Application(given)
        # By user: until when it fails, and until when it does what is asked and answers this much later.
        self.failing, self.late = {}, {}

    async def start(self):
        runner = web.ServerRunner(web.Server(self._answer, access_log=None))
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{runner.addresses[0][1]}"

    def add_user(self, user):
        (calendar := self._folder / "collection-root" / user / "work").mkdir(parents=True)
        (calendar / ".Radicale.props").write_text('{"tag": "VCALENDAR"}')
        return f"{self.url}/{user}/work/"

    def events(self):
        files = self._folder.glob("collection-root/*/work/*.ics")
        return [vobject.readOne(file.read_text("utf-8")).vevent for file in files]

    async def _answer(self, request):
        user, body, head = request.path.split("/")[1], await request.read(), []
        if time.monotonic() < self.failing.get(user, 0):
            return web.Response(status=503)
        environ = {
            f"HTTP_{name.upper().replace('-', '_')}": value for name, value in request.headers.items()
        } | {
            "REQUEST_METHOD": request.method,
            "SERVER_PROTOCOL": "HTTP/1.1",
            "PATH_INFO": request.path,
            "CONTENT_LENGTH": str(len(body)),
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "wsgi.input": io.BytesIO(body),
            "wsgi.errors": sys.stderr,
        }
        answer = b"".join(self._application(environ, lambda *given: head.extend(given)))
        until, seconds = self.late.get(user, (0, 0))
        if time.monotonic() < until:
            await asyncio.sleep(seconds)
        return web.Response(status=int(head[0][:3]), headers=head[1], body=answer)


class Mail:
    """Each call has a recipient. A fault meets the next mails to them, whenever those come."""

    def __init__(self, clock):
        self._clock = clock
        self.mails, self.refusals, self.late = [], {}, set()

    async def start(self):
        loop = asyncio.get_running_loop()
        server = await loop.create_server(lambda: SMTP(self, hostname="mail"), "127.0.0.1", 0)
        self.address = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"

    async def handle_DATA(self, server, session, envelope):
        [to] = envelope.rcpt_tos
        if self.refusals.get(to):
            self.refusals[to] -= 1
            return "451 Try again later"
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        with contextlib.suppress(KeyError):
            self.late.remove(to)
            self._clock.stop_waiting_for(lambda context: getattr(context.get(SERVED), "owner", None) == to)
            await asyncio.sleep(transport.SECONDS + 5)
        return "250 OK"
