"""Twilio's REST API, its TwiML interpreter and its Media Streams, as far as a voice line uses them.

The names of parameters and attributes are read from Twilio's SDK, which also signs the webhooks.
"""

import asyncio
import base64
import inspect
import re
import secrets
from functools import cache
from urllib.parse import urlencode, urlsplit
from xml.etree import ElementTree

from twilio.request_validator import RequestValidator, remove_port
from twilio.rest.api.v2010.account.call import CallContext, CallInstance, CallList
from twilio.rest.api.v2010.account.incoming_phone_number import (
    IncomingPhoneNumberContext,
    IncomingPhoneNumberList,
)
from twilio.rest.api.v2010.account.message import MessageList
from twilio.twiml import voice_response

from tests.rig.carriers.phone import MediaStream, Phone
from tests.rig.carriers.stand_in import Refusal, StandIn, Webhook

_ENDINGS = {None: "completed", 486: "busy", 600: "busy", 603: "busy", 480: "no-answer", 487: "canceled"}
_EVENTS = {"initiated", "ringing", "answered", "completed"}


def _sid(prefix):
    return prefix + secrets.token_hex(16)


def _snake(name):
    return re.sub("(?<!^)([A-Z])", r"_\1", name).lower()


@cache
def _accepted(method):
    return {
        name.rstrip("_"): str(one.annotation) for name, one in inspect.signature(method).parameters.items()
    }


def _check(given, method):
    for name, value in given.items():
        kind = _accepted(method).get(_snake(name))
        assert name[0].isupper(), f"the parameter {name}"
        assert kind or name == "Page", f"the parameter {name}"
        assert "[int" not in (kind or "") or value.isdecimal(), f"{name} is no whole number"
        assert "List" in (kind or "") or len(given.getall(name)) == 1, f"{name} is given twice"
        assert not name.endswith("Method") or value in ("GET", "POST"), f"{name} is no method"
        assert not name.endswith(("Url", "Callback")) or re.fullmatch(r"(https?://\S+)?", value), (
            f"{name} is no URL"
        )


def _check_verb(verb, method):
    for name in verb.attrib:
        assert name[0].islower(), f"<{verb.tag} {name}>"
        assert _snake(name) in _accepted(method), f"<{verb.tag} {name}>"


class _Stream(MediaStream):
    def __init__(self, phone, url):
        super().__init__(phone, url)
        self.sid = _sid("MZ")

    def message(self, event, content):
        return {"event": event, "sequenceNumber": next(self.sequence), event: content, "streamSid": self.sid}

    def opening(self):
        start = self.stopping() | {
            "streamSid": self.sid,
            "tracks": ["inbound"],
            "mediaFormat": {"encoding": "audio/x-mulaw", "sampleRate": 8000, "channels": 1},
            "customParameters": {},
        }
        return [{"event": "connected", "protocol": "Call", "version": "1.0.0"}, self.message("start", start)]

    def stopping(self):
        return {"accountSid": self.phone.carrier.account, "callSid": self.phone.id}

    async def key(self, digit):
        await self.send(self.message("dtmf", {"track": "inbound_track", "digit": digit}))

    def check(self, message):
        assert message["streamSid"] == self.sid, "another stream's SID"
        assert set(message) <= {"event", "streamSid", message["event"]}, "unknown fields"


class Twilio(StandIn):
    name = "twilio"

    def __init__(self, tunnel):
        super().__init__(tunnel)
        self.account = _sid("AC")
        self.secret = secrets.token_hex(16)
        self.trial = False
        # Twilio leaves the port out of what it signs for a call over HTTPS.
        self.signs_port = False
        self.barred_prefix = None

    @property
    def api_url(self):
        return self.url

    def add_number(self, number, **fields):
        self.numbers[number] = {
            "sid": _sid("PN"),
            "account_sid": self.account,
            "phone_number": number,
            "capabilities": {"voice": True, "sms": True, "mms": False, "fax": False},
            "voice_url": None,
            "voice_method": "POST",
            "voice_fallback_url": None,
            "voice_receive_mode": "voice",
            "status_callback": "",
            "status_callback_method": "POST",
            "voice_application_sid": "",
            "trunk_sid": None,
        } | fields

    def ring(self, to, caller="+12025550123"):
        phone = self._phone(caller or "+266696687", to, calling=True)
        number = self.numbers[to]
        assert number["voice_method"] == number["status_callback_method"] == "POST"
        self.spawn(self._interpret(phone, number["voice_url"], "voice"))
        self.spawn(self._report(phone, number["status_callback"], {"completed"}))
        return phone

    def signed(self, kind, url, form):
        text = url if self.signs_port else remove_port(urlsplit(url))
        headers = {
            "Content-Type": "application/x-www-form-urlencoded; charset=UTF-8",
            "X-Twilio-Signature": RequestValidator(self.secret).compute_signature(text, form),
        }
        return Webhook(kind, url, urlencode(form).encode(), headers)

    def form(self, phone):
        ends = (phone.number, phone.line) if phone.calling else (phone.line, phone.number)
        return {
            "AccountSid": self.account,
            "ApiVersion": "2010-04-01",
            "CallSid": phone.id,
            "CallStatus": self._status(phone),
            "Direction": "inbound" if phone.calling else "outbound-dial" if phone.parent else "outbound-api",
            **dict(zip(("From", "To", "Caller", "Called"), ends * 2, strict=True)),
            "FromCity": "SÃO PAULO & CO",
            "FromZip": "",
            **({"ParentCallSid": phone.parent} if phone.parent else {}),
        }

    def _phone(self, number, line, *, calling=False, parent=None):
        phone = Phone(self, _sid("CA"), number, line, calling=calling)
        phone.parent = parent
        self.phones[phone.id] = phone
        if not calling:
            self._rung.put_nowait(phone)
        return phone

    def _status(self, phone):
        return {"ringing": "ringing", "up": "in-progress"}.get(phone.state) or _ENDINGS.get(
            phone.code, "failed"
        )

    async def _report(self, phone, url, events):
        assert events <= _EVENTS, f"the events {events}"

        def tell(event, **fields):
            # Each goes by itself, so they may overtake each other.
            if url and event in events:
                self.spawn(self._send(self.signed(event, url, self.form(phone) | fields)))

        tell("initiated", CallStatus="initiated")
        tell("ringing", CallStatus="ringing")
        if await phone.answered():
            tell("answered", CallStatus="in-progress")
        await phone.ended()
        tell("completed", SipResponseCode=str({None: 200, 480: 487}.get(phone.code, phone.code)))

    async def _interpret(self, phone, url, kind="next"):
        fields = {}
        while url and phone.state != "ended":
            status, content_type, text = await self._send(self.signed(kind, url, self.form(phone) | fields))
            url, kind = None, "next"
            if status != 200:
                # It answers, and says that an application error has occurred.
                phone.answer()
                break
            with self.checking("TwiML"):
                assert content_type in ("text/xml", "application/xml"), content_type
                url, fields = await self._follow(phone, ElementTree.fromstring(text))
        phone.end(480)

    async def _follow(self, phone, response):
        """The URL of the next document, if there is one, and what is sent to it."""
        assert response.tag == "Response"
        for verb in response:
            if phone.state == "ended":
                break
            _check_verb(verb, getattr(voice_response.VoiceResponse, _snake(verb.tag)))
            if verb.tag == "Reject":
                assert phone.state == "ringing", "<Reject> after the answer"
                phone.end({"busy": 486, "rejected": 404}[verb.get("reason", "rejected")])
                break
            phone.answer()
            if verb.tag == "Hangup":
                break
            if verb.tag == "Redirect":
                return verb.text, {}
            if verb.tag == "Dial":
                return verb.attrib["action"], await self._dial(phone, verb)
            if verb.tag == "Play":
                assert re.fullmatch("[0-9A-D*#wW]+", verb.attrib["digits"])
                phone.keys += verb.attrib["digits"]
                continue
            (stream,) = verb
            assert (verb.tag, stream.tag) == ("Connect", "Stream")
            _check_verb(stream, voice_response.Connect.stream)
            assert re.fullmatch(r"wss://[^?]+", stream.attrib["url"]), "a stream's URL is wss, with no query"
            assert stream.get("track", "inbound_track") == "inbound_track"
            await _Stream(phone, stream.attrib["url"]).run()
        return None, {}

    async def _dial(self, phone, verb):
        (noun,) = verb
        _check_verb(noun, getattr(voice_response.Dial, _snake(noun.tag)))
        assert re.fullmatch({"Number": r"\+\d+", "Sip": r"sips?:\S+"}[noun.tag], noun.text)
        assert verb.attrib["callerId"] in self.numbers, "a caller id that is not the account's"
        assert 5 <= int(verb.get("timeout", 30)) <= 600
        target = self._phone(noun.text, verb.attrib["callerId"], parent=phone.id)
        target.time_limit = int(verb.get("timeLimit", 14400))
        events = set(noun.get("statusCallbackEvent", "completed").split())
        self.spawn(self._report(target, noun.get("statusCallback"), events))
        self.spawn(target.ring_for(int(verb.get("timeout", 30)) + 5, 480))
        waits = [self.spawn(phone.ended()), self.spawn(target.answered())]
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        if target.state == "up":
            phone.joined_to = target
            await target.ended()
        target.end(487)
        return {"DialCallSid": target.id, "DialCallStatus": self._status(target)}

    async def parameters(self, request):
        return await request.post() if request.method == "POST" else request.query

    def error(self, refusal):
        return {"code": refusal.code, "message": refusal.text, "status": refusal.status}

    def serve(self, request, given):
        root = f"/2010-04-01/Accounts/{self.account}"
        basic = "Basic " + base64.b64encode(f"{self.account}:{self.secret}".encode()).decode()
        if request.headers.get("Authorization") != basic or not request.path.startswith(root):
            raise Refusal(401, 20003, "Authenticate")
        assert request.path.endswith(".json"), "XML is asked for"
        assert request.method == "GET" or request.content_type == "application/x-www-form-urlencoded"
        match request.method, request.path.removeprefix(root).removesuffix(".json").split("/")[1:]:
            case "GET", []:
                return 200, {
                    "sid": self.account,
                    "status": "active",
                    "type": "Trial" if self.trial else "Full",
                }
            case "GET", ["IncomingPhoneNumbers"]:
                _check(given, IncomingPhoneNumberList.page)
                found = [
                    one for number, one in self.numbers.items() if given.get("PhoneNumber", "") in number
                ]
                return 200, _page("incoming_phone_numbers", found)
            case method, ["IncomingPhoneNumbers", sid]:
                number = _found(next((one for one in self.numbers.values() if one["sid"] == sid), None))
                if method == "POST":
                    _check(given, IncomingPhoneNumberContext.update)
                    number.update({_snake(name): value for name, value in given.items()})
                return 200, number
            case "POST", ["Messages"]:
                _check(given, MessageList.create)
                self.text(given["From"], given["To"], given["Body"])
                return 201, {"sid": _sid("SM"), "status": "queued"}
            case "GET", ["Calls"]:
                _check(given, CallList.page)
                legs = [one for one in self.phones.values() if one.parent == given["ParentCallSid"]]
                return 200, _page("calls", [self._call(leg) for leg in legs])
            case "POST", ["Calls"]:
                return 201, self._call(self._create(given)) | {"status": "queued"}
            case method, ["Calls", sid]:
                phone = _found(self.phones.get(sid))
                if method == "POST":
                    self._update(phone, given)
                return 200, self._call(phone)
        raise AssertionError("no such resource")

    def _call(self, phone):
        return {_snake(name): value for name, value in self.form(phone).items()} | {
            "sid": phone.id,
            "status": self._status(phone),
        }

    def _create(self, given):
        _check(given, CallList.create)
        if given["From"] not in self.numbers:
            raise Refusal(
                400, 21210, f"The source phone number provided, {given['From']}, is not yet verified."
            )
        if not re.fullmatch(r"\+\d{8,15}|sips?:\S+", given["To"]):
            raise Refusal(400, 21211, f"The 'To' number {given['To']} is not a valid phone number.")
        if self.trial:
            raise Refusal(400, 21219, f"The number {given['To']} is unverified.")
        if self.barred_prefix and given["To"].startswith(self.barred_prefix):
            raise Refusal(400, 21215, f"Account not authorized to call {given['To']}.")
        assert int(given.get("Timeout", 60)) <= 600
        phone = self._phone(given["To"], given["From"])
        phone.time_limit = int(given.get("TimeLimit", 14400))

        async def when_answered():
            if await phone.answered():
                await self._interpret(phone, given["Url"])

        events = set(given.getall("StatusCallbackEvent", ["completed"]))
        self.spawn(self._report(phone, given.get("StatusCallback"), events))
        self.spawn(phone.ring_for(int(given.get("Timeout", 60)) + 5, 480))
        self.spawn(when_answered())
        return phone

    def _update(self, phone, given):
        _check(given, CallContext.update)
        assert set(given) <= {"Status", "TimeLimit"}, "the stand-in does not redirect calls"
        if phone.state == "ended" or ("TimeLimit" in given and phone.state != "up"):
            raise Refusal(400, 21220, "Call is not in-progress. Cannot redirect.")
        if "TimeLimit" in given:
            assert int(given["TimeLimit"]) <= 14400
            phone.time_limit = int(given["TimeLimit"])
        if status := given.get("Status"):
            assert status in (CallInstance.UpdateStatus.CANCELED, CallInstance.UpdateStatus.COMPLETED)
            if status == "completed" or phone.state == "ringing":
                phone.end(487)


def _page(key, records):
    return {key: records, "page": 0, "page_size": 50, "next_page_uri": None, "uri": ""}


def _found(record):
    if record is None:
        raise Refusal(404, 20404, "The requested resource was not found")
    return record
