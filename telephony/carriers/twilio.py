"""Calls at Twilio: Programmable Voice with bidirectional Media Streams.

A stream carries neither our keys nor a transfer. So each stream is followed by a <Redirect>, and when one closes
Twilio asks us what comes next: keys, a transfer, another stream or the end. That also mends a dropped socket.
"""

import asyncio
import base64
import hmac
import itertools
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import parse_qsl
from xml.etree.ElementTree import Element, tostring

from aiohttp import web
from yarl import URL

from telephony.carriers import probe
from telephony.carriers.account import ApiError
from telephony.carriers.call import Call, Context, ring_limit, time_limit
from telephony.carriers.line import Line
from telephony.carriers.stream import KEYS, Start
from telephony.carriers.twilio_account import ENDED
from telephony.connection import Closed

# Each round of keys costs a new stream, so keys that follow within this time go together.
KEY_SECONDS = 0.5
# Twilio lets a target ring for up to five seconds more than it was told.
LATE_SECONDS = 8.0
# A trial account's notice plays between the answer and our first instruction.
_NOTICE_SECONDS = 20
_CODES = {"busy": 486, "no-answer": 480, "canceled": 487, "completed": 480}
_UNKNOWN_NUMBER = ("13223", "13224", "21211", "21214", "21217")
_REFUSALS = {
    "21215": "Twilio does not let this account ring that country. Allow it in Twilio's geographic permissions.",
    "21219": "A trial account at Twilio rings only verified numbers. Verify that one, or upgrade the account.",
}


class TwilioCall(Call):
    def __init__(self, context: Context, call_id: str | None = None) -> None:
        super().__init__(context, call_id)
        self._accepted = asyncio.Event()
        self._instructed = False
        # Each request for instructions has a URL that works once, so a replay is given no ticket.
        self._steps = itertools.count(1)
        self._step: str | None = None
        self._keys = ""
        self._pressing: asyncio.TimerHandle | None = None
        self._transfer_to: tuple[str, float] | None = None
        # The step that follows the <Dial> under way.
        self._transfer_step: str | None = None

    async def answer(self) -> None:
        self._accepted.set()

    async def first_instructions(self) -> list[Element]:
        """For a call in. It rings, unanswered and unbilled, for as long as this takes."""
        waits = [asyncio.create_task(event.wait()) for event in (self._accepted, self.over)]
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        for wait in waits:
            wait.cancel()
        if self.over.is_set():
            return [_verb("Reject", reason="busy")]
        self._instructed = True
        self._pick_up()
        self.context.spawn(self._limit_time())
        return self._connect()

    async def _limit_time(self) -> None:
        # Only a call that is in progress can be given one.
        await self._streaming.wait()
        if not self.over.is_set():
            await self._try(self._update(self.id, TimeLimit=str(time_limit(self.context.call_seconds))))

    def next_instructions(self, step: str, form: Mapping[str, str]) -> list[Element]:
        if self.over.is_set():
            return [_verb("Hangup")]
        if step != self._step or not self._is_about_me(form):
            raise web.HTTPConflict
        self._step = None
        self._detach()
        if step == self._transfer_step:
            self._transfer_step = None
            self._settle(form.get("DialCallStatus") in ("completed", "answered"))
        if form.get("CallStatus") in ENDED:
            self._ended_there(480)
        if self.over.is_set():
            return [_verb("Hangup")]
        self._pick_up()
        return self._ring_target(*self._transfer_to) if self._transfer_to else self._connect()

    def _connect(self) -> list[Element]:
        keys, self._keys = self._keys, ""
        playing = len(keys)
        if not (url := self._stream_url(playing)):
            return [_verb("Hangup")]
        self._expect_stream(playing)
        return [
            *([_verb("Play", digits=keys)] if keys else []),
            _verb("Connect", _verb("Stream", url=url)),
            _verb("Redirect", self._next_url(), method="POST"),
        ]

    def _ring_target(self, target: str, seconds: float) -> list[Element]:
        self._transfer_to = None
        self._no_deadline()
        action = self._next_url()
        self._transfer_step = self._step
        noun = _verb(
            "Sip" if target.startswith("sip") else "Number",
            target,
            statusCallback=f"{self._url}/target/{self._step}",
            statusCallbackEvent="answered",
        )
        # The caller's own number cannot be shown if it was withheld.
        dial = _verb(
            "Dial",
            noun,
            action=action,
            callerId=self._account.number,
            timeout=str(ring_limit(seconds)),
            timeLimit=str(time_limit(self.context.call_seconds)),
        )
        return [dial]

    def on_status(self, form: Mapping[str, str]) -> None:
        if not self._is_about_me(form):
            return
        status, sip = form.get("CallStatus", ""), form.get("SipResponseCode", "")
        if status == "ringing":
            self._ring()
        elif status == "in-progress" and self.outgoing:
            self._pick_up(_NOTICE_SECONDS)
        elif status in ENDED:
            code = int(sip) if sip.isdecimal() and int(sip) >= 400 else _CODES.get(status, 503)
            self._ended_there(404 if form.get("ErrorCode") in _UNKNOWN_NUMBER else code)

    def on_target_status(self, step: str, form: Mapping[str, str]) -> None:
        if step == self._transfer_step and form.get("CallStatus") == "in-progress":
            self._settle(True)

    def _is_about_me(self, form: Mapping[str, str]) -> bool:
        self._had_webhook = True
        self._identify(form["CallSid"])
        return form["CallSid"] == self.id

    async def press(self, key: str) -> None:
        if self._answered and key in KEYS:
            self._keys += key
            self._press_soon()

    def _press_soon(self) -> None:
        if self._pressing:
            self._pressing.cancel()
        self._pressing = asyncio.get_running_loop().call_later(KEY_SECONDS, self._press_now)

    def _press_now(self) -> None:
        if not self._keys or self.over.is_set():
            return
        if self._stream and not self._transfer:
            self._have_twilio_ask()
        else:
            self._press_soon()

    def _have_twilio_ask(self) -> None:
        self._tries = 0
        self._detach()
        self._expect_stream()

    async def _put_through(self, target: str, seconds: float) -> None:
        if not self._stream:
            self._expect_stream()
            await self._streaming.wait()
        self._transfer_to = target, seconds
        self._have_twilio_ask()
        if await self._settled(seconds):
            return
        if self._transfer_to:
            # Twilio has not asked yet, so nothing rings.
            self._transfer_to = None
            return
        await self._try(self._stop_ringing())
        if not await self._settled(LATE_SECONDS):
            # Two people may be talking, so it is left to Twilio, which ends it when the <Dial> does.
            self.end(Closed(problem="Twilio did not say how the transfer ended."), drop=False)

    async def _stop_ringing(self) -> None:
        for leg in (await self._account.insist("GET", "/Calls", params={"ParentCallSid": self.id}))["calls"]:
            if leg["status"] in ("queued", "ringing"):
                # This leaves a leg alone that has just been answered.
                leg = await self._update(leg["sid"], Status="canceled")
            if leg["status"] == "in-progress":
                self._settle(True)

    async def _dial(self, target: str, ring_seconds: float, call_seconds: float) -> str:
        self._instructed = True
        form = [
            ("To", target),
            ("From", self._account.number),
            ("Url", self._next_url()),
            ("Timeout", str(ring_limit(ring_seconds))),
            ("TimeLimit", str(time_limit(call_seconds))),
            ("StatusCallback", f"{self._url}/status"),
            *(("StatusCallbackEvent", event) for event in ("initiated", "ringing", "answered", "completed")),
        ]
        return str((await self._account.request("POST", "/Calls", data=form))["sid"])

    def _not_dialled(self, error: ApiError) -> Closed:
        if error.code in _UNKNOWN_NUMBER:
            return Closed(404)
        return Closed(503, _REFUSALS.get(error.code, f"Twilio refused the call, with {error.label}."))

    async def _drop(self) -> None:
        if self._instructed:
            await self._update(self.id, Status="completed")

    def _start(self, message: dict[str, Any]) -> Start | None:
        match message:
            case {"event": "start", "streamSid": str(stream), "start": {"callSid": str(call), **start}}:
                wanted = {"encoding": "audio/x-mulaw", "sampleRate": 8000, "channels": 1}
                readable = isinstance(given := start.get("mediaFormat"), dict) and given | wanted == given
                return Start(call, "pcm_mulaw" if readable else None, {"streamSid": stream})
        return None

    def _reconnect(self) -> None:
        """Twilio goes on to the <Redirect> by itself."""

    @property
    def _url(self) -> str:
        return f"{self._account.url}/calls/{self.reference}"

    def _next_url(self) -> str:
        self._step = str(next(self._steps))
        return f"{self._url}/next/{self._step}"

    async def _update(self, call_id: str | None, **fields: str) -> dict[str, Any]:
        return await self._account.insist("POST", f"/Calls/{call_id}", data=fields)


class TwilioLine(Line[TwilioCall]):
    def _new_call(self, call_id: str | None = None) -> TwilioCall:
        return TwilioCall(self._context, call_id)

    async def webhook(self, request: web.Request, path: list[str], body: bytes) -> web.Response:
        form = self._verified(request, path, body)
        match path:
            case ["voice"]:
                if form.get("To") != self.account.number or form.get("Direction") != "inbound":
                    return _twiml([_verb("Reject")])
                if not (call := await self._incoming(form["CallSid"], form.get("From", ""))):
                    raise web.HTTPConflict
                return _twiml(await call.first_instructions())
            case ["status"]:
                if call := self._calls.with_id(form["CallSid"]):
                    call.on_status(form)
                elif form.get("CallStatus") in ENDED:
                    self._calls.remember(form["CallSid"])
            case ["calls", reference, "next", step]:
                call = self._calls.live.get(reference)
                return _twiml(call.next_instructions(step, form) if call else [_verb("Hangup")])
            case ["calls", reference, "status"]:
                if call := self._calls.live.get(reference):
                    call.on_status(form)
                elif form.get("CallStatus") not in ENDED and form["CallSid"] not in self._calls.past:
                    self._context.spawn(self._cancel(form["CallSid"]))
            case ["calls", reference, "target", step]:
                if call := self._calls.live.get(reference):
                    call.on_target_status(step, form)
            case _:
                raise web.HTTPNotFound
        return _twiml([])

    async def _cancel(self, call_id: str) -> None:
        """A call out that we had given up on rings after all."""
        self._calls.remember(call_id)
        try:
            await self.account.insist("POST", f"/Calls/{call_id}", data={"Status": "canceled"})
        except ApiError as error:
            self._context.failed(error)

    def _verified(self, request: web.Request, path: list[str], body: bytes) -> dict[str, str]:
        try:
            fields = parse_qsl(body.decode(), keep_blank_values=True, max_num_fields=500)
        except ValueError:
            raise web.HTTPBadRequest from None
        signed = "".join(name + value for name, value in sorted(set(fields)))
        given = request.headers.get("X-Twilio-Signature", "")
        url = URL(self.account.url)
        host, rest = url.host_subcomponent, "/".join([url.raw_path, *path])
        # Twilio signs the URL with its port in some products, and without in others.
        texts = [
            f"https://{host}{port}{rest}{signed}".encode(errors="replace") for port in ("", f":{url.port}")
        ]
        digests = [hmac.digest(self.account.secret.encode(), text, "sha1") for text in texts]
        form = dict(fields)
        if not (
            any(probe.same(given, base64.b64encode(digest).decode()) for digest in digests)
            and form.get("AccountSid") == self.account.carrier.account
            and form.get("CallSid", "").isalnum()
        ):
            raise web.HTTPForbidden
        self._signed_webhook_came()
        return form


def _verb(name: str, content: str | Element | None = None, /, **attributes: str) -> Element:
    verb = Element(name, attributes)
    if isinstance(content, Element):
        verb.append(content)
    else:
        verb.text = content
    return verb


def _twiml(verbs: Sequence[Element]) -> web.Response:
    response = Element("Response")
    response.extend(verbs)
    return web.Response(text=tostring(response, "unicode"), content_type="text/xml")
