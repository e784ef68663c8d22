from datetime import UTC, datetime, timedelta

import pytest

from knowledge import accounts, lines, notices, owner_phone, schedules
from policy.timing import Timing
from tests.rig.phone import ANN
from voice_agent.runs import scheduler


class Diary:
    def __init__(self, work):
        self.work = work

    async def add(self, due_in=-1, every=None, brief="Look.", **more):
        """As if it had been made before its first time."""
        at = datetime.now(UTC) + timedelta(seconds=due_in)
        draft = schedules.Draft(brief=brief, timing=Timing("UTC", at, every), **more)
        async with self.work.scope() as scope:
            return await schedules.add(scope, self.work.agent.id, draft, at - timedelta(seconds=1))

    async def every(self):
        async with self.work.scope() as scope:
            return await schedules.every(scope, done=True)

    async def fire(self):
        await scheduler.fire_due(self.work.database, self.work.settings)

    async def sql(self, statement):
        async with self.work.scope() as scope:
            return await scope.connection.fetchval(statement)

    async def notices(self):
        async with self.work.scope() as scope:
            return [one.text for one in await notices.recent(scope)]

    async def with_a_phone(self):
        async with self.work.scope() as scope:
            await lines.put(scope, self.work.agent.id, "+12025550100", lines.Options(), b"")
            await owner_phone.set_pin(scope, "48151623")
            account = await accounts.current(scope)
        await accounts.change(self.work.database, account, phone_number=ANN)


@pytest.fixture
def diary(work):
    return Diary(work)
