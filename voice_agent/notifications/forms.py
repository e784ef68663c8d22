"""What an owner gives to add a destination. It is stored whole, and encrypted."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints, TypeAdapter

_Word = Annotated[str, StringConstraints(strip_whitespace=True, max_length=254)]
_Secret = Annotated[str, StringConstraints(max_length=2000), Field(repr=False)]


class _Form(BaseModel, frozen=True, extra="forbid"):
    pass


class Email(_Form, frozen=True):
    kind: Literal["email"] = "email"
    to: _Word
    server: _Word = ""
    """HOST or HOST:PORT. Those of large providers, such as Gmail, follow from the sender's address."""
    user: _Word = ""
    """With a password, it is the sender's address unless you give another."""
    password: _Secret = ""
    sender: _Word = ""
    """Else `user` if that is an address, else `to`."""
    tls: bool | None = None
    """By default TLS is required, except on loopback."""


class Sms(_Form, frozen=True):
    """Through a line's Twilio or Telnyx account, or with a `key` through another."""

    kind: Literal["sms"] = "sms"
    to: _Word
    sender: _Word = ""
    """The number that it comes from. Without a key it is one of your lines, and by default the first with a carrier."""
    account: _Word = ""
    """Twilio's account SID. A key without it is Telnyx's."""
    key: _Secret = ""


class Ntfy(_Form, frozen=True):
    kind: Literal["ntfy"] = "ntfy"
    topic: _Secret
    server: _Word = "https://ntfy.sh"
    token: _Secret = ""


class Telegram(_Form, frozen=True):
    kind: Literal["telegram"] = "telegram"
    token: _Secret
    chat: _Word


class Slack(_Form, frozen=True):
    kind: Literal["slack"] = "slack"
    webhook: _Secret


class AppriseUrl(_Form, frozen=True):
    kind: Literal["url"] = "url"
    url: _Secret


Form = Annotated[Email | Sms | Ntfy | Telegram | Slack | AppriseUrl, Field(discriminator="kind")]
FORM: TypeAdapter[Form] = TypeAdapter(Form)
