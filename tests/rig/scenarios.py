"""Scenarios as their author writes them, played against services that the test runs."""

import textwrap
from uuid import uuid4

from voice_agent.scenarios import report
from voice_agent.scenarios.suite import Suite


def written(folder, text, name=None):
    path = folder / (name or f"{uuid4().hex[:8]}.yaml")
    path.write_text(textwrap.dedent(text).lstrip("\n"))
    return path


async def played(who, *paths):
    """`who` has the database, the settings and the agent."""
    suite = Suite(who.settings)
    suite.read(paths)
    await suite.play(who.database, who.agent, start=False)
    return suite.results.scenarios


async def passes(who, path):
    [result] = await played(who, path)
    assert result.status == "passed", report.of_one(result)
    return result


async def counted(who, *tables):
    async with who.database.account(who.agent.account_id) as scope:
        return {table: await scope.connection.fetchval(f"SELECT count(*) FROM {table}") for table in tables}
