"""A change to a line, and the options and secrets that the line has after it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from knowledge.lines import Credentials, Options, Trunk
from knowledge.start_hooks import StartHook
from policy.errors import InvalidInputError
from telephony import line_settings
from telephony.registration_settings import same_server
from voice_agent.language import current
from voice_agent.runtime.settings import checked_url


class Change(NamedTuple):
    """What is None, here and in the mappings, stays as it is."""

    options: Mapping[str, Any]
    trunk: Mapping[str, Any] = {}
    # By their names in `Credentials`.
    passwords: Mapping[str, str] = {}
    webhook: str | None = None
    # Otherwise a line that exists stays with its agent.
    move_to_agent: bool = False
    # It loses the way in that it has, with its passwords.
    local: bool = False
    new_webhook_secret: bool = False
    # Fields of `Registration`, or an `address` for its user, host and port.
    registration: Mapping[str, Any] = {}
    carrier: Mapping[str, Any] = {}
    # Checked already. One without a URL removes it.
    start_hook: StartHook | None = None


class Password(NamedTuple):
    field: str
    # What to ask for, such as "Password of sam".
    label: str
    # What to say if it is missing.
    cause: str
    # Whether the stored one may stay.
    kept: bool


def options_after(number: str, old: Options, change: Change) -> Options:
    start = line_settings.made_local(old) if change.local else old
    new = line_settings.changed(
        number, start, change.options, change.trunk, registration=change.registration, carrier=change.carrier
    )
    current.check(new.languages)
    return new


def credentials_after(
    stored: Credentials, old: Options, new: Options, change: Change, *, operator: bool
) -> Credentials:
    if not all(password and password.isprintable() for password in change.passwords.values()):
        raise InvalidInputError(
            "A password is empty or unreadable.", "Type it, or send it on standard input."
        )
    if new.is_local and change.passwords:
        raise InvalidInputError(
            "A local line has no use for a password.", "Give it with a SIP address, a carrier or a trunk."
        )
    passwords = {"password": "", "inbound_password": ""}
    for one in passwords_of(old, new, operator=operator):
        if not (one.kept or one.field in change.passwords):
            raise InvalidInputError(one.cause, "Give it with this change.")
        passwords[one.field] = change.passwords.get(one.field, getattr(stored, one.field))
    credentials = stored.model_copy(update=passwords)
    if change.start_hook is not None:
        credentials = credentials.model_copy(update={"start_hook": change.start_hook})
    if change.webhook is not None:
        try:
            checked_url(change.webhook or "http://none", ("http", "https"), "https://example.com/calls")
        except ValueError as error:
            raise InvalidInputError(f"The webhook's address is wrong: {error}.") from None
        credentials = line_settings.with_webhook(credentials, change.webhook, public_only=not operator)
    return line_settings.with_new_webhook_secret(credentials) if change.new_webhook_secret else credentials


def passwords_of(old: Options, new: Options, *, operator: bool) -> list[Password]:
    """Those that the line has after a change. A stored one must not go to a server that it was not given for."""
    if registration := new.registration:
        label = f"Password of {registration.auth_username or registration.user}"
        cause = "A new SIP account, or a new way to reach it, needs its password."
        return [Password("password", label, cause, same_server(old.registration, registration))]
    if carrier := new.carrier:
        label = {"twilio": "Twilio's auth token", "telnyx": "Telnyx's API key"}[carrier.name]
        cause = f"A new account at a carrier needs {label}."
        return [Password("password", label, cause, carrier.same_account(old.carrier))]
    before, trunk, passwords = old.trunk or Trunk(), new.trunk or Trunk(), []
    if trunk.username:
        # The operator may move a trunk to another of its carrier's servers.
        kept = trunk.username == before.username and (operator or trunk.address in (None, "", before.address))
        cause = "A new address or username for calls out needs its password."
        passwords.append(Password("password", f"Password of {trunk.username}", cause, kept))
    if user := trunk.inbound_username:
        cause = "A new username for calls in needs its password."
        passwords.append(
            Password("inbound_password", f"Password of {user}", cause, user == before.inbound_username)
        )
    return passwords
