"""Turns a destination's form into the Apprise plugin that sends to it, or refuses it.

Apprise can also write to files and the desktop, read templates and keys, and skip the check of a certificate. So
services and options are allowed by name, and no error repeats what was given, which may be a secret.
"""

import re
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

from apprise import AppriseAsset
from apprise.plugins.email import NotifyEmail
from apprise.plugins.ntfy import NotifyNtfy
from apprise.plugins.slack import NotifySlack
from apprise.plugins.telegram import NotifyTelegram
from apprise.plugins.telnyx import NotifyTelnyx
from apprise.plugins.twilio import NotifyTwilio

from knowledge.destinations import Service
from policy.errors import InvalidInputError, RefusedError
from voice_agent.notifications.connections import is_loopback
from voice_agent.notifications.forms import AppriseUrl, Email, Form, Ntfy, Slack, Sms, Telegram
from voice_agent.runtime.settings import Settings

_Arguments = dict[str, Any]
_MAIL_ADDRESS = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]+@[\w.-]+", re.ASCII)
_SMTP_OVER_TLS = 465
_MAIL_OPTIONS = "to from name user pass password smtp mode reply"
_NTFY_OPTIONS = "to token auth mode priority tags xtags"
# For each scheme, its plugin and the options that it may have.
_SCHEMES: dict[str, tuple[Any, str]] = {
    "mailto": (NotifyEmail, _MAIL_OPTIONS),
    "mailtos": (NotifyEmail, _MAIL_OPTIONS),
    "ntfy": (NotifyNtfy, _NTFY_OPTIONS),
    "ntfys": (NotifyNtfy, _NTFY_OPTIONS),
    "tgram": (NotifyTelegram, "to topic thread silent"),
    "slack": (NotifySlack, "to"),
    "twilio": (NotifyTwilio, "to from apikey"),
    "telnyx": (NotifyTelnyx, "to from profile"),
}
_REMEDIES = {
    NotifyEmail: "Give the addresses like you@example.com, and the server like smtp.example.com:587.",
    NotifyNtfy: "A topic has up to 64 letters, digits, dashes or underscores, and a server is like https://ntfy.sh.",
    NotifyTelegram: "Give the token from @BotFather, like 123456:ABC-def, and the chat's id, which is a number.",
    NotifySlack: "Give an incoming webhook's URL, like https://hooks.slack.com/services/T000/B000/XXXX.",
    NotifyTwilio: "Give the account SID, the auth token, and both numbers with their country codes.",
    NotifyTelnyx: "Give the API key, and both numbers with their country codes.",
}


class Target(NamedTuple):
    service: Service
    plugin: Any
    shown: str
    # The host, where the owner chose it.
    host: str | None = None
    # It has a password and no TLS.
    loopback_only: bool = False


def target_of(form: Form, settings: Settings, sms_to: str | None = None) -> Target:
    """`sms_to` takes the place of an SMS destination's own recipient."""
    kind, arguments = _from_url(form.url.strip()) if isinstance(form, AppriseUrl) else _from_form(form)
    if sms_to:
        assert kind in (NotifyTwilio, NotifyTelnyx)
        arguments["targets"] = [sms_to]
    asset = AppriseAsset(
        app_id="voice-agent", app_desc="", app_url="", http_redirects=False, allow_templates=False
    )
    fixed = {"include_image": False, "include_footer": False, "detect_owner": False, "cto": 10, "rto": 20}
    try:
        # Only in a block does Slack show text as it is, with no links made of it.
        plugin = kind(**arguments | fixed, use_blocks=True, asset=asset)
    except (TypeError, ValueError, AttributeError):
        raise _unusable(kind) from None
    recipients = getattr(plugin, {NotifyNtfy: "topics", NotifySlack: "channels"}.get(kind, "targets"))
    if not recipients or getattr(plugin, "invalid_targets", None):
        raise _unusable(kind)
    if len(recipients) > 1:
        # Otherwise another attempt for one of them would reach the rest twice.
        raise InvalidInputError("A destination has one recipient.", "Add one for each.")
    target = _described(plugin, recipients[0], settings)
    if target.loopback_only and not is_loopback(target.host or ""):
        raise RefusedError(
            "That would send a password without TLS, which is done only on loopback.",
            "Use TLS (https://, mailtos:// or ntfys://), or leave the password out.",
        )
    return target


def _described(plugin: Any, recipient: Any, settings: Settings) -> Target:
    match plugin:
        case NotifyEmail():
            name, _, domain = recipient[1].partition("@")
            shown = f"{name[:2]}…@{domain} through {plugin.smtp_host}"
            exposed = bool(plugin.password) and plugin.secure_mode == "insecure"
            return Target(Service.EMAIL, plugin, shown, plugin.smtp_host.strip("[]"), exposed)
        case NotifyNtfy():
            host = plugin.host.strip("[]") if plugin.mode == "private" else None
            exposed = bool(host and not plugin.secure and (plugin.user or plugin.password or plugin.token))
            # Whoever knows a topic's name can read it.
            shown = f"{recipient[: min(3, len(recipient) // 3)]}… on {host or 'ntfy.sh'}"
            return Target(Service.NTFY, plugin, shown, host, exposed)
        case NotifyTelegram():
            return Target(Service.TELEGRAM, plugin, f"chat …{str(recipient[0])[-3:]}")
        case NotifySlack():
            return Target(Service.SLACK, plugin, recipient or f"webhook {str(plugin.token_b)[:4]}…")
        case NotifyTwilio():
            plugin.notify_sms_url = f"{settings.twilio_api_url}/2010-04-01/Accounts/{{sid}}/Messages.json"
            return Target(Service.SMS, plugin, f"…{recipient[1][-4:]} through Twilio")
    plugin.notify_url = f"{settings.telnyx_api_url}/messages"
    return Target(Service.SMS, plugin, f"…{recipient[-4:]} through Telnyx")


def _from_form(form: Email | Sms | Ntfy | Telegram | Slack) -> tuple[Any, _Arguments]:
    match form:
        case Email():
            return NotifyEmail, _email(form)
        case Sms(account=""):
            return NotifyTelnyx, {"apikey": form.key.strip(), "source": form.sender, "targets": [form.to]}
        case Sms():
            keys = {"account_sid": form.account, "auth_token": form.key.strip()}
            return NotifyTwilio, {**keys, "source": form.sender, "targets": [form.to]}
        case Ntfy():
            # Apprise would take a first word for the topic, and drop the rest.
            if not re.fullmatch(r"[\w-]{1,64}", form.topic.strip(), re.ASCII):
                raise _unusable(NotifyNtfy)
            server = form.server or "ntfy.sh"
            scheme, host, port = _server(server if "://" in server else f"https://{server}", NotifyNtfy)
            token = {"auth": "token", "token": form.token.strip()} if form.token.strip() else {}
            where = {"host": f"[{host}]" if ":" in host else host, "port": port, "secure": scheme == "https"}
            return NotifyNtfy, {**where, **token, "mode": "private", "targets": [form.topic.strip()]}
        case Telegram():
            return NotifyTelegram, {"bot_token": form.token.strip(), "targets": [form.chat]}
    if not re.fullmatch(r"https://hooks\.slack\.com/services(/\w+){3}/?", form.webhook.strip()):
        raise _unusable(NotifySlack)
    return NotifySlack, NotifySlack.parse_native_url(form.webhook.strip()) or {}  # type: ignore[no-untyped-call]


def _email(form: Email) -> _Arguments:
    sender = form.sender or (form.user if "@" in form.user else form.to)
    if not (_MAIL_ADDRESS.fullmatch(form.to) and _MAIL_ADDRESS.fullmatch(sender)):
        raise _unusable(NotifyEmail)
    if form.user and not form.password:
        raise InvalidInputError("The mail server's user has no password.", "Give both, or neither.")
    if not (form.user + form.password).isascii():
        raise InvalidInputError(
            "A mail server's user and password can have only ASCII characters.", "Use an app password."
        )
    domain = sender.partition("@")[2]
    # Apprise decodes these two as if they came from a URL.
    login = {"user": quote(form.user or sender), "password": quote(form.password)} if form.password else {}
    common = {**login, "host": domain, "from_addr": sender, "targets": [form.to]}
    if not form.server:
        if not form.password or NotifyEmail(**common, secure=True).smtp_host == domain:  # type: ignore[no-untyped-call]
            raise InvalidInputError(
                "An email needs a mail server to send it through.",
                "Give the server, like smtp.example.com:587. For Gmail and other large providers a password is enough.",
            )
        return {**common, "secure": True}
    _, host, port = _server(f"https://{form.server}", NotifyEmail)
    tls = not is_loopback(host) if form.tls is None else form.tls
    mode = "insecure" if not tls else "ssl" if port == _SMTP_OVER_TLS else "starttls"
    return {**common, "smtp_host": host, "port": port, "secure_mode": mode}


def _server(url: str, kind: Any) -> tuple[str, str, int | None]:
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        raise _unusable(kind) from None
    extra = parts.username or parts.path.strip("/") or parts.query or parts.fragment
    if extra or parts.scheme not in ("http", "https") or not re.fullmatch(r"[\w.:-]+", parts.hostname or ""):
        raise _unusable(kind)
    return parts.scheme, parts.hostname or "", port


def _from_url(url: str) -> tuple[Any, _Arguments]:
    if (scheme := url.partition("://")[0].lower()) not in _SCHEMES:
        raise RefusedError(
            "That is not a URL of a service that notifications may go to.",
            f"Use one of: {', '.join(f'{one}://' for one in _SCHEMES)}.",
        )
    kind, options = _SCHEMES[scheme]
    try:
        arguments = kind.parse_url(url.replace("/#", "/%23"))
    except (TypeError, ValueError, LookupError):
        arguments = None
    if not arguments:
        raise InvalidInputError("Apprise cannot read that URL.", f"See Apprise's page on {scheme}://.")
    given = {name for part in ("qsd", "qsd+", "qsd-", "qsd:") for name in arguments.get(part, ())}
    if given - set(options.split()):
        raise RefusedError(
            "The URL has an option that is not allowed.",
            f"{scheme}:// may have these: {', '.join(options.split())}.",
        )
    return kind, arguments


def _unusable(kind: Any) -> InvalidInputError:
    name = "the email" if kind is NotifyEmail else kind.service_name
    return InvalidInputError(f"Something that was given for {name} is missing or wrong.", _REMEDIES[kind])
