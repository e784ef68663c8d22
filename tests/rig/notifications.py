"""A real mail server and stand-ins for ntfy, Telegram and Slack, all on loopback, and a line to be told about."""

import asyncio
import contextlib
import email
import email.policy
import re
import ssl
from xml.etree import ElementTree

from aiohttp import web
from aiosmtpd.smtp import SMTP, AuthResult

from knowledge import calls, jobs, lines, notifications
from knowledge.journal.call_entries import ConfirmedMessage, Progress
from knowledge.journal.entries import End
from knowledge.journal.wrap_up import settle_calls
from tests.rig.past import ago
from voice_agent.notifications.forms import Email
from voice_agent.notifications.sending import AT_ONCE, Sender
from voice_agent.runtime import addresses
from voice_agent.services import destinations

LINE, ANN = "+12025550100", "+12025550143"
PASSWORD = "p%41ss w+rd&/@"


class MailServer:
    def __init__(self):
        self.mails, self.logins = [], []
        # What the next mails are answered with, in place of being taken.
        self.refusals = []

    @property
    def form(self):
        return Email(to="owner@example.com", server=f"127.0.0.1:{self.port}")

    @property
    def subjects(self):
        return [mail["Subject"] for mail in self.mails]

    async def handle_DATA(self, server, session, envelope):
        if self.refusals:
            return self.refusals.pop(0)
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        self.recipients = envelope.rcpt_tos
        return "250 OK"

    def sign_in(self, server, session, envelope, mechanism, given):
        self.logins.append((given.login.decode(), bool(session.ssl)))
        return AuthResult(success=given.password.decode() == PASSWORD, handled=False)


@contextlib.asynccontextmanager
async def mail_server(address="127.0.0.1", certificate=None):
    """With a certificate it offers STARTTLS. It would take a password without."""
    handler, tls = MailServer(), None
    if certificate:
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        tls.load_cert_chain(certificate)
    options = {
        "hostname": "mail",
        "tls_context": tls,
        "authenticator": handler.sign_in,
        "auth_require_tls": False,
    }
    server = await asyncio.get_running_loop().create_server(lambda: SMTP(handler, **options), address, 0)
    handler.port = server.sockets[0].getsockname()[1]
    with contextlib.closing(server):
        yield handler


class ChatServices:
    def __init__(self):
        self.posts = []
        self.redirect_to = None

    async def answer(self, request):
        if self.redirect_to:
            return web.Response(status=307, headers={"Location": self.redirect_to})
        given = await request.json()
        if request.path.endswith("/sendMessage"):
            # Telegram refuses any other tag or entity, and a longer text.
            marked = ElementTree.fromstring(f"<p>{given['text']}</p>")
            assert {one.tag for one in marked.iter()} <= {"p", "b", "pre"}
            assert len("".join(marked.itertext())) <= 4096
            answer = web.json_response({"ok": True})
        elif request.path.startswith("/services/"):
            assert all(len(block["text"]["text"]) <= 3000 for block in given["attachments"][0]["blocks"])
            answer = web.Response(text="ok")
        else:
            assert re.fullmatch(r"[\w-]{1,64}", given["topic"])
            assert len(given["message"].encode()) <= 4096
            answer = web.json_response({"event": "message"})
        self.posts.append((request.path, request.headers, given))
        return answer


@contextlib.asynccontextmanager
async def chat_services(monkeypatch):
    services = ChatServices()
    runner = web.ServerRunner(web.Server(services.answer), shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    services.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    monkeypatch.setattr("apprise.plugins.telegram.NotifyTelegram.notify_url", f"{services.url}/bot")
    monkeypatch.setattr("apprise.plugins.slack.NotifySlack.webhook_url", f"{services.url}/services")
    try:
        yield services
    finally:
        await runner.cleanup()


class Office:
    """An account with a line, whose calls are stored as the recorder would store them."""

    def __init__(self, database, settings, agent):
        self.database, self.settings, self.agent = database, settings, agent
        self.account_id = agent.account_id

    def scope(self):
        return self.database.account(self.account_id)

    async def sql(self, statement, *arguments):
        async with self.scope() as scope:
            return await scope.connection.fetchval(statement, *arguments)

    async def add_line(self, number=LINE, secret="", **options):
        sealed = addresses.vault(self.settings).seal(lines.Credentials(password=secret).model_dump_json())
        async with self.scope() as scope:
            self.line = await lines.put(scope, self.agent.id, number, lines.Options(**options), sealed)
        return self.line

    async def add(self, form, operator=True, **choices):
        return await destinations.add(
            self.database,
            self.settings,
            self.account_id,
            form,
            destinations.Choices(**choices),
            operator=operator,
        )

    async def test(self, destination):
        return await destinations.send_test(self.database, self.settings, self.account_id, destination.id)

    async def called(self, *entries, caller=ANN, end="hung_up", seconds=60, staging=None):
        """A text among the entries is a confirmed message. With no `end`, the call goes on."""
        async with self.scope() as scope:
            session, _ = await calls.begin(scope, self.line, calls.Direction.INBOUND, caller, staging=staging)
        await self.write(session.id, Progress(answered_at=ago(seconds=seconds)), *entries)
        if end:
            await self.write(session.id, End(reason=end))
            await settle_calls(self.database)
        return session.id

    async def write(self, session_id, *entries):
        async with self.scope() as scope:
            for entry in entries:
                await (ConfirmedMessage(text=entry) if isinstance(entry, str) else entry).write(
                    scope, session_id
                )

    async def deliveries(self):
        async with self.scope() as scope:
            return (await notifications.recent(scope))[::-1]

    async def send(self):
        """One attempt at each, as if its time had come. Returns how each then stands."""
        await self.sql("UPDATE deliveries SET due_at = now()")
        for one in await self.deliveries():
            await Sender(self.database, self.settings).attempt(self.account_id, one.id)
        return [one.status for one in await self.deliveries()]

    @contextlib.asynccontextmanager
    async def queue_worked(self):
        stop, handlers = asyncio.Event(), {jobs.Kind.NOTIFY: Sender(self.database, self.settings).handle}
        working = asyncio.create_task(jobs.work(self.database.url, handlers, stop, AT_ONCE))
        try:
            yield
        finally:
            stop.set()
            await working
