"""The owner's work on what a line counts as urgent."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeVar
from uuid import UUID

from pydantic import BaseModel, Field

from knowledge import contacts, destinations, urgency
from knowledge.database import Database, Scope
from knowledge.inbox import Kind
from knowledge.lines import Line
from policy import intake
from policy.errors import InvalidInputError, NotFoundError
from policy.urgency import MINUTES, UrgentAnswer
from voice_agent.language import urgent_words
from voice_agent.runtime.settings import Settings
from voice_agent.services.line_options import save_options

_Rule = TypeVar("_Rule")
_LONGEST_PHRASE = 6


class UrgentContact(BaseModel, frozen=True):
    id: UUID
    name: str


class LineUrgency(BaseModel, frozen=True):
    """What a line counts as urgent, as `urgency show` prints it."""

    line_id: UUID
    number: str
    usual_words: bool
    """Whether those in `usual` count."""
    usual: list[str]
    """The built-in words, in the line's languages."""
    words: list[str]
    kinds: list[Kind]
    contacts: list[UrgentContact]
    answers: list[UrgentAnswer]
    possible_answers: list[UrgentAnswer]
    """Those that the line's intake fields can have."""
    repeat_minutes: int
    destinations: list[str]
    """The names of those to which an urgent message is sent."""


class UrgencySelection(BaseModel, frozen=True, extra="forbid"):
    words: list[str] = []
    kinds: list[Kind] = []
    contacts: list[str] = Field([], description="Each a contact's name, number or id.")
    answers: list[str] = Field([], description="Each like `in pain=yes`.")


class UrgencyChange(BaseModel, frozen=True, extra="forbid"):
    """What is left out stays as it is."""

    add: UrgencySelection = UrgencySelection()
    remove: UrgencySelection = UrgencySelection()
    usual_words: bool | None = None
    repeat_minutes: int | None = None


async def of_line(scope: Scope, line: Line) -> LineUrgency:
    rules = line.options.urgency
    known = await contacts.every(scope) if rules.contacts else []
    return LineUrgency(
        line_id=line.id,
        number=line.number,
        **rules.model_dump(exclude={"contacts"}),
        usual=urgent_words.usual(line.options.languages),
        contacts=[UrgentContact(id=one.id, name=one.name) for one in known if one.id in rules.contacts],
        possible_answers=_possible_answers(line),
        destinations=[one.name for one in await destinations.every(scope) if urgency.is_told(one, line.id)],
    )


async def change(
    database: Database, settings: Settings, line: Line, wanted: UrgencyChange, *, operator: bool
) -> LineUrgency:
    """Items that are in the inbox already keep their urgency."""
    add, remove = wanted.add, wanted.remove
    if wanted.repeat_minutes is not None and wanted.repeat_minutes not in MINUTES:
        raise InvalidInputError(f"The time until a repeat must be {MINUTES[0]} to {MINUTES[-1]} minutes.")
    async with database.account(line.account_id) as scope:
        before = await of_line(scope, line)
        added, removed = [
            [(await contacts.find(scope, who)).id for who in some.contacts] for some in (add, remove)
        ]
    answers = _changed(
        before.answers,
        [_answer(one, before.possible_answers) for one in add.answers],
        [_answer(one, [*before.answers, *before.possible_answers]) for one in remove.answers],
    )
    rules = line.options.urgency.model_dump() | {
        **wanted.model_dump(include={"usual_words", "repeat_minutes"}, exclude_none=True),
        "words": _changed(before.words, map(_phrase, add.words), map(_phrase, remove.words)),
        "kinds": [kind.value for kind in _changed(before.kinds, add.kinds, remove.kinds)],
        "contacts": _changed([one.id for one in before.contacts], added, removed),
        "answers": [one.model_dump() for one in answers],
    }
    saved = await save_options(database, settings, line, {"urgency": rules}, operator=operator)
    async with database.account(line.account_id) as scope:
        return await of_line(scope, saved)


def _changed(before: Sequence[_Rule], added: Iterable[_Rule], removed: Iterable[_Rule]) -> list[_Rule]:
    if (gone := set(removed)) - set(before):
        raise NotFoundError("The line has no such rule.", "`voice-agent urgency show` lists them.")
    return [one for one in dict.fromkeys([*before, *added]) if one not in gone]


def _phrase(given: str) -> str:
    if not 0 < len(re.findall(r"[^\W_]+(?:['\u2019]\w+)?", given)) <= _LONGEST_PHRASE or re.search(
        "[,;]", given
    ):
        raise InvalidInputError(
            f"{given[:80]!r} is not one word or phrase.",
            f"Give each by itself, in up to {_LONGEST_PHRASE} words.",
        )
    return " ".join(given.lower().split())


def _possible_answers(line: Line) -> list[UrgentAnswer]:
    return [
        UrgentAnswer(field=field.name, value=value)
        for field in line.options.intake.fields
        for value in (("yes", "no") if field.kind is intake.Kind.YES_NO else field.choices)
    ]


def _answer(given: str, possible: Sequence[UrgentAnswer]) -> UrgentAnswer:
    name, _, value = given.partition("=")
    for one in possible:
        if (intake.key_of(one.field), one.value.casefold()) == (
            intake.key_of(name),
            value.strip().casefold(),
        ):
            return one
    known = ", ".join(dict.fromkeys(f"{one.field}={one.value}" for one in possible))
    raise InvalidInputError(
        f"{given[:80]!r} is no answer to one of the line's fields.",
        f"Choose from: {known}."
        if known
        else "Add a yes_no field or a choice with `voice-agent intake add`.",
    )
