"""The pages of the session list, history and the inbox, when the same year holds 100,000 turns and a million.

The figure is the worst ratio of medians over the filters and depths, under row security. A history search
that finds nothing reads its whole window, so those cases compare windows of as many rows.
"""

import contextlib
import hashlib
import statistics
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
from uuid import UUID

from benchmarks.storage import databases
from benchmarks.targets import Target
from knowledge import accounts, agents, history, inbox
from knowledge.database import Database
from knowledge.journal import session_list, transcripts
from knowledge.journal.session_list import Filters, Source
from knowledge.migrate import migrate
from policy.history import Limits
from voice_agent.runtime.progress import say

SIZES = (100_000, 1_000_000)
MOST_RATIO = 1.5
_ROUNDS = 11
# The console's page, and the history tool's.
_PAGE = 50
_TOOL_PAGE = 10
_LIMITS = Limits(days=7, most_days=31, page=100)
_MIDSUMMER = (datetime(2025, 7, 1, tzinfo=UTC), UUID(int=0))
_SEED = Path(__file__).with_name("year.sql").read_text()


class Year(NamedTuple):
    database: Database
    account: accounts.Account
    second_agent: UUID
    turns: int


async def targets(settings):
    async with contextlib.AsyncExitStack() as stack:
        years = [await stack.enter_async_context(_year(settings, turns)) for turns in SIZES]
        return [
            await _compared("Session list", years, lists),
            await _compared("History page", years, searches),
            await _compared("Inbox page", years, inbox_pages),
        ]


async def year_in(database, turns):
    """It is stored if the database is empty."""
    account = await accounts.default(database, "UTC")
    async with database.operator() as scope:
        if empty := not await scope.connection.fetchval("SELECT EXISTS (SELECT FROM turns)"):
            say(f"Storing {turns:,} turns. This is done once.")
            given = (
                f"SET LOCAL voice_agent.account = '{account.id}'; SET LOCAL bench.sessions = {turns // 20};"
            )
            await scope.connection.execute(given + _SEED, timeout=3600)
    if empty:
        await database.outside_a_transaction("VACUUM ANALYZE")
    async with database.account(account.id) as scope:
        return Year(database, account, (await agents.find(scope, "Second")).id, turns)


@contextlib.asynccontextmanager
async def _year(settings, turns):
    name = f"year_{turns}_{hashlib.sha256(_SEED.encode()).hexdigest()[:8]}"
    async with Database(await databases.beside(settings, name)) as database:
        await migrate(database)
        yield await year_in(database, turns)


async def lists(year):
    """By name, what reads a page in a scope and gives its rows."""

    def page(filters, after=None):
        return lambda scope: session_list.page(scope, filters, after, _PAGE + 1)

    filtered = {
        "all": Filters(),
        "an agent": Filters(agent_id=year.second_agent),
        "calls": Filters(source=Source.PHONE),
        "scheduled": Filters(source=Source.SCHEDULED),
        "imports, all old": Filters(source=Source.IMPORTED),
        "an unused channel": Filters(source=Source.SUBAGENT),
        "a number": Filters(number="+15550100000"),
        "an unknown number": Filters(number="+15550108888"),
    }
    return {
        **{name: page(filters) for name, filters in filtered.items()},
        **{f"{name}, deep": page(filters, _MIDSUMMER) for name, filters in filtered.items()},
        "`session list`": transcripts.recent,
        "`session list --agent`": lambda scope: transcripts.recent(scope, year.second_agent),
    }


async def searches(year):
    def search(scope, wanted):
        return history.search(scope, year.account, wanted, _LIMITS)

    def page(wanted):
        async def read(scope):
            return (await search(scope, wanted)).records

        return read

    tool = {"limit": _TOOL_PAGE, "days": 31}
    filtered = {
        "all": {},
        "a word": {"text": "dentist"},
        "an agent": {"agent": "Second"},
        "calls": {"channel": "phone"},
        "a contact": {"contact": "Contact 0"},
        "a tool": {"tool": "calendar/*", "days": 31},
        "errors": {"category": "error", **tool},
        "a word on calls, for the tool": {"text": "boat", "channel": "phone", **tool},
    }
    pages = {}
    for name, filters in filtered.items():
        wanted = history.Search(**{"limit": _PAGE, "until": "2025-12-31"} | filters)
        pages[name] = page(wanted)
        async with year.database.account(year.account.id) as scope:
            for _ in range(19 if name == "all" else 1):
                wanted = wanted.model_copy(update={"cursor": (await search(scope, wanted)).cursor})
        assert wanted.cursor, name
        pages[f"{name}, {'page 20' if name == 'all' else 'page 2'}"] = page(wanted)
    # A search that finds nothing reads its whole window, so each year gets a window with as many rows.
    days = 10 * SIZES[0] // year.turns
    for name, filters in {"word": {"text": "zeppelin"}, "contact": {"contact": "Nobody"}}.items():
        wanted = history.Search(limit=_PAGE, until="2025-12-31", days=days, **filters)
        pages[f"an unknown {name}, in a window of as many rows"] = page(wanted)
    return pages


async def inbox_pages(year):
    def page(wanted, after=None, staff=False):
        async def read(scope):
            if staff:
                await scope.connection.execute(
                    "SELECT set_config('voice_agent.member', md5('staff'), true); SET LOCAL ROLE voice_agent_staff"
                )
            return await inbox.page(scope, wanted, after=after, limit=_PAGE + 1)

        return read

    every = tuple(inbox.State)
    cases = {
        "all": (inbox.Filter(states=every),),
        "all, deep": (inbox.Filter(states=every), (False, *_MIDSUMMER)),
        "open": (inbox.Filter(),),
        "open and urgent": (inbox.Filter(urgent=True),),
        "done messages": (inbox.Filter(states=(inbox.State.DONE,), kinds=(inbox.Kind.MESSAGE,)),),
        "an unknown number": (inbox.Filter(states=every, number="+15550108888"),),
    }
    return {
        **{name: page(*case) for name, case in cases.items()},
        **{f"{name}, for staff": page(*case, staff=True) for name, case in cases.items()},
    }


async def _compared(what, years, cases_of):
    cases = [await cases_of(year) for year in years]
    medians = {name: await _medians(years, [of_year[name] for of_year in cases]) for name in cases[0]}
    ratios = {name: large / small for name, (small, large) in medians.items()}
    for name, (small, large) in medians.items():
        say(f"{what}, {name}: {small:.1f} ms, and {large:.1f} ms ({ratios[name]:.2f} x)")
    worst = max(ratios, key=ratios.get)
    return Target(
        f"{what} at {SIZES[1]:,} turns",
        f"at most {MOST_RATIO} x the time at {SIZES[0]:,}",
        f"{ratios[worst]:.2f} x in the worst of {len(ratios)} cases ({worst}); "
        f"unfiltered, {medians['all'][1]:.1f} ms against {medians['all'][0]:.1f} ms",
        ratios[worst] <= MOST_RATIO,
    )


async def _medians(years, readers):
    times, lengths = [[] for _ in years], set()
    for _ in range(_ROUNDS):
        for year, read, of_year in zip(years, readers, times, strict=True):
            began = time.perf_counter()
            async with year.database.account(year.account.id) as scope:
                lengths.add(len(await read(scope)))
            of_year.append(1000 * (time.perf_counter() - began))
    assert len(lengths) == 1, f"Pages of {lengths} rows cannot be compared."
    return [statistics.median(of_year) for of_year in times]
