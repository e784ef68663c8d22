"""Who or what has answered a call."""

from enum import StrEnum


class Pickup(StrEnum):
    PERSON = "person"
    VOICEMAIL = "voicemail"
    MAILBOX_FULL = "mailbox_full"
    SCREENER = "screener"
    MENU = "menu"
    HOLD = "hold"
