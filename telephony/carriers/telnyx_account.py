"""A number at Telnyx, with the application that gets its calls and the profile that lets it dial."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

import phonenumbers

from policy.errors import RefusedError
from telephony import numbers
from telephony.carriers.account import Account, ApiError
from telephony.connection import Trouble

_APPLICATIONS = "/call_control_applications"
_PROFILES = "/outbound_voice_profiles"
_MOST_PAGES = 50


class TelnyxAccount(Account):
    title = "Telnyx"
    secret_name = "API key"

    async def set_up(self, countries: Sequence[int]) -> list[str]:
        found = await self._get("/phone_numbers", {"filter[phone_number]": self.number.removeprefix("+")})
        number = next((n for n in found if n["phone_number"] == self.number), None)
        if number is None:
            raise RefusedError(
                f"This Telnyx account does not have the number {self.number}.", "Buy it there first."
            )
        if obstacle := _obstacle(number):
            raise RefusedError(obstacle.cause, obstacle.remedy)
        self._note(number_id=number["id"], account=None)
        await self._fetch_public_key()
        application = await self._application()
        profile = _profile_of(application)
        remarks = []
        try:
            profile = await self._profile(profile, countries)
        except ApiError as error:
            if not error.refused:
                raise
            remarks.append(
                f"Telnyx refused to set up calls out ({error.detail or error.label}). For those and for transfers, "
                f"give the application {self._name!r} an outbound voice profile in Telnyx's portal."
            )
        moved = await self._save_application(application, profile)
        if attach := number["connection_id"] != self.carrier.application_id:
            await self._attach(self.carrier.application_id)
            self._note(previous={name: number[name] or "" for name in ("connection_id", "connection_name")})
            if number["connection_id"]:
                remarks.insert(0, f"Before, they went to the connection {number['connection_name']!r}.")
        if moved or attach:
            remarks.insert(0, f"Telnyx now sends the number's calls to {self.carrier.public_url}.")
        if number.get("call_recording_enabled"):
            remarks.append(
                "Telnyx records this number's calls, whatever a caller consents to. Turn that off there."
            )
        return remarks

    async def _application(self) -> dict[str, Any] | None:
        """Also by name, so that a set-up that was cut short leaves no second one."""
        if self.carrier.application_id:
            try:
                return dict(await self._get(self._application_path))
            except ApiError as error:
                if error.status != 404:
                    raise
        found = await self._get(_APPLICATIONS, {"filter[application_name][contains]": self._name})
        return next((one for one in found if one["application_name"] == self._name), None)

    async def _save_application(self, application: dict[str, Any] | None, profile: str | None) -> bool:
        """Whether its calls went somewhere else before."""
        wanted: dict[str, Any] = {
            "application_name": application["application_name"] if application else self._name,
            "webhook_event_url": self._webhook,
            "webhook_api_version": "2",
            "active": True,
            # Or a caller would hear ringing for ever while the gateway is down.
            "first_command_timeout": True,
            "first_command_timeout_secs": 30,
            # Keys may be a PIN.
            "redact_dtmf_debug_logging": True,
        }
        outbound = {"outbound": {"outbound_voice_profile_id": profile}} if profile else {}
        if application is None:
            made = await self.request("POST", _APPLICATIONS, json=wanted | outbound)
            self._note(application_id=made["data"]["id"])
            return True
        self._note(application_id=application["id"])
        if profile != _profile_of(application) or any(application.get(k) != v for k, v in wanted.items()):
            await self.insist("PATCH", self._application_path, json=wanted | outbound)
        return bool(application["webhook_event_url"] != self._webhook)

    async def _profile(self, attached: str | None, countries: Sequence[int]) -> str:
        """A profile that the owner has attached stays as it is. Ours only gains countries."""
        profile = await self._own_profile()
        if attached and not (profile and profile["id"] == attached):
            return attached
        codes = {numbers.country_code(self.number), *countries}
        regions = {numbers.region_of(self.number), *map(phonenumbers.region_code_for_country_code, codes)}
        regions = set(filter(numbers.is_region, regions | ({"CA"} if 1 in codes else set())))
        allowed = set(profile["whitelisted_destinations"] or ()) if profile else set()
        wanted = {"name": self._name, "whitelisted_destinations": sorted(allowed | regions)}
        if profile is None:
            return str((await self.request("POST", _PROFILES, json=wanted))["data"]["id"])
        if regions - allowed:
            await self.insist("PATCH", f"{_PROFILES}/{profile['id']}", json=wanted)
        return str(profile["id"])

    async def _own_profile(self) -> dict[str, Any] | None:
        found = await self._get(_PROFILES, {"filter[name][contains]": self._name})
        return next((one for one in found if one["name"] == self._name), None)

    async def check(self) -> Trouble | None:
        number = await self._get(self._number_path)
        # Its owner can replace the key at any time.
        await self._fetch_public_key()
        if obstacle := _obstacle(number):
            return obstacle
        if number["connection_id"] != self.carrier.application_id:
            return self.points_elsewhere()
        application = await self._get(self._application_path)
        here = application["active"] and application["webhook_event_url"] == self._webhook
        return None if here else self.points_elsewhere()

    async def undo(self) -> list[str]:
        elsewhere = "Telnyx already sends the number's calls somewhere else, which stays as it is."
        if (await self._get(self._application_path))["webhook_event_url"] != self._webhook:
            return [elsewhere]
        attached = await self._get(
            "/phone_numbers", {"filter[connection_id]": str(self.carrier.application_id)}
        )
        ours = [number for number in attached if number["id"] == self.carrier.number_id]
        remark = await self._put_back() if ours else elsewhere
        if attached == ours:
            await self.insist("DELETE", self._application_path)
            if (profile := await self._own_profile()) and not profile.get("connections_count"):
                await self.insist("DELETE", f"{_PROFILES}/{profile['id']}")
        return [remark]

    async def _put_back(self) -> str:
        if earlier := self.carrier.previous.get("connection_id"):
            try:
                await self._attach(earlier)
            except ApiError as error:
                # That connection may have been deleted since.
                if not error.refused:
                    raise
            else:
                return (
                    f"Telnyx sends the number's calls to {self.carrier.previous['connection_name']!r} again."
                )
        await self._attach("")
        return "Telnyx no longer sends the number's calls here. The number stays in your account."

    async def has_ended(self, call_id: str) -> bool:
        call = (await self.request("GET", call_path(call_id)))["data"]
        # One that has not been answered may not count as alive either.
        return not call["is_alive"] and bool(call.get("end_time"))

    async def active_calls(self) -> list[dict[str, Any]]:
        path = f"/connections/{self.carrier.application_id}/active_calls"
        found: list[dict[str, Any]] = []
        for number in range(1, _MOST_PAGES + 1):
            page = await self.insist("GET", path, params={"page[number]": str(number)})
            found += page["data"]
            if not page["data"] or number >= ((page.get("meta") or {}).get("total_pages") or _MOST_PAGES):
                break
        return found

    @property
    def _name(self) -> str:
        return f"voice-agent {self.number.removeprefix('+')}"

    @property
    def _webhook(self) -> str:
        return f"{self.url}/events"

    @property
    def _number_path(self) -> str:
        return f"/phone_numbers/{self.carrier.number_id}"

    @property
    def _application_path(self) -> str:
        return f"{_APPLICATIONS}/{self.carrier.application_id}"

    async def _attach(self, connection_id: str | None) -> None:
        await self.insist("PATCH", self._number_path, json={"connection_id": connection_id})

    async def _fetch_public_key(self) -> None:
        self._note(public_key=(await self._get("/public_key"))["public"])

    async def _get(self, path: str, query: dict[str, str] | None = None) -> Any:
        return (await self.insist("GET", path, params=query))["data"]

    def _address(self, path: str) -> str:
        return self.network.telnyx_url + path

    def _authorization(self) -> str:
        return f"Bearer {self.secret}"

    def _error(self, body: dict[str, Any]) -> tuple[object, object]:
        match body:
            case {"errors": [dict(first), *_]}:
                return first.get("code"), first.get("detail") or first.get("title")
        return None, None


def call_path(call_id: str) -> str:
    return f"/calls/{quote(call_id, safe=':')}"


def _profile_of(application: dict[str, Any] | None) -> str | None:
    return ((application or {}).get("outbound") or {}).get("outbound_voice_profile_id") or None


def _obstacle(number: dict[str, Any]) -> Trouble | None:
    if number["status"] != "active":
        return Trouble(
            "number",
            f"The number is not active at Telnyx, where its status is {number['status']}.",
            "See what it still needs in Telnyx's portal.",
        )
    return None
