"""The typed fields that a line asks its callers for, and their answers."""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import Annotated, Self

from pydantic import BaseModel, Field, StringConstraints, model_validator

from policy.errors import InvalidInputError

MOST_FIELDS = 12
# Each has a key.
MOST_CHOICES = 9


class Kind(StrEnum):
    NAME = "name"
    BIRTH_DATE = "birth_date"
    REASON = "reason"
    ADDRESS = "address"
    PHONE = "phone"
    EMAIL = "email"
    NUMBER = "number"
    YES_NO = "yes_no"
    CHOICE = "choice"
    TEXT = "text"


class Purpose(StrEnum):
    """What a field is asked for."""

    MESSAGES = "messages"
    BOOKINGS = "bookings"
    BOTH = "both"


# Under these names a field is about the caller, and every language has a question for it.
_STANDARD = {
    "name": Kind.NAME,
    "full_name": Kind.NAME,
    "birth_date": Kind.BIRTH_DATE,
    "date_of_birth": Kind.BIRTH_DATE,
    "dob": Kind.BIRTH_DATE,
    "reason": Kind.REASON,
    "address": Kind.ADDRESS,
    "phone": Kind.PHONE,
    "phone_number": Kind.PHONE,
    "email": Kind.EMAIL,
}
FIELD_TYPES = f"{', '.join(kind for kind in Kind if kind is not Kind.CHOICE)} or a|b|c"
_Words = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[^\x00-\x1f]*$")]


class IntakeField(BaseModel, frozen=True):
    name: Annotated[_Words, Field(min_length=1, max_length=40)]
    kind: Kind
    choices: tuple[Annotated[_Words, Field(min_length=1, max_length=60)], ...] = ()
    required: bool = True
    """A required field is asked for again when the caller skips it."""
    asked_for: Purpose = Purpose.BOTH
    question: Annotated[_Words, Field(max_length=300)] = ""
    """In place of the built-in one."""

    @model_validator(mode="after")
    def _has_its_choices(self) -> Self:
        distinct = {choice.casefold() for choice in self.choices}
        if self.kind is not Kind.CHOICE and self.choices:
            raise ValueError(f"{self.name} is no choice, and so can have no choices")
        if self.kind is Kind.CHOICE and not 2 <= len(distinct) == len(self.choices) <= MOST_CHOICES:
            raise ValueError(f"{self.name} needs 2 to {MOST_CHOICES} different choices")
        return self

    @property
    def is_standard(self) -> bool:
        return _STANDARD.get(key_of(self.name)) is self.kind


class Intake(BaseModel, frozen=True):
    # In the order in which they are asked.
    fields: Annotated[tuple[IntakeField, ...], Field(max_length=MOST_FIELDS)] = ()

    @model_validator(mode="after")
    def _has_distinct_names(self) -> Self:
        if len({key_of(field.name) for field in self.fields}) < len(self.fields):
            raise ValueError("two fields have the same name")
        return self

    def asked_for(self, purpose: Purpose) -> list[IntakeField]:
        return [field for field in self.fields if field.asked_for in (purpose, Purpose.BOTH)]


class IntakeAnswer(BaseModel, frozen=True):
    """What a caller gave for one of a line's fields."""

    name: str
    kind: Kind
    value: str | None
    """A date is like 1980-05-03, a phone number like +12025550143, and a yes or no is `yes` or `no`. Null if the
    caller skipped the field or was not understood.
    """

    def __str__(self) -> str:
        return f"{self.name}: {'not given' if self.value is None else self.value}"


def in_a_line(answers: Iterable[IntakeAnswer]) -> str:
    return "; ".join(map(str, answers))


def key_of(name: str) -> str:
    """Names that differ only in case, or in what is between their words, are one name."""
    return re.sub(r"[/ _-]+", "_", name.strip().casefold())


def declared(written: str) -> dict[str, object]:
    """The name, kind and choices of `NAME:TYPE` or `NAME:one|other`. A standard field needs only its name."""
    name, _, kind = (part.strip() for part in written.partition(":"))
    choices = tuple(dict.fromkeys(filter(None, (choice.strip() for choice in kind.split("|")))))
    if len(choices) > 1:
        return {"name": name, "kind": Kind.CHOICE, "choices": choices}
    types = {one.value: one for one in Kind if one is not Kind.CHOICE} if kind else {}
    if found := (_STANDARD | types).get(key_of(kind or name)):
        return {"name": name, "kind": found}
    raise InvalidInputError(
        f"{written[:60]!r} is not an intake field.",
        f"Write name, birth_date, reason, address, phone or email, or NAME:TYPE, of {FIELD_TYPES}.",
    )
