"""What a page reads, counted by Postgres. `benchmarks.storage.pages` times the same pages."""

import pytest

from benchmarks.storage import pages

_READ = "SELECT relname, seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE idx_tup_fetch IS NOT NULL"


async def rows_read(year, page):
    async with year.database.account(year.account.id) as scope:
        before = dict(await scope.connection.fetch(_READ))
        await page(scope)
        return {table: rows - before[table] for table, rows in await scope.connection.fetch(_READ)}


@pytest.mark.slow
async def test_a_page_of_sessions_history_or_the_inbox_reads_few_rows_whatever_its_filters(database):
    # Any smaller, and Postgres would rightly read some tables whole.
    year = await pages.year_in(database, 400_000)
    every = {"list": await pages.lists(year), "history": await pages.searches(year)}
    every["inbox"] = await pages.inbox_pages(year)

    too_many = {
        (kind, name, table): rows
        for kind, cases in every.items()
        for name, page in cases.items()
        for table, rows in (await rows_read(year, page)).items()
        # The year has 21,000 sessions and 7,000 calls. A list reads the 1,000 turns of its page twice.
        if rows > 3000
    }

    assert too_many == {}
