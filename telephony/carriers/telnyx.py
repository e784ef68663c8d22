"""Calls at Telnyx: Call Control with bidirectional streaming."""

import base64
import contextlib
import itertools
import json
import logging
import time
import uuid
from typing import Any

from aiohttp import web
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from pydantic import BaseModel, Field, ValidationError

from telephony.carriers import g711
from telephony.carriers.account import Account, ApiError
from telephony.carriers.call import Call, Context, ring_limit, time_limit
from telephony.carriers.line import Line
from telephony.carriers.stream import KEYS, Start
from telephony.carriers.telnyx_account import TelnyxAccount, call_path
from telephony.connection import Closed, Held

logger = logging.getLogger(__name__)

# How far a webhook's timestamp may be from our clock.
_TOLERANCE_SECONDS = 300
_STREAM = {
    "stream_track": "inbound_track",
    "stream_codec": "PCMU",
    # Without this, Telnyx takes what we send for MP3 files.
    "stream_bidirectional_mode": "rtp",
    "stream_bidirectional_codec": "PCMU",
    # The default is the opposite leg, and there is none.
    "stream_bidirectional_target_legs": "self",
}
# What arrives is in the call's own codec whenever Telnyx does not transcode, and in Europe that is A-law.
_LAWS: dict[str, g711.Law] = {"PCMU": "pcm_mulaw", "audio/x-mulaw": "pcm_mulaw", "PCMA": "pcm_alaw"}
_CODES = {
    "user_busy": 486,
    "call_rejected": 603,
    "not_found": 404,
    "timeout": 408,
    "no_answer": 480,
    "normal_clearing": 480,
    "originator_cancel": 487,
}


class _Payload(BaseModel):
    call_control_id: str = ""
    connection_id: str | None = None
    client_state: str | None = None
    direction: str | None = None
    caller: str | None = Field(None, alias="from")
    to: str | None = None
    hangup_cause: str | None = None
    sip_hangup_cause: str | None = None


class _Event(BaseModel):
    event_type: str
    occurred_at: str = ""
    payload: _Payload


class TelnyxCall(Call):
    def __init__(self, context: Context, call_id: str | None = None) -> None:
        super().__init__(context, call_id)
        self._accepted = False
        self._held_at = ""
        self._attempts = map(str, itertools.count(1))
        # The transfer under way, and the leg that it rings.
        self._attempt: str | None = None
        self._target_id: str | None = None

    async def answer(self) -> None:
        if self.outgoing or self._accepted or not (url := self._stream_url()):
            return
        self._accepted = True
        self._pick_up()
        self._placing = self.context.spawn(self._answer(url))

    async def _answer(self, url: str) -> None:
        try:
            await self._command("answer", stream_url=url, client_state=self._state("call"), **_STREAM)
        except ApiError as error:
            if error.code == "90018":
                self.end(Closed(), drop=False)
                return
            self.context.failed(error)
            if not self._answered:
                self.end(Closed(problem=f"Telnyx did not answer the call ({error.label})."))

    async def press(self, key: str) -> None:
        if self._answered and key in KEYS and not self.over.is_set():
            await self._try(self._command("send_dtmf", digits=key, duration_millis=150))

    def on_event(self, event: _Event) -> None:
        self._had_webhook = True
        self._identify(event.payload.call_control_id)
        if event.payload.call_control_id != self.id:
            return
        match event.event_type:
            case "call.initiated":
                # Telnyx has no event for the ringing itself.
                self._ring()
            case "call.answered" if self.outgoing:
                self._pick_up()
            case "call.hold" | "call.unhold" if event.occurred_at > self._held_at:
                self._held_at = event.occurred_at
                self._emit(Held(event.event_type == "call.hold"))
            case "call.hangup":
                sip = event.payload.sip_hangup_cause or ""
                fallback = _CODES.get(event.payload.hangup_cause or "", 503)
                self._ended_there(int(sip) if sip.isdecimal() and int(sip) >= 400 else fallback)

    def on_target_event(self, attempt: str, event: _Event) -> bool:
        """False if that transfer has been given up."""
        if attempt != self._attempt:
            return False
        self._target_id = event.payload.call_control_id
        # `call.bridged` proves nothing, since it also comes for the ringing tone.
        if event.event_type in ("call.answered", "call.hangup"):
            self._settle(event.event_type == "call.answered")
        return True

    async def _put_through(self, target: str, seconds: float) -> None:
        self._attempt, self._target_id = next(self._attempts), None
        try:
            await self._command(
                "transfer",
                to=target,
                timeout_secs=ring_limit(seconds),
                time_limit_secs=time_limit(self.context.call_seconds),
                target_leg_client_state=self._state(f"target {self._attempt}"),
                **{"from": self._account.number},
            )
        except ApiError as error:
            self.context.failed(error)
            if error.refused:
                self._settle(False)
        settled = await self._settled(seconds)
        if self.handed_over:
            # Or Telnyx would go on trying to send us what the two say.
            await self._try(self._command("streaming_stop", client_state=self._state("transferred")))
            return
        self._attempt = None
        if self._target_id and (not settled or self.over.is_set()):
            await self._try(command(self._account, self._target_id, "hangup"))

    async def _dial(self, target: str, ring_seconds: float, call_seconds: float) -> str:
        request = {
            "connection_id": self._account.carrier.application_id,
            "to": target,
            "from": self._account.number,
            "timeout_secs": ring_limit(ring_seconds),
            # Or Telnyx rings again by another route when the time is up.
            "retry_on_timeout": False,
            "time_limit_secs": time_limit(call_seconds),
            "client_state": self._state("call"),
            "command_id": str(uuid.uuid4()),
            "stream_url": self._stream_url(ring_seconds),
            **_STREAM,
        }
        return str((await self._account.request("POST", "/calls", json=request))["data"]["call_control_id"])

    def _not_dialled(self, error: ApiError) -> Closed:
        return Closed(
            503,
            f"Telnyx refused the call, with {error.label}. Check the account's balance, "
            "and that the line's outbound voice profile allows that country.",
        )

    async def _drop(self) -> None:
        if self.outgoing or self._accepted:
            await self._command("hangup")
        else:
            await self._command("reject", cause="USER_BUSY")

    def _start(self, message: dict[str, Any]) -> Start | None:
        match message:
            case {"event": "start", "start": {"call_control_id": str(call), "media_format": dict(given)}}:
                law = _LAWS.get(str(given.get("encoding")))
                return Start(call, law if given.get("sample_rate") == g711.SAMPLE_RATE else None)
        return None

    def _reconnect(self) -> None:
        async def start(url: str) -> None:
            try:
                await self._command("streaming_start", stream_url=url, **_STREAM)
            except ApiError as error:
                if error.code == "90018":
                    self._ended_there(480)
                else:
                    self.context.failed(error)

        if url := self._stream_url():
            self.context.spawn(start(url))

    def _state(self, role: str) -> str:
        """Telnyx returns it in each of a leg's webhooks, which may come before the answer to our request."""
        return base64.b64encode(f"{self.reference} {role}".encode()).decode()

    async def _command(self, name: str, **fields: object) -> None:
        assert self.id
        await command(self._account, self.id, name, **fields)


class TelnyxLine(Line[TelnyxCall]):
    def _new_call(self, call_id: str | None = None) -> TelnyxCall:
        return TelnyxCall(self._context, call_id)

    async def webhook(self, request: web.Request, path: list[str], body: bytes) -> web.Response:
        if path != ["events"]:
            raise web.HTTPNotFound
        self._verify(request, body)
        try:
            event = _Event.model_validate(json.loads(body)["data"])
        except (ValidationError, ValueError, LookupError, TypeError):
            raise web.HTTPBadRequest from None
        # One key signs for the whole account, and the signature does not cover the URL.
        if (
            event.payload.connection_id == self.account.carrier.application_id
            and event.payload.call_control_id
        ):
            self._signed_webhook_came()
            self._dispatch(event)
        return web.Response()

    def _dispatch(self, event: _Event) -> None:
        kind, call_id = event.event_type, event.payload.call_control_id
        reference, role = _read_state(event.payload.client_state)
        call = self._calls.live.get(reference) or self._calls.with_id(call_id)
        if role.startswith("target "):
            if call and call.on_target_event(role.removeprefix("target "), event):
                self._calls.remember(call_id)
            elif kind != "call.hangup":
                self._hang_up_stray(call_id)
        elif call:
            call.on_event(event)
        elif kind == "call.hangup":
            self._calls.remember(call_id)
        elif role == "call":
            self._hang_up_stray(call_id)
        elif (
            kind == "call.initiated"
            and event.payload.direction == "incoming"
            and (event.payload.to or "").removeprefix("+") == self.account.number.removeprefix("+")
        ):
            self._context.spawn(self._ring(call_id, event.payload.caller or ""))

    async def _ring(self, call_id: str, caller: str) -> None:
        await self._incoming(call_id, caller)

    async def _end_abandoned_calls(self) -> None:
        assert isinstance(self.account, TelnyxAccount)
        try:
            listed = await self.account.active_calls()
        except ApiError as error:
            logger.warning("Telnyx did not list a line's calls (%s).", error.label)
            return
        legs = [(leg, *_read_state(leg.get("client_state"))) for leg in listed]
        put_through = {leg["call_session_id"] for leg, _, role in legs if role.startswith("target ")}
        for leg, reference, role in legs:
            if (
                role == "call"
                and reference not in self._calls.live
                and leg["call_session_id"] not in put_through
            ):
                self._hang_up_stray(leg["call_control_id"])

    def _hang_up_stray(self, call_id: str) -> None:
        """A leg of ours that nobody here is on: a dial that we gave up, or a call from before a crash."""

        async def hang_up() -> None:
            with contextlib.suppress(ApiError):
                await command(self.account, call_id, "hangup")

        if call_id not in self._calls.past:
            self._calls.remember(call_id)
            self._context.spawn(hang_up())

    def _verify(self, request: web.Request, body: bytes) -> None:
        stamp = request.headers.get("Telnyx-Timestamp", "")
        try:
            key = Ed25519PublicKey.from_public_bytes(base64.b64decode(self.account.carrier.public_key or ""))
            signature = base64.b64decode(request.headers.get("Telnyx-Signature-Ed25519", ""))
            key.verify(signature, f"{stamp}|".encode() + body)
            fresh = abs(time.time() - int(stamp)) <= _TOLERANCE_SECONDS
        except (InvalidSignature, ValueError):
            fresh = False
        if not fresh:
            raise web.HTTPForbidden


async def command(account: Account, call_id: str, name: str, **fields: object) -> None:
    """Telnyx ignores a command whose id it has seen, so sending it again does no harm."""
    body = {"command_id": str(uuid.uuid4()), **fields}
    await account.insist("POST", f"{call_path(call_id)}/actions/{name}", json=body)


def _read_state(state: str | None) -> tuple[str, str]:
    try:
        reference, _, role = base64.b64decode(state or "").decode().partition(" ")
    except ValueError:
        return "", ""
    return reference, role
