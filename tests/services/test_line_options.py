import pytest

from knowledge import lines
from knowledge.documents import StaleError
from voice_agent.runtime import addresses
from voice_agent.services import screening
from voice_agent.services.line_options import line_named, save_options


async def test_a_change_from_an_older_reading_of_a_line_undoes_no_newer_one(work, models):
    async with work.scope() as scope:
        sealed = addresses.vault(work.settings).seal("{}")
        read = await lines.put(scope, work.agent.id, "+12025550100", lines.Options(), sealed)

    async def refuse(number):
        given = screening.RulesChange(add_refused=[number])
        await screening.change(work.database, work.settings, read, given, operator=True)

    await refuse("+12025550143")
    with pytest.raises(StaleError, match="has just been changed"):
        await refuse("+12025550144")
    await save_options(work.database, work.settings, read, {"greeting": "Hello."}, operator=True)

    async with work.scope() as scope:
        options = (await line_named(scope, None)).options
    assert (list(options.screening.refused), options.greeting) == (["+12025550143"], "Hello.")
