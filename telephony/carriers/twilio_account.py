"""A number at Twilio: pointing it at us, checking that, and putting it back."""

import base64
import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from policy.errors import InvalidInputError, RefusedError
from telephony.carriers.account import Account
from telephony.connection import Trouble

ENDED = ("completed", "busy", "no-answer", "canceled", "failed")
# A number's fields that we set: their names in an answer, and in a request.
_FIELDS = {
    "voice_url": "VoiceUrl",
    "voice_method": "VoiceMethod",
    "status_callback": "StatusCallback",
    "status_callback_method": "StatusCallbackMethod",
}
_PAIRS = (("voice_url", "voice_method"), ("status_callback", "status_callback_method"))


class TwilioAccount(Account):
    title = "Twilio"
    secret_name = "auth token"

    async def set_up(self, countries: Sequence[int]) -> list[str]:
        if not re.fullmatch("AC[0-9a-fA-F]{32}", self.carrier.account or ""):
            raise InvalidInputError(
                "Twilio needs the account's SID, which is AC and 32 more characters.",
                "Copy it and the auth token from Twilio's console. An API key cannot check Twilio's signatures.",
            )
        account = await self.insist("GET", "")
        found = await self.insist("GET", "/IncomingPhoneNumbers", params={"PhoneNumber": self.number})
        # The filter also matches a part of a number.
        number = next((n for n in found["incoming_phone_numbers"] if n["phone_number"] == self.number), None)
        if number is None:
            raise RefusedError(
                f"This Twilio account does not have the number {self.number}.",
                "Buy it there first. If it is a subaccount's, give that subaccount's SID and auth token.",
            )
        if obstacle := _obstacle(number):
            raise RefusedError(obstacle.cause, obstacle.remedy)
        self._note(number_id=number["sid"], application_id=None, public_key=None)
        remarks = await self._point_here({name: number[name] or "" for name in _FIELDS})
        if account["type"] == "Trial":
            remarks.append(
                "This is a trial account, so Twilio plays a notice before each call, "
                "and connects only numbers that you have verified there."
            )
        return remarks

    async def _point_here(self, before: dict[str, str]) -> list[str]:
        if before == self._wanted:
            return []
        await self._update(self._wanted)
        remarks = [f"Twilio now sends the number's calls to {self.carrier.public_url}."]
        previous = dict(self.carrier.previous)
        for url, method in _PAIRS:
            # Ours under an earlier public URL is not what a removal should bring back.
            if before[url].endswith(self._wanted[url].removeprefix(self.carrier.public_url)):
                continue
            previous |= {url: before[url], method: before[method]}
            if before[url] and url == "voice_url":
                remarks.append(f"Before, they went to {_shown(before[url])}.")
            # A line's options are not encrypted.
            if urlsplit(before[url]).password:
                previous[url] = ""
                remarks.append(
                    "An earlier address had a password in it, so removing the line will not put it back."
                )
        self._note(previous=previous)
        return remarks

    async def check(self) -> Trouble | None:
        number = await self.insist("GET", self._path)
        here = all(number[name] == value for name, value in self._wanted.items())
        return _obstacle(number) or (None if here else self.points_elsewhere())

    async def undo(self) -> list[str]:
        number = await self.insist("GET", self._path)
        restored = {}
        for url, method in _PAIRS:
            if number[url] == self._wanted[url]:
                restored[url] = self.carrier.previous.get(url, "")
                restored[method] = self.carrier.previous.get(method) or "POST"
        if restored:
            await self._update(restored)
        if "voice_url" not in restored:
            return ["Twilio already sends the number's calls somewhere else, which stays as it is."]
        if restored["voice_url"]:
            return [f"Twilio sends the number's calls to {_shown(restored['voice_url'])} again."]
        return ["Twilio no longer sends the number's calls here. The number stays in your account."]

    async def has_ended(self, call_id: str) -> bool:
        return (await self.request("GET", f"/Calls/{call_id}"))["status"] in ENDED

    @property
    def _path(self) -> str:
        return f"/IncomingPhoneNumbers/{self.carrier.number_id}"

    @property
    def _wanted(self) -> dict[str, str]:
        return dict(zip(_FIELDS, (f"{self.url}/voice", "POST", f"{self.url}/status", "POST"), strict=True))

    async def _update(self, fields: dict[str, str]) -> None:
        await self.insist("POST", self._path, data={_FIELDS[name]: value for name, value in fields.items()})

    def _address(self, path: str) -> str:
        return f"{self.network.twilio_url}/2010-04-01/Accounts/{self.carrier.account}{path}.json"

    def _authorization(self) -> str:
        return "Basic " + base64.b64encode(f"{self.carrier.account}:{self.secret}".encode()).decode()

    def _error(self, body: dict[str, Any]) -> tuple[object, object]:
        return body.get("code"), body.get("message")


def _obstacle(number: dict[str, Any]) -> Trouble | None:
    """With any of these, Twilio ignores a number's voice URL."""
    if number["trunk_sid"]:
        return Trouble(
            "number",
            "The number is attached to a SIP trunk at Twilio, which gets its calls.",
            "Remove it from the trunk in Twilio's console.",
        )
    if number["voice_application_sid"]:
        return Trouble(
            "number",
            "The number is attached to a TwiML app at Twilio, which gets its calls.",
            "In Twilio's console, configure the number with a webhook instead.",
        )
    if not number["capabilities"]["voice"] or number.get("voice_receive_mode") == "fax":
        return Trouble("number", "The number does not take voice calls at Twilio.", "Choose one that does.")
    return None


def _shown(url: str) -> str:
    """Without a password or a query, which may be secret."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
