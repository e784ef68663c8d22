"""Which numbers a line may send an SMS to."""

import phonenumbers
from phonenumbers import PhoneNumberType

from knowledge.lines import Line
from policy.errors import RefusedError
from telephony import destinations

# In North America a number does not show whether it is a mobile one.
_MOBILE = (PhoneNumberType.MOBILE, PhoneNumberType.FIXED_LINE_OR_MOBILE)


def check(number: str, line: Line) -> None:
    """A mobile number in a country that the line may dial. Never a premium one, whatever the line may dial."""
    try:
        is_mobile = phonenumbers.number_type(phonenumbers.parse(number)) in _MOBILE
    except phonenumbers.NumberParseException:
        is_mobile = False
    if not is_mobile:
        raise RefusedError("That is not a mobile number.", "An SMS goes only to one.")
    destinations.check(number, line.number, line.options)
