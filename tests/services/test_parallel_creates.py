"""Whoever loses the race to make a record is told the true cause."""

import asyncio
from datetime import UTC, datetime

import asyncpg
import pytest

from knowledge import (
    accounts,
    agents,
    calendars,
    contacts,
    destinations,
    lines,
    mcp_servers,
    memories,
    owner_phone,
    plans,
    pronunciations,
    schedules,
    secrets,
    skills,
)
from knowledge.database import Database
from knowledge.members import MemberRole
from policy.errors import VoiceAgentError
from policy.timing import Timing
from tests.rig.waiting import eventually
from tests.services.household import value
from voice_agent.cli import main
from voice_agent.services import members
from voice_agent.services.lines import Change, PhoneLines

NEW = "+12025550166"
NOW = datetime.now(UTC)
HOURLY = schedules.Draft(name="Hourly", brief="Look.", timing=Timing("UTC", cron="0 * * * *"))
QUIET = destinations.Subscription(name="new", events=(), lines=(), digest_at=None)
CREATES = {
    "agent": lambda scope, h: agents.add(scope, "New"),
    "calendar": lambda scope, h: calendars.add(scope, "new"),
    "feed": lambda scope, h: new_feed(scope),
    "contact": lambda scope, h: contacts.create(scope, "New", [NEW]),
    "destination": lambda scope, h: destinations.add(scope, QUIET, "email", "a", b"", "public"),
    "key": lambda scope, h: secrets.store(scope, h.vault, "new", "key"),
    "line": lambda scope, h: lines.put(scope, h.agent.id, NEW, lines.Options(), b""),
    "member": lambda scope, h: members.add(scope, "New", MemberRole.OWNER, []),
    "memory": lambda scope, h: memories.add(scope, h.agent, "It is new."),
    "pin": lambda scope, h: owner_phone.set_pin(scope, "83920571"),
    "plan": lambda scope, h: plans.add(scope, h.agent.id, "New"),
    "pronunciation": lambda scope, h: pronunciations.put(scope, "New", "nyoo"),
    "schedule": lambda scope, h: schedules.add(scope, h.agent.id, HOURLY, NOW),
    "server": lambda scope, h: mcp_servers.add(scope, "new", None, "http", "none", "a", b""),
    "skill": lambda scope, h: skills.add(scope, skills.Document(slug="new", name="New", description="It.")),
}
WAITING = (
    "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()"
)


async def new_feed(scope):
    await calendars.replace_feed(scope, await calendars.ensure(scope, "main"))


def is_wrong(outcome):
    told = isinstance(outcome, VoiceAgentError) and "another account" not in str(outcome)
    return isinstance(outcome, BaseException) and not told


async def second_of_two(database, household, create):
    """It begins before the first has committed."""

    async def second():
        async with database.account(household.agent.account_id) as scope:
            await create(scope, household)

    async def held_up():
        return later.done() or await value(database, WAITING)

    async with database.account(household.agent.account_id) as scope:
        await create(scope, household)
        later = asyncio.create_task(second())
        await eventually(held_up)
    return (await asyncio.gather(later, return_exceptions=True))[0]


async def test_no_create_answers_a_race_with_an_error_of_postgres_or_a_wrong_cause(household):
    async with Database(household.database.url, 3) as database:
        outcomes = {name: await second_of_two(database, household, one) for name, one in CREATES.items()}
        twins = [accounts.add(database, "Twin", "UTC") for _ in range(3)]
        outcomes |= dict(enumerate(await asyncio.gather(*twins, return_exceptions=True)))

    assert {name: outcome for name, outcome in outcomes.items() if is_wrong(outcome)} == {}


async def test_of_parallel_requests_for_one_new_line_one_adds_it_and_the_rest_hear_that_it_is_theirs(
    household,
):
    async with Database(household.database.url, 6) as database:
        service = PhoneLines(database, household.settings, household.agent)
        requests = [service.add(NEW, Change({"consent": "ask"}, {})) for _ in range(6)]
        outcomes = await asyncio.gather(*requests, return_exceptions=True)

    refusals = [one.cause for one in outcomes if isinstance(one, Exception)]
    assert refusals == [f"{NEW} is one of your lines already."] * 5


@pytest.mark.parametrize("error", [asyncpg.UniqueViolationError, asyncpg.ForeignKeyViolationError])
def test_a_command_that_loses_any_other_race_says_so(monkeypatch, capsys, error):
    def losing(*_, **__):
        raise error("violates constraint")

    monkeypatch.setattr(main, "app", losing)

    assert main._run(None) == 1
    assert capsys.readouterr().err == "Error: Something else changed this at the same moment. Try again.\n"
