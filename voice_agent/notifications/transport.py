"""One attempt to send a text with Apprise, and why it failed.

Apprise answers yes or no, and logs the rest together with tokens, numbers and the text. So its log is read for the
cause, which is then told in our own words, and goes nowhere else.
"""

import asyncio
import html
import logging
import re
import smtplib
import socket
import ssl
import sys
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import dataclass, field

from apprise import NotifyFormat
from urllib3.exceptions import ConnectTimeoutError

from knowledge.destinations import Reach, Service
from voice_agent.notifications import answers
from voice_agent.notifications.connections import Connections
from voice_agent.notifications.plugins import Target
from voice_agent.notifications.texts import NotSentError, Text

SECONDS = 45
# In bytes of the body, within what each service takes. An SMS is paid for by its length.
_LONGEST = {Service.SMS: 600, Service.NTFY: 3800, Service.TELEGRAM: 3700, Service.SLACK: 2900}
_NO_ANSWER = "The server did not answer in time, or broke the connection."
# The first that is among an error's causes explains it.
_CAUSES: tuple[tuple[type[BaseException], str], ...] = (
    (smtplib.SMTPAuthenticationError, "The mail server does not accept the user and password."),
    (smtplib.SMTPRecipientsRefused, "The mail server refuses the recipient."),
    (smtplib.SMTPSenderRefused, "The mail server refuses the sender, or wants a password or TLS first."),
    (smtplib.SMTPNotSupportedError, "The mail server offers no TLS, or takes no password, on this port."),
    (ssl.SSLCertVerificationError, "The server's certificate cannot be verified."),
    (ssl.SSLError, "TLS could not be set up. The port may not be one for TLS."),
    (socket.gaierror, "The server's name cannot be found."),
    (ConnectionRefusedError, "The server refuses the connection. Check its name and port, and that it runs."),
    (ConnectTimeoutError, "The server cannot be reached."),
)
_TWILIO_WRONG_KEY = 20003
_STATUSES = {
    400: "Check the recipient and the sender.",
    401: "Check the token or key.",
    403: "Check the token or key, and that it may write there.",
    404: "Check the address and the token.",
    429: "It is getting too many.",
}


@dataclass
class _Clues:
    errors: list[BaseException] = field(default_factory=list)
    # An HTTP status, or five digits of the service's own.
    code: int | None = None


_clues: ContextVar[_Clues | None] = ContextVar("clues", default=None)


def _read_and_drop(record: logging.LogRecord) -> bool:
    if clues := _clues.get():
        error = sys.exception()
        while error and error not in clues.errors:
            clues.errors.append(error)
            error = error.__cause__ or error.__context__
        if record.levelno == logging.WARNING and (found := re.search(r"error=(\d+)\.$", record.getMessage())):
            clues.code = int(found[1])
    return False


logging.getLogger("apprise").setLevel(logging.DEBUG)
logging.getLogger("apprise").addFilter(_read_and_drop)


def sms_body(text: Text) -> str:
    """As Apprise sends it, with the title in front."""
    written = _written_for(Service.SMS, text)
    return "\r\n".join(str(written[part]) for part in ("title", "body") if written[part])


async def send(target: Target, reach: Reach, text: Text) -> None:
    """Raises NotSentError."""
    connections, clues = Connections(target.host, reach, loopback_only=target.loopback_only), _Clues()

    if text.urgent:
        _mark_urgent(target, text)

    def notify() -> bool:
        connections.watch_this_thread()
        answers.limit_in_this_thread()
        _clues.set(clues)
        return bool(target.plugin.notify(**_written_for(target.service, text)))

    # A shared pool would fill up with servers that do not answer.
    thread = ThreadPoolExecutor(1, "notification")
    try:
        async with asyncio.timeout(SECONDS):
            if await asyncio.get_running_loop().run_in_executor(thread, notify):
                return
    except TimeoutError:
        raise NotSentError(_NO_ANSWER, may_have_arrived=True) from None
    finally:
        connections.close()
        thread.shutdown(wait=False)
    raise NotSentError(str(connections.refusal)) if connections.refusal else _explained(target.service, clues)


def _mark_urgent(target: Target, text: Text) -> None:
    """Over what the destination's own URL says, which is for ordinary notifications."""
    if target.service is Service.NTFY:
        target.plugin.priority, target.plugin.click = "max", text.link
    elif target.service is Service.EMAIL:
        target.plugin.headers |= {"Importance": "high", "X-Priority": "1"}
    elif target.service is Service.TELEGRAM:
        target.plugin.silent = False


def _written_for(service: Service, text: Text) -> dict[str, object]:
    title, body = " ".join(text.title.split())[:140], text.body
    if (longest := _LONGEST.get(service)) and len(body.encode()) > longest:
        body = f"{body.encode()[:longest].decode(errors='ignore')}... (cut short; the console has the rest)"
    if service is Service.TELEGRAM:
        # Anywhere but in `pre`, Telegram makes links of addresses, @names and /commands.
        marked = f"<b>{html.escape(title)}</b><pre>{html.escape(body)}</pre>"
        return {"body": marked, "body_format": NotifyFormat.HTML}
    # Slack's limit is on the text once it is escaped.
    overflow = "truncate" if service is Service.SLACK else "upstream"
    return {"title": title, "body": body, "body_format": NotifyFormat.TEXT, "overflow": overflow}


def _explained(service: Service, clues: _Clues) -> NotSentError:
    if code := clues.code:
        status = _status_of(service, code)
        advice = "A redirect is not followed." if 300 <= status < 400 else _STATUSES.get(status, "")
        return NotSentError(
            f"The service did not take it (code {code}).", advice, may_have_arrived=status >= 500
        )
    for kind, cause in _CAUSES:
        if any(isinstance(error, kind) for error in clues.errors):
            return NotSentError(cause)
    for error in clues.errors:
        if isinstance(error, smtplib.SMTPResponseException):
            return NotSentError(f"The mail server did not take it (code {error.smtp_code}).")
    return NotSentError(_NO_ANSWER, may_have_arrived=True)


def _status_of(service: Service, code: int) -> int:
    """ntfy's codes begin with the status, and Twilio's general ones end in it."""
    if code < 1000:
        return code
    if service is Service.NTFY:
        return code // 100
    return 401 if code == _TWILIO_WRONG_KEY else code % 1000 if 20400 <= code < 20600 else 400
