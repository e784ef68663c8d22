"""A line as the API takes and shows it."""

from typing import Annotated, Literal, Self
from urllib.parse import urlsplit
from uuid import UUID

from pydantic import BaseModel, Field

from knowledge.line_states import LineState
from knowledge.lines import Credentials, Line, Options
from knowledge.secrets import Vault
from policy.consent import Mode
from voice_agent.services.line_changes import Change
from voice_agent.web.routing import Input

_PASSWORDS = {"password", "inbound_password"}
_Code = Annotated[str, Field(max_length=20, examples=["es"])]
Short = Annotated[str, Field(max_length=255)]


class LineTrunkChange(Input, frozen=True):
    """What is left out stays as it is, and an empty address or username is removed."""

    address: Short | None = Field(None, description="HOST[:PORT], where calls out go.")
    transport: Literal["udp", "tcp", "tls"] | None = None
    username: Short | None = None
    password: Short | None = Field(None, repr=False, description="Needed with a new address or username.")
    inbound_username: Short | None = None
    inbound_password: Short | None = Field(None, repr=False)
    allowed_addresses: list[Short] | None = Field(None, max_length=100, description="Who may send calls.")


class LineRegistrationChange(Input, frozen=True):
    """What is left out stays as it is, and what is empty is removed."""

    address: Short | None = Field(None, repr=False, description="sip:USER@HOST[:PORT]")
    password: Short | None = Field(
        None, repr=False, description="Needed with a change to anything here but how numbers are dialled."
    )
    transport: Literal["udp", "tcp", "tls"] | None = None
    auth_username: Short | None = Field(None, description="For the password, where that is not USER.")
    proxy: Short | None = Field(
        None, description="HOST[:PORT], to which everything is sent in place of HOST."
    )
    authority: str | None = Field(
        None, max_length=65536, description="A private authority's certificate, in PEM."
    )
    dial_format: Literal["national", "e164", "digits"] | None = None
    dial_prefix: Short | None = Field(None, description="The digits that get an outside line.")


class LineCarrierChange(Input, frozen=True):
    """What is left out stays as it is. The number is set up through the carrier's API."""

    name: Literal["twilio", "telnyx"] | None = None
    account: Short | None = Field(None, description="Twilio's account SID.")
    password: Short | None = Field(
        None,
        repr=False,
        description="Twilio's auth token or Telnyx's API key. Needed with a new account or URL.",
    )
    public_url: Short | None = Field(None, description="Where the carrier reaches the gateway.")


class LineTransfer(Input, frozen=True):
    name: str = Field(max_length=80, pattern="^[^=]+$")
    target: Short = Field(description="A number, or a sip: address.")


class LineSettings(Input, frozen=True):
    """What is left out stays as it is."""

    name: str | None = Field(None, max_length=80, description="For you and your colleagues. Empty for none.")
    consent: Mode | None = None
    language: _Code | None = Field(
        None, description="In which a call begins. GET /languages lists the codes."
    )
    other_languages: list[_Code] | None = Field(
        None, max_length=50, description="To which it changes if the caller does."
    )
    persona: str | None = Field(None, max_length=4000)
    greeting: str | None = Field(None, max_length=500)
    owner_name: str | None = Field(None, max_length=80)
    countries: list[Annotated[int, Field(ge=1, le=999)]] | None = Field(None, max_length=250)
    premium: bool | None = Field(None, description="Whether it dials premium and service numbers.")
    transfers: list[LineTransfer] | None = Field(None, max_length=50)
    max_calls: int | None = Field(None, ge=1, le=1000)
    retention_days: int | None = Field(None, ge=0, le=36500, description="0 for ever.")
    trial_model: bool | None = None
    webhook: str | None = Field(None, max_length=2000, repr=False, description="Empty for none.")
    trunk: LineTrunkChange | Literal["none"] | None = Field(None, description="`none` for a local line.")
    registration: LineRegistrationChange | None = Field(None, description="It replaces a trunk or a carrier.")
    carrier: LineCarrierChange | None = Field(None, description="It replaces a trunk or a registration.")

    def as_change(self, *, move_to_agent: bool = False) -> Change:
        options = self.model_dump(
            include=set(Options.model_fields) - {"trunk", "registration", "carrier", "transfers"}
        )
        if self.transfers is not None:
            options["transfers"] = [f"{one.name}={one.target}" for one in self.transfers]
        trunk = self.trunk if isinstance(self.trunk, LineTrunkChange) else LineTrunkChange()
        registration, carrier = (
            self.registration or LineRegistrationChange(),
            self.carrier or LineCarrierChange(),
        )
        passwords: dict[str, str] = {}
        for way in (trunk, registration, carrier):
            passwords |= way.model_dump(include=_PASSWORDS, exclude_none=True)
        return Change(
            options,
            trunk.model_dump(exclude=_PASSWORDS),
            passwords,
            self.webhook and self.webhook.strip(),
            move_to_agent=move_to_agent,
            local=self.trunk == "none",
            registration=registration.model_dump(exclude=_PASSWORDS),
            carrier=carrier.model_dump(exclude=_PASSWORDS),
        )


class NewLine(LineSettings, frozen=True):
    number: str = Field(max_length=40, description="With its country code.")


class LineChange(LineSettings, frozen=True):
    agent_id: UUID | None = Field(None, description="The agent that answers from now on.")
    new_webhook_secret: bool | None = Field(None, description="The old one also signs for a day.")


class LineShown(BaseModel, frozen=True):
    id: UUID
    agent_id: UUID
    number: str
    options: Options
    webhook_host: str | None = Field(description="The rest of the URL may hold a secret, and is not shown.")
    readable: bool = Field(description="False if its credentials were stored under another secret key.")
    state: LineState | None = Field(description="Of a line with a registration or a carrier.")

    @classmethod
    def of(cls, line: Line, vault: Vault, state: LineState | None) -> Self:
        plain = vault.try_open(line.credentials)
        url = Credentials.model_validate_json(plain).webhook_url if plain else ""
        return cls(
            id=line.id,
            agent_id=line.agent_id,
            number=line.number,
            options=line.options.shown(),
            webhook_host=urlsplit(url).hostname,
            readable=plain is not None,
            state=state,
        )
