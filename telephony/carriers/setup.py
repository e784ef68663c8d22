"""Pointing a number at us through its carrier's API, checking that later, and undoing it."""

import ipaddress
import re
from collections.abc import Sequence

from yarl import URL

from knowledge.lines import Carrier
from policy.errors import InvalidInputError, RefusedError, UnavailableError
from telephony.carriers import probe
from telephony.carriers.account import Account, ApiError, Network, SetUp
from telephony.carriers.telnyx_account import TelnyxAccount
from telephony.carriers.twilio_account import TwilioAccount
from telephony.connection import Trouble

_ACCOUNTS: dict[str, type[TwilioAccount | TelnyxAccount]] = {"twilio": TwilioAccount, "telnyx": TelnyxAccount}


async def set_up(
    network: Network, number: str, carrier: Carrier, secret: str, *, countries: Sequence[int] = ()
) -> SetUp:
    """Success proves that these credentials own the number. A second time changes nothing."""
    carrier = carrier.model_copy(update={"public_url": public_url(carrier.public_url)})
    account = _account(network, number, carrier, secret)
    if not re.fullmatch("[!-~]+", secret):
        raise InvalidInputError(
            f"The {account.secret_name} is missing, or has a space or another character that none has.",
            f"Copy it from {account.title} again.",
        )
    try:
        async with account:
            remarks = await account.set_up(countries)
    except ApiError as error:
        if error.status == 401:
            raise InvalidInputError(
                f"{account.title} does not accept that {account.secret_name}.",
                "Copy it again, and check that it is of this account and that the account is active.",
            ) from None
        if error.refused:
            raise RefusedError(
                f"{account.title} refused to set the number up, with {error.label}.", error.detail
            ) from None
        trouble = account.trouble(error)
        raise UnavailableError(trouble.cause, trouble.remedy) from None
    if _is_private(URL(carrier.public_url).host or ""):
        remarks.append(
            f"{account.title} cannot reach a private address, so calls need a tunnel's or a proxy's URL."
        )
    return SetUp(account.carrier, tuple(remarks))


async def check(
    network: Network, number: str, carrier: Carrier, secret: str, *, gateway_runs: bool
) -> list[Trouble]:
    async with _account(network, number, carrier, secret) as account:
        try:
            at_carrier = await account.check()
        except ApiError as error:
            at_carrier = account.trouble(error)
        return list(filter(None, (at_carrier, await probe.check(account) if gateway_runs else None)))


async def undo(network: Network, number: str, carrier: Carrier, secret: str) -> tuple[str, ...]:
    """Returns remarks. A carrier that fails must not keep a line from being removed."""
    async with _account(network, number, carrier, secret) as account:
        try:
            return tuple(await account.undo())
        except ApiError as error:
            return (
                f"{account.trouble(error).cause} Look at {account.title} where the number's calls go now.",
            )


def public_url(given: str) -> str:
    """In the one spelling that a carrier's signature is checked against."""
    try:
        url = URL(given.strip())
        plain = not (url.user or url.password or url.query_string or url.fragment) and url.port
    except ValueError:
        url, plain = URL(), False
    path = url.raw_path.rstrip("/")
    if not (
        plain
        and url.scheme == "https"
        and re.fullmatch(r"[\w.:-]{1,253}", url.raw_host or "")
        and re.fullmatch(r"(/[A-Za-z0-9._~-]+)*", path)
        and len(path) <= 200
    ):
        raise InvalidInputError(
            "The public URL must be an HTTPS address, with at most a port and a plain path.",
            "Write it like https://calls.example.com or https://example.com/phone.",
        )
    return str(url.origin()) + path


def _is_private(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".localhost", ".local", ".internal"))


def _account(network: Network, number: str, carrier: Carrier, secret: str) -> Account:
    return _ACCOUNTS[carrier.name](network, number, carrier, secret)
