"""Who is calling, and how a number is written for the registrar."""

import re
from urllib.parse import quote, unquote

import phonenumbers

from knowledge.lines import Registration
from telephony import numbers

_QUOTED = re.compile(r'"(?:\\.|[^"\\])*"')
_USER = re.compile(r"sips?:([^@;:<>\s,]+)[^@<>\s,]*@|tel:([^;<>\s,]+)", re.IGNORECASE)
# Nothing in it can end a header, or add one.
_ADDRESS = re.compile(r"sips?:[\w.!~*'()&=+$%#-]+@[\w.:\[\]-]+(;[\w.=-]+)*", re.ASCII)


def caller(sender: str, asserted: str, privacy: str, remote_party: str) -> str:
    """From the From address and the P-Asserted-Identity, Privacy and Remote-Party-ID headers.

    A network may tell a telephone the number of a caller who withholds it. It is then still withheld.
    """
    shown = _user(sender)
    if (
        {"id", "user", "header"} & set(re.findall(r"\w+", privacy.lower()))
        or re.search(r"privacy=\"?(full|uri)", remote_party.lower())
        or "@anonymous.invalid" in sender.lower()
        or numbers.is_withheld(shown)
    ):
        return "anonymous"
    vouched = _user(asserted)
    return vouched if re.fullmatch(r"\+?[\d().-]+", vouched) and not numbers.is_withheld(vouched) else shown


def _user(header: str) -> str:
    # A display name is the caller's own text, and may look like an address.
    found = _USER.search(_QUOTED.sub("", header))
    return unquote(found[1] or found[2]) if found else ""


def dialled(target: str, line: str, registration: Registration) -> str | None:
    """A `sip:` address, or the user part of one at the registrar. None if the target is neither."""
    target = target.removeprefix("tel:")
    if _ADDRESS.fullmatch(target):
        return target.replace("#", "%23")
    if re.fullmatch(r"[0-9*#]+", target):
        return quote(target, safe="*")
    if not re.fullmatch(r"\+[0-9]+", target):
        return None
    if registration.dial_format == "national":
        try:
            number = phonenumbers.parse(target)
        except phonenumbers.NumberParseException:
            return None
        written = phonenumbers.format_out_of_country_calling_number(number, numbers.region_of(line))
        target = re.sub(r"[^\d+]", "", written)
    elif registration.dial_format == "digits":
        target = target[1:]
    return quote(registration.dial_prefix + target, safe="*+")
