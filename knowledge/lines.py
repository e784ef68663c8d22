"""Telephone numbers that an agent answers on and dials from."""

from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

import asyncpg
from pydantic import BaseModel, Field

from knowledge.database import Database, Scope
from knowledge.documents import StaleError
from knowledge.secrets import Vault
from knowledge.start_hooks import StartHook
from policy.caller_sms import CallerSms
from policy.consent import Mode
from policy.errors import InvalidInputError, NotFoundError, UnavailableError
from policy.hours import Hours
from policy.intake import Intake
from policy.returning import Returning
from policy.screening import Screening
from policy.slots import BookingRules
from policy.urgency import UrgencyRules
from policy.variables import LineVariables


class Trunk(BaseModel, frozen=True):
    address: str | None = None
    transport: Literal["udp", "tcp", "tls"] = "udp"
    username: str | None = None
    inbound_username: str | None = None
    allowed_addresses: tuple[str, ...] = ()
    # Whether `address` came through the API.
    public_only: bool = False


class Registration(BaseModel, frozen=True):
    """The line is an extension of a router, a PBX or a SIP provider."""

    user: str
    host: str
    # None for the one that DNS or the transport gives.
    port: int | None = None
    transport: Literal["udp", "tcp", "tls"] = "udp"
    # For the password, where that is not `user`.
    auth_username: str | None = None
    # HOST[:PORT], to which everything is sent in place of `host`.
    proxy: str | None = None
    # In PEM, for a registrar whose certificate no public authority has signed.
    authority: str | None = None
    # How a number is dialled: as from a telephone in the line's country, as +4930..., or as 4930...
    dial_format: Literal["national", "e164", "digits"] = "national"
    # What a PBX needs before a number, for an outside line.
    dial_prefix: Annotated[str, Field(pattern=r"^[0-9*#]{0,12}$")] = ""
    # It was given through the API, so it may lead only to public addresses.
    public_only: bool = False
    # Or also to those of a home network, since it was the operator's own account that gave it.
    home_network: bool = False


class Carrier(BaseModel, frozen=True):
    """The line's calls come as a carrier's media streams."""

    name: Literal["twilio", "telnyx"]
    # Where the carrier reaches the gateway.
    public_url: str
    # Twilio's account SID.
    account: str | None = None
    # Telnyx's, which its webhooks are checked with.
    public_key: str | None = None
    # What the carrier calls the number, and the application that was made for it.
    number_id: str | None = None
    application_id: str | None = None
    # The number's settings at the carrier before it was pointed at us, which removing the line puts back.
    previous: dict[str, str] = {}
    # It was given through the API, so we follow the public URL only to public addresses.
    public_only: bool = False

    def same_account(self, other: "Carrier | None") -> bool:
        return other is not None and (self.name, self.account) == (other.name, other.account)


class Options(BaseModel, frozen=True):
    # What the account calls it, such as "Front desk". No caller is told it.
    name: str = ""
    consent: Mode = Mode.OFF
    # A call begins in the first, and changes to one of the others if the caller does.
    language: str = "en"
    other_languages: tuple[str, ...] = ()
    # All that a stranger's prompt is told of the agent and its owner.
    persona: Annotated[str, Field(max_length=4000)] = ""
    greeting: Annotated[str, Field(max_length=500)] = ""
    owner_name: Annotated[str, Field(max_length=80)] = ""
    # Country codes that it dials, beside its own.
    countries: tuple[Annotated[int, Field(ge=1, le=999)], ...] = ()
    # Whether it dials premium and service numbers.
    premium: bool = False
    transfers: dict[str, str] = {}
    # For warm transfers, by name: whom to try, in order. Each is a number, a `sip:` address or `console`.
    transfer_lists: dict[str, tuple[str, ...]] = {}
    # Their names in the owner's order, which Postgres does not keep for a JSON object's keys.
    transfer_order: tuple[str, ...] = ()
    # Whether callers are also asked to let the owner listen in from the console, and take over.
    listen_in: bool = False
    max_calls: Annotated[int, Field(ge=1, le=1000)] = 8
    retention_days: Annotated[int, Field(ge=1, le=36500)] | None = None
    trial_model: bool = False
    screening: Screening = Screening()
    intake: Intake = Intake()
    returning: Returning = Returning()
    urgency: UrgencyRules = UrgencyRules()
    caller_sms: CallerSms = CallerSms()
    variables: LineVariables = LineVariables()
    hours: Hours = Hours()
    booking: BookingRules = BookingRules()
    # A line has one of these three, or none if it is local.
    trunk: Trunk | None = None
    registration: Registration | None = None
    carrier: Carrier | None = None

    @property
    def languages(self) -> tuple[str, ...]:
        return self.language, *self.other_languages

    @property
    def ordered_transfer_lists(self) -> dict[str, tuple[str, ...]]:
        """The first is for a caller who names nobody."""
        lists = self.transfer_lists
        return {name: lists[name] for name in (*self.transfer_order, *lists) if name in lists}

    @property
    def through_gateway(self) -> bool:
        return bool(self.registration or self.carrier)

    def shown(self) -> "Options":
        """Without where the number's calls went before, which may be a URL with a secret in it."""
        return self.model_copy(
            update={"carrier": self.carrier and self.carrier.model_copy(update={"previous": {}})}
        )

    @property
    def is_local(self) -> bool:
        return not (self.trunk or self.through_gateway)


class Credentials(BaseModel, frozen=True):
    # The trunk's for calls out, the registration's, Twilio's auth token or Telnyx's API key.
    password: str = Field("", repr=False)
    inbound_password: str = Field("", repr=False)
    webhook_url: str = Field("", repr=False)
    webhook_secret: str = Field("", repr=False)
    # The one before, which also signs until then, so that the receiver can change over.
    old_webhook_secret: str = Field("", repr=False)
    old_webhook_secret_until: datetime | None = None
    # The URL was given through the API.
    webhook_public_only: bool = False
    start_hook: StartHook = StartHook()
    # The URLs of `Carrier.previous`, which may have a secret in them.
    previous_urls: dict[str, str] = Field({}, repr=False)

    def webhook_secrets(self, now: datetime) -> list[str]:
        overlap = self.old_webhook_secret_until is not None and now < self.old_webhook_secret_until
        return [self.webhook_secret, *([self.old_webhook_secret] if overlap else [])]

    def without_webhook(self) -> "Credentials":
        """Nor the hook at call start, which is told of callers too."""
        return Credentials(
            password=self.password, inbound_password=self.inbound_password, previous_urls=self.previous_urls
        )


class Line(BaseModel, frozen=True):
    id: UUID
    account_id: UUID
    agent_id: UUID
    number: str
    options: Options
    credentials: bytes = Field(exclude=True, repr=False)

    def opened(self, vault: Vault) -> Credentials:
        if (plain := vault.try_open(self.credentials)) is None:
            raise UnavailableError(
                f"The line {self.number} was stored under another secret key.",
                "Set VOICE_AGENT_SECOND_SECRET_KEY to that one, or remove the line and add it again.",
            )
        return Credentials.model_validate_json(plain)


async def put(scope: Scope, agent_id: UUID, number: str, options: Options, credentials: bytes) -> Line:
    # With this, only another account's trunk can be in the way of a new line.
    await scope.run("lines.lock", number)
    if changed := await scope.first(Line, "lines.change", agent_id, number, options, credentials):
        await scope.run("lines.apply_retention", changed.id, options.retention_days)
        return changed
    try:
        return await scope.one(Line, "lines.add", agent_id, number, options, credentials)
    except asyncpg.UniqueViolationError:
        raise InvalidInputError(f"{number} is a line of another account.", "Remove it there first.") from None


async def hold_unchanged(scope: Scope, number: str, read: Line | None) -> None:
    """For a change that was worked out from `read`, outside this transaction."""
    await scope.run("lines.lock", number)
    if await scope.first(Line, "lines.hold", number) == read:
        return
    if read is None:
        raise taken(number)
    raise StaleError(f"The line {number} has just been changed, so nothing was saved.", "Try again.")


def taken(number: str) -> InvalidInputError:
    return InvalidInputError(f"{number} is one of your lines already.", "Change that one.")


async def every(scope: Scope) -> list[Line]:
    return await scope.all(Line, "lines.list")


async def find(scope: Scope, number: str) -> Line:
    for line in await every(scope):
        if line.number == number:
            return line
    raise NotFoundError(f"This account has no line {number}.", "Add it with `voice-agent line add`.")


async def get(scope: Scope, line_id: UUID) -> Line:
    for line in await every(scope):
        if line.id == line_id:
            return line
    raise NotFoundError("This account has no such line.", "It may have been removed.")


async def of_all_accounts(database: Database, line_id: UUID | None = None) -> list[Line]:
    """For what has no account yet: a call that names only its line, and the upkeep of trunks."""
    async with database.operator() as scope:
        return await scope.all(Line, "lines.of_all_accounts", line_id)


async def remove(scope: Scope, line: Line) -> None:
    await scope.run("lines.remove", line.id)


async def any_exist(scope: Scope) -> bool:
    """For the operator: in any account."""
    return bool(await scope.value("lines.any"))


async def lock_trunks(scope: Scope) -> list[Line]:
    """For the operator: every line with a trunk. Nobody else updates trunks until the transaction ends."""
    await scope.run("lines.lock_trunks")
    return [line for line in await scope.all(Line, "lines.of_all_accounts", None) if line.options.trunk]
