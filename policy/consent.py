"""How consent to the storage of a call is obtained, and where it stands."""

from enum import StrEnum


class Mode(StrEnum):
    OFF = "off"
    ASK = "ask"
    NOTICE = "notice"


class Status(StrEnum):
    """Speech is stored under GRANTED alone. Nothing leads there but PENDING."""

    OFF = "off"
    PENDING = "pending"
    GRANTED = "granted"
    DECLINED = "declined"
    WITHDRAWN = "withdrawn"
    ERASED = "erased"


class Method(StrEnum):
    SPOKEN = "spoken"
    KEYPAD = "keypad"
    NOTICE = "notice"
    NO_CLEAR_ANSWER = "no_clear_answer"
    NOT_UNDERSTOOD = "not_understood"
    MACHINE = "machine"
    AGENT = "agent"


MODES_EXPLAINED = {
    Mode.OFF: "Nothing that is said is stored. You still see who called, when, and how it ended.",
    Mode.ASK: "The agent asks first, and stores the words only after key 1 or a clear yes.",
    Mode.NOTICE: "The agent announces that it stores the words, and how to object. Check that your law allows this.",
}
