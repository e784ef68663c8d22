"""Searching and reading what happened in an account, whichever agent it happened to."""

import os.path
import re
from datetime import datetime
from zoneinfo import ZoneInfo

import Stemmer
from pydantic import BaseModel

from knowledge import agents, contacts, ids
from knowledge.accounts import Account
from knowledge.database import Scope
from knowledge.history_records import Category, Record
from knowledge.search_patterns import pattern, plain
from knowledge.text import bounded
from policy import zones
from policy.channels import PHONE_CHANNELS, Channel
from policy.contact_match import NO_VOCABULARY, MatchedBy, Vocabulary
from policy.errors import InvalidInputError, NotFoundError, RefusedError
from policy.history import Cursor, Limits, window

CHANNELS = (*(channel.value for channel in Channel), "imported")
MOST_CONTEXT = 20
_FILTER_CHARACTERS = 200
_EXCERPT_CHARACTERS = 300
_CITED_CHARACTERS = 4000
_CITATION = re.compile(rf"(?:({'|'.join(Category)}):)?([0-9a-f]{{8}})(?:(:[0-9a-f]{{8}})|[0-9a-f-]{{0,28}})")


class Filters(BaseModel, frozen=True):
    text: str | None = None
    contact: str | None = None
    channel: str | None = None
    agent: str | None = None
    category: Category | None = None
    tool: str | None = None


class Search(Filters, frozen=True):
    days: int | None = None
    since: str | None = None
    until: str | None = None
    cursor: str | None = None
    limit: int


class Page(BaseModel, frozen=True):
    # Newest first.
    records: list[Record]
    since: datetime
    until: datetime
    # Of the next page, if there is one.
    cursor: str | None
    # Answered in the window, and within the filters on agent, channel and contact.
    calls_without_speech: int
    history_begins: datetime | None
    # Contacts whom the filter on contact was taken to mean, though it is not their name.
    taken_for: list[str] = []

    def coverage(self, zone: ZoneInfo) -> str:
        since, until = (f"{at.astimezone(zone):%Y-%m-%d %H:%M}" for at in (self.since, self.until))
        rest = "more match" if self.cursor else "no more match"
        told = [
            f"Searched {since} to {until} ({zones.shown(zone.key)}). Records shown: {len(self.records)}; {rest}."
        ]
        if self.taken_for:
            told.append(f"The contact was taken to be: {', '.join(self.taken_for)}.")
        if cut := sum(record.truncated for record in self.records):
            told.append(f"Texts cut short: {cut}.")
        if self.calls_without_speech:
            told.append(
                f"Calls whose words are not kept, and cannot be searched: {self.calls_without_speech}."
            )
        if self.history_begins and self.history_begins < self.since:
            told.append(
                f"Earlier history, from {self.history_begins.astimezone(zone):%Y-%m-%d}, was not searched."
            )
        return " ".join(told)


class Reading(BaseModel, frozen=True):
    citation: str
    session: Record
    # In order, with the cited one among them.
    records: list[Record]
    # How many of the session's records are left out on each side.
    earlier: int
    later: int

    def coverage(self) -> str:
        cut = sum(record.truncated for record in (self.session, *self.records))
        told = f"Not shown from this session: {self.earlier} earlier records and {self.later} later."
        return f"{told} Texts cut short: {cut}." if cut else told


async def search(
    scope: Scope, account: Account, wanted: Search, limits: Limits, vocabulary: Vocabulary = NO_VOCABULARY
) -> Page:
    if not 1 <= wanted.limit <= limits.page:
        raise RefusedError(
            f"A page holds 1 to {limits.page} records, not {wanted.limit}.", "Use the cursor for more."
        )
    filters = repr([getattr(wanted, name) for name in Filters.model_fields])
    after = Cursor.read(wanted.cursor, filters) if wanted.cursor else None
    zone = ZoneInfo(account.time_zone)
    covered = (
        after.window
        if after
        else window(datetime.now(zone), zone, limits, wanted.days, wanted.since, wanted.until)
    )
    agent = await agents.find(scope, wanted.agent) if wanted.agent else None
    party, words = _party(wanted.contact), _words(wanted.text)
    meant = [one.name for one in await _contacts(scope, wanted.contact, vocabulary)]
    taken_for = [name for name in dict.fromkeys(meant) if party and not re.search(party, name)]
    if taken_for:
        party = "|".join([party or "", *(f"^{pattern(name)}$" for name in taken_for)])
    sessions = (*covered, agent and agent.id, _channels(wanted.channel), party)
    # Any word sounds like someone's name, so in the text that is not enough.
    named = [
        one.name
        for one in await _contacts(scope, wanted.text, vocabulary)
        if one.matched_by is not MatchedBy.SOUND
    ]
    await scope.run("history.by_time")
    rows = await scope.records(
        "history.search",
        *sessions,
        wanted.category,
        _tool(wanted.tool),
        words or None,
        *((after.at, after.citation) if after else (None, None)),
        wanted.limit + 1,
        named,
    )
    records = [Record.of(dict(row), _EXCERPT_CHARACTERS, words) for row in rows[: wanted.limit]]
    more = len(rows) > wanted.limit
    [coverage] = await scope.records("history.coverage", *sessions)
    return Page(
        records=records,
        cursor=Cursor(covered, records[-1].at, records[-1].citation).written(filters) if more else None,
        taken_for=taken_for,
        **covered._asdict(),
        **dict(coverage),
    )


async def read(scope: Scope, citation: str, context: int) -> Reading:
    """A record with up to `context` others on each side. A session's id stands for its start."""
    if not 0 <= context <= MOST_CONTEXT:
        raise RefusedError(
            f"The context is 0 to {MOST_CONTEXT} records on each side, not {context}.",
            "To go on, read the last record shown.",
        )
    parts = _CITATION.fullmatch(citation.strip().strip("[]").lower())
    if not parts or (parts[1] not in (None, Category.SESSION) and not parts[3]):
        raise InvalidInputError(
            f"{citation[:80]!r} is not a citation.",
            "Give one from a search, like transcript:1a2b3c4d:5e6f7a8b.",
        )
    sessions = ids.starting_with(parts[2])
    cited = f"{parts[1] or Category.SESSION}:{parts[2]}{parts[3] or ''}"
    rows = await scope.records("history.around", *sessions, cited, context)
    matches = [row["citation"] for row in rows if row["is_cited"]]
    if not matches:
        raise NotFoundError(f"History has no record {cited}.", "It may have been erased: search again.")
    if len(matches) > 1:
        raise NotFoundError(f"Several sessions start with {parts[2]}.", f"Give one of: {', '.join(matches)}.")
    session, *records = (
        Record.of(dict(row), _CITED_CHARACTERS if row["is_cited"] else _EXCERPT_CHARACTERS) for row in rows
    )
    return Reading(
        citation=matches[0],
        session=session,
        records=records,
        earlier=rows[1]["place"] - 1 if records else 0,
        later=rows[-1]["events"] - rows[-1]["place"],
    )


async def _contacts(scope: Scope, said: str | None, vocabulary: Vocabulary) -> list[contacts.MatchedContact]:
    return await contacts.matching(scope, said, vocabulary) if said and contacts.is_name(said) else []


def _channels(given: str | None) -> list[str] | None:
    if not given:
        return None
    name = given.strip().lower().replace("-", "_")
    if name not in CHANNELS:
        raise InvalidInputError(f"There is no channel {given!r}.", f"Choose from: {', '.join(CHANNELS)}.")
    return list(PHONE_CHANNELS) if name == Channel.PHONE else [name]


def _party(given: str | None) -> str | None:
    """Whole words of a name, or the end of a number: so its national form finds it too."""
    if not (name := bounded(given or "", "contact", _FILTER_CHARACTERS)):
        return None
    if re.fullmatch(r"[-+()./ 0-9]+", name) and (digits := re.sub(r"\D", "", name).lstrip("0")):
        return f"{digits}$"
    return f"(^|[ ,.(-]){pattern(name)}($|[ ,.)-])"


def _tool(given: str | None) -> str | None:
    """By the model's name for it, or as a grant names it."""
    if not (name := bounded(given or "", "tool's name", _FILTER_CHARACTERS)):
        return None
    start = pattern(name.replace("/", "__").removesuffix("*"))
    return f"^{start}" if name.endswith("*") else f"(^|__){start}$"


def _words(given: str | None) -> list[str]:
    """A pattern for each phrase in quotes, and for each other word without its English ending."""
    stemmer, patterns = Stemmer.Stemmer("english"), []
    for phrase, word in re.findall(
        r'"([^"]+)"|(\S+)', bounded(given or "", "search text", _FILTER_CHARACTERS)
    ):
        word = plain(word.strip(".,;:!?\"'()¿¡")) or word
        stem = os.path.commonprefix([word, stemmer.stemWord(word)])  # noqa: RUF071 (of words, not paths)
        patterns.append(pattern(phrase or (stem if len(stem) > 3 else word.removesuffix("s") or word)))
    return list(filter(None, patterns))
