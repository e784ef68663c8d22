"""The owner's briefing. Code gathers and words it, so it is the same with any model and with none.

Reading it changes nothing: no item becomes seen, and no reminder told.
"""

from collections.abc import Sequence
from datetime import datetime, time, timedelta
from typing import Literal
from uuid import UUID
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field, computed_field

from knowledge import accounts, bookings, inbox, lines, plans, schedules
from knowledge.database import Scope
from knowledge.inbox import Item, Kind, Reason, Urgency
from voice_agent.language import current
from voice_agent.language.briefing_words import WORDS
from voice_agent.language.spoken_times import say_day, say_moment, say_time

# More than these in one part are only counted: a briefing has to be heard out.
MOST = 12
_QUOTED_CHARACTERS = 240
_NAME_CHARACTERS = 60
_NO_QUOTES = str.maketrans('"“”„«»', "''''''")


class BriefingEntry(BaseModel, frozen=True):
    """One line of a briefing."""

    text: str
    """Quoted words in it are a caller's."""
    urgent: bool = False
    item_id: UUID | None = None
    """Its item of the inbox."""
    sources: tuple[UUID | None, ...] = Field((), exclude=True)


class BriefingPart(BaseModel, frozen=True):
    """The lines of a briefing about one subject."""

    subject: Literal["inbox", "bookings", "reminders", "plans"]
    count: int
    """With those that are not listed."""
    heading: str
    entries: list[BriefingEntry]
    remark: str | None = None
    """About those that are not listed."""


class Briefing(BaseModel, frozen=True):
    """What waits for the owner, as `briefing` prints it."""

    language: str
    request: str
    """The text of a schedule that gives it in this language."""
    title: str
    parts: list[BriefingPart]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def text(self) -> str:
        """All of it, as it is said and sent."""
        told = [[part.heading, *(one.text for one in part.entries), part.remark] for part in self.parts]
        return "\n\n".join([self.title, *("\n".join(filter(None, part)) for part in told)])

    @property
    def sources(self) -> list[UUID | None]:
        """The calls and bookings that it tells of. Whoever stores it notes that they were read."""
        return [source for part in self.parts for one in part.entries for source in one.sources]


async def gather(
    scope: Scope,
    agent_id: UUID,
    now: datetime,
    language: str | None = None,
    *,
    spoken: bool = False,
    name_plans: bool = True,
) -> Briefing:
    """The account's inbox, bookings and reminders, and this agent's plans. By default in its first line's language."""
    if language is None:
        own = (line.options.language for line in await lines.every(scope) if line.agent_id == agent_id)
        language = next(own, "en")
    current.check([language])
    writer = _Writer(language, now.astimezone(ZoneInfo((await accounts.current(scope)).time_zone)), spoken)
    parts = [
        await writer.inbox(scope),
        await writer.bookings(scope),
        await writer.reminders(scope),
        await writer.plans(scope, agent_id, named=name_plans),
    ]
    return Briefing(
        language=language,
        request=WORDS[language].request,
        title=WORDS[language].title.format(day=say_day(writer.now.date(), language)),
        parts=[part for part in parts if part.count or part.subject in ("inbox", "bookings")],
    )


class _Writer:
    def __init__(self, language: str, now: datetime, spoken: bool) -> None:
        self.now = now
        self._language, self._words, self._spoken = language, WORDS[language], spoken
        self._midnight = datetime.combine(now.date() + timedelta(days=1), time(), now.tzinfo)

    async def inbox(self, scope: Scope) -> BriefingPart:
        count, words = (await inbox.counts(scope)).open, self._words
        entries = [self._item(item) for item in await inbox.page(scope, limit=MOST)]
        return self._part("inbox", words.inbox if count else words.inbox_empty, entries, count)

    async def bookings(self, scope: Scope) -> BriefingPart:
        """Those of today that are not over."""
        found, words = await bookings.every(scope, after=self.now, before=self._midnight), self._words
        entries = [
            BriefingEntry(
                text=words.booked.format(
                    time=self._clock(one.start), service=one.service, who=self._who(one.name, one.number)
                ),
                sources=(one.id,),
            )
            for one in found
        ]
        return self._part("bookings", words.bookings if found else words.bookings_empty, entries, len(found))

    async def reminders(self, scope: Scope) -> BriefingPart:
        """Those that came due and were not told, then the rest of today's."""
        words = self._words
        texts = [
            words.overdue.format(text=schedules.reminder_text(one))
            for one in await schedules.reminders_waiting(scope, None)
        ]
        texts += [
            words.reminder.format(time=self._clock(one.next_at), text=one.brief)
            for one in await schedules.every(scope)
            if one.reminder and not one.paused_by and one.next_at and one.next_at < self._midnight
        ]
        entries = [BriefingEntry(text=_sentence(text)) for text in texts]
        return self._part("reminders", words.reminders, entries, len(entries))

    async def plans(self, scope: Scope, agent_id: UUID, *, named: bool) -> BriefingPart:
        found, words = await plans.outlines(scope, agent_id), self._words
        texts = [
            words.plan.format(objective=one.objective.rstrip("."), step=one.next_step[1].text)
            if one.next_step
            else one.objective
            for one in found
        ]
        entries = [BriefingEntry(text=_sentence(text)) for text in texts]
        part = self._part("plans", words.plans, entries, len(found))
        return part if named else part.model_copy(update={"entries": [], "remark": words.plans_by_phone})

    def _part(
        self,
        subject: Literal["inbox", "bookings", "reminders", "plans"],
        heading: str,
        entries: Sequence[BriefingEntry],
        count: int,
    ) -> BriefingPart:
        return BriefingPart(
            subject=subject,
            count=count,
            heading=heading.format(count=count),
            entries=list(entries[:MOST]),
            remark=self._words.more.format(count=count - MOST) if count > MOST else None,
        )

    def _item(self, item: Item) -> BriefingEntry:
        words, urgent = self._words, item.urgency is Urgency.URGENT
        kind: str = item.kind
        about = _line(" ".join([*(one.text for one in item.messages), *item.questions]), _QUOTED_CHARACTERS)
        about = about and f'"{about}"'
        if item.kind is Kind.MESSAGE and not all(one.confirmed for one in item.messages):
            kind = "unconfirmed"
        if item.booking:
            kind = item.reason if item.reason in (Reason.MOVED, Reason.CANCELLED) else kind
            start = item.booking.start.astimezone(self.now.tzinfo)
            about = f"{item.booking.service}, {say_moment(start, self._language)}."
        names = (item.contact, item.booking.name if item.booking else None)
        given = (str(one.value) for one in item.intake if one.kind == "name" and one.value)
        who = self._who(next(filter(None, (*names, *given)), ""), item.number)
        told = (
            f"{getattr(words, kind).format(who=who)}, {self._when(item.at)}{f': {about}' if about else '.'}"
        )
        return BriefingEntry(
            text=f"{words.urgent} {told}" if urgent else told,
            urgent=urgent,
            item_id=item.id,
            sources=(item.session_id, item.booking.id if item.booking else None),
        )

    def _who(self, name: str, number: str | None) -> str:
        from telephony import numbers  # noqa: PLC0415

        if name := _line(name, _NAME_CHARACTERS):
            return name
        if number and self._spoken and number.startswith("+"):
            return numbers.spoken(number)
        return number or self._words.withheld

    def _when(self, at: datetime) -> str:
        local = at.astimezone(self.now.tzinfo)
        near = {0: self._words.today, 1: self._words.yesterday}.get((self.now.date() - local.date()).days)
        if near:
            return near.format(time=say_time(local.time(), self._language))
        return say_moment(local, self._language)

    def _clock(self, at: datetime) -> str:
        said = say_time(at.astimezone(self.now.tzinfo).time(), self._language)
        return said[0].upper() + said[1:]


def _line(words: str, most: int) -> str:
    """A caller's words can neither close their quotes nor begin a line of their own."""
    flat = " ".join("".join(c if c.isprintable() else " " for c in words).translate(_NO_QUOTES).split())
    return flat if len(flat) <= most else f"{flat[:most].rsplit(' ', 1)[0]}…"


def _sentence(text: str) -> str:
    return text if text.endswith((".", "!", "?")) else f"{text}."
