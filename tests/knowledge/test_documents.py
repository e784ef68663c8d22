import asyncio
from functools import partial

import pytest

from knowledge import agents, documents, notices
from knowledge.authors import Author, Source
from knowledge.documents import Kind, StaleError
from policy.errors import InvalidInputError, NotFoundError, RefusedError


async def test_each_change_is_kept_and_announced_and_a_stale_or_oversized_one_is_refused(database, agent):
    async with database.account(agent.account_id) as scope:
        save = partial(documents.save, scope, agent, Kind.SOUL, limit=20)
        template = await documents.current(scope, agent, Kind.SOUL)
        await save("Be dry.\r\n", based_on=0, author=Author(Source.REFLECTION), reason="They\nasked.")
        assert await save("Be dry.", based_on=0) is None
        with pytest.raises(StaleError, match="at revision 1"):
            await save("Be loud.", based_on=0)
        with pytest.raises(InvalidInputError, match="limit is 20"):
            await save("x" * 21, based_on=1)
        with pytest.raises(RefusedError, match="Only the owner"):
            await documents.edit(
                scope, agent, Kind.UPKEEP, "", "Do anything.", limit=20, author=Author(Source.AGENT)
            )
        [only] = await documents.revisions(scope, agent, Kind.SOUL)
        [notice] = await notices.recent(scope)

    assert len(template.text.split()) < 70
    assert (only.before, only.after, only.source) == (template.text, "Be dry.", "reflection")
    assert notice.text == "Assistant: the soul was changed by reflection (revision 1). They asked."


async def test_of_saves_that_race_from_one_revision_exactly_one_is_kept(database, agent):
    async def save(text):
        async with database.account(agent.account_id) as scope:
            return await documents.save(scope, agent, Kind.NOTE, text, based_on=0, limit=20)

    outcomes = await asyncio.gather(*map(save, "abc"), return_exceptions=True)
    [won] = (outcome for outcome in outcomes if not isinstance(outcome, StaleError))

    async with database.account(agent.account_id) as scope:
        assert await documents.revisions(scope, agent, Kind.NOTE) == [won]


async def test_undo_steps_back_keeps_later_work_and_never_overwrites_it(database, agent):
    async with database.account(agent.account_id) as scope:
        undo = partial(documents.undo, scope, agent, Kind.NOTE, limit=99)
        for text in ("a\n\nb\n\nc", "A\n\nb\n\nc", "A\n\nb\n\nC"):
            await documents.save(scope, agent, Kind.NOTE, text, based_on=None, limit=99)

        with pytest.raises(RefusedError, match="overwrite newer work"):
            await undo(1)
        assert (await undo(2)).after == "a\n\nb\n\nC"
        with pytest.raises(RefusedError, match="already undone"):
            await undo(2)
        assert (await undo(4)).after == "A\n\nb\n\nC"
        assert [(await undo()).after for _ in range(3)] == ["A\n\nb\n\nc", "a\n\nb\n\nc", ""]
        for missing in (None, 10**30):
            with pytest.raises(NotFoundError):
                await undo(missing)


async def test_an_export_names_its_revision_to_the_document_it_came_from_and_no_other(database, agent):
    async with database.account(agent.account_id) as scope:
        other = await agents.add(scope, "Other")
    markdown = (
        documents.as_markdown(agent, documents.Document(kind=Kind.SOUL, revision=3, text="# Hi")) + "More"
    )

    assert documents.from_markdown(agent, Kind.SOUL, markdown) == ("# Hi\n\n\nMore", 3)
    assert documents.from_markdown(other, Kind.SOUL, markdown).based_on is None
    assert documents.from_markdown(agent, Kind.NOTE, markdown).based_on is None
