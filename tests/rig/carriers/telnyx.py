"""Telnyx's Call Control API and its media streaming, as far as a voice line uses them.

Parameters are checked against the types in Telnyx's SDK. That SDK cannot sign, so webhooks are signed with the
library that it verifies with.
"""

import asyncio
import base64
import importlib
import json
import re
import secrets
import time
import typing
import uuid
from datetime import UTC, datetime

from nacl.signing import SigningKey
from pydantic import TypeAdapter
from typing_extensions import is_typeddict

from tests.rig.carriers.phone import FRAME, MediaStream, Phone
from tests.rig.carriers.stand_in import Refusal, StandIn, Webhook

_CAUSES = {486: "user_busy", 603: "call_rejected", 404: "not_found", 480: "timeout", 487: "originator_cancel"}
_ACTIONS = {"streaming_start": "start_streaming", "streaming_stop": "stop_streaming"}
_REJECTIONS = {"USER_BUSY": 486, "CALL_REJECTED": 603, "NOT_FOUND": 404, "TEMPORARILY_UNAVAILABLE": 480}


def _check(given, module):
    """Against the SDK's parameters in that module, such as `call_dial_params`."""
    name = module.rpartition(".")[2].title().replace("_", "")
    _check_fields(given, getattr(importlib.import_module(f"telnyx.types.{module}"), name))


def _check_fields(given, shape):
    hints = {
        name.rstrip("_"): hint for name, hint in typing.get_type_hints(shape, include_extras=True).items()
    }
    for name, hint in hints.items():
        assert name in given or typing.get_origin(hint) is not typing.Required, f"{name} is missing"
    for name, value in given.items():
        assert name in hints, f"the parameter {name}"
        hint = hints[name]
        while typing.get_origin(hint) in (typing.Required, typing.Annotated):
            hint = typing.get_args(hint)[0]
        if is_typeddict(hint):
            _check_fields(value, hint)
        elif "SequenceNotStr" in str(hint):
            TypeAdapter(str | list[str] if "Union" in str(hint) else list[str]).validate_python(
                value, strict=True
            )
        else:
            TypeAdapter(hint).validate_python(value, strict=True)
        if name.endswith("client_state"):
            base64.b64decode(value, validate=True)
    assert 5 <= given.get("timeout_secs", 30) <= 600
    assert 30 <= given.get("time_limit_secs", 30) <= 14400
    assert 100 <= given.get("duration_millis", 250) <= 500


def _id():
    return str(10**18 + secrets.randbelow(10**18))


def now():
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


class _Stream(MediaStream):
    def __init__(self, phone, given):
        super().__init__(phone, given["stream_url"])
        assert self.url.startswith("wss://")
        assert given.get("stream_track", "inbound_track") == "inbound_track"
        assert given.get("stream_bidirectional_codec", "PCMU") == "PCMU"
        self.id = str(uuid.uuid4())
        # Otherwise Telnyx drops our audio without a word.
        self.audible = given.get("stream_bidirectional_mode") == "rtp" and given.get(
            "stream_bidirectional_target_legs"
        ) in ("self", "both")

    def message(self, event, content):
        return {"event": event, "sequence_number": next(self.sequence), event: content, "stream_id": self.id}

    def opening(self):
        start = self.stopping() | {
            "client_state": self.phone.client_state,
            "media_format": {"encoding": self.phone.codec, "sample_rate": 8000, "channels": 1},
        }
        return [{"event": "connected", "version": "1.0.0"}, self.message("start", start)]

    def stopping(self):
        return {"user_id": str(uuid.UUID(int=1)), "call_control_id": self.phone.id}

    async def key(self, digit, at=None):
        await self.send(self.message("dtmf", {"digit": digit}) | {"occurred_at": at or now()})
        self.phone.carrier.tell(self.phone, "call.dtmf.received", digit=digit)

    def check(self, message):
        assert set(message) <= {"event", message["event"]}, "unknown fields"

    def check_audio(self, coded):
        assert FRAME <= len(coded) <= 30 * 8000, "audio of less than 20 ms or more than 30 s"


class Telnyx(StandIn):
    name = "telnyx"

    def __init__(self, tunnel):
        super().__init__(tunnel)
        self.secret = f"KEY{secrets.token_hex(16).upper()}_{secrets.token_hex(11)}"
        self.key = SigningKey.generate()
        self.applications = {}
        self.profiles = {}
        self.profile_limit = 10
        # The names of the account's other connections, by their ids.
        self.connections = {}
        self.barred_prefix = None
        self._commands = {}

    @property
    def api_url(self):
        return f"{self.url}/v2"

    @property
    def public_key(self):
        return base64.b64encode(bytes(self.key.verify_key)).decode()

    def add_number(self, number, **fields):
        self.numbers[number] = {
            "id": _id(),
            "record_type": "phone_number",
            "phone_number": number,
            "phone_number_type": "local",
            "country_iso_alpha2": "US",
            "status": "active",
            "connection_id": "",
            "connection_name": None,
            "call_recording_enabled": False,
            "deletion_lock_enabled": False,
            "tags": [],
            "created_at": now(),
            "purchased_at": now(),
        } | fields

    def ring(self, to, caller="+12025550123"):
        application = self.applications[self.numbers[to]["connection_id"]]
        phone = self._phone(application, caller or "anonymous@anonymous.invalid", to, calling=True)
        if application.get("first_command_timeout"):
            self.spawn(phone.ring_for(application["first_command_timeout_secs"], 480))
        return phone

    def signed(self, kind, url, event, stamp=None):
        body, stamp = json.dumps(event, indent=2).encode(), str(int(stamp or time.time()))
        signature = base64.b64encode(self.key.sign(f"{stamp}|".encode() + body).signature).decode()
        headers = {
            "Content-Type": "application/json",
            "telnyx-timestamp": stamp,
            "telnyx-signature-ed25519": signature,
        }
        return Webhook(kind, url, body, headers)

    def tell(self, phone, kind, **fields):
        ends = (phone.number, phone.line) if phone.calling else (phone.line, phone.number)
        payload = self._ids(phone) | dict(zip(("from", "to"), ends, strict=True)) | fields
        payload |= {"connection_id": phone.application["id"], "client_state": phone.client_state}
        data = {"record_type": "event", "id": str(uuid.uuid4()), "event_type": kind, "occurred_at": now()}
        url = phone.application["webhook_event_url"]
        assert phone.application["webhook_api_version"] == "2", "webhooks of the first version"
        event = {"data": data | {"payload": payload}, "meta": {"attempt": 1, "delivered_to": url}}
        # Each goes by itself, so they may overtake each other.
        self.spawn(self._send(self.signed(kind, url, event), 10))

    def _ids(self, phone):
        return {"call_control_id": phone.id, "call_leg_id": phone.leg, "call_session_id": phone.session}

    def _phone(self, application, number, line, *, calling=False, state=None):
        phone = Phone(self, f"v3:{secrets.token_urlsafe(40)}", number, line, calling=calling)
        phone.application, phone.client_state, phone.leg = application, state, str(uuid.uuid4())
        phone.session = phone.leg
        self.phones[phone.id] = phone
        if not calling:
            self._rung.put_nowait(phone)
        self.spawn(self._report(phone))
        return phone

    async def _report(self, phone):
        direction, state = ("incoming", "parked") if phone.calling else ("outgoing", "bridging")
        self.tell(phone, "call.initiated", direction=direction, state=state)
        if await phone.answered():
            self.tell(phone, "call.answered")
        await phone.ended()
        cause = _CAUSES.get(phone.code, "unspecified") if phone.code else "normal_clearing"
        sip = "unspecified" if phone.calling else str({None: 200, 480: 487}.get(phone.code, phone.code))
        self.tell(phone, "call.hangup", hangup_cause=cause, hangup_source="unknown", sip_hangup_cause=sip)

    def _stream(self, phone, given):
        async def run(stream):
            if await phone.answered():
                if phone.stream:
                    await phone.stream.stop()
                self.tell(phone, "streaming.stopped" if await stream.run() else "streaming.failed")

        if "stream_url" in given:
            self.spawn(run(_Stream(phone, given)))

    async def parameters(self, request):
        return await request.json() if request.can_read_body else dict(request.query)

    def error(self, refusal):
        return {"errors": [{"code": str(refusal.code), "title": refusal.text, "detail": refusal.text}]}

    def serve(self, request, given):
        if request.headers.get("Authorization") != f"Bearer {self.secret}":
            raise Refusal(401, 10009, "Authentication failed")
        assert request.method in ("GET", "DELETE") or request.content_type == "application/json"
        match request.method, request.path.split("/")[1:]:
            case "GET", ["v2", "public_key"]:
                data = {"record_type": "public_key", "public": self.public_key}
            case method, ["v2", "phone_numbers", *rest]:
                data = self._numbers(method, rest, given)
            case method, ["v2", "call_control_applications", *rest]:
                data = self._records(self.applications, "call_control_application", method, rest, given)
            case method, ["v2", "outbound_voice_profiles", *rest]:
                if method == "POST" and len(self.profiles) >= self.profile_limit:
                    raise Refusal(403, 10039, "Your account level allows no more outbound voice profiles.")
                for profile in self.profiles.values():
                    profile["connections_count"] = sum(
                        self._profile(a) is profile for a in self.applications.values()
                    )
                data = self._records(self.profiles, "outbound_voice_profile", method, rest, given)
            case "POST", ["v2", "messages"]:
                _check(given, "message_send_params")
                self.text(given["from"], given["to"], given["text"])
                data = {"record_type": "message", "id": str(uuid.uuid4())}
            case "POST", ["v2", "calls"]:
                data = self._once(None, given, lambda: self._dial(given))
            case "GET", ["v2", "connections", application_id, "active_calls"]:
                return 200, self._active_calls(_found(self.applications.get(application_id)), given)
            case "GET", ["v2", "calls", call_id]:
                phone = _found(self.phones.get(call_id))
                data = self._ids(phone) | {"record_type": "call", "is_alive": phone.state == "up"}
                data |= {"end_time": now()} if phone.state == "ended" else {}
            case "POST", ["v2", "calls", call_id, "actions", action]:
                _check(given, f"calls.action_{_ACTIONS.get(action, action)}_params")
                data = self._once(
                    call_id, given, lambda: self._act(_found(self.phones.get(call_id)), action, given)
                )
            case _:
                raise AssertionError("no such resource")
        pages = {"meta": {"page_number": 1, "total_pages": 1}} if isinstance(data, list) else {}
        return 200, {"data": data} | pages

    def _active_calls(self, application, given):
        assert set(given) <= {"page[number]", "page[size]"}
        # Pages may be smaller than was asked for.
        number, size = int(given.get("page[number]", 1)), 2
        active = [
            self._ids(phone) | {"record_type": "call", "call_duration": 1, "client_state": phone.client_state}
            for phone in self.phones.values()
            if phone.application is application and phone.state != "ended"
        ]
        meta = {"page_number": number, "total_pages": -(-len(active) // size)}
        return {"data": active[(number - 1) * size : number * size], "meta": meta}

    def _once(self, call_id, given, carry_out):
        key = call_id, given.get("command_id") or uuid.uuid4()
        if key not in self._commands:
            self._commands[key] = carry_out()
        return self._commands[key]

    def _filter(self, query, kind):
        nested = {}
        for name, value in query.items():
            *outer, last = re.findall(r"[^\[\]]+", name)
            place = nested
            for part in outer:
                place = place.setdefault(part, {})
            place[last] = value
        _check(nested, f"{kind}_list_params")
        return nested.get("filter", {})

    def _numbers(self, method, rest, given):
        if not rest:
            wanted = self._filter(given, "phone_number")
            # The SDK says that any character but a digit finds nothing.
            return [
                one
                for number, one in self.numbers.items()
                if wanted.get("phone_number", "") in number[1:]
                and wanted.get("connection_id") in (None, one["connection_id"])
            ]
        number = _found(next((one for one in self.numbers.values() if [one["id"]] == rest), None))
        if method == "PATCH":
            _check(given, "phone_number_update_params")
            names = {
                "": None,
                **self.connections,
                **{k: a["application_name"] for k, a in self.applications.items()},
            }
            if given["connection_id"] not in names:
                raise Refusal(422, 10015, "The connection does not exist.")
            number.update(given, connection_name=names[given["connection_id"]])
        return number

    def _records(self, records, kind, method, rest, given):
        name = "name" if records is self.profiles else "application_name"
        if method == "GET" and not rest:
            part = self._filter(given, kind).get(name, {}).get("contains", "")
            return [one for one in records.values() if part.lower() in one[name].lower()]
        if method == "POST":
            _check(given, f"{kind}_create_params")
            if any(one[name] == given[name] for one in records.values()):
                raise Refusal(422, 10015, "The name is already in use.")
            defaults = {
                "active": True,
                "webhook_api_version": "1",
                "outbound": {"outbound_voice_profile_id": None},
            }
            made = (
                {"id": _id(), "record_type": kind}
                | (defaults if records is self.applications else {})
                | given
            )
            return records.setdefault(made["id"], made)
        record = _found(records.get(rest[0]))
        if method == "PATCH":
            _check(given, f"{kind}_update_params")
            record.update(given)
        elif method == "DELETE":
            if any(number["connection_id"] == record["id"] for number in self.numbers.values()):
                raise Refusal(422, 10015, "Numbers are still assigned to it.")
            del records[record["id"]]
        return record

    def _profile(self, application):
        return self.profiles.get(application["outbound"]["outbound_voice_profile_id"])

    def _leg_out(self, application, given, state):
        assert given["from"] in self.numbers, "a caller id that is not the account's"
        if not self._profile(application):
            raise Refusal(403, 10010, "Connection has no Outbound Profile assigned D38.")
        if self.barred_prefix and given["to"].startswith(self.barred_prefix):
            raise Refusal(
                403, 10010, f"Dialed number {given['to']} is not included in whitelisted countries D13."
            )
        phone = self._phone(application, given["to"], given["from"], state=state)
        phone.time_limit = given.get("time_limit_secs", 14400)
        self.spawn(phone.ring_for(given.get("timeout_secs", 30), 480))
        return phone

    def _dial(self, given):
        _check(given, "call_dial_params")
        phone = self._leg_out(
            _found(self.applications.get(given["connection_id"])), given, given.get("client_state")
        )
        self._stream(phone, given)
        return self._ids(phone) | {"record_type": "call", "is_alive": False}

    def _act(self, phone, action, given):
        if phone.state == "ended":
            raise Refusal(422, 90018, "Call has already ended")
        phone.client_state = given.get("client_state", phone.client_state)
        if action in ("answer", "reject"):
            assert (phone.calling, phone.state) == (True, "ringing"), (
                f"{action} for a call that does not ring here"
            )
        elif action != "hangup" and phone.state != "up":
            raise Refusal(422, 90034, "Call not answered yet")
        match action:
            case "answer" | "streaming_start":
                phone.answer()
                self._stream(phone, given)
            case "reject":
                phone.end(_REJECTIONS[given["cause"]])
            case "hangup":
                phone.end(487)
            case "send_dtmf":
                assert re.fullmatch("[0-9A-D*#wW]+", given["digits"])
                phone.keys += given["digits"]
            case "streaming_stop" if phone.stream:
                self.spawn(phone.stream.stop())
            case "transfer":
                target = self._leg_out(phone.application, given, given.get("target_leg_client_state"))
                target.session = phone.session
                self.spawn(self._bridge(phone, target))
        return {"result": "ok"}

    async def _bridge(self, phone, target):
        self.tell(target, "call.bridged")
        waits = [self.spawn(phone.ended()), self.spawn(target.answered())]
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        if target.state == "up" == phone.state:
            phone.joined_to, target.joined_to = target, phone
        else:
            target.end(487)


def _found(record):
    if record is None:
        raise Refusal(404, 10005, "Resource not found")
    return record
